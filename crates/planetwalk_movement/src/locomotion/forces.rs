//! The parts of a plan that a game can switch off: braking, the jump and gravity.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_gravity::GravitySample;

use crate::{
    WalkIntent, WalkPlan, WalkTravel, Walker, WalkerState,
    mover::slope_rise,
    requests::{MAX_SPEED, usable},
    state::Flight,
};

/// A slower rise than this, in m/s, is rounding error and doesn't leave the ground.
const LIFT_OFF_SPEED: f32 = 0.01;
/// A weightless walker jumps as if under this gravity, in m/s².
const WEIGHTLESS_JUMP_GRAVITY: f32 = 2.0;

/// The pull on a walker, and the up that it gives.
#[inline]
pub(crate) fn scaled_gravity(
    sample: &GravitySample,
    scale: Option<&GravityScale>,
) -> (Vec3, Option<Vec3>) {
    let scale = gravity_factor(scale);
    let up = sample.up().filter(|_| scale != 0.0).map(|up| up * scale.signum());
    (sample.gravity * scale, up)
}

#[inline]
pub(crate) fn gravity_factor(scale: Option<&GravityScale>) -> f32 {
    scale.map(|scale| scale.0).filter(|scale| scale.is_finite()).unwrap_or(1.0)
}

/// Whether a walker has to slow down from `velocity`, rather than speed up or turn.
pub(crate) fn needs_braking(velocity: Vec3, wanted: Vec3) -> bool {
    velocity.length() > wanted.length() * 1.001
}

/// What acts on a walker in one tick, beyond the velocity that it starts with.
#[derive(Default)]
pub(crate) struct Drive {
    /// Its acceleration while it is in the air.
    pub pull: Vec3,
    /// Its speed along up as it jumps, if it does.
    pub jump_speed: Option<f32>,
}

/// Sets the velocity that the walker starts its move with.
#[inline]
pub(crate) fn apply(
    state: &mut WalkerState,
    walker: &Walker,
    intent: &WalkIntent,
    plan: &WalkPlan,
    gravity: Vec3,
) -> Drive {
    if plan.jump || !plan.jump_pressed {
        state.jump_waiting = None;
    }
    let (velocity, pull) = match plan.travel {
        WalkTravel::To(point) => ((point - state.position) / plan.seconds, Vec3::ZERO),
        _ => (plan.velocity, if plan.gravity { gravity } else { Vec3::ZERO }),
    };
    state.velocity = usable(velocity).unwrap_or(state.velocity).clamp_length_max(MAX_SPEED);
    if plan.travel != WalkTravel::OnGround {
        state.leave_ground();
        return Drive { pull, jump_speed: None };
    }
    let jump_speed = brake_and_jump(state, walker, plan, gravity);
    Drive { pull: pull * cut_jump(state, walker, intent, pull.length() * plan.seconds), jump_speed }
}

#[inline]
fn brake_and_jump(
    state: &mut WalkerState,
    walker: &Walker,
    plan: &WalkPlan,
    gravity: Vec3,
) -> Option<f32> {
    let up = state.up();
    let velocity = state.velocity;
    let mut rise = velocity.dot(up);
    let mut across = velocity - up * rise;
    let slope_rise = state.ground.map_or(0.0, |ground| slope_rise(across, ground.normal, up));

    if rise > LIFT_OFF_SPEED && state.ground.is_some() {
        state.leave_ground();
    }
    if state.ground.is_some() {
        rise = 0.0;
        state.flight = Flight::Own;
        if plan.braking && needs_braking(across, plan.wanted_velocity) {
            let wanted =
                usable(plan.wanted_velocity).unwrap_or_default().reject_from_normalized(up);
            across = across.move_towards(wanted, walker.braking * plan.seconds);
        }
    }

    let jump_speed = plan.jump.then(|| {
        let strength =
            Some(gravity.length()).filter(|&g| g > 1e-4).unwrap_or(WEIGHTLESS_JUMP_GRAVITY);
        let speed = (2.0 * strength * walker.jump_height).sqrt();
        let thrown = (rise - state.jump_speed).max(0.0);
        // Running uphill, the ground would catch up with a plain jump at once.
        rise = rise.max(speed).max(slope_rise + 0.5 * speed);
        state.leave_ground();
        state.jump_speed = rise - thrown;
        rise
    });
    state.velocity = across + up * rise;
    state.jump_speed = state.jump_speed.min(rise).max(0.0);
    jump_speed
}

/// How many times as strong gravity is in this tick, in which it would take away `fall` m/s. Stronger
/// gravity ends a jump smoothly. It takes only the jump's own speed, and never throws the walker down.
#[inline]
fn cut_jump(state: &mut WalkerState, walker: &Walker, intent: &WalkIntent, fall: f32) -> f32 {
    let factor = if intent.cut_jump && state.jump_speed > 0.0 {
        (walker.jump_height / walker.min_jump_height).min(state.jump_speed / fall).max(1.0)
    } else {
        1.0
    };
    state.jump_speed = (state.jump_speed - factor * fall).max(0.0);
    factor
}
