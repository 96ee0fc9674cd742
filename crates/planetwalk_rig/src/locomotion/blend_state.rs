//! The weight and the time of each clip, before and after the latest tick.

use std::f32::consts::PI;

use bevy::prelude::*;
use planetwalk_core::math::wrap_angle;
use smallvec::{SmallVec, smallvec};

use super::{
    ClipRole,
    bake::{BakedClip, BakedClips, stride::SWING_CONTACT},
    clip::GaitDirection,
    clip_warp::StrideWarp,
    interpolated::Interpolated,
    turn_in_place::TurnSteps,
};
use crate::leg_ik::ClipFoot;

/// Feet are locked only while the clips that plant them have more than this weight. A lock would fight a crossfade.
const MIN_LOCK_WEIGHT: f32 = 0.99;

/// How one model's clips are blended. Ticks write this, and frames interpolate it.
#[derive(Clone)]
pub(super) struct BlendState {
    /// One layer for each baked clip.
    pub layers: SmallVec<[ClipLayer; 4]>,
    /// The running count of footsteps, which sets the playback position of all walk and run clips. The right foot
    /// comes down at even numbers, and the left at odd ones.
    pub steps: Interpolated<f64>,
    /// How far the model is turned from its walker's heading, in radians to the left.
    pub yaw: Interpolated,
    pub gait: GaitChoice,
    pub warp: StrideWarp,
    pub turn: TurnSteps,
    /// 1 while the walker crouches, and 0 while it doesn't.
    pub crouch: Interpolated,
    /// Each foot's contact value after the latest tick. It is positive while the foot is planted.
    pub contacts: SmallVec<[f32; 4]>,
    /// The model's scale, divided by the scale that its clips were baked at.
    pub relative_scale: f32,
    /// Whether no tick has run yet. The first tick sets the weights without a crossfade.
    pub is_new: bool,
}

/// Which gaits a model plays, and which way round.
#[derive(Clone, Copy, Default)]
pub(super) struct GaitChoice {
    pub direction: GaitDirection,
    pub is_reversed: bool,
}

impl GaitChoice {
    /// How far `travel_yaw` is to the left of where a clip steps with this choice.
    pub fn error(self, clip_yaw: f32, travel_yaw: f32) -> f32 {
        wrap_angle(travel_yaw - clip_yaw - if self.is_reversed { PI } else { 0.0 })
    }
}

/// The playback state of one clip.
#[derive(Clone, Copy, Default)]
pub(super) struct ClipLayer {
    pub weight: Interpolated,
    /// The clip's playback time in seconds. Walk and run clips ignore this, and are timed by the count of footsteps.
    pub time: Playhead,
    /// How far leg IK turns a gait's steps from the direction that they have in the clip, in radians to the left.
    pub skew: Interpolated,
    /// Whether the clip's target weight is above zero. It is false while the clip fades out.
    pub is_active: bool,
    /// Whether the walker follows this clip's root motion, so that the clip's feet can be planted.
    pub drives_walker: bool,
    /// The clip's time in the latest frame, if it was shown there.
    pub shown_time: Option<f32>,
}

/// A clip's playback time. It may wrap around, so for interpolation it stores its latest change rather than its
/// previous value.
#[derive(Clone, Copy, Default)]
pub(super) struct Playhead {
    /// The value after the latest tick.
    pub current: f32,
    /// How much the latest tick added.
    pub delta: f32,
}

impl Playhead {
    /// The value at `fraction` of the latest tick.
    fn at(self, fraction: f32) -> f32 {
        self.current - self.delta * (1.0 - fraction)
    }
}

impl BlendState {
    /// Creates the state of a model that shows only its idle clip.
    pub fn new(baked: &BakedClips) -> Self {
        let layer = |clip: &BakedClip| ClipLayer {
            weight: Interpolated::steady(f32::from(clip.role == ClipRole::Idle)),
            ..default()
        };
        Self {
            layers: baked.clips.iter().map(layer).collect(),
            steps: default(),
            yaw: default(),
            gait: default(),
            warp: default(),
            turn: default(),
            crouch: default(),
            contacts: smallvec![SWING_CONTACT; baked.sampler.legs.len()],
            relative_scale: 1.0,
            is_new: true,
        }
    }

    /// Continues from the state of an earlier set of clips, so that the pose doesn't pop when clips are rebound.
    pub fn continue_from(&mut self, baked: &BakedClips, old: &Self, old_baked: &BakedClips) {
        (self.steps, self.yaw, self.warp, self.crouch) = (old.steps, old.yaw, old.warp, old.crouch);
        self.contacts.iter_mut().zip(&old.contacts).for_each(|(new, old)| *new = *old);
        let old_layer = |clip: &BakedClip| old_baked.find(clip.role).map(|index| old.layers[index]);
        let layers = SmallVec::<[ClipLayer; 4]>::from_iter(
            baked.clips.iter().map(|clip| old_layer(clip).unwrap_or_default()),
        );
        // If a clip that was showing has been removed, the remaining weights don't add up to 1 and can't be kept.
        if layers.iter().map(|layer| layer.weight.current).sum::<f32>() > 0.99 {
            (self.layers, self.is_new) = (layers, old.is_new);
        }
    }

    /// The sum of the weights of the clips whose role `counts`, at `fraction` of the latest tick.
    pub fn weight_of(
        &self,
        baked: &BakedClips,
        fraction: f32,
        counts: impl Fn(ClipRole) -> bool,
    ) -> f32 {
        let layers = self.layers.iter().zip(&baked.clips);
        layers
            .filter(|(_, clip)| counts(clip.role))
            .map(|(layer, _)| layer.weight.at(fraction))
            .sum()
    }

    /// The time in seconds within one clip, at `fraction` of the latest tick.
    pub fn clip_time(&self, layer: &ClipLayer, clip: &BakedClip, fraction: f32) -> f32 {
        clip.wrap_time(if clip.role.is_gait() {
            clip.stride.phase_at(self.steps.at(fraction)) * clip.range.duration
        } else {
            layer.time.at(fraction)
        })
    }

    /// How far the model has to crouch without a clip for that, from 0 to 1.
    pub fn squat(&self, baked: &BakedClips, fraction: f32) -> f32 {
        let is_upright = |role: ClipRole| {
            role == ClipRole::Idle || role.is_gait() && role != ClipRole::CrouchWalk
        };
        self.crouch.at(fraction) * self.weight_of(baked, fraction, is_upright)
    }

    /// Blends one foot over all clips at `fraction` of the latest tick. Returns the foot and its contact value, which
    /// is positive while the foot is planted.
    pub fn sample_foot(&self, baked: &BakedClips, index: usize, fraction: f32) -> (ClipFoot, f32) {
        let (mut foot, mut contact, mut lock_weight) = (ClipFoot::default(), 0.0, 0.0);
        let (yaw, leg_length) =
            (Quat::from_rotation_y(self.yaw.at(fraction)), baked.sampler.leg_length);
        for (layer, clip) in self.layers.iter().zip(&baked.clips) {
            let weight = layer.weight.at(fraction);
            let Some(track) = clip.stride.feet.get(index).filter(|_| weight > 0.0) else {
                continue;
            };
            let time = self.clip_time(layer, clip, fraction);
            let mut key = track.at(time / clip.range.duration);
            let mut own = ClipFoot::from(key);
            if clip.role.is_gait() {
                let warp = self.warp.at(fraction, clip.travel_yaw, layer.skew.at(fraction), yaw);
                let to_landing = key.to_landing[usize::from(self.gait.is_reversed)];
                key.contact = warp.apply(&mut own, key.contact, to_landing, track, leg_length);
            } else {
                // Baking has removed the root motion only from gaits.
                own.footprint = clip.root_motion.at(time).isometry().inverse() * own.footprint;
                own.swing *= f32::from(layer.drives_walker);
            }
            if clip.role.is_standing() {
                self.turn.apply(&mut own, &clip.stride, index, leg_length, fraction);
            }
            if clip.role.is_gait() || layer.drives_walker {
                (contact, lock_weight) = (contact + weight * key.contact, lock_weight + weight);
            }
            foot.add(own, weight);
        }
        let max_contact = f32::inverse_lerp(MIN_LOCK_WEIGHT, 1.0, lock_weight);
        // Without a lock, a foot that still stands mustn't head for its next step.
        foot.to_landing *= foot.swing.max(max_contact.clamp(0.0, 1.0));
        (foot.transformed(yaw, self.relative_scale), contact.min(max_contact).max(SWING_CONTACT))
    }
}
