//! Moves walkers to the spawn points of a level that has just been spawned.

use bevy::prelude::*;
use planetwalk_collision::avian_compat::tick_transform;
use planetwalk_movement::{Suspended, Walker, WalkerState};

use super::waiting::Waiting;

/// Stands each new walker that the game has left at the origin on one of the spawn `points`, taking the points in turn.
///
/// This runs before `GltfLevelReady` is triggered, so that the game's observer can override where a walker is put.
pub(crate) fn place_walkers(
    In(points): In<Vec<Entity>>,
    poses: Query<&GlobalTransform>,
    mut walkers: ParamSet<(
        Query<EntityRef, (With<Walker>, Without<ChildOf>, Without<Suspended>)>,
        Query<(&Walker, &mut Transform)>,
    )>,
) {
    let unplaced = Vec::from_iter(walkers.p0().iter().filter(is_unplaced).map(|it| it.id()));
    let points: Vec<_> = poses.iter_many(&points).collect();
    for (walker, point) in unplaced.into_iter().zip(points.iter().cycle()) {
        if let Ok((walker, mut pose)) = walkers.p1().get_mut(walker) {
            pose.rotation = point.rotation().normalize();
            pose.translation = point.translation() + pose.up() * (0.5 * walker.height);
        }
    }
}

fn is_unplaced(walker: &EntityRef) -> bool {
    let start = walker.get::<Waiting>().map_or(Some(Vec3::ZERO), |waiting| waiting.unplaced_at);
    walker.get().is_some_and(WalkerState::is_new)
        && start.is_some()
        && start == tick_transform(*walker).map(|pose| pose.translation)
}
