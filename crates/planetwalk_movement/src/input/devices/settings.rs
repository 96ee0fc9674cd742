//! Look sensitivity, and the sticks' dead zone.

use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, slider};

/// A player's look sensitivity and dead zone. A walker gets this component with its input map.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::input::settings"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct InputSettings {
    /// Radians of turn for each count of mouse travel. Default: 0.002.
    #[reflect(@NON_NEGATIVE, @slider(0.5, "°/count"))]
    pub mouse_sensitivity: f32,
    /// The rate of turn at full stick, in rad/s. Default: 180°/s.
    #[reflect(@NON_NEGATIVE, @slider(720.0, "°/s"))]
    pub stick_turn_rate: f32,
    /// The radius around a stick's centre that counts as no input. The stick's remaining travel is stretched to cover 0
    /// to 1. Default: 0.1.
    #[reflect(@0.0..=0.95_f32)]
    pub dead_zone: f32,
    /// Push forward to look down. Default: false.
    pub invert_pitch: bool,
}

impl Default for InputSettings {
    fn default() -> Self {
        Self {
            mouse_sensitivity: 0.002,
            stick_turn_rate: 180.0_f32.to_radians(),
            dead_zone: 0.1,
            invert_pitch: false,
        }
    }
}
