//! The parts of a plan that a game can switch off: braking, the jump and gravity.

use bevy::prelude::*;

use crate::{
    WalkIntent, WalkPlan, Walker, WalkerState,
    state::{MAX_SPEED, usable},
};

/// A slower rise than this, in m/s, is rounding error and doesn't leave the ground.
const LIFT_OFF_SPEED: f32 = 0.01;
/// A weightless walker jumps as if under this gravity, in m/s².
const WEIGHTLESS_JUMP_GRAVITY: f32 = 2.0;

/// Sets the velocity that the walker starts its move with. Returns its acceleration while it is in
/// the air, and the speed of its jump if it made one.
pub(super) fn apply(
    state: &mut WalkerState,
    walker: &Walker,
    intent: &WalkIntent,
    plan: &WalkPlan,
    gravity: Vec3,
) -> (Vec3, Option<f32>) {
    let up = state.up();
    let velocity = usable(plan.velocity).unwrap_or(state.velocity).clamp_length_max(MAX_SPEED);
    let mut rise = velocity.dot(up);
    let mut across = velocity - up * rise;
    let slope_rise = state.ground.map_or(0.0, |ground| slope_rise(across, ground.normal, up));

    if rise > LIFT_OFF_SPEED && state.ground.is_some() {
        state.leave_ground();
    }
    if state.ground.is_some() {
        rise = 0.0;
        state.ballistic = false;
        if plan.braking && plan.needs_braking(across) {
            let wanted =
                usable(plan.wanted_velocity).unwrap_or_default().reject_from_normalized(up);
            across = across.move_towards(wanted, walker.braking * plan.seconds);
        }
    }

    if plan.jump || !plan.jump_pressed {
        state.jump_waiting = None;
    }
    let jump_speed = plan.jump.then(|| {
        let strength =
            Some(gravity.length()).filter(|&g| g > 1e-4).unwrap_or(WEIGHTLESS_JUMP_GRAVITY);
        let speed = (2.0 * strength * walker.jump_height).sqrt();
        // Running uphill, the ground would catch up with a plain jump at once.
        rise = rise.max(speed).max(slope_rise + 0.5 * speed);
        state.leave_ground();
        state.rising_from_jump = true;
        rise
    });
    state.velocity = across + up * rise;

    state.rising_from_jump &= rise > 0.0;
    let pull = if !plan.gravity {
        Vec3::ZERO
    } else if state.rising_from_jump && intent.cut_jump {
        // Stronger gravity ends the rise smoothly, and must not go on to throw the walker down.
        let stopping = rise / (gravity.length() * plan.seconds);
        gravity * (walker.jump_height / walker.min_jump_height).min(stopping).max(1.0)
    } else {
        gravity
    };
    (pull, jump_speed)
}

/// How far ground with this normal rises over `across`.
pub(super) fn slope_rise(across: Vec3, normal: Vec3, up: Vec3) -> f32 {
    -across.dot(normal) / normal.dot(up).max(0.05)
}
