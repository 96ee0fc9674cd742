//! The extensions' shapes, as colliders. Each is made once, however many nodes use it.

use avian3d::prelude::*;
use bevy::{math::Affine3A, platform::collections::HashMap, prelude::*};
use serde_json::Value;

use super::json::{Geometry, ShapeSizes, parse, pick};
use crate::{
    plan::matrix,
    shapes::{Triangles, cuboid, shifted},
};

/// An endless plane is a slab of this size.
const ENDLESS: Vec3 = vec3(20_000.0, 20.0, 20_000.0);

/// A collider, or why there is none.
pub(super) type Made = Result<Collider, String>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Dialect {
    Omi,
    Khronos,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Shape(Dialect, i64),
    Mesh { index: i64, is_hull: bool },
    Node { index: i64, is_hull: bool, is_own: bool },
}

pub(super) struct Shapes<'s> {
    lists: [&'s [Value]; 2],
    meshes: &'s [Triangles],
    nodes: &'s [gltf::Node<'s>],
    made: HashMap<Source, Option<Made>>,
}

impl<'s> Shapes<'s> {
    /// `lists` are OMI's shapes and Khronos's.
    pub fn new(
        lists: [&'s [Value]; 2],
        meshes: &'s [Triangles],
        nodes: &'s [gltf::Node<'s>],
    ) -> Self {
        Self { lists, meshes, nodes, made: default() }
    }

    pub fn shape(&mut self, dialect: Dialect, index: Option<i64>) -> Result<Option<Made>, String> {
        index.map_or(Ok(None), |index| self.get(Source::Shape(dialect, index)))
    }

    pub fn geometry(&mut self, geometry: &Geometry, user: usize) -> Result<Option<Made>, String> {
        let is_hull = geometry.convex_hull;
        match (geometry.mesh, geometry.node) {
            (Some(index), _) => self.get(Source::Mesh { index, is_hull }),
            (_, Some(index)) => {
                self.get(Source::Node { index, is_hull, is_own: index == user as i64 })
            }
            _ => self.shape(Dialect::Khronos, geometry.shape),
        }
    }

    fn get(&mut self, source: Source) -> Result<Option<Made>, String> {
        if let Some(made) = self.made.get(&source) {
            return Ok(made.clone());
        }
        let made =
            match source {
                Source::Shape(dialect, index) => {
                    pick(self.lists[dialect as usize], Some(index), "shape")?
                        .map(|shape| self.implicit(dialect, shape))
                        .transpose()?
                }
                Source::Mesh { index, is_hull } => pick(self.meshes, Some(index), "mesh")?
                    .map(|mesh| from_triangles(mesh, is_hull)),
                Source::Node { index, is_hull, is_own } => pick(self.nodes, Some(index), "node")?
                    .map(|node| {
                        let mut triangles = Triangles::default();
                        self.gather(
                            node,
                            if is_own { Affine3A::IDENTITY } else { matrix(node) },
                            &mut triangles,
                        );
                        from_triangles(&triangles, is_hull)
                    }),
            };
        self.made.insert(source, made.clone());
        Ok(made)
    }

    fn gather(&self, node: &gltf::Node, placing: Affine3A, triangles: &mut Triangles) {
        node.mesh().iter().for_each(|mesh| triangles.append(&self.meshes[mesh.index()], placing));
        node.children().for_each(|child| self.gather(&child, placing * matrix(&child), triangles));
    }

    fn implicit(&self, dialect: Dialect, shape: &Value) -> Result<Made, String> {
        let kind = shape["type"].as_str().unwrap_or_default();
        // Early OMI files have the sizes beside the type.
        let sizes: ShapeSizes = parse(kind, shape.get(kind).or(Some(shape)))?.unwrap_or_default();
        let (radius, height) = match (dialect, kind) {
            (Dialect::Khronos, _) => (0.25, 0.5),
            (Dialect::Omi, "capsule") => (0.5, 1.0),
            (Dialect::Omi, _) => (0.5, 2.0),
        };
        let ends =
            [sizes.radius_bottom, sizes.radius_top].map(|it| it.or(sizes.radius).unwrap_or(radius));
        let collider = match kind {
            "box" => cuboid(sizes.size.map_or(Vec3::ONE, Vec3::from)),
            "sphere" => {
                Some(sizes.radius.unwrap_or(0.5)).filter(|it| is_size(*it)).map(Collider::sphere)
            }
            // With a single radius, as Godot writes it, the height includes the caps.
            "capsule" => match sizes.radius {
                Some(radius) => {
                    capsule(ends, (sizes.height.unwrap_or(2.0) - 2.0 * radius).max(0.0))
                }
                None => capsule(ends, sizes.height.unwrap_or(height)),
            },
            "cylinder" => cylinder(ends, sizes.height.unwrap_or(height)),
            "plane" => plane(sizes.size_x, sizes.size_z),
            "convex" | "trimesh" => {
                let mesh = pick(self.meshes, sizes.mesh, "mesh")?;
                return Ok(from_triangles(mesh.unwrap_or(&default()), kind == "convex"));
            }
            _ => return Ok(Err(format!("its shape is of the unknown type `{kind}`"))),
        };
        Ok(collider
            .ok_or_else(|| format!("its {kind} has a size that is zero, negative or not finite")))
    }
}

fn from_triangles(triangles: &Triangles, is_hull: bool) -> Made {
    let collider = if is_hull { triangles.hull() } else { triangles.mesh() };
    collider.ok_or_else(|| "its mesh has no triangle with an area".into())
}

fn is_size(length: f32) -> bool {
    length > 0.0 && (length * length).is_finite()
}

fn are_radii([bottom, top]: [f32; 2]) -> bool {
    is_size(bottom.max(top)) && bottom.min(top) >= 0.0
}

fn capsule(ends @ [bottom, top]: [f32; 2], height: f32) -> Option<Collider> {
    match are_radii(ends) && (is_size(height) || height == 0.0) {
        true if bottom == top && height == 0.0 => Some(Collider::sphere(top)),
        true if bottom == top => Some(Collider::capsule(top, height)),
        true => tapered(&Triangles::of(&Collider::sphere(1.0))?.corners, ends, height),
        false => None,
    }
}

fn cylinder(ends @ [bottom, top]: [f32; 2], height: f32) -> Option<Collider> {
    let on_rim =
        |step: u8| Quat::from_rotation_y(f32::from(step) * std::f32::consts::TAU / 48.0) * Vec3::X;
    match are_radii(ends) && is_size(height) {
        true if bottom == top => Some(Collider::cylinder(top, height)),
        true if top == 0.0 => Some(Collider::cone(bottom, height)),
        true => tapered(&(0..48).map(on_rim).collect::<Vec<_>>(), ends, height),
        false => None,
    }
}

/// The hull of an outline at two sizes, one above the other.
fn tapered(outline: &[Vec3], [bottom, top]: [f32; 2], height: f32) -> Option<Collider> {
    let rise = Vec3::Y * (0.5 * height);
    let corners = outline.iter().flat_map(|point| [point * bottom - rise, point * top + rise]);
    Triangles { corners: corners.collect(), faces: Vec::new() }.hull()
}

fn plane(x: Option<f32>, z: Option<f32>) -> Option<Collider> {
    let thickness = if x.or(z).is_none() { ENDLESS.y } else { 0.0 };
    let slab = cuboid(vec3(x.unwrap_or(ENDLESS.x), thickness, z.unwrap_or(ENDLESS.z)))?;
    Some(shifted(slab, Vec3::NEG_Y * (0.5 * thickness)))
}
