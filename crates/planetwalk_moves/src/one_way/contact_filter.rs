//! Keeps avian from colliding a body with a one-way platform that it passes through.

use bevy::prelude::*;
use planetwalk_collision::{
    PassingThrough,
    avian_compat::{NewPairs, SolverContacts},
};

pub(crate) fn is_anything_passing(passing: Res<PassingThrough>) -> bool {
    !passing.0.is_empty()
}

/// Suppresses new contact pairs between a body and a platform that it passes through, so that the game gets no
/// collision events for them.
pub(crate) fn suppress_new_pairs(passing: Res<PassingThrough>, mut pairs: NewPairs) {
    let passes =
        |body: Option<Entity>, platform| body.is_some_and(|it| passing.0.contains(&(it, platform)));
    pairs.suppress(|[(collider_a, body_a), (collider_b, body_b)]| {
        passes(body_a, collider_b) || passes(body_b, collider_a)
    });
}

/// Removes the solver's contacts between a body and a platform that it passes through.
pub(crate) fn drop_contacts(passing: Res<PassingThrough>, mut contacts: SolverContacts) {
    contacts.drop_where(|contact| {
        contact.other_collider().is_some_and(|other| passing.0.contains(&(contact.body, other)))
    });
}
