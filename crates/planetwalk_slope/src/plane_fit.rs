//! Fits a plane to the ground, in a level frame with +Y up and −Z forward.

use bevy::prelude::*;

/// The unit normal of the plane that fits `points` best. In a direction that they say nothing
/// about, as when they lie on a line, it follows `prior`.
pub(crate) fn fit_normal(points: &[Vec3], prior: Vec3) -> Vec3 {
    let mean = points.iter().sum::<Vec3>() / points.len().max(1) as f32;
    let prior = -prior.xz() / prior.y.max(0.05);
    let (mut spread, mut rise) = (Mat2::ZERO, Vec2::ZERO);
    for point in points.iter().map(|point| point - mean) {
        let across = point.xz();
        spread += Mat2::from_cols(across * across.x, across * across.y);
        rise += across * (point.y - prior.dot(across));
    }
    let trust_in_prior = 1e-4 * (spread.x_axis.x + spread.y_axis.y) + 1e-8;
    let slope = prior + (spread + Mat2::IDENTITY * trust_in_prior).inverse() * rise;
    vec3(-slope.x, 1.0, -slope.y).normalize_or(Vec3::Y)
}

/// The pitch and the roll that turn +Y to `normal`.
pub(crate) fn angles(normal: Vec3) -> Vec2 {
    vec2(ops::atan2(normal.z, normal.y), ops::atan2(-normal.x, normal.yz().length()))
}

/// Rolling first and pitching second leaves forward in its vertical plane, so the heading is kept.
pub(crate) fn rotation(angles: Vec2) -> Quat {
    Quat::from_rotation_x(angles.x) * Quat::from_rotation_z(angles.y)
}

/// The height over the origin of the plane with this normal through the middle of `points`.
pub(crate) fn height(points: &[Vec3], normal: Vec3) -> f32 {
    points.iter().sum::<Vec3>().dot(normal) / (points.len().max(1) as f32 * normal.y.max(0.05))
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
