//! Decides when an airborne walker stops following the planet's curvature, and becomes ballistic.
//!
//! A jump's velocity bends with the ground, so that it is as high on a small planet as on flat land. Speed from
//! outside, such as a knock-back, must not bend, or nothing could put a walker in orbit. Where the two paths hardly
//! differ, the flight stays a jump, so that the walker keeps turning with its ground.

use bevy::prelude::*;
use planetwalk_core::math::angle_of;

use super::state::{FlightPath, FlightState};
use crate::{WalkPlan, Walker};

/// A flight becomes ballistic once following the planet's curvature at the walker's external speed (from knock-backs
/// and the like) would take a centripetal acceleration of this fraction of gravity.
const BALLISTIC_GRAVITY_FRACTION: f32 = 0.1;

/// Updates the walker's external speed, which is the horizontal speed that didn't come from walking. Makes the flight
/// ballistic once that speed is high enough to change the path noticeably.
///
/// `up_rotation` is how the `up` vector has rotated in this tick, and `gravity` is the acceleration that the move
/// used.
#[inline]
pub(crate) fn detect_ballistic_flight(
    flight: &mut FlightState,
    walker: &Walker,
    plan: &WalkPlan,
    air_velocity: Option<Vec3>,
    up: Vec3,
    up_rotation: Quat,
    gravity: Vec3,
) {
    let is_not_falling = plan.carrier.is_some() || gravity == Vec3::ZERO;
    let Some(velocity) =
        air_velocity.filter(|_| !is_not_falling && flight.path != FlightPath::Ballistic)
    else {
        flight.external_speed = 0.0;
        return;
    };
    let horizontal = velocity.reject_from_normalized(up);
    let (direction, speed) = horizontal.normalize_and_length();
    let added = (plan.velocity - plan.base.velocity + plan.base.impulse).dot(direction).max(0.0);
    let above_top_speed = speed - walker.run_speed.max(walker.walk_speed);
    flight.external_speed = (flight.external_speed + added).max(above_top_speed).min(speed);

    // Speed² · curvature is the centripetal acceleration that following the ground takes.
    let curvature = angle_of(up_rotation) / (speed * plan.seconds);
    if flight.external_speed * flight.external_speed * curvature
        >= BALLISTIC_GRAVITY_FRACTION * gravity.length()
    {
        flight.path = FlightPath::Ballistic;
    }
}
