//! Scales for players who get motion sick.

use bevy::prelude::*;
use planetwalk_core::settings::FRACTION;

/// How much of each effect a [`BodyCam`](crate::BodyCam) shows, from 0 to 1. These change the
/// picture alone. The default is [`FULL`](Self::FULL).
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Comfort {
    /// Bob and sway.
    #[reflect(@FRACTION)]
    pub bob: f32,
    /// The roll of a lean. The eye moves sideways in any case.
    #[reflect(@FRACTION)]
    pub roll: f32,
    /// The camera's lag behind the gaze.
    #[reflect(@FRACTION)]
    pub lag: f32,
    /// Shakes from landings and from the game.
    #[reflect(@FRACTION)]
    pub shake: f32,
    /// Everything that the lens does, and the change of field of view with pace.
    #[reflect(@FRACTION)]
    pub lens: f32,
}

impl Comfort {
    /// The whole body camera.
    pub const FULL: Self = Self { bob: 1.0, roll: 1.0, lag: 1.0, shake: 1.0, lens: 1.0 };
    /// The same character with less motion.
    pub const GENTLE: Self = Self { bob: 0.4, roll: 0.3, lag: 0.4, shake: 0.5, lens: 0.5 };
    /// A plain first-person camera.
    pub const REDUCED_MOTION: Self = Self { bob: 0.0, roll: 0.0, lag: 0.0, shake: 0.0, lens: 0.0 };
}

impl Default for Comfort {
    fn default() -> Self {
        Self::FULL
    }
}
