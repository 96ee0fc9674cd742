//! Measures the velocity of water that the game moves by `Transform`, rather than through a rigid body.

use bevy::prelude::*;
use planetwalk_collision::{ExternalMoves, TELEPORT_SPEED, TrackedPose};
use planetwalk_core::{
    PhysicsStep,
    math::smoothing_factor,
    relocation::{Relocate, Relocation},
};

/// The smoothing time of the water's measured velocity, in seconds. Water that is moved once per rendered frame goes
/// further in some ticks than in others, and smoothing evens that out.
///
/// If the water has been still for longer than this, its next movement may be a teleport, and gives it no velocity.
const SMOOTHING_TIME: f32 = 0.12;

/// Tracks the velocity of a [`WaterVolume`](crate::WaterVolume) that the game moves by its own `Transform` or an
/// ancestor's.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(TrackedPose)]
pub struct WaterMotion {
    pub(super) velocity: Vec3,
    pub(super) angular_velocity: Vec3,
    /// The seconds left until the water counts as still. Until then, a change in its pose counts as continuous motion
    /// rather than a teleport, and gives the water a velocity.
    moving_timer: f32,
}

/// Updates each water's smoothed velocity from how far the game has moved it in this tick.
pub(crate) fn measure_motion(
    mut waters: Query<(Entity, &mut WaterMotion)>,
    moves: ExternalMoves,
    step: Res<PhysicsStep>,
) {
    for (water, mut motion) in waters.iter_mut().filter(|_| step.seconds > 0.0) {
        let moved = moves.of_tracked(water).map(|moved| moved.velocities(step.seconds));
        let (has_moved, (velocity, angular_velocity)) =
            (moved.is_some(), moved.unwrap_or_default());
        let moving_timer =
            if has_moved { SMOOTHING_TIME } else { (motion.moving_timer - step.seconds).max(0.0) };
        let mut next = WaterMotion { moving_timer, ..default() };
        if motion.moving_timer > 0.0 {
            // A sudden change of speed is a teleport, so keep the previous velocity.
            let is_steady =
                velocity.distance(motion.velocity) < TELEPORT_SPEED && angular_velocity.is_finite();
            let (velocity, angular_velocity) = if is_steady {
                (velocity, angular_velocity)
            } else {
                (motion.velocity, motion.angular_velocity)
            };
            let factor = smoothing_factor(SMOOTHING_TIME, step.seconds);
            (next.velocity, next.angular_velocity) = (
                motion.velocity.lerp(velocity, factor),
                motion.angular_velocity.lerp(angular_velocity, factor),
            );
        }
        motion.set_if_neq(next);
    }
}

impl Relocate for WaterMotion {
    fn relocate(&mut self, by: &Relocation) {
        (self.velocity, self.angular_velocity) =
            (by.direction(self.velocity), by.direction(self.angular_velocity));
    }
}
