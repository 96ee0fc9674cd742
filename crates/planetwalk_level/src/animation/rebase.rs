//! Turns a node's transform as the file has it into the `Transform` of its entity.
//!
//! The two differ where spawning has moved a mirroring down the hierarchy, or has shielded a body from an uneven scale.
//! Either way, the entity's is the file's between two constant transforms.

use bevy::{math::Affine3A, prelude::*};

use crate::{
    colliders::{MIRROR, snap_to_uniform},
    shear::nearest_rotation,
};

/// Clips hide things by scaling them to zero, but a collider needs a size, and a matrix needs one to have a rotation.
pub(super) const MIN_SCALE: f32 = 1e-4;

/// The entity's transform is `before * in_file * after`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Rebase {
    pub before: Affine3A,
    pub after: Affine3A,
    /// Whether the node has physics on or below it, so that its scale must stay positive.
    pub has_physics: bool,
}

impl Rebase {
    /// Whether the entity simply has the file's transform.
    pub fn is_identity(&self) -> bool {
        *self == Self::default()
    }

    /// The entity's `Transform`. Where the file shears the node, this is the nearest one without shear.
    pub fn apply(&self, in_file: Transform) -> Transform {
        if self.is_identity() {
            return in_file;
        }
        let scale = in_file.scale.abs().max(Vec3::splat(MIN_SCALE)) * in_file.scale.signum();
        let rotation = Quat::from_vec4(Vec4::from(in_file.rotation).normalize_or(Vec4::W));
        let matrix =
            self.before * Transform { rotation, scale, ..in_file }.compute_affine() * self.after;
        let signs = if matrix.matrix3.determinant() < 0.0 { MIRROR } else { Vec3::ONE };
        let rotation = nearest_rotation(matrix.matrix3 * Mat3A::from_diagonal(signs));
        let stretch = Mat3A::from_quat(rotation.inverse()) * matrix.matrix3;
        let scale = vec3(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
        let scale = match self.has_physics {
            true if in_file.scale.abs().max_element() <= MIN_SCALE => Vec3::splat(MIN_SCALE),
            true => snap_to_uniform(scale.abs()),
            false => scale,
        };
        Transform { translation: matrix.translation.into(), rotation, scale }
    }
}

/// Writes `new` to `transform`, unless it is not finite. Rounding errors in the scale are left out, since avian builds a
/// collider anew whenever its scale changes.
pub(super) fn write_transform(transform: &mut Mut<Transform>, new: Transform) {
    let is_same_scale = (new.scale - transform.scale).abs().cmple(new.scale.abs() * 1e-5).all();
    if new.is_finite() {
        transform.set_if_neq(if is_same_scale { new.with_scale(transform.scale) } else { new });
    }
}
