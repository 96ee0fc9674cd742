//! Least-squares plane fit through the ground probes' hits. All vectors have +Y up and −Z forward.

use bevy::prelude::*;

/// The lower limit on a normal's y component when it is used as a divisor. Guards against vertical planes.
const MIN_NORMAL_Y: f32 = 0.05;

/// Returns the unit normal of the plane that fits `points` best. In a direction where the points don't determine the
/// slope, as when they lie on a line, the plane follows the normal `prior`.
pub(crate) fn fit_normal(points: &[Vec3], prior: Vec3) -> Vec3 {
    let mean = points.iter().sum::<Vec3>() / points.len().max(1) as f32;
    let prior = -prior.xz() / prior.y.max(MIN_NORMAL_Y);
    let (mut covariance, mut height_covariance) = (Mat2::ZERO, Vec2::ZERO);
    for point in points.iter().map(|point| point - mean) {
        let horizontal = point.xz();
        covariance += Mat2::from_cols(horizontal * horizontal.x, horizontal * horizontal.y);
        height_covariance += horizontal * (point.y - prior.dot(horizontal));
    }
    // Ridge regression: a small pull toward the prior's slope keeps the matrix invertible.
    let regularisation = 1e-4 * (covariance.x_axis.x + covariance.y_axis.y) + 1e-8;
    let slope =
        prior + (covariance + Mat2::IDENTITY * regularisation).inverse() * height_covariance;
    vec3(-slope.x, 1.0, -slope.y).normalize_or(Vec3::Y)
}

/// Returns the pitch (x) and the roll (y) that rotate +Y to `normal`, in radians.
pub(crate) fn pitch_and_roll(normal: Vec3) -> Vec2 {
    vec2(ops::atan2(normal.z, normal.y), ops::atan2(-normal.x, normal.yz().length()))
}

/// Returns the rotation for a pitch (x) and a roll (y). Rolling first and pitching second leaves the forward axis in
/// its vertical plane, so the heading is kept.
pub(crate) fn tilt_rotation(pitch_roll: Vec2) -> Quat {
    Quat::from_rotation_x(pitch_roll.x) * Quat::from_rotation_z(pitch_roll.y)
}

/// Returns the height above the origin of the plane that has this normal and passes through the mean of `points`.
pub(crate) fn height_at_origin(points: &[Vec3], normal: Vec3) -> f32 {
    points.iter().sum::<Vec3>().dot(normal)
        / (points.len().max(1) as f32 * normal.y.max(MIN_NORMAL_Y))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_on_a_line_leave_the_roll_to_the_prior() {
        let line = [vec3(0.0, 0.5, -1.0), Vec3::ZERO, vec3(0.0, -0.5, 1.0)];
        let normal = fit_normal(&line, vec3(0.2, 1.0, 0.0));
        assert!(normal.distance(vec3(0.2, 1.0, 0.5).normalize()) < 1e-3, "{normal}");
    }
}
