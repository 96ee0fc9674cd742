//! Keeps NaNs and infinities that a game hands in out of the simulation.

use bevy::prelude::*;

/// Returns `vector` unless its squared length is NaN or infinite.
#[inline]
pub(crate) fn if_finite(vector: Vec3) -> Option<Vec3> {
    vector.length_squared().is_finite().then_some(vector)
}

/// Returns `number`, or zero if it is NaN or infinite.
pub(crate) fn finite_or_zero(number: f32) -> f32 {
    if number.is_finite() { number } else { 0.0 }
}
