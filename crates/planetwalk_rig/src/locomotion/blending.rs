//! Chooses the clips' blend weights from a walker's motion.
//!
//! 1. Find the target weights. A mode's clip or an airborne clip is shown alone. On the ground, the idle and the walk
//!    and run for the direction of travel are blended by horizontal speed.
//! 2. Crossfade linearly toward those weights, and advance the time of each clip.

use bevy::prelude::*;
use planetwalk_core::math::{move_toward, smooth_step};
use planetwalk_movement::{RootMotion, Walker, WalkerMotion};
use smallvec::{SmallVec, smallvec};

use super::{
    ClipRole, Locomotion, bake::BakedClip, blend_state::Playhead, interpolated::Interpolated,
    state::ClipBinding,
};

/// The idle clip has faded out completely at this fraction of the walk clip's speed.
const IDLE_FADE_END: f32 = 0.2;
/// For that purpose a walk is no faster than this, in body heights per second. The slowest clip may be a run.
const MAX_WALK_SPEED: f32 = 1.0;
/// The speed at which the run clip starts to fade in, on a scale from 0 at the walk clip's speed to 1 at the run
/// clip's.
const RUN_BLEND_START: f32 = 0.3;
/// The speed at which the run clip reaches full weight, on a scale from 0 at the walk clip's speed to 1 at the run
/// clip's.
const RUN_BLEND_END: f32 = 0.6;
/// Blending treats the run clip as at least this many times as fast as the walk clip, so the two speeds never coincide.
const MIN_RUN_SPEED_RATIO: f32 = 1.5;
/// The minimum speed of a clip, in m/s. Guards against division by zero.
const MIN_CLIP_SPEED: f32 = 1e-3;
/// A walker that has been airborne for less than this many seconds is assumed to have hit a bump, and keeps playing
/// its walk or run clip.
pub(super) const MIN_AIR_TIME: f32 = 0.12;
/// An airborne walker that rises faster than this, in m/s, shows its jump clip.
const MIN_JUMP_SPEED: f32 = 0.5;

/// What blending needs to know about a walker in one tick.
pub(super) struct BlendInput<'a> {
    pub motion: &'a WalkerMotion,
    /// The walker's velocity in m/s along its own axes. It is zero while the walker is suspended.
    pub velocity: Vec3,
    pub walker: Option<&'a Walker>,
    /// The walker's `RootMotion`, if the walker is currently in that root motion's `WalkMode`.
    pub root_motion: Option<&'a RootMotion>,
    /// Whether the walker is `Suspended`, as in a vehicle's seat.
    pub is_suspended: bool,
    /// The walker's standing height, in metres.
    pub height: f32,
    /// Whether leg IK can move the feet from where the clips have them.
    pub has_leg_ik: bool,
}

impl ClipBinding {
    /// The ground speed of a walk or run clip in m/s, at the model's current scale. If that speed is unknown, returns
    /// the walker's speed setting for the same gait.
    pub fn gait_speed(&self, clip: &BakedClip, input: &BlendInput) -> f32 {
        let fallback = input.walker.map_or(1.0, |walker| match clip.role {
            ClipRole::Run | ClipRole::RunBack | ClipRole::RunLeft | ClipRole::RunRight => {
                walker.run_speed
            }
            ClipRole::CrouchWalk => walker.crouch_speed,
            _ => walker.walk_speed,
        });
        clip.authored_speed
            .map_or(fallback, |authored_speed| authored_speed * self.blend.relative_scale)
            .max(MIN_CLIP_SPEED)
    }

    /// Returns the weight that the walker's motion calls for, for each baked clip. The weights add up to 1.
    fn target_weights(&self, input: &BlendInput) -> SmallVec<[f32; 8]> {
        use ClipRole::*;
        let (baked, BlendInput { motion, velocity, .. }) = (&self.baked, input);
        let first_of = |roles: &[ClipRole]| roles.iter().find_map(|role| baked.find(*role));
        let mut weights = smallvec![0.0; baked.clips.len()];
        let is_rising = velocity.y > MIN_JUMP_SPEED;
        let is_airborne = !motion.is_grounded()
            && !input.is_suspended
            && (is_rising || motion.air_time > MIN_AIR_TIME);
        let air_clip = || {
            first_of(if is_rising { &[Jump, Fall] } else { &[Fall, Jump] }).filter(|_| is_airborne)
        };
        if let Some(only) = motion.mode.and_then(|mode| baked.find(Mode(mode))).or_else(air_clip) {
            weights[only] = 1.0;
            return weights;
        }
        let Some(idle) = first_of(if motion.crouching { &[Crouch, Idle] } else { &[Idle] }) else {
            return weights;
        };
        let [walk, run] = self.blend.gait.direction.roles();
        let sneak = baked.find(CrouchWalk).filter(|_| motion.crouching);
        let Some(walk) = sneak.or_else(|| first_of(&[walk, run])) else {
            weights[idle] = 1.0;
            return weights;
        };
        let (speed, walk_clip_speed) =
            (velocity.xz().length(), self.gait_speed(&baked.clips[walk], input));
        let gait_weight = smooth_step(
            speed / (IDLE_FADE_END * walk_clip_speed.min(MAX_WALK_SPEED * input.height)),
        );
        (weights[idle], weights[walk]) = (1.0 - gait_weight, gait_weight);
        if let Some(run) = baked.find(run).filter(|run| !motion.crouching && *run != walk) {
            let run_clip_speed = self
                .gait_speed(&baked.clips[run], input)
                .max(MIN_RUN_SPEED_RATIO * walk_clip_speed);
            let fraction = f32::inverse_lerp(walk_clip_speed, run_clip_speed, speed);
            weights[run] = gait_weight
                * smooth_step(f32::inverse_lerp(RUN_BLEND_START, RUN_BLEND_END, fraction));
            weights[walk] -= weights[run];
        }
        weights
    }

    /// Crossfades each layer toward its target weight, and advances its time by one tick of `seconds`.
    pub fn update_layers(&mut self, input: &BlendInput, settings: &Locomotion, seconds: f32) {
        let targets = self.target_weights(input);
        // Every weight moves the same fraction of the way to its target, so that the weights keep adding up to 1.
        let gaps = self
            .blend
            .layers
            .iter()
            .zip(&targets)
            .map(|(layer, it)| (it - layer.weight.current).abs());
        let fade_time = settings.blend_time * gaps.fold(0.0, f32::max);
        let is_new = std::mem::take(&mut self.blend.is_new);
        let fraction = if is_new || fade_time <= seconds { 1.0 } else { seconds / fade_time };
        let crouch_step = if is_new || settings.blend_time <= seconds {
            1.0
        } else {
            seconds / settings.blend_time
        };
        self.blend.crouch.advance(move_toward(
            self.blend.crouch.current,
            f32::from(input.motion.crouching),
            crouch_step,
        ));
        for ((layer, clip), target) in
            self.blend.layers.iter_mut().zip(&self.baked.clips).zip(targets)
        {
            let previous = layer.weight.current;
            let current = if fraction == 1.0 { target } else { previous.lerp(target, fraction) };
            layer.weight =
                Interpolated { previous: if is_new { current } else { previous }, current };
            let was_active = std::mem::replace(&mut layer.is_active, target > 0.0);
            let restarts = layer.is_active && !was_active && !clip.is_looped;
            let root = input.root_motion.filter(|root| clip.role == ClipRole::Mode(root.mode));
            // Once a clip's root motion has driven the walker, keep the flag set while the clip fades out, so that
            // its feet stay planted.
            layer.drives_walker = root.is_some() || layer.drives_walker && !layer.is_active;
            layer.time = match root {
                Some(root) => {
                    let time_scale = clip.range.duration / root.curve.seconds();
                    let delta = root.speed * seconds * time_scale;
                    let time = root.time * time_scale;
                    // The root motion may have finished partway through the tick, and so advanced by less.
                    let is_ending = root.is_finished() && !restarts;
                    Playhead {
                        current: time,
                        delta: if is_ending { time - layer.time.current } else { delta },
                    }
                }
                None => {
                    let speed = input.velocity.length();
                    let delta = seconds
                        * clip.authored_speed.map_or(1.0, |authored_speed| {
                            speed / (authored_speed * self.blend.relative_scale)
                        });
                    let time =
                        if restarts { clip.start } else { clip.wrap_time(layer.time.current) };
                    Playhead { current: time + delta, delta }
                }
            };
        }
    }
}
