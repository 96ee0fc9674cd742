//! Moves walkers to the spawn points of a level that has just been spawned.

use bevy::prelude::*;
use planetwalk_movement::{Suspended, Walker};

/// Stands each walker that is still at the origin on one of the spawn `points`, taking the points in turn.
///
/// This runs before `GltfLevelReady` is triggered, so that the game's observer can override where a walker is put.
pub(crate) fn place_walkers(
    In(points): In<Vec<Entity>>,
    poses: Query<&GlobalTransform>,
    mut walkers: Query<(&Walker, &mut Transform), (Without<ChildOf>, Without<Suspended>)>,
) {
    let unplaced = walkers.iter_mut().filter(|(_, pose)| pose.translation == Vec3::ZERO);
    let points: Vec<_> = poses.iter_many(&points).collect();
    for ((walker, mut pose), point) in unplaced.zip(points.iter().cycle()) {
        pose.rotation = point.rotation().normalize();
        pose.translation = point.translation() + pose.up() * (0.5 * walker.height);
    }
}
