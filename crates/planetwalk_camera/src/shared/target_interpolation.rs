//! Turns on physics interpolation for the bodies that cameras follow.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{WorldPoses, avian_compat::Interpolation};

use super::camera_of::Cameras;

/// Adds interpolation to each moving rigid body that is a camera's target or an ancestor of one, unless the game has
/// set that up itself. Without it, the body would move only once per physics tick and the whole picture would judder.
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
