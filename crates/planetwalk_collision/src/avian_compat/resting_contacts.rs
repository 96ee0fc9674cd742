//! Has avian report what a kinematic body touches, though that body keeps a small gap from everything.
//!
//! Avian sees no contact across a gap unless the two close in. So the body is lent a margin while
//! contacts are found, which is taken out of them again before they are solved. Pairs with static ground
//! that nobody watches are dropped instead: against a mesh they cost more than a walker does.

use avian3d::{
    collider_tree::{ColliderTreeProxyKey, MovedProxies},
    collision::contact_types::ContactId,
    data_structures::pair_key::PairKey,
    prelude::*,
};
use bevy::prelude::*;

use super::aabbs::stretch_boxes;

type Unwatched = (Without<CollidingEntities>, Without<CollisionEventsEnabled>);

#[derive(Resource)]
struct LentMargins {
    gap: f32,
    /// The bodies that have a margin of their own.
    own: Vec<(Entity, f32)>,
}

/// Counts anything within `gap` metres of a body with `Marker` and a `CollisionMargin` as touching it.
pub fn report_resting_contacts<Marker: Component>(app: &mut App, gap: f32) {
    app.insert_resource(LentMargins { gap, own: Vec::new() }).add_observer(offer_pairs_again);
    app.add_systems(
        PhysicsSchedule,
        (
            (drop_unwatched::<Marker>, lend_margins::<Marker>).in_set(NarrowPhaseSystems::First),
            take_back_margins::<Marker>.in_set(NarrowPhaseSystems::Last),
            stretch_boxes::<Marker>.in_set(PhysicsStepSystems::Last),
        )
            .ambiguous_with_all(),
    );
}

/// The broad phase offers a pair again only when one of the two has moved.
fn offer_pairs_again(
    watched: On<Add, (CollidingEntities, CollisionEventsEnabled)>,
    keys: Query<&ColliderTreeProxyKey>,
    mut moved: ResMut<MovedProxies>,
) {
    let key = keys.get(watched.entity).ok();
    if let Some(key) = key.filter(|key| **key != ColliderTreeProxyKey::PLACEHOLDER) {
        moved.insert(*key);
    }
}

fn drop_unwatched<Marker: Component>(
    mut graph: ResMut<ContactGraph>,
    marked: Query<(), (With<Marker>, Unwatched)>,
    grounds: Query<&RigidBody, Unwatched>,
    unwatched: Query<(), Unwatched>,
    mut unused: Local<Vec<(PairKey, ContactId)>>,
) {
    let is_unused = |own: Entity, ground: Entity, body: Option<Entity>| {
        marked.contains(own)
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

fn lend_margins<Marker: Component>(
    mut margins: Query<(Entity, &mut CollisionMargin), With<Marker>>,
    mut lent: ResMut<LentMargins>,
) {
    for (entity, mut margin) in &mut margins {
        lent.own.extend((margin.0 != 0.0).then_some((entity, margin.0)));
        margin.bypass_change_detection().0 += lent.gap;
    }
}

fn take_back_margins<Marker: Component>(
    mut margins: Query<&mut CollisionMargin, With<Marker>>,
    mut graph: ResMut<ContactGraph>,
    mut lent: ResMut<LentMargins>,
) {
    if margins.is_empty() {
        return;
    }
    margins.iter_mut().for_each(|mut margin| margin.bypass_change_detection().0 = 0.0);
    for (entity, own) in lent.own.drain(..) {
        if let Ok(mut margin) = margins.get_mut(entity) {
            margin.bypass_change_detection().0 = own;
        }
    }
    for pair in graph.active_pairs_mut().iter_mut().filter(|pair| pair.is_touching()) {
        let bodies = [pair.body1, pair.body2].into_iter().flatten();
        let extra = lent.gap * bodies.filter(|body| margins.contains(*body)).count() as f32;
        for point in pair.manifolds.iter_mut().flat_map(|manifold| &mut manifold.points) {
            point.penetration -= extra;
        }
    }
}
