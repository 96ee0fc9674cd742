//! An object's size, from which its simple shapes are fitted.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::vocabulary::Form;
use crate::shapes::{Triangles, cuboid, shifted};

/// A mesh is round if its corners are all within this share of their mean distance from its middle.
const ROUNDNESS: f32 = 0.2;

/// In the object's own space.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub center: Vec3,
    pub half_size: Vec3,
    /// The mean distance of its corners from the centre.
    pub radius: f32,
    pub is_round: bool,
}

impl Outline {
    /// As Blender draws one.
    pub const EMPTY: Self =
        Self { center: Vec3::ZERO, half_size: Vec3::ONE, radius: 1.0, is_round: false };

    pub fn of(mesh: &Triangles) -> Self {
        let (center, half_size) = mesh.bounds().unwrap_or_default();
        let distances = || mesh.corners.iter().map(|corner| corner.distance(center));
        let radius =
            (distances().map(f64::from).sum::<f64>() / mesh.corners.len().max(1) as f64) as f32;
        // A box's corners are all equally far out too, but further than its sides.
        let is_near = |distance: f32| (distance - radius).abs() <= ROUNDNESS * radius;
        let is_round = distances().chain(half_size.to_array()).all(is_near);
        Self { center, half_size, radius, is_round }
    }

    /// `mesh` is `None` for an empty, which is then a box.
    pub fn collider(&self, form: Form, mesh: Option<&Triangles>) -> Option<Collider> {
        let (across, height) = (self.half_size.xz().max_element(), 2.0 * self.half_size.y);
        let fitted = match (form, mesh) {
            (Form::Mesh, Some(mesh)) => return mesh.mesh(),
            (Form::Hull, Some(mesh)) => return mesh.hull(),
            (Form::Box | Form::Mesh | Form::Hull, _) => cuboid(2.0 * self.half_size)?,
            _ if across <= 0.0 || height <= 0.0 => return None,
            (Form::Sphere, _) => Collider::sphere(self.half_size.max_element()),
            (Form::Capsule, _) if height <= 2.0 * across => Collider::sphere(across),
            (Form::Capsule, _) => Collider::capsule(across, height - 2.0 * across),
            (Form::Cylinder, _) => Collider::cylinder(across, height),
        };
        Some(shifted(fitted, self.center))
    }
}
