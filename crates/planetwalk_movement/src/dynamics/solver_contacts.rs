//! Decides which of a walker's contacts avian's solver gets.
//!
//! To the solver a walker is infinitely heavy. That is right for a light thing that hits it or leans on
//! it, and for a heavy one that has it pinned. But it would shoot a ball out from under its foot, and
//! stop a ship in mid-flight. The rules for pushes and weight deal with those.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::{
    Bodies,
    avian_compat::{SolverContact, SolverContacts},
};
use planetwalk_gravity::LocalGravity;

use crate::{Walker, WalkerState, pushes::brace_of, surroundings::LITTER_MASS, walker::mass_of};

/// A contact whose normal has less than this along up presses the other body into the floor.
const UNDERFOOT: f32 = -0.2;
/// Litter that is further inside a walker than this, in metres, is trapped, and is waded through.
const TRAPPED: f32 = 0.005;

pub(crate) fn drop_contacts(
    walkers: Query<(&WalkerState, &LocalGravity, Option<&Mass>), With<Walker>>,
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
        let ridden =
            [state.carrier.map(|it| it.body), state.ground.map(|it| it.body), gravity.carrier];
        if ridden.contains(&other) {
            return true;
        }
        let share = other_mass.inverse().recip() / mass_of(mass);
        if share >= 1.0 {
            return state.pin.map(|pin| pin.by) != other;
        }
        let is_underfoot = contact.normal().dot(state.up()) < UNDERFOOT;
        let is_trapped = contact.depth() > TRAPPED;
        if share <= LITTER_MASS {
            is_underfoot || is_trapped
        } else {
            is_underfoot && (is_trapped || state.achieved_velocity.length_squared() > 1e-4)
        }
    });
}

/// For each walker that is braced on a dynamic body: that body, and the way from its centre of mass to the
/// walker's. Made afresh in every step.
#[derive(Resource, Default)]
pub(crate) struct Braces(EntityHashMap<(Entity, Vec3)>);

pub(crate) fn find_braces(
    walkers: Query<(&WalkerState, &LocalGravity), With<Walker>>,
    (bodies, contacts): (Bodies, SolverContacts),
    mut braces: ResMut<Braces>,
) {
    braces.0.clear();
    if walkers.is_empty() {
        return;
    }
    braces.0.extend(contacts.iter().filter_map(|contact| {
        let (state, gravity) = walkers.get(contact.body).ok()?;
        let brace = brace_of(state, gravity.carrier)?;
        let center = bodies.get(brace).filter(|body| body.kind.is_dynamic())?.center;
        Some((contact.body, (brace, bodies.get(contact.body)?.center - center)))
    }));
}

/// What leans on a walker leans, through it, on its ground.
pub(crate) fn pass_on_loads(braces: Res<Braces>, mut contacts: SolverContacts) {
    if !braces.0.is_empty() {
        contacts.forward_impulses(|contact| braces.0.get(&contact.body).copied());
    }
}
