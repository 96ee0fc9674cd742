//! Decides which of a walker's contacts avian's solver gets.
//!
//! To the solver, a walker is infinitely heavy. That is right for a light body that hits it or leans on it, and for a
//! heavy one that has it pinned. But the solver would also shoot a ball out from under a foot, and let a walker stop a
//! ship in mid-flight. Such contacts are dropped, and left to [`pushing`](super::pushing) and
//! [`weight`](super::weight).

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::{
    Bodies,
    avian_compat::{SolverContact, SolverContacts},
};
use planetwalk_gravity::LocalGravity;

use super::pushing::reaction_body;
use crate::{
    Walker, WalkerState, limp::marker::LimpBody,
    move_stage::surroundings::MAX_DEBRIS_MASS_FRACTION, walker::settings::mass_of,
};

/// A body is under the walker's feet, where the solver would press it into the floor, if the dot product of the
/// contact normal and the walker's up vector is below this.
const UNDERFOOT_NORMAL: f32 = -0.2;
/// A light body that is further inside a walker than this, in metres, is trapped, and the walker wades through it.
const MIN_TRAPPED_DEPTH: f32 = 0.005;

/// Drops a walker's contacts with what supports it, with heavier bodies that don't pin it, and with lighter bodies that
/// the solver would squeeze out from under it.
pub(crate) fn filter_solver_contacts(
    walkers: Query<(&WalkerState, &LocalGravity, Option<&Mass>), (With<Walker>, Without<LimpBody>)>,
    masses: Query<&ComputedMass>,
    mut contacts: SolverContacts,
) {
    if walkers.is_empty() {
        return;
    }
    contacts.drop_where(|contact: &SolverContact| {
        let (Ok((state, gravity, mass)), Ok(other_mass)) =
            (walkers.get(contact.body), masses.get(contact.other))
        else {
            return false;
        };
        let other = Some(contact.other);
        let supports = [
            state.carrier.map(|it| it.body),
            state.contacts.ground.map(|it| it.body),
            gravity.carrier,
        ];
        if supports.contains(&other) {
            return true;
        }
        let mass_ratio = other_mass.inverse().recip() / mass_of(mass);
        if mass_ratio >= 1.0 {
            return state.dynamics.pin.map(|pin| pin.by) != other;
        }
        let is_underfoot = contact.normal().dot(state.up()) < UNDERFOOT_NORMAL;
        let is_trapped = contact.depth() > MIN_TRAPPED_DEPTH;
        if mass_ratio <= MAX_DEBRIS_MASS_FRACTION {
            is_underfoot || is_trapped
        } else {
            is_underfoot && (is_trapped || state.achieved_velocity.length_squared() > 1e-4)
        }
    });
}

/// For each walker that is supported by a dynamic body: that body, and the offset from its centre of mass to the
/// walker's. Rebuilt in every step.
#[derive(Resource, Default)]
pub(crate) struct ReactionBodies(EntityHashMap<(Entity, Vec3)>);

/// Rebuilds [`ReactionBodies`] for the walkers that have solver contacts.
pub(crate) fn find_reaction_bodies(
    walkers: Query<(&WalkerState, &LocalGravity), (With<Walker>, Without<LimpBody>)>,
    bodies: Bodies,
    contacts: SolverContacts,
    mut reactions: ResMut<ReactionBodies>,
) {
    reactions.0.clear();
    if walkers.is_empty() {
        return;
    }
    reactions.0.extend(contacts.iter().filter_map(|contact| {
        let (state, gravity) = walkers.get(contact.body).ok()?;
        let support = reaction_body(state, gravity.carrier)?;
        let center = bodies.get(support).filter(|body| body.kind.is_dynamic())?.center;
        Some((contact.body, (support, bodies.get(contact.body)?.center - center)))
    }));
}

/// Passes each substep's contact impulses on a walker to its support, so that what leans on the walker also loads its
/// ground.
pub(crate) fn forward_contact_impulses(
    reactions: Res<ReactionBodies>,
    mut contacts: SolverContacts,
) {
    if !reactions.0.is_empty() {
        contacts.forward_impulses(|contact| reactions.0.get(&contact.body).copied());
    }
}
