//! Keeps chosen pairs out of one run of avian's narrow phase, so that they don't start to touch.
//!
//! The narrow phase passes over a pair whose colliders it can't find, and leaves that pair as it is.

use avian3d::{
    collision::{collider::EnlargedAabb, contact_types::ContactId},
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};

/// Each pair that is held back, and its real second collider. Empty between steps.
#[derive(Resource, Default)]
pub struct HeldPairs(Vec<(ContactId, Entity)>);

/// The pairs that don't touch yet, and that a game would hear of. For `NarrowPhaseSystems::First`.
#[derive(SystemParam)]
pub struct NewPairs<'w, 's> {
    graph: ResMut<'w, ContactGraph>,
    held: ResMut<'w, HeldPairs>,
    boxes: Query<'w, 's, &'static EnlargedAabb>,
    watched: Query<
        'w,
        's,
        (),
        Or<(With<Sensor>, With<CollidingEntities>, With<CollisionEventsEnabled>)>,
    >,
}

impl NewPairs<'_, '_> {
    /// `is_unwanted` gets the collider and the body of each side.
    pub fn suppress(&mut self, is_unwanted: impl Fn([(Entity, Option<Entity>); 2]) -> bool) {
        if self.watched.is_empty() {
            return;
        }
        for pair in self.graph.active_pairs_mut().iter_mut().filter(|pair| !pair.is_touching()) {
            let colliders = [pair.collider1, pair.collider2];
            // Only the narrow phase removes a pair that has drifted apart.
            if colliders.iter().any(|collider| self.watched.contains(*collider))
                && self.boxes.get_many(colliders).is_ok_and(|[a, b]| a.intersects(b))
                && is_unwanted([(pair.collider1, pair.body1), (pair.collider2, pair.body2)])
            {
                self.held.0.push((pair.contact_id, pair.collider2));
                pair.collider2 = Entity::PLACEHOLDER;
            }
        }
    }
}

/// Makes [`NewPairs`] work.
pub fn add_pair_suppression(app: &mut App) {
    if app.world().contains_resource::<HeldPairs>() {
        return;
    }
    let give_back = |mut held: ResMut<HeldPairs>, mut graph: ResMut<ContactGraph>| {
        for (id, collider) in held.0.drain(..) {
            if let Some((_, pair)) = graph.get_mut_by_id(id) {
                pair.collider2 = collider;
            }
        }
    };
    let give_back = give_back.in_set(NarrowPhaseSystems::Last).ambiguous_with_all();
    app.init_resource::<HeldPairs>().add_systems(PhysicsSchedule, give_back);
}
