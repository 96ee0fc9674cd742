//! Applies the parts of a plan that a game can switch off: braking, the jump and gravity.

use bevy::prelude::*;

use crate::{
    WalkIntent, WalkPlan, WalkTravel, Walker, WalkerState,
    jump::{
        buffering::clear_used_jump_press, height::take_off, state::FlightPath,
        variable_height::apply_jump_cut,
    },
    mover::slope_rise,
    plan::steering::{air_control_fraction, needs_braking},
    validity::if_finite,
    walker::requests::MAX_SPEED,
};

/// An upward speed below this, in m/s, is rounding error and doesn't lift a walker off the ground.
const MIN_LIFT_OFF_SPEED: f32 = 0.01;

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
    let (velocity, acceleration) = match plan.travel {
        WalkTravel::To(point) => ((point - state.position) / plan.seconds, Vec3::ZERO),
        _ => (plan.velocity, if plan.gravity { gravity } else { Vec3::ZERO }),
    };
    state.velocity = if_finite(velocity).unwrap_or(state.velocity).clamp_length_max(MAX_SPEED);
    if plan.travel != WalkTravel::OnGround {
        state.leave_ground();
        return AppliedForces { gravity: acceleration, jump_speed: None };
    }
    if plan.pull.is_some() && !plan.inertia {
        state.velocity += plan.base.withheld_steering * air_control_fraction(gravity);
    }
    let jump_speed = brake_and_jump(state, walker, plan, gravity);
    let speed_loss = acceleration.length() * plan.seconds;
    let cut_factor = apply_jump_cut(&mut state.jump, walker, intent.cut_jump, speed_loss);
    AppliedForces { gravity: acceleration * cut_factor, jump_speed }
}

/// Brakes on the ground, and takes off if the plan says so. Returns the upward speed of a jump.
#[inline]
fn brake_and_jump(
    state: &mut WalkerState,
    walker: &Walker,
    plan: &WalkPlan,
    gravity: Vec3,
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
    if state.contacts.ground.is_some() {
        vertical = 0.0;
        state.flight.path = FlightPath::Curved;
        if plan.braking && needs_braking(horizontal, plan.wanted_velocity) {
            let wanted =
                if_finite(plan.wanted_velocity).unwrap_or_default().reject_from_normalized(up);
            horizontal = horizontal.move_towards(wanted, walker.braking * plan.seconds);
        }
    }

    if plan.jump {
        vertical = take_off(&mut state.jump, walker.jump_height, gravity, vertical, ground_rise);
        state.contacts.leave_ground();
    }
    state.velocity = horizontal + up * vertical;
    state.jump.rise_speed = state.jump.rise_speed.min(vertical).max(0.0);
    plan.jump.then_some(vertical)
}
