//! Hides chosen contact pairs from one run of avian's narrow phase, so that they don't start to touch.
//!
//! **Works around:** avian's speculative contacts report a fast near miss as a collision, and a joint can only turn
//! off collisions between two whole bodies. The only filter for one pair is the collision hooks, which belong to the
//! game. The narrow phase skips a pair whose collider it can't find and leaves that pair as it is, so we swap one
//! collider for a placeholder while it runs.
//!
//! **Can go when** a plugin can add its own collision hooks.

use avian3d::{
    collision::{collider::EnlargedAabb, contact_types::ContactId},
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};

/// Each suppressed pair, with its real second collider. Empty between steps.
#[derive(Resource, Default)]
pub struct SuppressedPairs(Vec<(ContactId, Entity)>);

/// The contact pairs that aren't touching yet. Use this in `NarrowPhaseSystems::First`.
#[derive(SystemParam)]
pub struct NewPairs<'w, 's> {
    graph: ResMut<'w, ContactGraph>,
    suppressed: ResMut<'w, SuppressedPairs>,
    aabbs: Query<'w, 's, &'static EnlargedAabb>,
    watched: Query<
        'w,
        's,
        (),
        Or<(With<Sensor>, With<CollidingEntities>, With<CollisionEventsEnabled>)>,
    >,
}

impl NewPairs<'_, '_> {
    /// Hides from this step each pair for which `is_unwanted` holds, of those that would be reported to the game
    /// through a sensor, `CollidingEntities` or collision events. It is given the collider and the body of each side.
    pub fn suppress(&mut self, is_unwanted: impl Fn([(Entity, Option<Entity>); 2]) -> bool) {
        if !self.watched.is_empty() {
            self.suppress_among(true, is_unwanted);
        }
    }

    /// As [`suppress`](Self::suppress), but whether or not the pair would be reported.
    pub fn suppress_any(&mut self, is_unwanted: impl Fn([(Entity, Option<Entity>); 2]) -> bool) {
        self.suppress_among(false, is_unwanted);
    }

    fn suppress_among(
        &mut self,
        only_watched: bool,
        is_unwanted: impl Fn([(Entity, Option<Entity>); 2]) -> bool,
    ) {
        for pair in self.graph.active_pairs_mut().iter_mut().filter(|pair| !pair.is_touching()) {
            let colliders = [pair.collider1, pair.collider2];
            // A pair whose AABBs have drifted apart must stay visible, because only the narrow phase removes it.
            if (!only_watched || colliders.iter().any(|collider| self.watched.contains(*collider)))
                && self.aabbs.get_many(colliders).is_ok_and(|[a, b]| a.intersects(b))
                && is_unwanted([(pair.collider1, pair.body1), (pair.collider2, pair.body2)])
            {
                self.suppressed.0.push((pair.contact_id, pair.collider2));
                pair.collider2 = Entity::PLACEHOLDER;
            }
        }
    }
}

/// Adds the system that restores the pairs that [`NewPairs`] suppressed, once however often it is called.
pub fn add_pair_suppression(app: &mut App) {
    if app.world().contains_resource::<SuppressedPairs>() {
        return;
    }
    let restore = |mut suppressed: ResMut<SuppressedPairs>, mut graph: ResMut<ContactGraph>| {
        for (id, collider) in suppressed.0.drain(..) {
            if let Some((_, pair)) = graph.get_mut_by_id(id) {
                pair.collider2 = collider;
            }
        }
    };
    let restore = restore.in_set(NarrowPhaseSystems::Last).ambiguous_with_all();
    app.init_resource::<SuppressedPairs>().add_systems(PhysicsSchedule, restore);
}
