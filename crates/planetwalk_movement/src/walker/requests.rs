//! Teleports, launches and knock-backs that a game has asked for since the walker's latest tick.

use bevy::prelude::*;

use crate::validity::if_finite;

/// The limit on a walker's speed, in m/s. At a higher one, distances would overflow while a game runs.
pub(crate) const MAX_SPEED: f32 = 1e6;

/// Requests that wait for the next tick. A teleport cancels all earlier ones, and a launch cancels earlier knock-backs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Requests {
    /// The destination in world space.
    pub teleport: Option<Vec3>,
    /// The world-space direction to face after the teleport.
    pub face: Option<Vec3>,
    /// A velocity that replaces the walker's.
    pub launch: Option<Vec3>,
    /// The sum of the velocities to add to the walker's.
    pub knock_back: Vec3,
}

impl Requests {
    pub fn add_knock_back(&mut self, velocity: Vec3) {
        self.knock_back += if_finite(velocity).unwrap_or_default();
    }

    pub fn set_launch(&mut self, velocity: Vec3) {
        if if_finite(velocity).is_some() {
            (self.launch, self.knock_back) = (Some(velocity), Vec3::ZERO);
        }
    }

    pub fn set_teleport(&mut self, position: Vec3, face: Option<Vec3>) {
        if if_finite(position).is_some() {
            *self = Self { teleport: Some(position), face, ..default() };
        }
    }
}
