//! Avian's `LockedAxes` as masks to multiply velocities by.

use avian3d::prelude::*;
use bevy::prelude::*;

/// 1 for each of the world's axes that is free, and 0 for each that is locked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FreeAxes {
    /// The mask for linear velocity.
    pub linear: Vec3,
    /// The mask for angular velocity.
    pub angular: Vec3,
}

impl FreeAxes {
    /// Nothing is locked.
    pub const ALL: Self = Self { linear: Vec3::ONE, angular: Vec3::ONE };

    /// The free axes of a body, which are all of them if it has no `LockedAxes`.
    #[inline]
    pub fn of(locks: Option<&LockedAxes>) -> Self {
        // Avian's bits, from the highest: translation along X, Y and Z, then rotation about X, Y and Z.
        let free = |bits: u8, x_bit: u8| {
            Vec3::from([0, 1, 2].map(|axis| f32::from(bits & (x_bit >> axis) == 0)))
        };
        locks.map(LockedAxes::to_bits).map_or(Self::ALL, |bits| Self {
            linear: free(bits, 0b100_000),
            angular: free(bits, 0b000_100),
        })
    }
}
