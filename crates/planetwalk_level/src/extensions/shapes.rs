//! Turns the extensions' shapes into colliders. Each is built once, however many nodes use it.

use avian3d::prelude::*;
use bevy::{math::Affine3A, platform::collections::HashMap, prelude::*};
use serde_json::Value;

use super::json::{Geometry, ShapeParameters, look_up, parse};
use crate::{
    colliders::{Triangles, cuboid, shifted},
    physics_description::local_matrix,
};

/// An infinite plane is approximated by a slab of this size, in metres.
const INFINITE_PLANE_SIZE: Vec3 = vec3(20_000.0, 20.0, 20_000.0);
/// How many vertices each rim of a tapered cylinder has.
const RIM_VERTICES: u8 = 48;

/// A collider, or the reason why a valid file's shape can't be built, which becomes a warning.
pub(super) type BuiltCollider = Result<Collider, String>;

/// The standard that a shape or a body is written in. As a `usize`, it indexes arrays with an item for each standard.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Dialect {
    Omi,
    Khronos,
}

/// What a collider is built from, which is its key in the cache.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Shape(Dialect, i64),
    Mesh {
        index: i64,
        is_hull: bool,
    },
    /// The meshes on and below a node. If the collider belongs to that same node (`is_own`), the node's own transform
    /// is not applied to them.
    Node {
        index: i64,
        is_hull: bool,
        is_own: bool,
    },
}

/// Builds the colliders that nodes ask for, and caches them.
///
/// The lookups return `Err` if the file is malformed, and `Ok(None)` if it names no shape.
pub(super) struct Shapes<'s> {
    lists: [&'s [Value]; 2],
    meshes: &'s [Triangles],
    nodes: &'s [gltf::Node<'s>],
    cache: HashMap<Source, Option<BuiltCollider>>,
}

impl<'s> Shapes<'s> {
    /// `lists` holds the file's OMI shapes and then its Khronos shapes.
    pub fn new(
        lists: [&'s [Value]; 2],
        meshes: &'s [Triangles],
        nodes: &'s [gltf::Node<'s>],
    ) -> Self {
        Self { lists, meshes, nodes, cache: default() }
    }

    /// The collider for the shape at `index` in one standard's list.
    pub fn shape(
        &mut self,
        dialect: Dialect,
        index: Option<i64>,
    ) -> Result<Option<BuiltCollider>, String> {
        index.map_or(Ok(None), |index| self.get(Source::Shape(dialect, index)))
    }

    /// The collider for a Khronos `geometry` on the node with the index `owner`.
    pub fn geometry(
        &mut self,
        geometry: &Geometry,
        owner: usize,
    ) -> Result<Option<BuiltCollider>, String> {
        let is_hull = geometry.convex_hull;
        match (geometry.mesh, geometry.node) {
            (Some(index), _) => self.get(Source::Mesh { index, is_hull }),
            (_, Some(index)) => {
                self.get(Source::Node { index, is_hull, is_own: index == owner as i64 })
            }
            _ => self.shape(Dialect::Khronos, geometry.shape),
        }
    }

    fn get(&mut self, source: Source) -> Result<Option<BuiltCollider>, String> {
        if let Some(built) = self.cache.get(&source) {
            return Ok(built.clone());
        }
        let built = match source {
            Source::Shape(dialect, index) => {
                look_up(self.lists[dialect as usize], Some(index), "shape")?
                    .map(|shape| self.build_shape(dialect, shape))
                    .transpose()?
            }
            Source::Mesh { index, is_hull } => {
                look_up(self.meshes, Some(index), "mesh")?.map(|mesh| from_triangles(mesh, is_hull))
            }
            Source::Node { index, is_hull, is_own } => look_up(self.nodes, Some(index), "node")?
                .map(|node| {
                    let mut triangles = Triangles::default();
                    self.collect_triangles(
                        node,
                        if is_own { Affine3A::IDENTITY } else { local_matrix(node) },
                        &mut triangles,
                    );
                    from_triangles(&triangles, is_hull)
                }),
        };
        self.cache.insert(source, built.clone());
        Ok(built)
    }

    /// Appends the meshes of `node` and its descendants to `triangles`. `transform` applies to `node` itself.
    fn collect_triangles(&self, node: &gltf::Node, transform: Affine3A, triangles: &mut Triangles) {
        node.mesh().iter().for_each(|mesh| triangles.append(&self.meshes[mesh.index()], transform));
        node.children().for_each(|child| {
            self.collect_triangles(&child, transform * local_matrix(&child), triangles)
        });
    }

    /// Builds the collider for one entry of a list of shapes.
    fn build_shape(&self, dialect: Dialect, shape: &Value) -> Result<BuiltCollider, String> {
        let kind = shape["type"].as_str().unwrap_or_default();
        // Early OMI files have the parameters beside the `type`, and not in an object of their own.
        let parameters: ShapeParameters =
            parse(kind, shape.get(kind).or(Some(shape)))?.unwrap_or_default();
        // The standards have different default sizes.
        let (radius, height) = match (dialect, kind) {
            (Dialect::Khronos, _) => (0.25, 0.5),
            (Dialect::Omi, "capsule") => (0.5, 1.0),
            (Dialect::Omi, _) => (0.5, 2.0),
        };
        let radii = [parameters.radius_bottom, parameters.radius_top]
            .map(|it| it.or(parameters.radius).unwrap_or(radius));
        let collider = match kind {
            "box" => cuboid(parameters.size.map_or(Vec3::ONE, Vec3::from)),
            "sphere" => Some(parameters.radius.unwrap_or(0.5))
                .filter(|it| is_valid_length(*it))
                .map(Collider::sphere),
            // With a single radius, as Godot writes it, the height includes the caps.
            "capsule" => match parameters.radius {
                Some(radius) => {
                    capsule(radii, (parameters.height.unwrap_or(2.0) - 2.0 * radius).max(0.0))
                }
                None => capsule(radii, parameters.height.unwrap_or(height)),
            },
            "cylinder" => cylinder(radii, parameters.height.unwrap_or(height)),
            "plane" => plane(parameters.size_x, parameters.size_z),
            "convex" | "trimesh" => {
                let mesh = look_up(self.meshes, parameters.mesh, "mesh")?;
                return Ok(from_triangles(mesh.unwrap_or(&default()), kind == "convex"));
            }
            _ => return Ok(Err(format!("its shape is of the unknown type `{kind}`"))),
        };
        Ok(collider
            .ok_or_else(|| format!("its {kind} has a size that is zero, negative or not finite")))
    }
}

fn from_triangles(triangles: &Triangles, is_hull: bool) -> BuiltCollider {
    let collider = if is_hull { triangles.hull() } else { triangles.trimesh() };
    collider.ok_or_else(|| "its mesh has no triangle with an area".into())
}

/// Whether a length is positive, and small enough that its square is finite.
fn is_valid_length(length: f32) -> bool {
    length > 0.0 && (length * length).is_finite()
}

/// Whether the two radii make a shape. One of them may be zero.
fn are_valid_radii(radii: [f32; 2]) -> bool {
    let [bottom, top] = radii;
    is_valid_length(bottom.max(top)) && bottom.min(top) >= 0.0
}

/// A capsule with a bottom and a top radius. `height` is the distance between the centres of its caps.
fn capsule(radii: [f32; 2], height: f32) -> Option<Collider> {
    let [bottom, top] = radii;
    match are_valid_radii(radii) && (is_valid_length(height) || height == 0.0) {
        true if bottom == top && height == 0.0 => Some(Collider::sphere(top)),
        true if bottom == top => Some(Collider::capsule(top, height)),
        true => tapered(&Triangles::from_collider(&Collider::sphere(1.0))?.vertices, radii, height),
        false => None,
    }
}

/// A cylinder, a cone or a truncated cone, with a bottom and a top radius.
fn cylinder(radii: [f32; 2], height: f32) -> Option<Collider> {
    let [bottom, top] = radii;
    let on_rim = |step: u8| {
        Quat::from_rotation_y(f32::from(step) * std::f32::consts::TAU / f32::from(RIM_VERTICES))
            * Vec3::X
    };
    match are_valid_radii(radii) && is_valid_length(height) {
        true if bottom == top => Some(Collider::cylinder(top, height)),
        true if top == 0.0 => Some(Collider::cone(bottom, height)),
        true => tapered(&(0..RIM_VERTICES).map(on_rim).collect::<Vec<_>>(), radii, height),
        false => None,
    }
}

/// The convex hull of two copies of `outline`, `height` apart along Y and scaled by the bottom and the top radius.
fn tapered(outline: &[Vec3], radii: [f32; 2], height: f32) -> Option<Collider> {
    let [bottom, top] = radii;
    let half_height = Vec3::Y * (0.5 * height);
    let vertices =
        outline.iter().flat_map(|point| [point * bottom - half_height, point * top + half_height]);
    Triangles { vertices: vertices.collect(), faces: Vec::new() }.hull()
}

/// A plane that faces +Y, as a box. A plane without any size is infinite, and gets a thick slab below its surface.
fn plane(x: Option<f32>, z: Option<f32>) -> Option<Collider> {
    let thickness = if x.or(z).is_none() { INFINITE_PLANE_SIZE.y } else { 0.0 };
    let slab = cuboid(vec3(
        x.unwrap_or(INFINITE_PLANE_SIZE.x),
        thickness,
        z.unwrap_or(INFINITE_PLANE_SIZE.z),
    ))?;
    Some(shifted(slab, Vec3::NEG_Y * (0.5 * thickness)))
}
