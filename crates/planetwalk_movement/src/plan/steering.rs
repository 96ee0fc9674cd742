//! Turning the body, acceleration on the ground, and air control. Braking comes later, in the move stage, so that a
//! plan can switch it off.

use bevy::prelude::*;
use planetwalk_core::math::wrap_angle;

use crate::{Facing, Walker, WalkerState};

/// A speed counts as higher than a limit only above this multiple of it, which allows for rounding errors.
pub(crate) const SPEED_TOLERANCE: f32 = 1.001;
/// Input that is no longer than this neither turns nor moves a walker that faces its movement.
const MIN_TURNING_INPUT: f32 = 0.1;
/// The furthest that a body that follows the view lags behind it, in radians. A neck turns no further.
const MAX_VIEW_TWIST: f32 = 70.0_f32.to_radians();
/// A wall counts as a steep slope, rather than as vertical, if the dot product of its normal and the walker's up
/// vector is above this.
const MIN_SLOPE_NORMAL_UP: f32 = 0.05;

/// A walker has all of its air control under at least this gravity, in m/s². That is less than the Moon's.
const FULL_AIR_CONTROL_GRAVITY: f32 = 1.0;

/// The fraction of its air control that a walker has under `gravity`. Air control serves to aim a jump or a fall. In
/// empty space it would be a free thruster.
#[inline]
pub(crate) fn air_control_fraction(gravity: Vec3) -> f32 {
    (gravity.length() / FULL_AIR_CONTROL_GRAVITY).min(1.0)
}

/// The horizontal change of velocity by which the walker accelerates toward the `wanted` velocity in this tick.
pub(crate) fn steer(state: &WalkerState, walker: &Walker, wanted: Vec3, seconds: f32) -> Vec3 {
    let up = state.up();
    let horizontal = state.velocity.reject_from_normalized(up);
    let max_change = walker.acceleration * seconds;
    if state.contacts.ground.is_some() {
        let steered = if needs_braking(horizontal, wanted) {
            horizontal
        } else {
            horizontal.move_towards(wanted, max_change)
        };
        return steered - horizontal;
    }
    // Nothing brakes in the air. Input can turn a flight or slow it, but not speed it up beyond the wanted speed.
    let mut push = wanted.normalize_or_zero() * (max_change * walker.air_control);
    if let Some(away) = state.contacts.wall.filter(|wall| wall.normal.dot(up) > MIN_SLOPE_NORMAL_UP)
        && let Some(away) = away.normal.reject_from_normalized(up).try_normalize()
    {
        // Air control must not push into a steep slope, because sliding would turn that into a climb.
        push -= away * push.dot(away).min(0.0);
    }
    (horizontal + push).clamp_length_max(horizontal.length().max(wanted.length())) - horizontal
}

/// Whether a walker has to slow down from `velocity` to reach `wanted`, rather than speed up or turn.
pub(crate) fn needs_braking(velocity: Vec3, wanted: Vec3) -> bool {
    velocity.length() > wanted.length() * SPEED_TOLERANCE
}

/// Turns the body toward the view or the movement. Returns the movement to make, which is straight ahead for a walker
/// that faces its movement.
pub(crate) fn turn_body(
    state: &mut WalkerState,
    walker: &Walker,
    movement: Vec3,
    look_yaw: f32,
    seconds: f32,
) -> Vec3 {
    let orientation = &mut state.orientation;
    if walker.facing == Facing::View {
        orientation.turn_body_toward(look_yaw, walker.view_turn_time, seconds);
        let twist = wrap_angle(look_yaw - orientation.body_yaw);
        if twist.abs() > MAX_VIEW_TWIST {
            orientation.body_yaw = wrap_angle(look_yaw - MAX_VIEW_TWIST.copysign(twist));
        }
        return movement;
    }
    if movement.length() <= MIN_TURNING_INPUT {
        return Vec3::ZERO;
    }
    let local = orientation.frame.inverse() * movement;
    let angle = orientation.turn_body_toward(
        ops::atan2(-local.x, -local.z),
        walker.movement_turn_time,
        seconds,
    );
    // Velocity from walking turns with the body. Anything faster is a knock-back, and keeps its direction.
    if state.contacts.ground.is_some()
        && state.velocity.length() <= walker.run_speed.max(walker.walk_speed) * SPEED_TOLERANCE
    {
        state.velocity = Quat::from_axis_angle(state.up(), angle) * state.velocity;
    }
    state.body_rotation() * Vec3::NEG_Z * movement.length()
}
