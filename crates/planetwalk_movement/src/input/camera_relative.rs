//! Turns a way on the screen into a way on the ground.
//!
//! Along the horizon the two agree. Across it the screen shows the ground foreshortened, so that part
//! of the stick is stretched by as much. Where the ground is seen edge-on or from below, no way on it
//! looks like "up the screen", and that part means "away from the camera".

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

/// The sines of the angles to the ground at which a camera sees it edge-on, and sees it properly.
const EDGE_ON: [f32; 2] = [0.05, 0.2];
/// Seen edge-on, a horizon that is tilted less than the first of these is level under a camera that
/// leans, and one that is tilted more than the second is the side of a planet. In radians.
const LEANING: [f32; 2] = [0.5, 1.0];

/// The unit direction across `up` that shows as `stick`. `sight` runs from the camera to the walker.
pub(crate) fn way_on_ground(stick: Vec2, camera: Quat, sight: Vec3, up: Vec3) -> Vec3 {
    let facing = -sight.dot(up);
    if facing.abs() > 0.9999 {
        let on_screen = camera * vec3(stick.x, stick.y * facing.signum(), 0.0);
        return on_screen.reject_from_normalized(up).normalize_or_zero();
    }
    let along_horizon = sight.cross(up).normalize();
    let on_screen = camera * stick.extend(0.0);
    let seen = vec2(on_screen.dot(along_horizon), on_screen.dot(along_horizon.cross(sight)));
    let tilt = ops::atan2(stick.perp_dot(seen), stick.dot(seen));

    let between = |[low, high]: [f32; 2], value| smooth_step(f32::inverse_lerp(low, high, value));
    let clearness = between(EDGE_ON, facing);
    let way = Vec2::from_angle(tilt * clearness.max(between(LEANING, tilt.abs()))).rotate(stick);
    let away = up.cross(along_horizon);
    (along_horizon * (way.x * 1.0.lerp(facing, clearness)) + away * way.y).normalize_or_zero()
}
