//! Where a ball is, and how it moves.

use bevy::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Motion {
    pub position: Vec3,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Motion {
    /// Whether it is small enough to be squared.
    pub fn is_usable(&self) -> bool {
        (self.position.length_squared()
            + self.velocity.length_squared()
            + self.spin.length_squared())
        .is_finite()
    }
}
