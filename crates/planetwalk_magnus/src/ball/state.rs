//! The state that a ball keeps between ticks, part of which a game can read.

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocation};

use crate::{ball::motion::BallMotion, flight::step_plan::VelocityChange};

/// If a ball starts a tick with a velocity that differs by more than this, in m/s, from the one that the last tick
/// should have left it with, the game is taken to have thrown the ball again.
const RELAUNCH_SPEED_CHANGE: f32 = 1.0;

/// The state of a ball's current flight. This is output: writing to it has no effect on the ball's motion.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::state"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BallFlight {
    /// The seconds that the ball has been awake since its launch, or since the game last changed its velocity in the
    /// air.
    pub time: f32,
    /// The number of bounces in this flight, counted from the same moment as [`time`](Self::time).
    pub impacts: u32,
    /// Whether the ball is rolling or resting on something.
    pub rolling: bool,
    /// The acceleration from drag, in m/s².
    pub drag: Vec3,
    /// The acceleration from spin and seams, in m/s².
    pub lift: Vec3,
    /// The direction that [`ArcadeLocked`](crate::FlightModel::ArcadeLocked) uses, until the first impact.
    pub(crate) launch_direction: Option<Vec3>,
    /// The metres flown through the air since the launch. Counted only for a ball with a [`Knuckle`](crate::Knuckle).
    pub(crate) air_distance: f32,
    /// Whether the ball has been thrown with its [`SeamWake`](crate::SeamWake), which then expires with this throw.
    pub(crate) has_used_wake: bool,
    /// A cooldown in ticks. Until it ends, a hit from a walker or avian's solver counts as part of the previous hit.
    pub(crate) impact_cooldown: u8,
    /// The velocity that the ball should have after the last tick, unless something else changed it.
    expected_velocity: Option<Vec3>,
}

impl BallFlight {
    /// Starts a new flight if the ball has been launched since the last tick.
    pub(crate) fn begin_tick(&mut self, launch_direction: Option<Vec3>, start: &BallMotion) {
        if self.is_new_launch(start.velocity) {
            *self = Self { launch_direction, impact_cooldown: self.impact_cooldown, ..default() };
        }
    }

    /// Advances the flight time, and records the velocity to expect in the next tick.
    pub(crate) fn end_tick(&mut self, start: &BallMotion, change: &VelocityChange, seconds: f32) {
        self.time += seconds;
        self.expected_velocity = Some(start.velocity + change.before_step + change.after_step);
    }

    /// Counts a hit by another ball as an impact, which ends this ball's throw.
    pub(crate) fn record_hit_by_ball(&mut self) {
        self.impacts = self.impacts.saturating_add(1);
        self.launch_direction = None;
    }

    /// Records a change of velocity that another ball causes after this ball was simulated, so that the next tick
    /// doesn't mistake it for a new launch.
    pub(crate) fn expect_velocity_change(&mut self, change: Vec3) {
        self.expected_velocity = self.expected_velocity.map(|expected| expected + change);
    }

    /// Whether a ball that starts a tick with `velocity` is new, or has been thrown since the last tick.
    pub(crate) fn is_new_launch(&self, velocity: Vec3) -> bool {
        self.expected_velocity
            .is_none_or(|expected| expected.distance(velocity) > RELAUNCH_SPEED_CHANGE)
    }
}

impl Relocate for BallFlight {
    fn relocate(&mut self, by: &Relocation) {
        (self.drag, self.lift) = (by.direction(self.drag), by.direction(self.lift));
        self.launch_direction = self.launch_direction.map(|direction| by.direction(direction));
        self.expected_velocity = self.expected_velocity.map(|velocity| by.velocity(velocity));
    }
}
