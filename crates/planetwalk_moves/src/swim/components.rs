//! The settings and the state of swimming.

use bevy::prelude::*;
use planetwalk_core::{
    relocation::{Relocate, Relocation},
    settings::{FINITE, NON_NEGATIVE, QUARTER_TURN, slider},
};
use planetwalk_movement::WalkMode;

use crate::{Immersion, PullUp, mode_priorities};

/// Lets a walker wade through a [`WaterVolume`](crate::WaterVolume), and swim and dive where the water is too deep for
/// that.
///
/// The walker floats with its eyes above the surface, and dives in the direction that it looks. Jump rises and crouch
/// sinks. It climbs out by pushing toward a low bank, and ducks through any gap that it could crouch through.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::swim"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(SwimState, Immersion, PullUp)]
pub struct Swim {
    /// The swimming speed relative to the water, in m/s. Default: 3.
    #[reflect(@NON_NEGATIVE, @slider(10.0, "m/s"))]
    pub speed: f32,
    /// The swimming speed while run is held, in m/s. Default: 4.5.
    #[reflect(@NON_NEGATIVE, @slider(15.0, "m/s"))]
    pub run_speed: f32,
    /// The smoothing time in seconds with which the swimmer's velocity changes. Default: 0.2.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "s"))]
    pub glide_time: f32,
    /// How fast the swimmer drifts up when it isn't diving, in m/s. A negative value makes it sink. Default: 1.
    #[reflect(@FINITE, @slider(4.0, "m/s"))]
    pub float_speed: f32,
    /// How far above the surface the swimmer's eyes float, in metres. Default: 0.25.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "m"))]
    pub eye_clearance: f32,
    /// How far the swimmer must look down to dive from the surface, in radians. Default: 25°.
    #[reflect(@QUARTER_TURN, @slider(90.0, "°"))]
    pub dive_angle: f32,
    /// The highest bank that the swimmer climbs out onto, in metres above the surface. Default: 0.6.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "m"))]
    pub bank_height: f32,
}

impl Default for Swim {
    fn default() -> Self {
        Self {
            speed: 3.0,
            run_speed: 4.5,
            glide_time: 0.2,
            float_speed: 1.0,
            eye_clearance: 0.25,
            dive_angle: 25.0_f32.to_radians(),
            bank_height: 0.6,
        }
    }
}

impl Swim {
    /// The mode of a walker that swims. Wading is normal walking, and has no mode.
    pub const MODE: WalkMode = mode_priorities::SWIM;
}

/// The current state of a walker's [`Swim`]. The [`Immersion`] component says how deep in the water the walker is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::swim"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SwimState {
    /// The swimmer's velocity relative to the water, in m/s.
    pub velocity: Vec3,
    /// Whether the walker is swimming at the surface. This is false both under water and when it isn't swimming.
    pub at_surface: bool,
}

impl Relocate for SwimState {
    fn relocate(&mut self, by: &Relocation) {
        self.velocity = by.direction(self.velocity);
    }
}
