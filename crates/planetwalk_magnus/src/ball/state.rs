//! What a ball remembers between ticks, and what it publishes.

use bevy::prelude::*;

use crate::{change::Change, motion::Motion};

/// A change of velocity between two ticks of more than this, in m/s, is a new launch.
const RELAUNCH_SPEED: f32 = 1.0;

/// How a ball's flight is going. Writing to it has no effect.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BallFlight {
    /// The seconds that it has been awake since its launch, or since the game last changed its
    /// velocity in the air.
    pub time: f32,
    /// How often it has bounced since then.
    pub impacts: u32,
    /// Whether it rolls or lies on something.
    pub rolling: bool,
    /// The acceleration from drag, in m/s².
    pub drag: Vec3,
    /// The acceleration from spin, in m/s².
    pub lift: Vec3,
    pub(crate) launch_direction: Option<Vec3>,
    /// How far it has flown through the air since its launch, if it knuckles.
    pub(crate) airway: f32,
    pub(crate) has_used_wake: bool,
    /// For how many more ticks a hit counts as part of the one before.
    pub(crate) lull: u8,
    /// The velocity that the last tick should have left it with.
    expected_velocity: Option<Vec3>,
}

impl BallFlight {
    pub(crate) fn begin(&mut self, launch_direction: Option<Vec3>, start: &Motion) {
        if self.is_launched_by(start.velocity) {
            *self = Self { launch_direction, lull: self.lull, ..default() };
        }
    }

    pub(crate) fn end(&mut self, start: &Motion, change: &Change, seconds: f32) {
        self.time += seconds;
        self.expected_velocity = Some(start.velocity + change.before + change.after);
    }

    pub(crate) fn is_launched_by(&self, velocity: Vec3) -> bool {
        self.expected_velocity.is_none_or(|expected| expected.distance(velocity) > RELAUNCH_SPEED)
    }
}
