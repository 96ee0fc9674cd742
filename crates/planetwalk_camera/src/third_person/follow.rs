//! Follows the target's up direction and height, and smooths out motion that is too quick to watch.
//!
//! - **Turns.** The camera follows slow turns of the target's frame of reference exactly. Any faster rotation, as when
//!   a walker steps over the edge of a cube, is smoothed by a damped spring.
//! - **Jumps.** The camera follows only a fraction of a low jump and more of a high one. After a landing it catches
//!   up with the height that it left out.
//!
//! Both are measured relative to the target's ground, so the camera follows a moving platform exactly.

use bevy::prelude::*;
use planetwalk_core::{
    math::{damped_spring_following, shortest_arc, smoothing_factor, upright_rotation},
    relocation::{Relocate, Relocation},
};

use super::settings::{ChaseCam, ChaseUp};
use crate::shared::{
    spring::Spring,
    target::{CarrierMotion, Target, TargetKind},
};

/// The camera follows a turn of the target's frame of reference exactly up to this rate, in rad/s. That covers a walk
/// around a small planet.
const MAX_EXACT_TURN_RATE: f32 = 0.8;
/// The largest angle, in radians, by which the camera's frame of reference lags behind the target's. It is less than
/// half a turn, so that the direction in which to catch up is never ambiguous.
const MAX_ROTATION_LAG: f32 = 2.6;
/// The smoothing time in seconds of the target's measured velocity, which is noisy from frame to frame.
const VELOCITY_SMOOTHING_TIME: f32 = 0.04;

/// How far an airborne target may rise above the camera's pivot, as a fraction of the camera's distance.
const JUMP_WINDOW_ABOVE: f32 = 0.35;
/// How far an airborne target may fall below the camera's pivot, as a fraction of the camera's distance.
const JUMP_WINDOW_BELOW: f32 = 0.1;
/// After this many seconds in the air the target is flying rather than jumping, and the camera catches up with it.
const MAX_JUMP_TIME: f32 = 1.5;
/// The smoothing time in seconds with which the camera moves to the height at which the target has landed.
const LANDING_SMOOTHING_TIME: f32 = 0.3;

/// Where a third-person camera's up direction comes from.
#[derive(Clone, Copy)]
pub(super) enum UpSource {
    /// The camera turns with the target's own frame of reference.
    Target,
    /// The camera stands upright in gravity. Holds the direction opposite to gravity, or `None` where there is none.
    Gravity(Option<Vec3>),
}

impl UpSource {
    /// Resolves [`ChaseCam::up`] for one target. If the target is a walker, the camera always uses the walker's up
    /// vector.
    pub fn of(settings: &ChaseCam, target: &Target) -> Self {
        match (target.kind, settings.up) {
            (TargetKind::Other { up, .. }, ChaseUp::Gravity)
            | (TargetKind::Other { up, rolls: true, .. }, ChaseUp::Auto) => Self::Gravity(up),
            _ => Self::Target,
        }
    }
}

/// How a third-person camera is following its target's orientation and height.
#[derive(Clone, Copy, Debug)]
pub(super) struct Follow {
    /// The rotation that the look's yaw and pitch are relative to, before smoothing.
    pub reference_frame: Quat,
    /// The target's smoothed velocity relative to its ground, in m/s.
    pub velocity: Vec3,
    /// The rotation from `reference_frame` to the camera's smoothed frame of reference, as a scaled axis.
    rotation_lag: Spring<Vec3>,
    /// How far the target has risen since it left the ground, in metres.
    jump_height: f32,
    /// The seconds since the target left the ground.
    air_time: f32,
    /// The part of `jump_height` that the camera hasn't followed, in metres.
    jump_lag: f32,
    /// The height that the camera didn't follow during earlier jumps and is still catching up with, in metres.
    landing_lag: Spring<f32>,
}

impl Follow {
    pub fn new(settings: &ChaseCam, target: &Target) -> Self {
        let own = target.reference_frame;
        let reference_frame = match UpSource::of(settings, target) {
            // The fallback is for a target that faces straight up or down, and so has no heading to keep.
            UpSource::Gravity(Some(up)) => upright_rotation(own * Vec3::NEG_Z, up)
                .unwrap_or(shortest_arc(own * Vec3::Y, up) * own),
            UpSource::Gravity(None) | UpSource::Target => own,
        };
        Self {
            reference_frame,
            velocity: Vec3::ZERO,
            rotation_lag: default(),
            jump_height: 0.0,
            air_time: 0.0,
            jump_lag: 0.0,
            landing_lag: default(),
        }
    }

    /// Follows the target for one frame. `distance` is the camera's distance in metres, and `displacement` is how far
    /// the target has moved by itself, apart from `carrier_motion`.
    pub fn advance(
        &mut self,
        settings: &ChaseCam,
        distance: f32,
        target: &Target,
        carrier_motion: &CarrierMotion,
        displacement: Vec3,
        delta_secs: f32,
    ) {
        let carried = (carrier_motion.rotation * self.reference_frame).normalize();
        let old_up = carried * Vec3::Y;
        self.reference_frame = match UpSource::of(settings, target) {
            UpSource::Gravity(up) => {
                (shortest_arc(old_up, up.unwrap_or(old_up)) * carried).normalize()
            }
            UpSource::Target => target.reference_frame,
        };
        // While the game is paused there is no velocity to measure, and nothing to smooth.
        if delta_secs == 0.0 {
            return;
        }
        let factor = smoothing_factor(VELOCITY_SMOOTHING_TIME, delta_secs);
        self.velocity =
            (carrier_motion.rotation * self.velocity).lerp(displacement / delta_secs, factor);

        let rotation = shortest_scaled_axis(carried.inverse() * self.reference_frame);
        let excess = rotation - rotation.clamp_length_max(MAX_EXACT_TURN_RATE * delta_secs);
        let lag = &mut self.rotation_lag;
        (lag.offset, lag.velocity) = damped_spring_following(
            lag.offset,
            lag.velocity,
            excess,
            settings.turn_time,
            delta_secs,
        );
        lag.offset = lag.offset.clamp_length_max(MAX_ROTATION_LAG);

        let rise = displacement.dot(old_up.midpoint(self.reference_frame * Vec3::Y));
        let is_airborne = target.walker().is_some_and(|pose| pose.is_airborne);
        self.follow_jump(is_airborne.then_some(rise), settings.jump_share, distance, delta_secs);
    }

    /// Updates how far the camera lags behind a jumping target's height. `rise` is how far an airborne walker has
    /// risen in this frame, in metres, and `None` for any other target.
    fn follow_jump(
        &mut self,
        rise: Option<f32>,
        followed_fraction: f32,
        distance: f32,
        delta_secs: f32,
    ) {
        self.landing_lag.advance(LANDING_SMOOTHING_TIME, delta_secs);
        let Some(rise) = rise else {
            self.landing_lag.offset += std::mem::take(&mut self.jump_lag);
            (self.jump_height, self.air_time) = (0.0, 0.0);
            return;
        };
        self.jump_height += rise;
        self.air_time += delta_secs;
        if self.air_time > MAX_JUMP_TIME {
            self.jump_height *= 1.0 - smoothing_factor(MAX_JUMP_TIME, delta_secs);
        }
        let window = if self.jump_height < 0.0 { JUMP_WINDOW_BELOW } else { JUMP_WINDOW_ABOVE };
        let max_lag = (window * distance).max(1e-3);
        // `tanh` approaches the limit gradually. With a hard clamp, the camera would jerk when it reached the limit.
        self.jump_lag = max_lag * ops::tanh((1.0 - followed_fraction) * self.jump_height / max_lag);
    }

    /// The frame of reference that the camera uses, which lags behind the target's after a quick turn.
    pub fn smoothed_reference_frame(&self) -> Quat {
        (self.reference_frame * Quat::from_scaled_axis(self.rotation_lag.offset)).normalize()
    }

    /// How far the camera's pivot is below the target's because of jumps, in metres. Negative in a fall.
    pub fn pivot_drop(&self) -> f32 {
        self.jump_lag + self.landing_lag.offset
    }
}

/// A rotation's axis times its angle in radians, taking the shorter way around.
pub(super) fn shortest_scaled_axis(rotation: Quat) -> Vec3 {
    (rotation * rotation.w.signum()).normalize().to_scaled_axis()
}

impl Relocate for Follow {
    fn relocate(&mut self, by: &Relocation) {
        self.reference_frame = by.rotation(self.reference_frame);
        self.velocity = by.direction(self.velocity);
    }
}
