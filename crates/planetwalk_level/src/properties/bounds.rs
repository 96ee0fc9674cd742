//! Measures an object's mesh, and fits primitive colliders to it.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::schema::ColliderShape;
use crate::colliders::{Triangles, cuboid, shifted};

/// A mesh counts as a sphere if each vertex's distance from the centre differs from the mean distance by at most this
/// fraction.
const ROUNDNESS_TOLERANCE: f32 = 0.2;

/// The bounding box and the mean radius of a mesh, in the object's local space.
#[derive(Clone, Copy)]
pub(super) struct MeshBounds {
    pub center: Vec3,
    pub half_size: Vec3,
    /// The mean distance of the vertices from the centre.
    pub radius: f32,
    /// Whether the mesh is roughly a sphere.
    pub is_round: bool,
}

impl MeshBounds {
    /// The bounds of an empty (an object without a mesh): a cube from −1 to 1, as Blender draws it.
    pub const EMPTY: Self =
        Self { center: Vec3::ZERO, half_size: Vec3::ONE, radius: 1.0, is_round: false };

    pub fn from_mesh(mesh: &Triangles) -> Self {
        let (center, half_size) = mesh.bounds().unwrap_or_default();
        let distances = || mesh.vertices.iter().map(|vertex| vertex.distance(center));
        let radius =
            (distances().map(f64::from).sum::<f64>() / mesh.vertices.len().max(1) as f64) as f32;
        // Test the bounding box's half sizes as well as the vertices. Otherwise a box would count as round, since all
        // its vertices are equally far from its centre.
        let is_near = |distance: f32| (distance - radius).abs() <= ROUNDNESS_TOLERANCE * radius;
        let is_round = distances().chain(half_size.to_array()).all(is_near);
        Self { center, half_size, radius, is_round }
    }

    /// Fits a collider of this `shape` to the object. `mesh` is `None` for an empty, whose mesh or hull is then a box.
    /// Returns `None` if the object has no size.
    pub fn collider(&self, shape: ColliderShape, mesh: Option<&Triangles>) -> Option<Collider> {
        let (radius, height) = (self.half_size.xz().max_element(), 2.0 * self.half_size.y);
        let fitted = match (shape, mesh) {
            (ColliderShape::Mesh, Some(mesh)) => return mesh.trimesh(),
            (ColliderShape::Hull, Some(mesh)) => return mesh.hull(),
            (ColliderShape::Box | ColliderShape::Mesh | ColliderShape::Hull, _) => {
                cuboid(2.0 * self.half_size)?
            }
            _ if radius <= 0.0 || height <= 0.0 => return None,
            (ColliderShape::Sphere, _) => Collider::sphere(self.half_size.max_element()),
            (ColliderShape::Capsule, _) if height <= 2.0 * radius => Collider::sphere(radius),
            (ColliderShape::Capsule, _) => Collider::capsule(radius, height - 2.0 * radius),
            (ColliderShape::Cylinder, _) => Collider::cylinder(radius, height),
        };
        Some(shifted(fitted, self.center))
    }
}
