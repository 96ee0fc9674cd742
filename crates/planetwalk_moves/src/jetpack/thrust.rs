//! When the jetpack is on, and how hard it thrusts or brakes.

use bevy::prelude::*;

use super::components::Jetpack;
use crate::{mode_priorities, planned_walker::PlannedWalkerItem};

/// With jump held, the jetpack takes over from a jump once the walker's upward speed falls to this many m/s.
const JUMP_HANDOVER_SPEED: f32 = 1.0;

/// Whether the walker's rise input asks for the jetpack, rather than being part of a jump.
pub(crate) fn wants_lift(walker: &PlannedWalkerItem) -> bool {
    let plan = &walker.plan;
    let is_jumping = plan.jump
        || (plan.coasting().dot(walker.state.up()) > JUMP_HANDOVER_SPEED
            && !plan.jump_pressed
            && !walker.was_in(Jetpack::MODE)
            && !walker.was_in(mode_priorities::SWIM));
    walker.rise_input() > 0.0 && !is_jumping
}

/// Whether the walker takes off or keeps flying in this tick. Taking off needs more thrust than gravity.
pub(super) fn should_fly(walker: &PlannedWalkerItem, settings: &Jetpack) -> bool {
    let wants_lift = wants_lift(walker);
    if walker.is_grounded() {
        let gravity = walker.plan.local_gravity().length();
        return wants_lift
            && walker.rise_input() * (settings.thrust + settings.lift.min(gravity)) > gravity;
    }
    let keeps_flying = walker.was_in(Jetpack::MODE) || walker.gravity_up().is_none();
    // Pressing jump in coyote time, just after walking off an edge, gives a normal jump and doesn't start the
    // jetpack.
    !walker.plan.jump && (wants_lift || keeps_flying || walker.intent.brake)
}

/// The jetpack's acceleration in world space. While braking, the jetpack first cancels gravity, and uses any
/// remaining thrust to approach `target_velocity`, which is also in world space.
pub(super) fn compute_thrust(
    walker: &PlannedWalkerItem,
    settings: &Jetpack,
    target_velocity: Vec3,
) -> Vec3 {
    let (plan, rise) = (&walker.plan, walker.rise_input());
    let max_thrust = settings.thrust + settings.lift.min(plan.local_gravity().length());
    if walker.intent.brake {
        let velocity_error = target_velocity - plan.frame_velocity() - plan.coasting();
        let hover = (-plan.local_gravity()).clamp_length_max(max_thrust);
        let spare = max_thrust - hover.length();
        return hover + (velocity_error / plan.seconds).clamp_length_max(spare.max(0.0));
    }
    plan.movement() * settings.thrust
        + walker.state.up() * (rise * if rise > 0.0 { max_thrust } else { settings.thrust })
}
