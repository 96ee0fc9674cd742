//! Holds still what would fall through a level that is not there yet.
//!
//! That is each walker that is spawned while a level loads, each dynamic body that is spawned along with a
//! level, and every walker when one level takes another's place.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_movement::{Suspended, Walker};

use crate::{GltfLevel, GltfLevelStatus};

#[derive(Component)]
pub(crate) struct Waiting {
    /// Its `Transform` as the tick began.
    local: Transform,
}

pub(crate) fn hold(
    levels: Query<(&GltfLevelStatus, Ref<GltfLevel>)>,
    mut gone: RemovedComponents<GltfLevel>,
    bodies: Query<
        (Entity, Ref<RigidBody>, &Transform, Has<Walker>),
        (Without<RigidBodyDisabled>, Without<Suspended>),
    >,
    in_level: (Query<&ChildOf>, Query<&GltfLevelStatus>),
    mut commands: Commands,
) {
    let is_swap = gone.read().count() > 0;
    let loading = || levels.iter().filter(|level| *level.0 == GltfLevelStatus::Loading);
    if loading().next().is_none() {
        return;
    }
    let is_level_new = loading().any(|level| level.1.is_added());
    for (body, kind, transform, is_walker) in &bodies {
        let is_of_a_level =
            || in_level.0.iter_ancestors(body).any(|above| in_level.1.contains(above));
        let waits = match is_walker {
            true => kind.is_added() || is_swap && is_level_new,
            false => kind.is_added() && kind.is_dynamic() && is_level_new && !is_of_a_level(),
        };
        if waits {
            commands.entity(body).try_insert((RigidBodyDisabled, Waiting { local: *transform }));
        }
    }
}

pub(crate) fn release(
    levels: Query<&GltfLevelStatus, With<GltfLevel>>,
    waiting: Query<Entity, With<Waiting>>,
    mut commands: Commands,
) {
    if levels.iter().all(|status| *status != GltfLevelStatus::Loading) {
        waiting
            .iter()
            .for_each(|it| _ = commands.entity(it).try_remove::<(RigidBodyDisabled, Waiting)>());
    }
}

/// Comes before the game is told, so that whatever it does about a walker wins.
pub(crate) fn place_walkers(
    In(points): In<Vec<Entity>>,
    poses: Query<&GlobalTransform>,
    mut walkers: Query<(&Walker, &mut Transform), (Without<ChildOf>, Without<Suspended>)>,
) {
    let unplaced = walkers.iter_mut().filter(|walker| walker.1.translation == Vec3::ZERO);
    let points: Vec<_> = poses.iter_many(&points).collect();
    for ((walker, mut pose), point) in unplaced.zip(points.iter().cycle()) {
        pose.rotation = point.rotation().normalize();
        pose.translation = point.translation() + pose.up() * (0.5 * walker.height);
    }
}

pub(crate) fn note_places(mut waiting: Query<(&mut Waiting, &Transform)>) {
    waiting.iter_mut().for_each(|(mut waiting, local)| waiting.local = *local);
}

/// Avian would leave a disabled body behind its moving parent.
pub(crate) fn keep_places(mut waiting: Query<(&Waiting, &mut Transform), With<ChildOf>>) {
    waiting.iter_mut().for_each(|(waiting, mut local)| _ = local.set_if_neq(waiting.local));
}
