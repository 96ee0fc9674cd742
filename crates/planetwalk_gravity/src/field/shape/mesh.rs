//! The nearest place on a trimesh, a heightfield or voxels, and whether a point is under that surface.
//!
//! All three are searched as triangles in a tree, since parry tries every cell of a heightfield. A point is
//! inside if it is behind the faces that meet at the nearest place, each weighted by its angle there. A mesh
//! that is open, or that faces inward, has no inside and pulls from both sides.

use std::{f32::consts::PI, sync::Arc};

use avian3d::parry::{
    bounding_volume::Aabb,
    shape::{SharedShape, TriMesh, Triangle, TypedShape},
};
use bevy::{platform::collections::HashMap, prelude::*};

use crate::slabs::SlabTree;

/// A mesh is closed if its open edges are shorter than this share of the root of its area.
const SMALL_HOLES: f32 = 0.5;

enum Inside {
    Nowhere,
    Enclosed,
    /// Straight under the surface.
    Beneath,
}

pub(crate) struct FieldMesh {
    pub source: SharedShape,
    tree: SlabTree,
    bounds: Aabb,
    inside: Inside,
}

/// The meshes in use, which take long to make.
#[derive(Default)]
pub(crate) struct FieldMeshes(HashMap<usize, Arc<FieldMesh>>);

impl FieldMeshes {
    /// `None` for any other kind of shape.
    pub fn of(&mut self, shape: &SharedShape) -> Option<Arc<FieldMesh>> {
        let address = Arc::as_ptr(&shape.0).addr();
        if !self.0.contains_key(&address) {
            self.0.insert(address, Arc::new(FieldMesh::new(shape)?));
        }
        self.0.get(&address).cloned()
    }

    pub fn forget_unused(&mut self) {
        self.0.retain(|_, mesh| Arc::strong_count(mesh) > 1);
    }
}

impl FieldMesh {
    fn new(source: &SharedShape) -> Option<Self> {
        let (faces, inside) = match source.as_typed_shape() {
            TypedShape::TriMesh(mesh) => {
                let inside =
                    if encloses_a_solid(mesh) { Inside::Enclosed } else { Inside::Nowhere };
                (mesh.triangles().collect(), inside)
            }
            TypedShape::HeightField(field) => (field.triangles().collect(), Inside::Beneath),
            TypedShape::Voxels(voxels) => {
                let (corners, faces) = voxels.to_trimesh();
                let faces =
                    faces.iter().map(|face| face.map(|index| corners[index as usize]).into());
                (faces.collect(), Inside::Enclosed)
            }
            _ => return None,
        };
        let (tree, bounds) = (SlabTree::new(faces), source.compute_local_aabb());
        Some(Self { source: source.clone(), tree, bounds, inside })
    }

    /// The unit direction that leads out, and the distance from the surface, which is negative inside.
    pub fn way_out(&self, point: Vec3) -> (Vec3, f32) {
        let Some(nearest) = self.tree.nearest(point) else {
            return (Vec3::ZERO, 0.0);
        };
        let (away, distance) = (point - nearest).normalize_and_length();
        let (slack, bounds) = (1e-5 * (1.0 + nearest.abs().max_element()), self.bounds);
        let is_within = point.cmpge(bounds.mins) & point.cmple(bounds.maxs);
        let can_be_inside = match self.inside {
            Inside::Nowhere => false,
            Inside::Enclosed => is_within.all(),
            Inside::Beneath => is_within.x && is_within.z && point.y <= bounds.maxs.y,
        };
        if !can_be_inside && distance > slack {
            return (away, distance);
        }
        let mut near = Vec3::ZERO;
        self.tree.search(nearest, slack, &mut |face, _| {
            near += weighted_normal(face, nearest, slack);
            slack
        });
        match near.normalize_or_zero() {
            normal if distance <= slack => (normal, 0.0),
            normal if normal.dot(away) < 0.0 => (-away, -distance),
            _ => (away, distance),
        }
    }
}

/// The face's normal times the angle that it takes up round `place`.
fn weighted_normal(face: &Triangle, place: Vec3, slack: f32) -> Vec3 {
    let Triangle { a, b, c } = *face;
    let at_corner =
        [(a, b, c), (b, c, a), (c, a, b)].into_iter().find(|it| it.0.distance(place) <= slack);
    face.normal().unwrap_or_default()
        * at_corner.map_or(PI, |(corner, next, last)| (next - corner).angle_between(last - corner))
}

/// Corners are matched by their places, since a mesh for drawing repeats them along its seams.
fn encloses_a_solid(mesh: &TriMesh) -> bool {
    let bounds = mesh.local_aabb();
    let (middle, grid) = (bounds.center(), 1e-5 * bounds.extents().max_element());
    let mut unmatched: HashMap<[[i32; 3]; 2], f32> = HashMap::new();
    let (mut area, mut volume) = (0.0, 0.0);
    for face in mesh.triangles() {
        let [a, b, c] = face.vertices().map(|corner| corner - middle);
        (area, volume) = (area + face.area(), volume + a.dot(b.cross(c)));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let [start, end] = [from, to].map(|at| (at / grid).round().as_ivec3().to_array());
            let length = from.distance(to) * if start < end { 1.0 } else { -1.0 };
            *unmatched.entry([start.min(end), start.max(end)]).or_default() += length;
        }
    }
    let open: f32 = unmatched.values().map(|length| length.abs()).sum();
    volume > 0.0 && open < SMALL_HOLES * area.sqrt()
}
