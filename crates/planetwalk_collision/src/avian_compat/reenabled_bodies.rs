//! Avian marks a body's colliders as disabled just when `RigidBodyDisabled` is taken away. Their next contact
//! with a mesh is then handed to the solver twice, which panics.

use avian3d::{
    collider_tree::{ColliderTreeProxyFlags, ColliderTreeProxyKey, ColliderTrees, MovedProxies},
    prelude::*,
};
use bevy::prelude::*;

pub(super) fn notice_enabling(enabled: On<Remove, RigidBodyDisabled>, mut commands: Commands) {
    commands.run_system_cached_with(mark_enabled, enabled.entity);
}

fn mark_enabled(
    In(body): In<Entity>,
    bodies: Query<&RigidBodyColliders, Without<RigidBodyDisabled>>,
    keys: Query<&ColliderTreeProxyKey, Without<ColliderDisabled>>,
    (mut trees, mut moved): (ResMut<ColliderTrees>, ResMut<MovedProxies>),
) {
    let keys = keys.iter_many(bodies.get(body).into_iter().flat_map(RigidBodyColliders::iter));
    for &key in keys.filter(|key| **key != ColliderTreeProxyKey::PLACEHOLDER) {
        if let Some(proxy) = trees.tree_for_type_mut(key.tree_type()).get_proxy_mut(key.id()) {
            proxy.flags.remove(ColliderTreeProxyFlags::BODY_DISABLED);
            // Avian has dropped its pairs, and offers them again only for what has moved.
            moved.insert(key);
        }
    }
}
