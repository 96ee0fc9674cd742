//! Turns a walker upright after its move.
//!
//! 1. Apply the free rotations that the player or a mode asks for. If a mode asks for one, skip the other steps.
//! 2. Choose the target up vector: the plan's, or else gravity's, or else the one that the game set for
//!    weightlessness.
//! 3. Rotate toward it by no more than `up_turn_rate` allows, if the capsule has room.
//! 4. If the capsule has no room, curl into a ball, which can always turn. Uncurl once upright.

use bevy::prelude::*;
use planetwalk_core::math::{angle_between, angle_of, move_toward, rotated, shortest_arc, y_axis};
use planetwalk_gravity::GravitySample;

use super::{
    align_to_up::align_to_up,
    orientation::Orientation,
    shape::{BodyShape, Stance},
};
use crate::{
    move_stage::{gravity::scaled_gravity, walker_data::WalkerDataItem},
    mover::Reshape,
};

/// How fast the up vector may rotate while a walker goes around an edge, as a multiple of speed / height. The
/// walker's origin circles the edge at half the walker's height, so the rate needed is 2 · speed / height. This
/// factor is a tenth higher, so that the up vector never lags behind.
const EDGE_TURN_FACTOR: f32 = 2.2;
/// The seconds that a walker takes to curl up, and to straighten again.
const CURL_TIME: f32 = 0.2;
/// A walker doesn't curl up for a blocked turn that is smaller than this, in radians.
const MIN_CURL_ANGLE: f32 = 0.1;
/// A walker that has been limp gets up at this fraction of its `up_turn_rate`.
const GET_UP_RATE_FRACTION: f32 = 0.6;

/// Turns the walker toward its target up vector if there is room, and returns that rotation.
///
/// `sample` is the gravity where the tick ends. By then, the carrier will have rotated the walker by
/// `carrier_rotation`. `velocity` is the velocity that the move achieved.
#[inline]
pub(crate) fn stand_upright(
    orientation: &mut Orientation,
    stance: &mut Stance,
    mover: &mut impl Reshape,
    data: &WalkerDataItem,
    sample: &GravitySample,
    carrier_rotation: Quat,
    velocity: Vec3,
    seconds: f32,
) -> Quat {
    if data.plan.base.turn != Vec3::ZERO {
        let target = orientation.frame * Quat::from_scaled_axis(data.plan.base.turn);
        try_set_frame(orientation, mover, target);
    }
    if let Some(rotation) = data.plan.turn {
        let before = orientation.frame;
        try_set_frame(orientation, mover, rotation * before);
        (orientation.is_aligning, orientation.weightless_up) = (false, None);
        return (orientation.frame * before.inverse()).normalize();
    }
    let gravity_up = scaled_gravity(sample, data.gravity_scale).up;
    orientation.weightless_up = orientation.weightless_up.filter(|_| gravity_up.is_none());
    let planned_up = data.plan.up.and_then(|up| up.try_normalize());
    let wanted = planned_up.or(gravity_up
        .or(orientation.weightless_up)
        .map(|up| rotated(carrier_rotation.inverse(), up)));
    let current_up = orientation.up();
    let (up, mut max_angle) = (wanted.unwrap_or(current_up), data.walker.up_turn_rate * seconds);

    // Walking around a sharp edge of a planet can turn gravity faster than `up_turn_rate`. That is no abrupt change of
    // gravity, so the limit is raised.
    let edge_angle = || EDGE_TURN_FACTOR * velocity.length() / data.shape.standing.height * seconds;
    let is_rounding_edge = || {
        let edge_angle = edge_angle();
        let start_up = scaled_gravity(data.gravity, data.gravity_scale).up;
        mover.is_grounded()
            && planned_up.is_none()
            && sample.field == data.gravity.field
            && start_up.is_some_and(|start| start.distance(up) <= edge_angle)
            && start_up.is_some_and(|start| start.distance(current_up) <= edge_angle.min(max_angle))
    };
    if up.distance(current_up) > 0.9 * max_angle && is_rounding_edge() {
        max_angle += edge_angle();
    }

    let (frame, is_aligned) = match data.fallen.filter(|_| !data.plan.was_teleported()) {
        None => align_to_up(orientation.frame, data.look.normalized().yaw, up, max_angle),
        Some(fallen) => get_up(orientation.frame, fallen.upright, wanted, max_angle),
    };
    let is_blocked = frame != orientation.frame && !mover.try_rotate_to(y_axis(frame).normalize());
    orientation.is_aligning = !is_aligned || is_blocked;
    if is_blocked && angle_between(current_up, up) > MIN_CURL_ANGLE {
        curl_toward(1.0, stance, mover, data.shape, seconds);
    } else if stance.curl > 0.0 && !orientation.is_aligning {
        curl_toward(0.0, stance, mover, data.shape, seconds);
    }
    if is_blocked || frame == orientation.frame {
        return Quat::IDENTITY;
    }
    let rotation = (frame * orientation.frame.inverse()).normalize();
    orientation.frame = frame;
    rotation
}

/// Rotates the `frame` of a fallen walker toward the one that it fell from, made upright for `up`. Returns the new frame,
/// and whether it has arrived.
fn get_up(frame: Quat, upright: Quat, up: Option<Vec3>, max_angle: f32) -> (Quat, bool) {
    let target = up.map_or(upright, |up| shortest_arc(y_axis(upright), up) * upright);
    let fraction = (GET_UP_RATE_FRACTION * max_angle / angle_of(target * frame.inverse())).min(1.0);
    (frame.slerp(target, fraction).normalize(), fraction == 1.0)
}

/// Rotates the walker to `frame`, if that is a valid rotation and the capsule has room.
fn try_set_frame(orientation: &mut Orientation, mover: &mut impl Reshape, frame: Quat) {
    let frame = Vec4::from(frame).try_normalize().map(Quat::from_vec4);
    if let Some(frame) = frame.filter(|frame| mover.try_rotate_to(y_axis(*frame).normalize())) {
        orientation.frame = frame;
    }
}

/// Moves the curl one tick toward `target`. A walker that has no room to straighten fully uncurls into a crouch.
fn curl_toward(
    target: f32,
    stance: &mut Stance,
    mover: &mut impl Reshape,
    shape: &BodyShape,
    seconds: f32,
) {
    let curl = move_toward(stance.curl, target, seconds / CURL_TIME).clamp(0.0, 1.0);
    let candidates =
        [stance.crouching, true].map(|crouching| Stance { crouching, curl, ..*stance });
    if let Some(fitting) = candidates.into_iter().find(|it| mover.try_resize(shape.capsule(*it))) {
        *stance = fitting;
    }
}
