//! A ball's position and velocities at one instant.

use bevy::prelude::*;

/// The position of a ball's centre, its velocity and its angular velocity, all in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BallMotion {
    pub position: Vec3,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl BallMotion {
    /// Whether every value is finite, and small enough to be squared without overflow.
    pub fn is_valid(&self) -> bool {
        (self.position.length_squared()
            + self.velocity.length_squared()
            + self.spin.length_squared())
        .is_finite()
    }
}
