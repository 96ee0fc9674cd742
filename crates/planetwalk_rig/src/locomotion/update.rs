//! Advances each model's blend by one tick of its walker's motion.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::{PhysicsStep, ReplayingTicks};
use planetwalk_movement::{
    Gait, RootMotion, Suspended, Walker, WalkerMotion, model::GroundAlignment,
};

use super::{
    Locomotion, LocomotionState, blend_state::Playhead, blending::BlendInput,
    step_timing::nearest_step_count, stride::STEP_COUNT_PERIOD,
};
use crate::{clock::Clock, leg_ik::FootEvents};

/// The step rate is divided by the cosine of the model's pitch. This is the lower limit on that cosine, so that a
/// steep slope at most doubles the rate.
const MIN_PITCH_COSINE: f32 = 0.5;

/// The components of the walker that a model's clips follow.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct AnimatedWalker {
    motion: &'static WalkerMotion,
    rotation: &'static Rotation,
    settings: Option<&'static Walker>,
    root_motion: Option<&'static RootMotion>,
    is_suspended: Has<Suspended>,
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
        Option<&GroundAlignment>,
    )>,
    mut walkers: Query<AnimatedWalker>,
    step: Res<PhysicsStep>,
    clock: Clock,
    replay: Option<Res<ReplayingTicks>>,
) {
    for (settings, mut state, mut events, alignment) in &mut models {
        let Some(binding) = &mut state.binding else {
            continue;
        };
        let Ok(walker) = walkers.get_mut(binding.walker) else {
            continue;
        };
        let AnimatedWalkerItem { motion, rotation, is_suspended, gait, .. } = walker;
        let velocity = Some(rotation.0.inverse() * motion.velocity)
            .filter(|velocity| velocity.is_finite() && !is_suspended);
        let input = BlendInput {
            motion,
            velocity: velocity.unwrap_or_default(),
            walker: walker.settings,
            root_motion: walker.root_motion.filter(|root| motion.mode == Some(root.mode)),
            is_suspended,
        };
        // Take the count of footsteps from the walker's `Gait`, because a rollback or a saved game restores the
        // `Gait` but not the model's blend state.
        let steps = binding.blend.steps.current;
        let steps = gait.as_ref().map_or(steps, |gait| nearest_step_count(steps, gait.stride()));
        if replay.is_none() {
            binding.update_layers(&input, settings, step.seconds);
            binding.update_yaw(&input, settings, step.seconds);
        }
        let forward_speed = -(Quat::from_rotation_y(-binding.blend.yaw.current) * input.velocity).z;
        // A model that is tilted to a slope walks along the slope, which is further than the horizontal distance.
        let forward_speed =
            forward_speed / alignment.map_or(1.0, |it| ops::cos(it.pitch).max(MIN_PITCH_COSINE));
        let new_steps = binding.advance_steps(&input, steps, forward_speed * step.seconds);
        binding.blend.steps =
            Playhead { current: new_steps.rem_euclid(STEP_COUNT_PERIOD), delta: new_steps - steps };
        if let Some(mut gait) = gait {
            gait.drive_stride(new_steps);
        }
        if replay.is_none() {
            binding.queue_footfalls(motion.is_grounded(), &mut events, &clock);
        }
    }
}
