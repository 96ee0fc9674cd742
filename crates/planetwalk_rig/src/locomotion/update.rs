//! Advances each model's blend by one tick of its walker's motion.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::{PhysicsStep, ReplayingTicks};
use planetwalk_movement::{
    Gait, Limp, RootMotion, Suspended, WalkPlan, Walker, WalkerMotion, model::GroundAlignment,
};

use super::{
    ClipRole, Locomotion, LocomotionState, blending::BlendInput, interpolated::Interpolated,
    state::ClipBinding, step_timing::nearest_step_count, stride_warping::max_step_rate,
    turn_in_place::StandingTick,
};
use crate::{LegIk, clock::Clock, leg_ik::FootEvents};

/// Leg IK with less weight than this is taken as switched off, so that no stride relies on it.
const MIN_IK_WEIGHT: f32 = 0.5;
/// The step rate is divided by the cosine of the model's pitch. This is the lower limit on that cosine, so that a
/// steep slope at most doubles the rate.
const MIN_PITCH_COSINE: f32 = 0.5;

/// The components of the walker that a model's clips follow.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct AnimatedWalker {
    motion: &'static WalkerMotion,
    plan: &'static WalkPlan,
    rotation: &'static Rotation,
    transform: &'static Transform,
    settings: Option<&'static Walker>,
    root_motion: Option<&'static RootMotion>,
    is_suspended: Has<Suspended>,
    is_limp: Has<Limp>,
    gait: Option<&'static mut Gait>,
}

/// Updates each model's blend weights, yaw and step count, and drives its walker's [`Gait`] with that count.
///
/// While a rollback replays ticks, only the step count advances. The rest is presentation, and is not rolled back.
pub(crate) fn blend_clips(
    mut models: Query<(
        &Locomotion,
        &mut LocomotionState,
        &mut FootEvents,
        Option<&LegIk>,
        Option<&GroundAlignment>,
    )>,
    mut walkers: Query<AnimatedWalker>,
    step: Res<PhysicsStep>,
    clock: Clock,
    replay: Option<Res<ReplayingTicks>>,
) {
    for (settings, mut state, mut events, leg_ik, alignment) in &mut models {
        let Some(binding) = &mut state.binding else {
            continue;
        };
        let Ok(walker) = walkers.get_mut(binding.walker) else {
            continue;
        };
        let AnimatedWalkerItem { motion, rotation, gait, .. } = walker;
        // A limp body neither walks nor flails as in a fall.
        let is_suspended = walker.is_suspended || walker.is_limp;
        let velocity = Some(rotation.0.inverse() * motion.velocity)
            .filter(|_| walker.plan.stepping || !motion.is_grounded())
            .filter(|velocity| velocity.is_finite() && !is_suspended);
        let input = BlendInput {
            motion,
            velocity: velocity.unwrap_or_default(),
            walker: walker.settings,
            root_motion: walker.root_motion.filter(|root| motion.mode == Some(root.mode)),
            is_suspended,
            height: Some(
                walker.settings.map_or(0.0, |it| it.height) * walker.transform.scale.y.abs(),
            )
            .filter(|height| height.is_normal() && *height > 0.0)
            .unwrap_or(1.0),
            has_leg_ik: leg_ik.is_some_and(|it| it.weight >= MIN_IK_WEIGHT)
                && !binding.blend.contacts.is_empty(),
        };
        // Take the count of footsteps from the walker's `Gait`, because a rollback or a saved game restores the
        // `Gait` but not the model's blend state.
        let steps = binding.blend.steps.current;
        let steps = gait.as_ref().map_or(steps, |gait| nearest_step_count(steps, gait.stride()));
        let is_live = replay.is_none();
        if is_live {
            binding.update_orientation(&input, settings, step.seconds);
            binding.update_layers(&input, settings, step.seconds);
        }
        // A model that is tilted to a slope walks along the slope, which is further than the horizontal distance.
        let (sine, cosine) = ops::sin_cos(alignment.map_or(0.0, |it| it.pitch));
        let cosine = cosine.max(MIN_PITCH_COSINE);
        let speed = input.velocity.dot(binding.step_direction()) / cosine;
        if is_live {
            // The legs have to take up only what the tilt leaves of the slope.
            let mut travel = events.travel;
            travel.displacement.y += travel.displacement.z * sine / cosine;
            binding.update_warp(&input, travel, speed.abs(), step.seconds);
            binding.update_turn(&input, travel.turn, step.seconds);
            binding.advise_speeds(&input, speed.abs());
        }
        let new_steps = binding.advance_steps(&input, steps, speed, step.seconds);
        binding.blend.steps = Interpolated { previous: steps, current: new_steps };
        if let Some(mut gait) = gait {
            gait.drive_stride(new_steps.rem_euclid(2.0) as f32);
        }
        if is_live {
            binding.queue_footfalls(motion.is_grounded(), &mut events, &clock);
        }
    }
}

impl ClipBinding {
    /// Advances the feet of a model that stands, after its walker has turned by `turn` radians to the left.
    fn update_turn(&mut self, input: &BlendInput, turn: f32, seconds: f32) {
        let (blend, baked) = (&mut self.blend, &self.baked);
        let is_standing = blend.weight_of(baked, 0.0, ClipRole::is_standing) > 0.0;
        match baked.find(ClipRole::Idle).filter(|_| is_standing && input.has_leg_ik) {
            Some(idle) => blend.turn.advance(StandingTick {
                turn: turn + blend.yaw.current - blend.yaw.previous,
                seconds,
                steps_per_second: max_step_rate(input),
                stride: &baked.clips[idle].stride,
                leg_length: baked.sampler.leg_length,
            }),
            None => blend.turn = default(),
        }
    }
}
