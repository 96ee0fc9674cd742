//! Follows a target's frame and height, and leaves out what is too quick to watch.

use bevy::prelude::*;
use planetwalk_core::math::{
    damped_spring, damped_spring_following, shortest_arc, smoothing_factor, upright_rotation,
};

use super::settings::{ChaseCam, ChaseUp};
use crate::target::{Carry, Target, TargetKind};

/// Up to this rate, in rad/s, a turn of the frame is followed exactly: a walk round a small planet.
const GENTLE_TURN: f32 = 0.8;
/// The most by which the frame may trail, in radians. Short of a half turn, so that its way back is clear.
const LONGEST_TRAIL: f32 = 2.6;
/// The smoothing time in seconds of the target's velocity, which is ragged from frame to frame.
const VELOCITY_TIME: f32 = 0.04;
/// How far a target may be above and below where the camera holds it, as shares of the distance.
const JUMP_WINDOW: [f32; 2] = [0.35, 0.1];
/// After this many seconds in the air it is a flight, and the camera catches up.
const LONGEST_JUMP: f32 = 1.5;
/// The smoothing time in seconds with which it comes to the height of a landing.
const LANDING_TIME: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Follow {
    /// The frame that the look is measured in.
    pub frame: Quat,
    /// Relative to the target's ground, in m/s.
    pub velocity: Vec3,
    /// The turn from that frame to the camera's, and its rate.
    trail: (Vec3, Vec3),
    /// How far the target has risen since it left the ground, and how many seconds ago that was.
    jump: (f32, f32),
    /// How much of that rise the camera has left out.
    left_out: f32,
    /// What is left of that from earlier jumps, and its rate.
    landing: (f32, f32),
}

/// Gravity's up, or `Some(None)` without gravity, if the camera stands against that.
pub(super) fn free_up(settings: &ChaseCam, target: &Target) -> Option<Option<Vec3>> {
    match (target.kind, settings.up) {
        (TargetKind::Other { up, .. }, ChaseUp::Gravity)
        | (TargetKind::Other { up, rolls: true, .. }, ChaseUp::Auto) => Some(up),
        _ => None,
    }
}

impl Follow {
    pub fn new(settings: &ChaseCam, target: &Target) -> Self {
        let frame = free_up(settings, target).flatten().map_or(target.frame, |up| {
            upright_rotation(target.frame * Vec3::NEG_Z, up)
                .unwrap_or(shortest_arc(target.frame * Vec3::Y, up) * target.frame)
        });
        Self {
            frame,
            velocity: Vec3::ZERO,
            trail: default(),
            jump: default(),
            left_out: 0.0,
            landing: default(),
        }
    }

    /// `moved` is the target's own move, apart from the `carry` by its ground.
    pub fn advance(
        &mut self,
        (settings, distance): (&ChaseCam, f32),
        target: &Target,
        (carry, moved): (&Carry, Vec3),
        elapsed: f32,
    ) {
        let carried = (carry.turn * self.frame).normalize();
        let old_up = carried * Vec3::Y;
        self.frame = match free_up(settings, target) {
            Some(up) => (shortest_arc(old_up, up.unwrap_or(old_up)) * carried).normalize(),
            None => target.frame,
        };
        if elapsed == 0.0 {
            return;
        }
        let share = smoothing_factor(VELOCITY_TIME, elapsed);
        self.velocity = (carry.turn * self.velocity).lerp(moved / elapsed, share);

        let turned = short_axis(carried.inverse() * self.frame);
        let sudden = turned - turned.clamp_length_max(GENTLE_TURN * elapsed);
        self.trail = damped_spring_following(
            self.trail.0,
            self.trail.1,
            sudden,
            settings.turn_time,
            elapsed,
        );
        self.trail.0 = self.trail.0.clamp_length_max(LONGEST_TRAIL);

        let rise = moved.dot(old_up.midpoint(self.frame * Vec3::Y));
        let is_airborne = target.walker().is_some_and(|pose| pose.is_airborne);
        self.follow_jump(is_airborne.then_some(rise), settings.jump_share, distance, elapsed);
    }

    fn follow_jump(&mut self, rise: Option<f32>, share: f32, distance: f32, elapsed: f32) {
        self.landing = damped_spring(self.landing.0, self.landing.1, LANDING_TIME, elapsed);
        let Some(rise) = rise else {
            self.landing.0 += std::mem::take(&mut self.left_out);
            self.jump = default();
            return;
        };
        let (height, age) = &mut self.jump;
        (*height, *age) = (*height + rise, *age + elapsed);
        if *age > LONGEST_JUMP {
            *height *= 1.0 - smoothing_factor(LONGEST_JUMP, elapsed);
        }
        // A curve that bends toward the window's edge, so that the camera never starts with a jerk.
        let window = (JUMP_WINDOW[usize::from(*height < 0.0)] * distance).max(1e-3);
        self.left_out = window * ops::tanh((1.0 - share) * *height / window);
    }

    /// The frame as the camera has it.
    pub fn trailing_frame(&self) -> Quat {
        (self.frame * Quat::from_scaled_axis(self.trail.0)).normalize()
    }

    /// How far below the target the camera aims, in metres.
    pub fn sink(&self) -> f32 {
        self.left_out + self.landing.0
    }
}

/// A rotation's axis times its angle, the short way round.
pub(super) fn short_axis(turn: Quat) -> Vec3 {
    (turn * turn.w.signum()).normalize().to_scaled_axis()
}
