//! What avian's `LockedAxes` leaves free.

use avian3d::prelude::*;
use bevy::prelude::*;

/// 1 for each of the world's axes that is free, and 0 for each that is locked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FreeAxes {
    /// For moving along.
    pub linear: Vec3,
    /// For turning about.
    pub angular: Vec3,
}

impl FreeAxes {
    /// Nothing is locked.
    pub const ALL: Self = Self { linear: Vec3::ONE, angular: Vec3::ONE };

    /// Those of a body that may have locks.
    #[inline]
    pub fn of(locks: Option<&LockedAxes>) -> Self {
        // The bits run from translation along X down to rotation about Z.
        let free = |bits: u8, x_bit: u8| {
            Vec3::from([0, 1, 2].map(|axis| f32::from(bits & (x_bit >> axis) == 0)))
        };
        locks.map(LockedAxes::to_bits).map_or(Self::ALL, |bits| Self {
            linear: free(bits, 0b100_000),
            angular: free(bits, 0b000_100),
        })
    }
}
