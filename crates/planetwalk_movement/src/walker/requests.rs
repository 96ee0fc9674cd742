//! What a game has asked of a walker since its last tick.

use bevy::prelude::*;

/// Faster than this, distances would overflow within a game's lifetime.
pub(crate) const MAX_SPEED: f32 = 1e6;

#[inline]
pub(crate) fn usable(vector: Vec3) -> Option<Vec3> {
    vector.length_squared().is_finite().then_some(vector)
}

/// A later request replaces an earlier one that it makes pointless.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Requests {
    pub teleport: Option<Vec3>,
    pub face: Option<Vec3>,
    pub launch: Option<Vec3>,
    pub knock_back: Vec3,
}

impl Requests {
    pub fn add_knock_back(&mut self, velocity: Vec3) {
        self.knock_back += usable(velocity).unwrap_or_default();
    }

    pub fn set_launch(&mut self, velocity: Vec3) {
        if usable(velocity).is_some() {
            (self.launch, self.knock_back) = (Some(velocity), Vec3::ZERO);
        }
    }

    pub fn set_teleport(&mut self, position: Vec3, face: Option<Vec3>) {
        if usable(position).is_some() {
            *self = Self { teleport: Some(position), face, ..default() };
        }
    }
}
