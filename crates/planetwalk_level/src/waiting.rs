//! Holds still what would fall through a level that is not there yet.
//!
//! That is each walker that is spawned while a level loads, each dynamic body that is spawned along with a
//! level, and every walker when one level takes another's place.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::WorldPoses;
use planetwalk_movement::{Suspended, Walker, WalkerState};

use crate::{GltfLevel, GltfLevelStatus, GltfSpawnPoint};

#[derive(Component)]
pub(crate) struct Waiting {
    is_unplaced: bool,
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
            let is_unplaced = is_walker && kind.is_added() && transform.translation == Vec3::ZERO;
            commands
                .entity(body)
                .try_insert((RigidBodyDisabled, Waiting { is_unplaced, local: *transform }));
        }
    }
}

pub(crate) fn release(
    levels: Query<&GltfLevelStatus, With<GltfLevel>>,
    mut waiting: Query<(Entity, &Waiting, Option<(&Walker, &mut WalkerState)>)>,
    points: Query<(Entity, Option<&Name>), With<GltfSpawnPoint>>,
    poses: WorldPoses,
    mut commands: Commands,
) {
    if waiting.is_empty() || levels.iter().any(|status| *status == GltfLevelStatus::Loading) {
        return;
    }
    let mut points: Vec<_> = points.iter().collect();
    points.sort_by_key(|(_, name)| name.map(Name::as_str));
    let mut points = points.iter().map(|point| poses.get(point.0).0).cycle();
    for (body, waiting, walker) in &mut waiting {
        commands.entity(body).try_remove::<(RigidBodyDisabled, Waiting)>();
        if let Some((walker, mut state)) = walker.filter(|_| waiting.is_unplaced)
            && let Some(point) = points.next()
        {
            let middle = point.translation + point.up() * (0.5 * walker.height);
            state.teleport_facing(middle, *point.forward());
        }
    }
}

pub(crate) fn note_places(mut waiting: Query<(&mut Waiting, &Transform)>) {
    waiting.iter_mut().for_each(|(mut waiting, local)| waiting.local = *local);
}

/// Avian would leave a disabled body behind its moving parent.
pub(crate) fn keep_places(mut waiting: Query<(&Waiting, &mut Transform), With<ChildOf>>) {
    waiting.iter_mut().for_each(|(waiting, mut local)| _ = local.set_if_neq(waiting.local));
}
