//! Moves each rig's mix on by one tick of its walker's motion.

use std::f32::consts::PI;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    PhysicsStep, ReplayingTicks,
    math::{smooth_step, smoothing_factor, wrap_angle},
};
use planetwalk_movement::{Gait, RootMotion, Suspended, Walker, WalkerMotion};
use planetwalk_slope::SlopeFit;
use smallvec::{SmallVec, smallvec};

use super::{
    ClipRole, Locomotion, LocomotionState,
    baking::BakedClip,
    state::Bound,
    stride::{LIFTED, STEP_CYCLE},
};
use crate::{
    clock::Clock,
    legs::{Cue, Cues},
};

/// From this share of the walk's pace on, nothing of standing shows.
const FULL_WALK: f32 = 0.2;
/// The run takes over between these shares of the way from the walk's pace to its own.
const RUN_BLEND: [f32; 2] = [0.3, 0.6];
/// A shorter time in the air, in seconds, is a bump in the ground.
const BUMP: f32 = 0.12;
/// A faster rise, in m/s, is a jump.
const RISING: f32 = 0.5;
/// It steps backward beyond the second of these angles from its heading, in radians, and until it is within the first.
const BACKING: [f32; 2] = [1.7, 1.95];

/// A walker's motion, as the clips need it.
struct Moving<'a> {
    motion: &'a WalkerMotion,
    /// In m/s along its own axes.
    velocity: Vec3,
    settings: Option<&'a Walker>,
    root: Option<&'a RootMotion>,
    is_seated: bool,
}

pub(crate) fn mix_clips(
    mut models: Query<(&Locomotion, &mut LocomotionState, &mut Cues, Option<&SlopeFit>)>,
    mut walkers: Query<(
        (&WalkerMotion, &Rotation, Option<&Walker>, Option<&RootMotion>, Has<Suspended>),
        Option<&mut Gait>,
    )>,
    (step, clock, replay): (Res<PhysicsStep>, Clock, Option<Res<ReplayingTicks>>),
) {
    for (settings, mut state, mut cues, fit) in &mut models {
        let Some(bound) = &mut state.bound else {
            continue;
        };
        let Ok(((motion, rotation, walker, root, is_seated), gait)) = walkers.get_mut(bound.walker)
        else {
            continue;
        };
        let velocity =
            Some(rotation.0.inverse() * motion.velocity).filter(|it| it.is_finite() && !is_seated);
        let root = root.filter(|root| motion.mode == Some(root.mode));
        let moving = Moving {
            motion,
            velocity: velocity.unwrap_or_default(),
            settings: walker,
            root,
            is_seated,
        };
        // The count is kept in the gait, which a rollback or a save restores.
        let steps = bound.mix.steps.0;
        let steps = gait.as_ref().map_or(steps, |gait| nearest_count(steps, gait.stride()));
        if replay.is_none() {
            bound.blend(&moving, settings, step.seconds);
            bound.turn(&moving, settings, step.seconds);
        }
        let ahead = -(Quat::from_rotation_y(-bound.mix.turn.1) * moving.velocity).z;
        // A model that is tilted to the slope covers that, not the level way.
        let ahead = ahead / fit.map_or(1.0, |fit| ops::cos(fit.pitch).max(0.5));
        let later = bound.steps_after(&moving, steps, ahead * step.seconds);
        bound.mix.steps = (later.rem_euclid(STEP_CYCLE), later - steps);
        if let Some(mut gait) = gait {
            gait.drive_stride(later);
        }
        if replay.is_none() {
            bound.cue_feet(motion.is_grounded(), &mut cues, &clock);
        }
    }
}

/// The count that is nearest to `steps`, of those at which the same foot is as far on as at `stride`.
fn nearest_count(steps: f32, stride: f32) -> f32 {
    stride + 2.0 * (0.5 * (steps - stride)).round()
}

impl Bound {
    fn pace(&self, clip: &BakedClip, moving: &Moving) -> f32 {
        let own = moving.settings.map_or(1.0, |walker| match clip.role {
            ClipRole::Run => walker.run_speed,
            ClipRole::CrouchWalk => walker.crouch_speed,
            _ => walker.walk_speed,
        });
        clip.pace.map_or(own, |pace| pace * self.mix.growth).max(1e-3)
    }

    /// The weights that the motion asks for. They add up to 1.
    fn wanted_weights(&self, moving: &Moving) -> SmallVec<[f32; 8]> {
        use ClipRole::*;
        let (baked, Moving { motion, velocity, .. }) = (&self.baked, moving);
        let first = |roles: &[ClipRole]| roles.iter().find_map(|role| baked.find(*role));
        let mut weights = smallvec![0.0; baked.clips.len()];
        let is_rising = velocity.y > RISING;
        let is_flying =
            !motion.is_grounded() && !moving.is_seated && (is_rising || motion.air_time > BUMP);
        let in_air =
            || first(if is_rising { &[Jump, Fall] } else { &[Fall, Jump] }).filter(|_| is_flying);
        if let Some(only) = motion.mode.and_then(|mode| baked.find(Mode(mode))).or_else(in_air) {
            weights[only] = 1.0;
            return weights;
        }
        let still = first(if motion.crouching { &[Crouch, Idle] } else { &[Idle] });
        let walk = first(if motion.crouching { &[CrouchWalk, Walk] } else { &[Walk] });
        let (Some(still), Some(walk)) = (still, walk) else {
            return weights;
        };
        let (speed, slow) = (velocity.xz().length(), self.pace(&baked.clips[walk], moving));
        let going = smooth_step(speed / (FULL_WALK * slow));
        (weights[still], weights[walk]) = (1.0 - going, going);
        if let Some(run) = baked.find(Run).filter(|_| !motion.crouching) {
            let fast = self.pace(&baked.clips[run], moving).max(1.5 * slow);
            let share = f32::inverse_lerp(slow, fast, speed);
            weights[run] =
                going * smooth_step(f32::inverse_lerp(RUN_BLEND[0], RUN_BLEND[1], share));
            weights[walk] -= weights[run];
        }
        weights
    }

    fn blend(&mut self, moving: &Moving, settings: &Locomotion, seconds: f32) {
        let wanted = self.wanted_weights(moving);
        let gaps =
            self.mix.layers.iter().zip(&wanted).map(|(layer, it)| (it - layer.weight.1).abs());
        let needed = settings.blend_time * gaps.fold(0.0, f32::max);
        let is_new = std::mem::take(&mut self.mix.is_new);
        let share = if is_new || needed <= seconds { 1.0 } else { seconds / needed };
        for ((layer, clip), wanted) in self.mix.layers.iter_mut().zip(&self.baked.clips).zip(wanted)
        {
            let weight = if share == 1.0 { wanted } else { layer.weight.1.lerp(wanted, share) };
            layer.weight = (if is_new { weight } else { layer.weight.1 }, weight);
            let was_wanted = std::mem::replace(&mut layer.is_wanted, wanted > 0.0);
            let begins = layer.is_wanted && !was_wanted && !clip.is_looped;
            let root = moving.root.filter(|root| clip.role == ClipRole::Mode(root.mode));
            layer.is_followed = root.is_some() || layer.is_followed && !layer.is_wanted;
            layer.time = match root {
                Some(root) => {
                    let stretch = clip.seconds / root.curve.seconds();
                    let added = root.speed * seconds * stretch;
                    let time = root.time * stretch;
                    // Its last tick may have been a short one.
                    let is_ending = root.is_finished() && !begins;
                    (time, if is_ending { time - layer.time.0 } else { added })
                }
                None => {
                    let speed = moving.velocity.length();
                    let added =
                        seconds * clip.pace.map_or(1.0, |pace| speed / (pace * self.mix.growth));
                    let time = if begins { 0.0 } else { clip.within(layer.time.0) };
                    (time + added, added)
                }
            };
        }
    }

    /// Turns the model to walk forward or backward along the way that it goes.
    fn turn(&mut self, moving: &Moving, settings: &Locomotion, seconds: f32) {
        let (mix, velocity) = (&mut self.mix, moving.velocity);
        let gaits =
            mix.layers.iter().zip(&self.baked.clips).filter(|(_, clip)| clip.role.is_gait());
        let is_stepping = gaits.map(|(layer, _)| layer.weight.1).sum::<f32>() > 0.5
            && velocity.xz().length() > 0.05;
        let way = if is_stepping { ops::atan2(-velocity.x, -velocity.z) } else { 0.0 };
        mix.is_backing = way.abs() > BACKING[usize::from(!mix.is_backing)];
        let wanted = if mix.is_backing { wrap_angle(way - PI) } else { way };
        mix.turn =
            (mix.turn.1, mix.turn.1.lerp(wanted, smoothing_factor(settings.turn_time, seconds)));
    }

    /// The count of steps once the model has gone `metres` forward from where it was at `steps`.
    fn steps_after(&self, moving: &Moving, mut steps: f32, mut metres: f32) -> f32 {
        let layers = || self.mix.layers.iter().zip(&self.baked.clips);
        if let Some((layer, clip)) = layers().find(|(it, _)| it.is_followed && it.is_wanted) {
            let phase = clip.within(layer.time.0) / clip.seconds;
            let is_stepping = clip.stride.has_falls;
            return if is_stepping {
                nearest_count(steps, clip.stride.steps(phase) % 2.0)
            } else {
                steps
            };
        }
        let gaits = || layers().filter(|(_, clip)| clip.role.is_gait());
        let total: f32 = gaits().map(|(layer, _)| layer.weight.1).sum();
        if total == 0.0 || !moving.motion.is_grounded() && moving.motion.air_time > BUMP {
            return steps;
        }
        // The two steps of a limp or a gallop differ in length. A tick has no more of them than this.
        for _ in 0..4 {
            let end = if metres < 0.0 { steps.ceil() - 1.0 } else { steps.floor() + 1.0 };
            let lengths = gaits().map(|(layer, clip)| {
                let (from, to) = clip.stride.step(if metres < 0.0 { end } else { steps });
                layer.weight.1 * (to - from) * clip.seconds * self.pace(clip, moving)
            });
            let length = lengths.sum::<f32>() / total;
            if metres.abs() <= (end - steps).abs() * length {
                return steps + metres / length;
            }
            (metres, steps) = (metres - (end - steps) * length, end);
        }
        steps
    }

    fn cue_feet(&mut self, is_grounded: bool, cues: &mut Cues, clock: &Clock) {
        for foot in 0..self.mix.contacts.len() {
            let now = if is_grounded { self.mix.foot(&self.baked, foot, 1.0).1 } else { LIFTED };
            let before = std::mem::replace(&mut self.mix.contacts[foot], now);
            if (before > 0.0) != (now > 0.0) {
                let share = before / (before - now);
                let place = Some(self.mix.foot(&self.baked, foot, share).0.place);
                cues.push(
                    clock.when_drawn(share),
                    Cue::Foot { foot, is_planted: now > 0.0, place },
                );
            }
        }
    }
}
