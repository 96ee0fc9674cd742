//! What the first-person camera keeps between frames, and its lag behind the look direction.

use bevy::prelude::*;
use planetwalk_core::math::{lag_after, wrap_angle};
use planetwalk_movement::EasedPose;

use super::focus::Focus;

/// What a first-person camera keeps from one frame to the next.
///
/// Angles are yaw and pitch in radians, in the walker's frame of reference. So the camera never swings when a platform
/// turns the walker, gravity flips it over, or it is teleported.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyCamState {
    /// The walker that this state belongs to. The state starts afresh when the camera gets another target.
    pub(super) walker: Entity,
    /// The walker's look angles at the latest update.
    pub(super) look: Vec2,
    /// The camera's angles minus `look`: how far the camera lags behind.
    pub(super) lag_offset: Vec2,
    /// The smoothed blend between the camera's profiles: 0 at rest, 1 at walking speed and 2 at running speed.
    pub(super) gait_blend: f32,
    pub(super) focus: Focus,
    /// The game time that drives the sway, in seconds, wrapped to the sway's period.
    pub(super) sway_clock: f32,
}

impl BodyCamState {
    pub(super) fn new(walker: Entity, pose: &EasedPose) -> Self {
        let (look, focus) = (vec2(pose.look.yaw, pose.look.pitch), Focus::new(pose.focus_distance));
        Self { walker, look, lag_offset: Vec2::ZERO, gait_blend: pose.pace, focus, sway_clock: 0.0 }
    }

    /// Follows the walker's look with a smoothing time of `lag_time` seconds, and at most `max_lag` radians behind.
    /// Returns how far the camera has yawed and pitched in this frame.
    pub(super) fn follow_look(
        &mut self,
        pose: &EasedPose,
        lag_time: f32,
        max_lag: Option<f32>,
        delta_secs: f32,
    ) -> Vec2 {
        let look = vec2(pose.look.yaw, pose.look.pitch);
        let look_change = look - std::mem::replace(&mut self.look, look);
        let look_change = look_change.with_x(wrap_angle(look_change.x));
        let lag = lag_after(self.lag_offset, look_change, lag_time, delta_secs);
        let lag = max_lag.map_or(lag, |max_lag| lag.clamp_length_max(max_lag));
        look_change + lag - std::mem::replace(&mut self.lag_offset, lag.with_x(wrap_angle(lag.x)))
    }
}
