//! Takes the shear out of a matrix, since neither a `Transform` nor avian can represent it.

use bevy::{
    math::{Affine3A, ops},
    prelude::*,
};

/// Two axes count as perpendicular if the cosine of their angle is below this, which is an exporter's rounding.
const SHEAR_TOLERANCE: f32 = 1e-4;
/// The Jacobi method needs about four sweeps for a 3×3 matrix.
const JACOBI_SWEEPS: usize = 8;

/// The rotation that is nearest to `axes`, which must not be mirrored: that of their polar decomposition.
pub(crate) fn nearest_rotation(axes: Mat3A) -> Quat {
    let unshear = unshearing(axes);
    let rotation = Affine3A::from_mat3((axes * unshear).into()).to_scale_rotation_translation().1;
    (rotation * Quat::from_mat3a(&unshear).inverse()).normalize()
}

/// The rotation `V` for which `axes * V` has no shear, as in the singular value decomposition `axes = U Σ Vᵀ`. It is the
/// identity if there is no shear to begin with. This is the one-sided Jacobi method.
pub(crate) fn unshearing(mut axes: Mat3A) -> Mat3A {
    let mut total = Mat3A::IDENTITY;
    for _ in 0..JACOBI_SWEEPS {
        for about in 0..3 {
            let (a, b) = (axes.col((about + 1) % 3), axes.col((about + 2) % 3));
            let tolerance = if total == Mat3A::IDENTITY { SHEAR_TOLERANCE } else { f32::EPSILON };
            if a.dot(b).abs() > tolerance * a.length() * b.length() {
                let angle =
                    0.5 * ops::atan(2.0 * a.dot(b) / (a.length_squared() - b.length_squared()));
                let step = Mat3A::from_axis_angle(Vec3::AXES[about], angle);
                (axes, total) = (axes * step, total * step);
            }
        }
    }
    total
}
