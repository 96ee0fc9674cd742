//! Turning the body, acceleration on the ground, and air control. Braking comes later, in the move stage, so that a
//! plan can switch it off.

use bevy::prelude::*;
use planetwalk_core::math::wrap_angle;

use crate::{Facing, Walker, WalkerState, stance::orientation::Orientation, surface::Traction};

/// A speed counts as higher than a limit only above this multiple of it, which allows for rounding errors.
const SPEED_TOLERANCE: f32 = 1.001;
/// Input that is no longer than this neither turns nor moves a walker that faces its movement.
const MIN_TURNING_INPUT: f32 = 0.1;
/// The furthest that a body that follows the view lags behind it, in radians. A neck turns no further.
const MAX_VIEW_TWIST: f32 = 70.0_f32.to_radians();
/// A wall counts as a steep slope, rather than as vertical, if the dot product of its normal and the walker's up
/// vector is above this.
const MIN_SLOPE_NORMAL_UP: f32 = 0.05;

/// A walker has all of its air control under at least this gravity, in m/s². That is less than the Moon's.
const FULL_AIR_CONTROL_GRAVITY: f32 = 1.0;

/// The horizontal change of velocity by which the walker accelerates toward the `wanted` velocity in this tick.
pub(crate) fn steer(
    state: &WalkerState,
    walker: &Walker,
    wanted: Vec3,
    traction: Traction,
    gravity: Vec3,
    seconds: f32,
) -> Vec3 {
    let (up, wanted) = (state.up(), wanted * traction.speed);
    let horizontal = state.velocity.reject_from_normalized(up);
    let max_change = walker.acceleration * seconds;
    if state.contacts.ground.is_some() {
        if needs_braking(horizontal, wanted) {
            return Vec3::ZERO;
        }
        let max_change = max_change * traction.grip;
        // A walker that faces its movement first keeps going straight ahead, and speeds up with what is left. Only a
        // turn that is too sharp for its acceleration makes it skid.
        if walker.facing == Facing::Movement
            && let Some(ahead) = wanted.try_normalize()
        {
            let sideways = -horizontal.reject_from_normalized(ahead);
            let spare = max_change * max_change - sideways.length_squared();
            if spare >= 0.0 {
                return sideways + ahead * (wanted - horizontal).dot(ahead).min(spare.sqrt());
            }
        }
        return horizontal.move_towards(wanted, max_change) - horizontal;
    }
    // Air control serves to aim a jump or a fall. In empty space it would be a free thruster.
    let control = walker.air_control * (gravity.length() / FULL_AIR_CONTROL_GRAVITY).min(1.0);
    // Nothing brakes in the air. Input can turn a flight or slow it, but not speed it up beyond the wanted speed.
    let mut push = wanted.normalize_or_zero() * (max_change * control * state.traction.grip);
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
    orientation: &mut Orientation,
    walker: &Walker,
    movement: Vec3,
    look_yaw: f32,
    seconds: f32,
) -> Vec3 {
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
    orientation.turn_body_toward(
        ops::atan2(-local.x, -local.z),
        walker.movement_turn_time,
        seconds,
    );
    orientation.body_rotation() * Vec3::NEG_Z * movement.length()
}
