//! What walkers do to the rest of the world. They move side by side, so it has to wait for them all.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::Notes;

use crate::{Jumped, Landed};

/// It is empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct Effects(pub(super) Notes<Effect>);

pub(super) enum Effect {
    Jumped(Jumped),
    Landed(Landed),
    /// An impulse on a dynamic body.
    Pushed(Entity, Vec3),
}

pub(crate) fn apply_effects(
    mut effects: ResMut<Effects>,
    mut bodies: Query<Forces>,
    mut commands: Commands,
) {
    for effect in effects.0.drain() {
        match effect {
            Effect::Jumped(jumped) => commands.trigger(jumped),
            Effect::Landed(landed) => commands.trigger(landed),
            Effect::Pushed(body, impulse) => {
                if let Ok(mut forces) = bodies.get_mut(body) {
                    forces.apply_linear_impulse(impulse);
                }
            }
        }
    }
}
