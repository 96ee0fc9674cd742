//! Orientation warping: makes a model step in any direction, with clips for only some.
//!
//! 1. Choose the gait whose own direction is nearest to the travel. A forward gait in reverse stands in for a backward
//!    one. The choice prefers what keeps the hips where they are, so strafing to and fro doesn't swing them round.
//! 2. Turn the model toward the rest of the difference, smoothly and no further than hips turn.
//! 3. What is still left is each clip's *skew*, by which leg IK turns its steps (`stride_warping`).

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;
use planetwalk_core::math::smoothing_factor;

use super::{
    ClipRole, Locomotion,
    bake::{direction_of, yaw_of},
    blend_state::GaitChoice,
    blending::BlendInput,
    clip::GaitDirection,
    interpolated::Interpolated,
    state::ClipBinding,
};

/// Below this horizontal speed, in m/s, the model turns back to its walker's heading.
const MIN_YAW_SPEED: f32 = 0.05;
/// What it costs a gait that the hips have to turn by a radian to reach it, where being a radian off the front costs 1.
const TURN_COST: f32 = 0.25;
/// What it costs a gait that it is played in reverse. This breaks the tie when a model starts to step sideways.
const REVERSE_COST: f32 = 0.05;
/// The furthest that a biped with leg IK turns its hips, in radians.
const MAX_HIP_YAW: f32 = 1.05;
/// The hips turn by at most this many radians in `Locomotion::turn_time`.
const MAX_TURN: f32 = 0.45;
/// The smoothing time of a clip's skew, in seconds.
const SKEW_TIME: f32 = 0.04;

impl ClipBinding {
    /// The index of the most visible clip that goes in this direction.
    fn leading_clip(&self, direction: GaitDirection) -> Option<usize> {
        let weight = |index: &usize| self.blend.layers[*index].weight.current;
        let clips = (0..self.baked.clips.len())
            .filter(|it| self.baked.clips[*it].role.direction() == Some(direction));
        clips.max_by(|a, b| weight(a).total_cmp(&weight(b)))
    }

    /// Runs the steps of the module's overview for one tick of `seconds`.
    pub fn update_orientation(&mut self, input: &BlendInput, settings: &Locomotion, seconds: f32) {
        let travel_yaw =
            (input.velocity.xz().length() > MIN_YAW_SPEED).then(|| yaw_of(input.velocity));
        let yaw = self.blend.yaw.current;
        let mut target = 0.0;
        if let Some((choice, error)) =
            travel_yaw.and_then(|travel_yaw| self.nearest_gait(input, travel_yaw))
        {
            self.blend.gait = choice;
            let limit = if input.has_leg_ik && self.baked.sampler.legs.len() == 2 {
                MAX_HIP_YAW
            } else {
                PI
            };
            if self.blend.weight_of(&self.baked, 1.0, ClipRole::is_gait) > 0.5 {
                target = error.clamp(-limit, limit);
            }
        }
        let limit = if settings.turn_time > 0.0 { MAX_TURN } else { f32::MAX };
        let yaw = yaw
            + (target - yaw).clamp(-limit, limit) * smoothing_factor(settings.turn_time, seconds);
        self.blend.yaw.advance(yaw);

        let choice = self.blend.gait;
        for (layer, clip) in self.blend.layers.iter_mut().zip(&self.baked.clips) {
            // A clip that is fading out keeps its skew.
            let wanted = travel_yaw
                .filter(|_| clip.role.direction() == Some(choice.direction))
                .map(|travel_yaw| {
                    let error = choice.error(clip.travel_yaw + yaw, travel_yaw);
                    error.clamp(-FRAC_PI_2, FRAC_PI_2) * f32::from(input.has_leg_ik)
                });
            let (skew, wanted) = (layer.skew.current, wanted.unwrap_or(layer.skew.current));
            if layer.weight.current > 0.0 {
                layer.skew.advance(skew.lerp(wanted, smoothing_factor(SKEW_TIME, seconds)));
            } else {
                layer.skew = Interpolated::steady(wanted);
            }
        }
    }

    /// Step 1. Also returns the yaw that would make that gait step along `travel_yaw`.
    fn nearest_gait(&self, input: &BlendInput, travel_yaw: f32) -> Option<(GaitChoice, f32)> {
        // Strafing and backward clips are upright.
        let is_sneaking = input.motion.crouching && self.baked.find(ClipRole::CrouchWalk).is_some();
        let clip_for = |direction| {
            self.leading_clip(direction)
                .filter(|_| !is_sneaking || direction == GaitDirection::Forward)
        };
        let reversed = clip_for(GaitDirection::Back)
            .is_none()
            .then_some(GaitChoice { direction: GaitDirection::Forward, is_reversed: true });
        let choices =
            GaitDirection::ALL.map(|direction| GaitChoice { direction, is_reversed: false });
        let candidates = choices.into_iter().chain(reversed).filter_map(|choice| {
            let clip = &self.baked.clips[clip_for(choice.direction)?];
            Some((choice, choice.error(clip.travel_yaw, travel_yaw)))
        });
        let cost = |(choice, error): &(GaitChoice, f32)| {
            error.abs()
                + TURN_COST * (error - self.blend.yaw.current).abs()
                + REVERSE_COST * f32::from(choice.is_reversed)
        };
        candidates.min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    /// The direction along the walker's axes in which the model steps when its gait plays forward.
    pub fn step_direction(&self) -> Vec3 {
        let own_yaw = |index: usize| {
            self.baked.clips[index].travel_yaw + self.blend.layers[index].skew.current
        };
        direction_of(
            self.blend.yaw.current
                + self.leading_clip(self.blend.gait.direction).map_or(0.0, own_yaw),
        )
    }
}
