//! What a walker remembers about its jump and its flight.

use bevy::prelude::*;

/// The timers and the speed of a walker's jump.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct JumpState {
    /// The seconds left in which the walker may jump without ground.
    pub coyote_left: f32,
    /// The seconds since a press of jump that has not been used yet.
    pub buffered_press_age: Option<f32>,
    /// How much of the walker's upward speed still comes from its own jump, in m/s. A jump cut removes only this.
    pub rise_speed: f32,
}

/// How a walker moves while it is airborne.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct FlightState {
    pub path: FlightPath,
    /// How much of the walker's horizontal speed, in m/s, came from something other than walking since it left the
    /// ground, such as a knock-back or a custom move.
    pub external_speed: f32,
}

/// Whether an airborne walker's velocity follows the planet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum FlightPath {
    /// The walker jumped or stepped off. Its velocity turns with the ground's curvature and rotation.
    #[default]
    Curved,
    /// The walker was thrown. Its velocity doesn't bend to follow the planet.
    Ballistic,
}
