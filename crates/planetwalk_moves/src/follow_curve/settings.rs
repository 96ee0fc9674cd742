//! The settings of a ride along a curve.

use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, POSITIVE, slider};

/// How a walker rides a [`FollowCurve`](crate::FollowCurve), which adds this component if it is missing. Insert both
/// together to give one ride its own speed.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::curve"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct CurveSettings {
    /// The walker's speed along the curve, in m/s. Default: 15.
    #[reflect(@POSITIVE, @slider(80.0, "m/s"))]
    pub speed: f32,
    /// How fast the walker gets to that speed, in m/s². Default: 40.
    #[reflect(@POSITIVE, @slider(200.0, "m/s²"))]
    pub acceleration: f32,
    /// The smoothing time in seconds with which the walker is pulled onto the curve. That never makes it faster
    /// than its ride. Default: 0.1.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub join_time: f32,
    /// Whether a jump ends the ride. Default: true.
    pub can_jump_off: bool,
}

impl Default for CurveSettings {
    fn default() -> Self {
        Self { speed: 15.0, acceleration: 40.0, join_time: 0.1, can_jump_off: true }
    }
}
