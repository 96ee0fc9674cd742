//! Switches a walker's rigid body between kinematic and dynamic.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::CustomCollision;

use super::{
    components::{Fallen, Limp},
    marker::LimpBody,
};
use crate::{Suspended, Walker, rest::state::wake, walker::settings::mass_of};

/// A run condition: whether any walker is going limp, is limp or is getting up.
pub(crate) fn any_is_down(
    walkers: Query<(), Or<(With<Limp>, With<LimpBody>, With<Fallen>)>>,
) -> bool {
    !walkers.is_empty()
}

/// Makes the body of each limp walker dynamic, and that of each recovered one kinematic. This must run before avian
/// updates masses.
pub(crate) fn switch_bodies(
    limp: Query<
        (Entity, &RigidBody, Has<LimpBody>, Has<CustomCollision>, Has<Mass>),
        (With<Limp>, With<Walker>, Without<Suspended>),
    >,
    recovered: Query<
        (Entity, &LimpBody, Option<&Mass>),
        (With<Walker>, Or<(Without<Limp>, With<Suspended>)>),
    >,
    mut commands: Commands,
) {
    for (walker, kind, was_limp, has_custom_collision, has_mass) in &limp {
        // Inserting `Walker` again brings back the components of a walker that stands.
        if was_limp && kind.is_dynamic() && !has_custom_collision {
            continue;
        }
        wake(walker, &mut commands);
        commands
            .entity(walker)
            .try_remove::<CustomCollision>()
            .try_insert_if_new((LimpBody { has_default_mass: !has_mass }, Mass(mass_of(None))))
            .try_insert(RigidBody::Dynamic);
    }
    for (walker, body, mass) in &recovered {
        commands.queue_silenced(WakeBody(walker));
        let mut walker = commands.entity(walker);
        if body.has_default_mass && mass == Some(&Mass(mass_of(None))) {
            walker.try_remove::<Mass>();
        }
        walker.try_remove::<LimpBody>().try_insert((
            RigidBody::Kinematic,
            CustomCollision,
            AngularVelocity::ZERO,
        ));
    }
}
