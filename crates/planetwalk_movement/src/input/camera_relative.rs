//! Camera-relative movement: converts a stick's direction on the screen to a direction on the ground.
//!
//! Along the horizon the two agree. Perpendicular to it the screen shows the ground foreshortened, so that part of the
//! stick is stretched to make up for it. Where the ground is seen edge-on or from below, no direction on it looks like
//! "up the screen", so that part of the stick means "away from the camera".

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

/// Two thresholds on the sine of the angle at which a camera looks down at the ground. Below the first, the ground
/// counts as seen edge-on. Above the second, it counts as fully visible. In between, the two cases are blended.
const GRAZING_SINES: [f32; 2] = [0.05, 0.2];
/// Tilts of the horizon on screen, in radians, for ground that is seen edge-on. Below the first, the tilt is taken for
/// camera roll and ignored. Above the second, the walker is on the side of a planet, and the tilt counts in full.
const HORIZON_TILTS: [f32; 2] = [0.5, 1.0];

/// The horizontal unit direction that appears on screen as `stick`. `sight` is the unit direction from the camera to
/// the walker.
pub(crate) fn ground_direction(stick: Vec2, camera: Quat, sight: Vec3, up: Vec3) -> Vec3 {
    let view_sine = -sight.dot(up);
    // Seen from straight above or below, there is no horizon.
    if view_sine.abs() > 0.9999 {
        let on_screen = camera * vec3(stick.x, stick.y * view_sine.signum(), 0.0);
        return on_screen.reject_from_normalized(up).normalize_or_zero();
    }
    let along_horizon = sight.cross(up).normalize();
    let on_screen = camera * stick.extend(0.0);
    let seen = vec2(on_screen.dot(along_horizon), on_screen.dot(along_horizon.cross(sight)));
    let tilt = ops::atan2(stick.perp_dot(seen), stick.dot(seen));

    let ramp = |[low, high]: [f32; 2], value| smooth_step(f32::inverse_lerp(low, high, value));
    let visibility = ramp(GRAZING_SINES, view_sine);
    let direction =
        Vec2::from_angle(tilt * visibility.max(ramp(HORIZON_TILTS, tilt.abs()))).rotate(stick);
    let away = up.cross(along_horizon);
    (along_horizon * (direction.x * 1.0.lerp(view_sine, visibility)) + away * direction.y)
        .normalize_or_zero()
}
