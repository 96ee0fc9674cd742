//! Makes avian report what a kinematic character touches, although the character keeps a small gap (its skin) from
//! everything.
//!
//! **Works around:** avian keeps a contact across a gap only while the two bodies are approaching. So the character
//! gets an extra collision margin during the narrow phase, and that margin is subtracted from the contacts before
//! they are solved. Pairs with static ground or with the character's planet are dropped instead, unless the game
//! watches them: against a mesh they cost more than moving the character does.
//!
//! **Can go when** avian has a per-body contact tolerance, and skips kinematic-static pairs that nothing listens to.

use avian3d::{
    collider_tree::{ColliderTreeProxyKey, MovedProxies},
    collision::contact_types::ContactId,
    data_structures::pair_key::PairKey,
    prelude::*,
};
use bevy::prelude::*;

use super::aabbs::stretch_aabbs_ahead;
use crate::CustomCollision;

/// A query filter for colliders whose contacts the game isn't told about.
type Unwatched = (Without<CollidingEntities>, Without<CollisionEventsEnabled>);

#[derive(Resource)]
struct ExtraMargin {
    gap: f32,
    /// Whether `gap` has been added to the characters' collision margins for this step.
    is_added: bool,
    /// The bodies with a `CollisionMargin` of their own, which must be restored exactly.
    own: Vec<(Entity, f32)>,
}

/// Counts anything within `gap` metres of a body with `Marker` and a `CollisionMargin` as touching it.
///
/// `planet_of` takes that body's component `P`, and returns the planet or ship that the body is on.
pub fn report_resting_contacts<Marker: Component, P: Component>(
    app: &mut App,
    gap: f32,
    planet_of: fn(&P) -> Option<Entity>,
) {
    app.insert_resource(ExtraMargin { gap, is_added: false, own: Vec::new() })
        .add_observer(find_pairs_again);
    app.add_systems(
        PhysicsSchedule,
        (
            (drop_unwatched_ground_pairs::<Marker, P>.with_input(planet_of), add_margins::<Marker>)
                .chain()
                .in_set(NarrowPhaseSystems::First),
            remove_margins::<Marker>.in_set(NarrowPhaseSystems::Last),
            stretch_aabbs_ahead::<Marker>.in_set(PhysicsStepSystems::Last),
        )
            .distributive_run_if(any_with_component::<Marker>)
            .ambiguous_with_all(),
    );
}

/// Restores a collider's dropped pairs when the game starts to watch it. The broad phase finds a pair again only if
/// one of the two is marked as moved.
fn find_pairs_again(
    watched: On<Add, (CollidingEntities, CollisionEventsEnabled)>,
    keys: Query<&ColliderTreeProxyKey>,
    mut moved: ResMut<MovedProxies>,
) {
    let key = keys.get(watched.entity).ok();
    if let Some(key) = key.filter(|key| **key != ColliderTreeProxyKey::PLACEHOLDER) {
        moved.insert(*key);
    }
}

fn drop_unwatched_ground_pairs<Marker: Component, P: Component>(
    InMut(planet_of): InMut<fn(&P) -> Option<Entity>>,
    mut graph: ResMut<ContactGraph>,
    marked: Query<&P, (With<Marker>, With<CustomCollision>, Unwatched)>,
    grounds: Query<&RigidBody, Unwatched>,
    unwatched: Query<(), Unwatched>,
    mut unused: Local<Vec<(PairKey, ContactId)>>,
) {
    let is_unused = |own: Entity, ground: Entity, body: Option<Entity>| {
        let (Ok(own), Some(Ok(kind))) = (marked.get(own), body.map(|body| grounds.get(body)))
        else {
            return false;
        };
        (kind.is_static() || (kind.is_kinematic() && planet_of(own) == body))
            && unwatched.contains(ground)
    };
    for pair in graph.active_pairs() {
        let [first, second] = [pair.collider1, pair.collider2];
        // Drop only pairs whose sole flag is `GENERATE_CONSTRAINTS`. A pair with a sensor lacks that flag, and must
        // be kept for the sensor to work.
        if pair.flags == ContactPairFlags::GENERATE_CONSTRAINTS
            && (is_unused(first, second, pair.body2) || is_unused(second, first, pair.body1))
        {
            unused.push((PairKey::new(first.index_u32(), second.index_u32()), pair.contact_id));
        }
    }
    // Remove the pairs in reverse order, because the contact graph's newest edge is the quickest to unlink.
    for (key, id) in unused.drain(..).rev() {
        graph.remove_edge_by_id(&key, id);
    }
}

fn add_margins<Marker: Component>(
    mut margins: Query<(Entity, &mut CollisionMargin), With<Marker>>,
    graph: Res<ContactGraph>,
    mut extra_margin: ResMut<ExtraMargin>,
) {
    if graph.active_pairs().is_empty() {
        return;
    }
    extra_margin.is_added = true;
    for (entity, mut margin) in &mut margins {
        extra_margin.own.extend((margin.0 != 0.0).then_some((entity, margin.0)));
        margin.bypass_change_detection().0 += extra_margin.gap;
    }
}

fn remove_margins<Marker: Component>(
    mut margins: Query<&mut CollisionMargin, With<Marker>>,
    mut graph: ResMut<ContactGraph>,
    mut extra_margin: ResMut<ExtraMargin>,
) {
    if !std::mem::take(&mut extra_margin.is_added) {
        return;
    }
    margins.iter_mut().for_each(|mut margin| margin.bypass_change_detection().0 = 0.0);
    for (entity, own) in extra_margin.own.drain(..) {
        if let Ok(mut margin) = margins.get_mut(entity) {
            margin.bypass_change_detection().0 = own;
        }
    }
    for pair in graph.active_pairs_mut().iter_mut().filter(|pair| pair.is_touching()) {
        let bodies = [pair.body1, pair.body2].into_iter().flatten();
        let extra = extra_margin.gap * bodies.filter(|body| margins.contains(*body)).count() as f32;
        for point in pair.manifolds.iter_mut().flat_map(|manifold| &mut manifold.points) {
            point.penetration -= extra;
        }
    }
}
