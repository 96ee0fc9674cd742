//! Clears a stale flag on the colliders of a body that is enabled again.
//!
//! **Works around:** avian's observer for the removal of `RigidBodyDisabled` still sees that component, and so marks
//! the body's colliders as disabled just when they stop being so. Their next contact with a mesh is then handed to
//! the solver twice, which panics.
//!
//! **Can go when** avian clears the flag itself.

use avian3d::{
    collider_tree::{ColliderTreeProxyFlags, ColliderTreeProxyKey, ColliderTrees, MovedProxies},
    prelude::*,
};
use bevy::prelude::*;

pub(super) fn on_body_enabled(enabled: On<Remove, RigidBodyDisabled>, mut commands: Commands) {
    commands.run_system_cached_with(mark_enabled, enabled.entity);
}

fn mark_enabled(
    In(body): In<Entity>,
    bodies: Query<&RigidBodyColliders, Without<RigidBodyDisabled>>,
    keys: Query<&ColliderTreeProxyKey, Without<ColliderDisabled>>,
    mut trees: ResMut<ColliderTrees>,
    mut moved: ResMut<MovedProxies>,
) {
    let keys = keys.iter_many(bodies.get(body).into_iter().flat_map(RigidBodyColliders::iter));
    for &key in keys.filter(|key| **key != ColliderTreeProxyKey::PLACEHOLDER) {
        if let Some(proxy) = trees.tree_for_type_mut(key.tree_type()).get_proxy_mut(key.id()) {
            proxy.flags.remove(ColliderTreeProxyFlags::BODY_DISABLED);
            // Avian dropped the collider's contact pairs, and looks for new ones only for colliders that have moved.
            moved.insert(key);
        }
    }
}
