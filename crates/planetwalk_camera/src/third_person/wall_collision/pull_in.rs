//! Pulls the camera in toward its target before a wall blocks the spring arm, and lets it back out afterward.
//!
//! The arm is swept at several times in the near future, extrapolating the target's velocity and the camera's
//! rotation. A hit that is further in the future shortens the arm less now, because the camera still has time to move
//! in. These are steps 1 to 3 of the [overview](super).

use bevy::prelude::*;
use planetwalk_core::{
    math::smoothing_factor,
    relocation::{Relocate, Relocation},
};

use super::{spring_arm::SpringArm, wall_query::Walls};
use crate::third_person::follow::shortest_scaled_axis;

/// The speed in m/s at which the prediction assumes that the camera moves in. A lower speed makes it start earlier.
const PLANNED_SPEED: f32 = 10.0;
/// The highest speed in m/s at which smoothing moves the camera in or out. Keep it above [`PLANNED_SPEED`], or the
/// camera moves in more slowly than the prediction assumes, and walls hit the arm before it is short enough.
const MAX_SPEED: f32 = 18.0;
/// The smoothing time in seconds with which the camera moves in.
const PULL_IN_TIME: f32 = 0.08;
/// How many seconds early the camera starts to move in, to make up for the delay of [`PULL_IN_TIME`].
const HEAD_START: f32 = 0.12;

/// The furthest that the prediction looks ahead, in seconds.
const MAX_LOOKAHEAD_TIME: f32 = 1.0;
/// The number of future times at which the arm is swept, evenly spaced over the lookahead.
const LOOKAHEAD_STEPS: u8 = 6;
/// The prediction rotates the arm by at most this many radians, however fast the camera is turning.
const MAX_PREDICTED_ANGLE: f32 = 1.0;
/// The prediction moves the pivot by at most this many arm lengths. A fast ship would otherwise pass more colliders
/// than are worth searching.
const MAX_PREDICTED_TRAVEL: f32 = 3.0;
/// The smoothing time in seconds of the arm's angular velocity, because mouse input arrives in bursts.
const ANGULAR_VELOCITY_SMOOTHING_TIME: f32 = 0.05;
/// The shortest arm length, in metres, that is used in divisions. Guards against a camera distance of zero.
const MIN_ARM_LENGTH: f32 = 1e-3;

/// How far walls have shortened a spring arm.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PullIn {
    /// The arm's current length as a fraction of its full length.
    pub length_fraction: f32,
    /// The arm's smoothed angular velocity in rad/s, relative to the target's ground.
    angular_velocity: Vec3,
}

impl PullIn {
    /// Starts with the longest arm that the walls allow.
    pub fn new(arm: &SpringArm, walls: &Walls) -> Self {
        let length_fraction = walls.free_fraction(arm.pivot, arm.offset);
        Self { length_fraction, angular_velocity: Vec3::ZERO }
    }

    /// Updates the arm's length for one frame.
    ///
    /// `rotation_change` is how the arm has rotated since the previous frame, and `pivot_velocity` is in m/s. Both are
    /// relative to the target's ground. Returns the metres by which a wall has cut the arm short in this frame with no
    /// smoothing, which is zero if the prediction has moved the camera in early enough.
    pub fn advance(
        &mut self,
        arm: &SpringArm,
        rotation_change: Quat,
        pivot_velocity: Vec3,
        walls: &Walls,
        return_time: f32,
        delta_secs: f32,
    ) -> f32 {
        if delta_secs > 0.0 {
            self.angular_velocity = self.angular_velocity.lerp(
                shortest_scaled_axis(rotation_change) / delta_secs,
                smoothing_factor(ANGULAR_VELOCITY_SMOOTHING_TIME, delta_secs),
            );
        }
        let length = arm.offset.length().max(MIN_ARM_LENGTH);
        let free_fraction = walls.free_fraction(arm.pivot, arm.offset);
        let goal = free_fraction.min(self.predicted_fraction(arm, pivot_velocity, walls));
        let smoothing_time = if goal < self.length_fraction { PULL_IN_TIME } else { return_time };
        let max_step = MAX_SPEED * delta_secs / length;
        let step = ((goal - self.length_fraction) * smoothing_factor(smoothing_time, delta_secs))
            .max(-max_step);
        // A `return_time` of zero means that the arm extends instantly, so the speed limit doesn't apply to moving
        // out.
        let step = if return_time > 0.0 { step.min(max_step) } else { step };
        let cut_length = (self.length_fraction - free_fraction).max(0.0) * length;
        self.length_fraction = free_fraction.min(self.length_fraction + step);
        cut_length
    }

    /// The longest that the arm may be now, as a fraction of its full length, if the camera is to clear each predicted
    /// hit by moving in at [`PLANNED_SPEED`].
    fn predicted_fraction(&self, arm: &SpringArm, pivot_velocity: Vec3, walls: &Walls) -> f32 {
        let length = arm.offset.length().max(MIN_ARM_LENGTH);
        let lookahead = (HEAD_START + length / PLANNED_SPEED).min(MAX_LOOKAHEAD_TIME);
        let travel = (pivot_velocity * lookahead).clamp_length_max(MAX_PREDICTED_TRAVEL * length);
        // The target itself stops at walls, so don't predict the pivot into or beyond one.
        let max_travel = travel.length() * walls.free_fraction(arm.pivot, travel);
        let fractions = (1..=LOOKAHEAD_STEPS).map(|step| {
            let seconds = lookahead * f32::from(step) / f32::from(LOOKAHEAD_STEPS);
            let pivot = arm.pivot + (pivot_velocity * seconds).clamp_length_max(max_travel);
            let rotation = Quat::from_scaled_axis(
                (self.angular_velocity * seconds).clamp_length_max(MAX_PREDICTED_ANGLE),
            );
            // The camera can still move in by this fraction of the arm before the predicted time.
            let slack = PLANNED_SPEED * (seconds - HEAD_START).max(0.0) / length;
            walls.free_fraction_after(seconds, pivot, rotation * arm.offset) + slack
        });
        fractions.fold(1.0, f32::min)
    }
}

impl Relocate for PullIn {
    fn relocate(&mut self, by: &Relocation) {
        self.angular_velocity = by.direction(self.angular_velocity);
    }
}
