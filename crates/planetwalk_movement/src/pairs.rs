//! Spares avian the contacts between walkers and static ground.
//!
//! Its solver can move neither, and against a mesh those contacts cost more than the walker does.

use avian3d::{
    collision::contact_types::ContactId, data_structures::pair_key::PairKey, prelude::*,
};
use bevy::prelude::*;

use crate::Walker;

type Unwatched = (Without<CollidingEntities>, Without<CollisionEventsEnabled>);

/// Runs between the broad and the narrow phase. The broad phase offers a pair again whenever one of
/// the two has moved, so nothing has to be undone.
pub(crate) fn drop_unused_pairs(
    mut graph: ResMut<ContactGraph>,
    walkers: Query<(), (With<Walker>, Unwatched)>,
    grounds: Query<&RigidBody, Unwatched>,
    unwatched: Query<(), Unwatched>,
    mut unused: Local<Vec<(PairKey, ContactId)>>,
) {
    let is_unused = |walker: Entity, ground: Entity, body: Option<Entity>| {
        walkers.contains(walker)
            && body.is_some_and(|body| grounds.get(body).is_ok_and(RigidBody::is_static))
            && unwatched.contains(ground)
    };
    for pair in graph.active_pairs() {
        let [first, second] = [pair.collider1, pair.collider2];
        // A pair with a sensor generates no constraints.
        if pair.flags == ContactPairFlags::GENERATE_CONSTRAINTS
            && (is_unused(first, second, pair.body2) || is_unused(second, first, pair.body1))
        {
            unused.push((PairKey::new(first.index_u32(), second.index_u32()), pair.contact_id));
        }
    }
    // The newest is the quickest to unlink.
    for (key, id) in unused.drain(..).rev() {
        graph.remove_edge_by_id(&key, id);
    }
}
