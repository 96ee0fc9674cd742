//! Tells a throw from a jump.
//!
//! A jump bends with the ground, so that it is as high on a small planet as on a plain. Speed that the walker
//! was given must not, or nothing could put it in orbit. Where the two paths hardly differ it is left to
//! jump, and so keeps turning with its ground.

use bevy::prelude::*;
use planetwalk_core::math::angle_of;

use crate::{WalkPlan, Walker, WalkerState, mover::Mover, state::Flight};

/// A walker is thrown when bending its given speed would add this share to gravity.
const TELLING: f32 = 0.1;

/// `turn` is how its up has turned in this tick.
#[inline]
pub(crate) fn notice_throw(
    state: &mut WalkerState,
    walker: &Walker,
    plan: &WalkPlan,
    (mover, turn): (&Mover, Quat),
    pull: Vec3,
) {
    let is_held = plan.carrier.is_some() || pull == Vec3::ZERO;
    if mover.ground.is_some() || is_held || state.flight == Flight::Thrown {
        state.given_speed = 0.0;
        return;
    }
    let across = mover.velocity.reject_from_normalized(state.up());
    let (way, speed) = across.normalize_and_length();
    let given = (plan.velocity - plan.plain.velocity + plan.plain.impulse).dot(way).max(0.0);
    let beyond_its_pace = speed - walker.run_speed.max(walker.walk_speed);
    state.given_speed = (state.given_speed + given).max(beyond_its_pace).min(speed);

    let curvature = angle_of(turn) / (speed * plan.seconds);
    if state.given_speed * state.given_speed * curvature >= TELLING * pull.length() {
        state.flight = Flight::Thrown;
    }
}
