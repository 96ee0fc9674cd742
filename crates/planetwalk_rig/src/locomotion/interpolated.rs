//! Values that ticks write, and that frames interpolate.

use bevy::math::VectorSpace;

/// A value before and after the latest tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Interpolated<T = f32> {
    pub previous: T,
    pub current: T,
}

impl<T: VectorSpace<Scalar: From<f32>>> Interpolated<T> {
    /// A value that didn't change in the latest tick.
    pub fn steady(value: T) -> Self {
        Self { previous: value, current: value }
    }

    /// Sets the value after a new tick.
    pub fn advance(&mut self, value: T) {
        *self = Self { previous: self.current, current: value };
    }

    /// The value at `fraction` of the latest tick.
    pub fn at(self, fraction: f32) -> T {
        self.previous + (self.current - self.previous) * fraction.into()
    }
}
