//! Disables the colliders of a node while a clip has scaled it to nothing. The speck that is left would stop a walker.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::rebase::MIN_SCALE;

/// On a collider that a clip scales, by itself or with an ancestor.
#[derive(Component, Default)]
pub(crate) struct CanVanish {
    has_vanished: bool,
}

pub(super) fn disable_vanished(
    mut colliders: Query<(Entity, &mut CanVanish)>,
    parents: Query<&ChildOf>,
    transforms: Query<&Transform>,
    mut commands: Commands,
) {
    for (entity, mut collider) in &mut colliders {
        let mut lineage = transforms.iter_many(parents.iter_ancestors(entity).chain([entity]));
        let has_vanished = lineage.any(|it| it.scale.abs().max_element() <= 1.01 * MIN_SCALE);
        match (std::mem::replace(&mut collider.has_vanished, has_vanished), has_vanished) {
            (false, true) => _ = commands.entity(entity).try_insert(ColliderDisabled),
            (true, false) => _ = commands.entity(entity).try_remove::<ColliderDisabled>(),
            _ => {}
        }
    }
}
