//! A flying walker's orientation: free rotation away from the ground, and turning upright near it.

use bevy::prelude::*;
use planetwalk_core::math::{angle_between, shortest_arc, smoothing_factor};
use planetwalk_movement::{Look, WalkTravel, WalkerBody, WalkerQuery};

use super::components::Jetpack;
use crate::planned_walker::{PlannedWalkerItem, clamp_axis};

/// A falling walker starts to turn upright this many seconds before it would reach [`Jetpack::upright_height`].
const UPRIGHT_LEAD_TIME: f32 = 1.8;
/// Once a walker is upright, the height that it must reach to rotate freely again is multiplied by this. That keeps
/// it from switching back and forth at one height.
const FREE_ROTATION_HYSTERESIS: f32 = 1.3;
/// The longest cast for the ground below a flying walker, in metres.
const MAX_GROUND_DISTANCE: f32 = 100.0;
/// The jetpack stops turning the walker once it is within this many radians of upright. The walker's normal alignment
/// with gravity does the rest.
const UPRIGHT_TOLERANCE: f32 = 0.01;
/// A walker that is tilted by more than this many radians slides along the ground instead of landing.
const MAX_LANDING_TILT: f32 = 0.7;

/// Whether the walker is low enough, or falling fast enough, that it should turn upright.
pub(super) fn is_near_ground(
    walker: &PlannedWalkerItem,
    settings: &Jetpack,
    query: &WalkerQuery,
    body: &WalkerBody,
    up: Vec3,
) -> bool {
    let fall_speed = (-walker.plan.coasting().dot(up)).max(0.0);
    let hysteresis = if walker.state.turns_freely() { 1.0 } else { FREE_ROTATION_HYSTERESIS };
    let distance = (settings.upright_height + fall_speed * UPRIGHT_LEAD_TIME) * hysteresis;
    let below = query.sweep(body, -up * distance.min(MAX_GROUND_DISTANCE)).obstacle;
    below.is_some_and(|below| below.normal.dot(up) > 0.0)
}

/// Plans a roll about the view direction, driven by the lean input. Takes the previous tick's roll rate, and returns
/// this tick's, both in rad/s.
pub(super) fn roll(
    walker: &mut PlannedWalkerItem,
    settings: &Jetpack,
    look: Look,
    rate: f32,
) -> f32 {
    let (wanted, seconds) =
        (clamp_axis(walker.intent.lean) * settings.roll_rate, walker.plan.seconds);
    let rate = rate.lerp(wanted, smoothing_factor(settings.roll_time, seconds));
    let view_direction = walker.state.frame() * look.rotation() * Vec3::NEG_Z;
    walker.plan.turn = Some(Quat::from_scaled_axis(view_direction * (rate * seconds)));
    rate
}

/// Plans a rotation of the walker's up vector toward `goal`. The rotation speeds up, and then slows down to stop at
/// `goal`. Takes the previous tick's angular speed, and returns this tick's, both in rad/s.
pub(super) fn turn_upright(
    walker: &mut PlannedWalkerItem,
    settings: &Jetpack,
    goal: Vec3,
    rate: f32,
) -> f32 {
    let (up, seconds) = (walker.state.up(), walker.plan.seconds);
    let angle = angle_between(up, goal);
    if angle < UPRIGHT_TOLERANCE {
        return 0.0;
    }
    let max_stoppable_rate = (2.0 * settings.righting * angle).sqrt();
    // Stay just below the walker's `up_turn_rate`, so that it can reach the planned up vector within this tick.
    let rate = (rate + settings.righting * seconds)
        .min(max_stoppable_rate)
        .min(0.99 * walker.settings.up_turn_rate);
    let fraction = (rate * seconds / angle).min(1.0);
    walker.plan.up = Dir3::new(Quat::IDENTITY.slerp(shortest_arc(up, goal), fraction) * up).ok();
    if angle > MAX_LANDING_TILT {
        walker.plan.travel = WalkTravel::Free;
    }
    rate
}
