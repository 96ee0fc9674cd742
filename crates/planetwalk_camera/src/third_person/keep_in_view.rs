//! Keeps the target in the picture when wall collision has moved the camera off its spring arm.

use bevy::prelude::*;
use planetwalk_core::math::{angle_between, shortest_arc};

use super::wall_collision::spring_arm::SpringArm;

/// The target's pivot is kept within this central fraction of the field of view.
const SAFE_FOV_FRACTION: f32 = 0.7;
/// The camera turns away from the look by at most this fraction of the field of view. Backed against a wall it is
/// right over its target, and the player needs to see the way ahead more than the top of a head.
const MAX_TURN_FOV_FRACTION: f32 = 0.25;
/// Nearer to the pivot than this many metres, the direction to the pivot is too unstable to aim along.
const MIN_AIM_DISTANCE: f32 = 0.01;

/// The rotation for a camera at `position`: the arm's rotation, turned no more than it takes to keep the pivot in the
/// picture, and never so far that the look's direction leaves it.
pub(super) fn keep_in_view(arm: &SpringArm, position: Vec3, fov: f32) -> Quat {
    let forward = arm.rotation * Vec3::NEG_Z;
    let Some(to_pivot) = (arm.pivot - position).try_normalize() else {
        return arm.rotation;
    };
    // If the game's own `ChaseCam::offset` puts the pivot further off centre, allow that angle.
    let max_angle = angle_between(forward, -arm.offset).max(0.5 * SAFE_FOV_FRACTION * fov);
    let angle = angle_between(forward, to_pivot);
    if angle <= max_angle + 1e-3 || position.distance(arm.pivot) < MIN_AIM_DISTANCE {
        return arm.rotation;
    }
    let turn = (angle - max_angle).min(MAX_TURN_FOV_FRACTION * fov);
    Quat::IDENTITY.slerp(shortest_arc(forward, to_pivot), turn / angle) * arm.rotation
}
