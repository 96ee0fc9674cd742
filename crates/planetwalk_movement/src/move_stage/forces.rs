//! Applies the parts of a plan that a game can override or switch off: speed, grip, braking, the jump and gravity.

use bevy::prelude::*;
use planetwalk_core::settings::NON_NEGATIVE;

use crate::{
    WalkIntent, WalkPlan, WalkTravel, Walker, WalkerState,
    jump::{
        buffering::clear_used_jump_press,
        height::{take_off, take_off_speed},
        state::FlightPath,
        variable_height::apply_jump_cut,
    },
    mover::slope_rise,
    plan::steering::{needs_braking, steer},
    validity::if_finite,
    walker::requests::MAX_SPEED,
};

/// An upward speed below this, in m/s, is rounding error and doesn't lift a walker off the ground.
const MIN_LIFT_OFF_SPEED: f32 = 0.01;

/// A smaller change to a plan's horizontal velocity than this, in m/s, is the rounding error of a vertical one.
const MIN_VELOCITY_EDIT: f32 = 1e-4;

/// What acts on a walker in one tick, beyond the velocity that it starts with.
pub(crate) struct AppliedForces {
    /// The walker's acceleration while it is airborne, in m/s².
    pub gravity: Vec3,
    /// The walker's upward speed at take-off in m/s, if it jumps.
    pub jump_speed: Option<f32>,
}

/// Sets the velocity that the walker starts its move with, and returns the gravity for that move.
#[inline]
pub(crate) fn apply_forces(
    state: &mut WalkerState,
    walker: &Walker,
    intent: &WalkIntent,
    plan: &WalkPlan,
    gravity: Vec3,
) -> AppliedForces {
    clear_used_jump_press(&mut state.jump, plan);
    let slide_time = plan.seconds + std::mem::take(&mut state.traction.skipped_slide_time);
    remember_traction(state, plan);
    let (planned, wanted) = steer_with_overrides(state, walker, plan, gravity);
    let (velocity, acceleration) = match plan.travel {
        WalkTravel::To(point) => ((point - state.position) / plan.seconds, Vec3::ZERO),
        _ => (planned, if plan.gravity { gravity } else { Vec3::ZERO }),
    };
    state.velocity = if_finite(velocity).unwrap_or(state.velocity).clamp_length_max(MAX_SPEED);
    if plan.travel != WalkTravel::OnGround {
        state.leave_ground();
        return AppliedForces { gravity: acceleration, jump_speed: None };
    }
    let jump_speed = brake_and_jump(state, walker, plan, wanted, gravity, slide_time);
    let speed_loss = acceleration.length() * plan.seconds;
    let cut_factor = apply_jump_cut(&mut state.jump, walker, intent.cut_jump, speed_loss);
    AppliedForces { gravity: acceleration * cut_factor, jump_speed }
}

/// Keeps the ground's traction for the next flight. A mode that takes the walker off its feet, such as climbing, ends that.
#[inline]
fn remember_traction(state: &mut WalkerState, plan: &WalkPlan) {
    if plan.travel != WalkTravel::OnGround {
        state.traction = default();
    } else if state.contacts.ground.is_some() {
        state.traction.grip = plan.traction().grip.min(1.0);
        // The plan's own `speed_scale` applies in the air too, and would count twice.
        state.traction.speed = plan.base.traction.speed.min(1.0);
    }
}

/// The plan's velocity and its wanted velocity, after its `speed_scale`, `grip` and `pull`. Those change how the walker
/// accelerates, unless the horizontal velocity has been set outright.
#[inline]
fn steer_with_overrides(
    state: &WalkerState,
    walker: &Walker,
    plan: &WalkPlan,
    gravity: Vec3,
) -> (Vec3, Vec3) {
    let (base, traction, edit) = (&plan.base, plan.traction(), plan.velocity - plan.base.velocity);
    if edit != Vec3::ZERO && edit.reject_from_normalized(state.up()).length() > MIN_VELOCITY_EDIT {
        return (plan.velocity, plan.wanted_velocity);
    }
    let is_pulled = plan.pull.is_some() && !plan.inertia;
    let mut velocity = plan.velocity;
    if plan.travel == WalkTravel::OnGround && (traction != base.traction || is_pulled) {
        let steering = steer(state, walker, base.wanted_velocity, traction, gravity, plan.seconds);
        velocity += steering - (base.velocity - base.coasting);
    }
    (velocity, plan.wanted_velocity * traction.speed)
}

/// The horizontal acceleration of a walker on ground with this `normal`, or zero if its grip holds it.
#[inline]
fn slide_acceleration(walker: &Walker, grip: f32, gravity: Vec3, normal: Vec3, up: Vec3) -> Vec3 {
    if grip >= 1.0 {
        return Vec3::ZERO;
    }
    let downhill = gravity.reject_from_normalized(normal).reject_from_normalized(up);
    if downhill.length() > walker.braking * grip { downhill } else { Vec3::ZERO }
}

/// Slides for `slide_time` seconds or brakes toward the `wanted` velocity on the ground, and takes off if the plan says so.
/// Returns the upward speed of a jump.
#[inline]
fn brake_and_jump(
    state: &mut WalkerState,
    walker: &Walker,
    plan: &WalkPlan,
    wanted: Vec3,
    gravity: Vec3,
    slide_time: f32,
) -> Option<f32> {
    let up = state.up();
    let velocity = state.velocity;
    let mut vertical = velocity.dot(up);
    let mut horizontal = velocity - up * vertical;
    let ground_rise =
        state.contacts.ground.map_or(0.0, |ground| slope_rise(horizontal, ground.normal, up));

    if vertical > MIN_LIFT_OFF_SPEED && state.contacts.ground.is_some() {
        state.leave_ground();
    }
    if let Some(ground) = state.contacts.ground {
        let grip = plan.traction().grip;
        vertical = 0.0;
        state.flight.path = FlightPath::Curved;
        if plan.gravity {
            horizontal += slide_acceleration(walker, grip, gravity, ground.normal, up) * slide_time;
        }
        if plan.braking && needs_braking(horizontal, wanted) {
            let wanted = if_finite(wanted).unwrap_or_default().reject_from_normalized(up);
            horizontal = horizontal.move_towards(wanted, walker.braking * grip * plan.seconds);
        }
    }

    if plan.jump {
        let height = plan.jump_height.filter(|it| NON_NEGATIVE.contains(it));
        let rebound = if plan.base.traction.bounce > 0.0 { vertical.max(0.0) } else { 0.0 };
        let speed =
            ops::hypot(take_off_speed(height.unwrap_or(walker.jump_height), gravity), rebound);
        vertical = take_off(&mut state.jump, speed, vertical, ground_rise);
        state.contacts.leave_ground();
    }
    state.velocity = horizontal + up * vertical;
    state.jump.rise_speed = state.jump.rise_speed.min(vertical).max(0.0);
    plan.jump.then_some(vertical)
}
