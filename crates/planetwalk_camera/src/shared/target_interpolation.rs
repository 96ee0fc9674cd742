//! Turns on physics interpolation for the bodies that cameras follow.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{WorldPoses, avian_compat::Interpolation};

use super::camera_of::Cameras;

/// Adds interpolation to each moving rigid body that is a camera's target or contains one, unless the game has set
/// that up itself. A body that is rendered only at its tick poses would make the whole picture judder.
pub(crate) fn interpolate_targets(
    targets: Query<Entity, With<Cameras>>,
    bodies: Query<(&RigidBody, Interpolation)>,
    poses: WorldPoses,
    mut commands: Commands,
) {
    let followed = targets.iter().filter_map(|target| bodies.get(poses.get(target).1?).ok());
    for (_, interpolation) in followed.filter(|(kind, _)| !kind.is_static()) {
        interpolation.ensure_interpolated(false, &mut commands);
    }
}
