//! Holds a ship's cargo in place during long steps, in which one substep's fall would take it through the floor.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};
use planetwalk_collision::{
    Bodies,
    avian_compat::{ExternalEdits, SolverContacts},
};
use planetwalk_core::PhysicsStep;

use super::free_flight::FreeFlight;
use crate::{GravityField, GravityShape, LocalGravity};

/// Tells which bodies are stowed.
#[derive(SystemParam)]
pub(crate) struct Stowage<'w, 's> {
    fields: Query<'w, 's, &'static GravityField>,
    bodies: Query<'w, 's, &'static RigidBody>,
    step: Res<'w, PhysicsStep>,
}

impl Stowage<'_, '_> {
    /// Whether the step is long, and a body with this `gravity` is under the deck gravity of a dynamic ship.
    #[inline]
    pub fn is_stowed(&self, gravity: &LocalGravity) -> bool {
        let is_deck = |field| {
            self.fields.get(field).is_ok_and(|it| matches!(it.shape, GravityShape::Direction(_)))
        };
        FreeFlight::is_needed(self.step.seconds)
            && gravity.field.is_some_and(is_deck)
            && gravity
                .carrier
                .is_some_and(|ship| self.bodies.get(ship).is_ok_and(RigidBody::is_dynamic))
    }
}

/// Each stowed body's ship, and its pose on that ship. Empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct StowedCargo(EntityHashMap<(Entity, Isometry3d)>);

impl StowedCargo {
    /// A run condition.
    pub fn exists(cargo: Res<Self>) -> bool {
        !cargo.0.is_empty()
    }
}

/// Records where the cargo is, and takes its contacts out of the step.
pub(crate) fn stow(
    all: Query<(Entity, &LocalGravity)>,
    (stowage, bodies): (Stowage, Bodies),
    mut contacts: SolverContacts,
    mut cargo: ResMut<StowedCargo>,
) {
    let stowed = all.iter().filter(|(_, gravity)| stowage.is_stowed(gravity));
    cargo.0.extend(stowed.filter_map(|(entity, gravity)| {
        let own = bodies.get(entity).filter(|it| it.kind.is_dynamic() && !it.is_asleep)?;
        let (carrier, ship) = (gravity.carrier?, bodies.get(gravity.carrier?)?);
        let pose = Isometry3d::new(ship.position, ship.rotation)
            .inverse_mul(Isometry3d::new(own.position, own.rotation));
        Some((entity, (carrier, pose)))
    }));
    contacts.drop_where(|contact| cargo.0.contains_key(&contact.body));
}

/// After the step, puts the cargo back in its place on the ship, at rest.
pub(crate) fn follow_ships(
    mut cargo: ResMut<StowedCargo>,
    mut access: ParamSet<(
        Bodies,
        Query<(&mut Position, &mut Rotation, &mut LinearVelocity, &mut AngularVelocity)>,
    )>,
    edits: ExternalEdits,
) {
    for (entity, (ship, local)) in cargo.0.drain() {
        let ship = access.p0().get(ship);
        if let (Some(ship), Ok((position, rotation, linear, angular))) =
            (ship, access.p1().get_mut(entity))
        {
            let pose = Isometry3d::new(ship.position, ship.rotation) * local;
            edits.set_as_stepped(position, Position(pose.translation.into()));
            edits.set_as_stepped(rotation, Rotation(pose.rotation.normalize()));
            edits.set_as_stepped(linear, LinearVelocity(ship.velocity_at(pose.translation.into())));
            edits.set_as_stepped(angular, AngularVelocity(ship.angular_velocity));
        }
    }
}
