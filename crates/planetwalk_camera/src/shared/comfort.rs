//! Settings for players who get motion sickness.

use bevy::prelude::*;
use planetwalk_core::settings::FRACTION;

/// Motion sickness settings: how much of each effect a [`BodyCam`](crate::BodyCam) shows, from 0 to 1. They change
/// only the picture, and never how the walker moves. The default is [`FULL`](Self::FULL).
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_camera::comfort"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[doc(alias = "motion sickness", alias = "accessibility")]
pub struct Comfort {
    /// The factor on head bob and sway, from 0 to 1.
    #[reflect(@FRACTION)]
    pub bob: f32,
    /// The factor on the camera's roll during a lean, from 0 to 1. The eye moves sideways in any case.
    #[reflect(@FRACTION)]
    pub roll: f32,
    /// The factor on the time by which the camera lags behind the look direction, from 0 to 1.
    #[reflect(@FRACTION)]
    pub lag: f32,
    /// The factor on camera shake, both from landings and from the game, from 0 to 1.
    #[reflect(@FRACTION)]
    pub shake: f32,
    /// The factor on all lens effects, and on the change of field of view with speed, from 0 to 1.
    #[reflect(@FRACTION)]
    pub lens: f32,
}

impl Comfort {
    /// Every effect at full strength.
    pub const FULL: Self = Self { bob: 1.0, roll: 1.0, lag: 1.0, shake: 1.0, lens: 1.0 };
    /// Every effect at half strength or less: still a body-worn camera, but a calmer one.
    pub const GENTLE: Self = Self { bob: 0.4, roll: 0.3, lag: 0.4, shake: 0.5, lens: 0.5 };
    /// No effects at all: a plain first-person camera.
    pub const REDUCED_MOTION: Self = Self { bob: 0.0, roll: 0.0, lag: 0.0, shake: 0.0, lens: 0.0 };
}

impl Default for Comfort {
    fn default() -> Self {
        Self::FULL
    }
}
