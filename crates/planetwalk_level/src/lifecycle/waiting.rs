//! Holds bodies still that would otherwise fall through a level that has not loaded yet.
//!
//! These are each walker that is spawned while a level loads, each dynamic body that is spawned along with a level, and
//! every walker when one level replaces another.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_movement::{Suspended, Walker};

use crate::{GltfLevel, GltfLevelStatus};

/// Marks a body that is disabled until no level is loading.
#[derive(Component)]
pub(crate) struct Waiting {
    /// The body's `Transform` at the start of the tick.
    local: Transform,
}

/// Disables the bodies that must wait for a level that is loading.
pub(crate) fn hold_bodies(
    levels: Query<(&GltfLevelStatus, Ref<GltfLevel>)>,
    mut removed_levels: RemovedComponents<GltfLevel>,
    bodies: Query<
        (Entity, Ref<RigidBody>, &Transform, Has<Walker>),
        (Without<RigidBodyDisabled>, Without<Suspended>),
    >,
    parents: Query<&ChildOf>,
    statuses: Query<&GltfLevelStatus>,
    mut commands: Commands,
) {
    let is_swap = removed_levels.read().count() > 0;
    let loading = || levels.iter().filter(|(status, _)| **status == GltfLevelStatus::Loading);
    if loading().next().is_none() {
        return;
    }
    let is_level_new = loading().any(|(_, level)| level.is_added());
    for (body, kind, transform, is_walker) in &bodies {
        let belongs_to_a_level =
            || parents.iter_ancestors(body).any(|ancestor| statuses.contains(ancestor));
        let must_wait = match is_walker {
            true => kind.is_added() || is_swap && is_level_new,
            false => kind.is_added() && kind.is_dynamic() && is_level_new && !belongs_to_a_level(),
        };
        if must_wait {
            commands.entity(body).try_insert((RigidBodyDisabled, Waiting { local: *transform }));
        }
    }
}

/// Enables the waiting bodies again once no level is loading.
pub(crate) fn release_bodies(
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

/// Saves each waiting body's `Transform` before the physics step, for [`restore_transforms`].
pub(crate) fn save_transforms(mut waiting: Query<(&mut Waiting, &Transform)>) {
    waiting.iter_mut().for_each(|(mut waiting, local)| waiting.local = *local);
}

/// Restores the `Transform` of each waiting body that has a parent. Avian would leave a disabled body behind when its
/// parent moves.
pub(crate) fn restore_transforms(mut waiting: Query<(&Waiting, &mut Transform), With<ChildOf>>) {
    waiting.iter_mut().for_each(|(waiting, mut local)| _ = local.set_if_neq(waiting.local));
}
