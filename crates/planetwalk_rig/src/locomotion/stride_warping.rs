//! Stride warping: changes the length and the direction of a gait's steps, by telling leg IK where each foot goes.
//!
//! 1. Near a clip's own speed on level ground, nothing changes.
//! 2. Further from that speed, the stride and the step rate share the difference. Up and down slopes and stairs, and
//!    sideways, the stride is shorter and so the steps are quicker.
//! 3. The step rate is capped by the character's size, so beyond that only the stride grows.
//! 4. A leg reaches only so far. A foot stays on the ground while it is in reach, and is lifted for the rest of what was
//!    its contact. So an overstretched walk becomes a bounding run, and its feet still don't slide.

use std::sync::atomic::Ordering;

use bevy::prelude::*;
use planetwalk_core::math::smoothing_factor;

use super::{
    ClipRole, bake::BakedClip, blending::BlendInput, clip_warp::shortening, state::ClipBinding,
};
use crate::leg_ik::GroundTravel;

/// Within this factor of a clip's own speed, only the step rate changes.
const UNWARPED_SPEED_RATIO: f32 = 1.15;
/// A slow walk shortens its stride to no less than this fraction.
const MIN_SPEED_SCALE: f32 = 0.6;
/// The highest step rate of a character that is 1 m tall, per second. Legs swing as pendulums, so the rate goes with
/// the inverse square root of the height: 4.25 for a person of 1.8 m, which is a sprinter's.
const MAX_STEP_RATE: f32 = 5.7;
/// The smoothing time of the stride's length, in seconds.
const SCALE_TIME: f32 = 0.08;
/// The gradient is the mean over about this distance, in leg lengths, which evens out stairs.
const GRADIENT_DISTANCE: f32 = 0.45;
/// The steepest gradient that is believed. Anything more is a teleport or a pop onto a ledge.
const MAX_GRADIENT: f32 = 1.5;
/// Clips suit speeds from this fraction of the slowest one's, up to `MAX_SUITED_RATIO` times the fastest one's.
const MIN_SUITED_RATIO: f32 = 0.5;
const MAX_SUITED_RATIO: f32 = 2.0;

/// The mean of the gaits that are showing.
pub(super) struct MeanGait {
    /// The authored speed, in m/s.
    speed: f32,
    /// The length of a step before warping, in metres.
    pub step_length: f32,
    /// The most steps to take in a second.
    pub max_rate: f32,
}

impl ClipBinding {
    /// Returns `None` if no gait is showing.
    pub fn mean_gait(&self, input: &BlendInput) -> Option<MeanGait> {
        let (mut speed, mut step_length, mut total) = (0.0, 0.0, 0.0);
        for (layer, clip) in
            self.blend.layers.iter().zip(&self.baked.clips).filter(|(_, clip)| clip.role.is_gait())
        {
            let weighted = layer.weight.current * self.gait_speed(clip, input);
            speed += weighted;
            step_length += weighted * clip.range.duration / clip.stride.step_count() as f32;
            total += layer.weight.current;
        }
        (step_length > 0.0).then(|| MeanGait {
            speed: speed / total,
            step_length: step_length / total,
            // A clip that is quicker than its size suggests is meant to be.
            max_rate: max_step_rate(input).max(UNWARPED_SPEED_RATIO * speed / step_length),
        })
    }

    /// Steps 1 to 3 of the module's overview, for a tick of `seconds` in which the model steps at `speed`.
    pub fn update_warp(
        &mut self,
        input: &BlendInput,
        travel: GroundTravel,
        speed: f32,
        seconds: f32,
    ) {
        let (run, window) =
            (travel.displacement.with_y(0.0), GRADIENT_DISTANCE * self.leg_length());
        let uphill = self.blend.warp.uphill.current;
        let change = (run.normalize_or_zero() * travel.displacement.y - uphill * run.length())
            / window.max(run.length());
        let uphill = if input.has_leg_ik {
            (uphill + change).clamp_length_max(MAX_GRADIENT)
        } else {
            Vec3::ZERO
        };
        self.blend.warp.uphill.advance(uphill);

        let wanted = self.mean_gait(input).filter(|_| input.has_leg_ik).map_or(1.0, |gait| {
            let ratio = speed / gait.speed;
            let for_speed =
                (ratio / ratio.clamp(UNWARPED_SPEED_RATIO.recip(), UNWARPED_SPEED_RATIO)).sqrt();
            let skews = self
                .blend
                .layers
                .iter()
                .map(|layer| layer.weight.current * ops::sin(layer.skew.current).abs());
            let scale = for_speed.max(MIN_SPEED_SCALE)
                * shortening(uphill.dot(self.step_direction()), skews.sum());
            // A walker that is only getting up to speed starts with the clip's own stride.
            let scale =
                1.0_f32.lerp(scale, self.blend.weight_of(&self.baked, 1.0, ClipRole::is_gait));
            scale.max(speed / (gait.step_length * gait.max_rate))
        });
        let scale = &mut self.blend.warp.scale;
        scale.advance(scale.current.lerp(wanted, smoothing_factor(SCALE_TIME, seconds)));
    }

    /// Logs which speeds suit the clips, the first time that a walker goes faster than that by its own settings.
    pub fn advise_speeds(&self, input: &BlendInput, speed: f32) {
        let (Some(walker), false) =
            (input.walker, self.baked.has_advised_speeds.load(Ordering::Relaxed))
        else {
            return;
        };
        let pace = |clip: &BakedClip| Some(clip.authored_speed? * self.blend.relative_scale);
        let paces = [ClipRole::Walk, ClipRole::Run]
            .map(|role| pace(&self.baked.clips[self.baked.find(role)?]));
        let (Some(slowest), Some(fastest)) = (paces[0].or(paces[1]), paces[1].or(paces[0])) else {
            return;
        };
        let (min, max) = (MIN_SUITED_RATIO * slowest, MAX_SUITED_RATIO * fastest.max(slowest));
        let is_too_fast =
            speed.min(walker.walk_speed.max(walker.run_speed)) > max && input.motion.is_grounded();
        if is_too_fast && !self.baked.has_advised_speeds.swap(true, Ordering::Relaxed) {
            let (entity, walk, run) = (self.walker, walker.walk_speed, walker.run_speed);
            info!(
                "Entity {entity}: its clips suit speeds of {min:.1} to {max:.1} m/s, but `Walker::walk_speed` is \
                 {walk} and `run_speed` is {run}. Lower those, or give it a faster run clip."
            );
        }
    }
}

/// The most steps that a character of the walker's size takes in a second.
pub(super) fn max_step_rate(input: &BlendInput) -> f32 {
    MAX_STEP_RATE / input.height.sqrt()
}
