//! Tells the components that a ball was given from the game's own.

use avian3d::prelude::*;
use bevy::prelude::*;

#[derive(Component, Clone, Default)]
pub(crate) struct Supplied {
    pub radius: Option<f32>,
    pub mass: Option<Mass>,
    pub inertia: Option<AngularInertia>,
    pub restitution: Option<Restitution>,
    pub friction: Option<Friction>,
}
