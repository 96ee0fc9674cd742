//! The state of a critically damped spring.

use bevy::math::VectorSpace;
use planetwalk_core::math::damped_spring;

/// A critically damped spring, which returns to zero without oscillating.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spring<V> {
    /// The displacement from the spring's rest position.
    pub offset: V,
    /// The spring's velocity, in units of `offset` per second.
    pub velocity: V,
}

impl<V: VectorSpace<Scalar = f32>> Spring<V> {
    /// Lets the spring relax for `delta_secs`. A longer `smoothing_time`, in seconds, makes the spring softer.
    pub fn advance(&mut self, smoothing_time: f32, delta_secs: f32) {
        (self.offset, self.velocity) =
            damped_spring(self.offset, self.velocity, smoothing_time, delta_secs);
    }
}
