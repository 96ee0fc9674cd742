//! Ends exponential decays, so that the pose of a walker that stands still stops changing.

/// A smoothed value or its rate that is smaller than this has come to rest. It would otherwise keep decaying for ever.
const REST_TOLERANCE: f32 = 1e-7;

/// Rounds the tail of an exponential decay to zero.
#[inline]
pub(super) fn zero_if_tiny(value: f32) -> f32 {
    if value.abs() < REST_TOLERANCE { 0.0 } else { value }
}
