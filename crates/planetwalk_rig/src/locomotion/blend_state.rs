//! The weight and the time of each clip, before and after the latest tick.

use bevy::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::{
    ClipRole,
    baking::{BakedClip, BakedClips},
    stride::SWING_CONTACT,
};
use crate::leg_ik::ClipFoot;

/// How one model's clips are blended. Ticks write this, and frames interpolate it.
pub(super) struct BlendState {
    /// One layer for each baked clip.
    pub layers: SmallVec<[ClipLayer; 4]>,
    /// The running count of footsteps, which sets the playback position of all walk and run clips. The right foot
    /// comes down at even numbers, and the left at odd ones.
    pub steps: Playhead,
    /// How far the model is turned from its walker's heading, in radians to the left.
    pub yaw: Interpolated,
    /// Whether the model steps backward, with its gait played in reverse.
    pub is_backpedalling: bool,
    /// Each foot's contact value after the latest tick. It is positive while the foot is planted.
    pub contacts: SmallVec<[f32; 4]>,
    /// The model's scale, divided by the scale that its clips were baked at.
    pub relative_scale: f32,
    /// Whether no tick has run yet. The first tick sets the weights without a crossfade.
    pub is_new: bool,
}

/// The playback state of one clip.
#[derive(Clone, Copy, Default)]
pub(super) struct ClipLayer {
    pub weight: Interpolated,
    /// The clip's playback time in seconds. Walk and run clips ignore this, and are timed by the count of footsteps.
    pub time: Playhead,
    /// Whether the clip's target weight is above zero. It is false while the clip fades out.
    pub is_active: bool,
    /// Whether the walker follows this clip's root motion, so that the clip's feet can be planted.
    pub drives_walker: bool,
}

/// A value before and after the latest tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Interpolated {
    pub previous: f32,
    pub current: f32,
}

impl Interpolated {
    /// The value at `fraction` of the latest tick.
    pub fn at(self, fraction: f32) -> f32 {
        self.previous.lerp(self.current, fraction)
    }
}

/// A clip's playback time or a count of footsteps. It may wrap around, so for interpolation it stores its latest
/// change rather than its previous value.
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

/// The weight and the time of one clip at one moment.
pub(super) struct ClipSample<'a> {
    pub clip: &'a BakedClip,
    pub weight: f32,
    /// The time within the clip, in seconds.
    pub time: f32,
    /// Whether the clip's feet match the ground's speed, so that they may be locked to it.
    plants_feet: bool,
}

impl BlendState {
    /// Creates the state of a model that shows only its idle clip.
    pub fn new(baked: &BakedClips, foot_count: usize) -> Self {
        let layer = |clip: &BakedClip| {
            let weight = f32::from(clip.role == ClipRole::Idle);
            ClipLayer { weight: Interpolated { previous: weight, current: weight }, ..default() }
        };
        Self {
            layers: baked.clips.iter().map(layer).collect(),
            steps: default(),
            yaw: default(),
            is_backpedalling: false,
            contacts: smallvec![SWING_CONTACT; foot_count],
            relative_scale: 1.0,
            is_new: true,
        }
    }

    /// Continues from the state of an earlier set of clips, so that the pose doesn't pop when clips are rebound.
    pub fn continue_from(&mut self, baked: &BakedClips, old: &Self, old_baked: &BakedClips) {
        (self.steps, self.yaw, self.is_backpedalling) = (old.steps, old.yaw, old.is_backpedalling);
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

    /// Returns the weight and the time of each clip at `fraction` of the latest tick.
    pub fn sample_clips<'a>(
        &'a self,
        baked: &'a BakedClips,
        fraction: f32,
    ) -> impl Iterator<Item = ClipSample<'a>> {
        baked.clips.iter().zip(&self.layers).map(move |(clip, layer)| {
            let time = if clip.role.is_gait() {
                clip.stride.phase_at(self.steps.at(fraction)) * clip.duration
            } else {
                layer.time.at(fraction)
            };
            ClipSample {
                clip,
                weight: layer.weight.at(fraction),
                time: clip.wrap_time(time),
                plants_feet: clip.role.is_gait() || layer.drives_walker,
            }
        })
    }

    /// Blends one foot over all clips at `fraction` of the latest tick. Returns the foot and its contact value, which
    /// is positive while the foot is planted.
    pub fn sample_foot(&self, baked: &BakedClips, index: usize, fraction: f32) -> (ClipFoot, f32) {
        let (mut foot, mut contact) = (ClipFoot::default(), 0.0);
        let samples = self.sample_clips(baked, fraction).filter(|sample| sample.weight > 0.0);
        for ClipSample { clip, weight, time, plants_feet } in samples {
            let key = clip.stride.foot(index, time / clip.duration);
            // Remove the clip's root motion from the foot's position. For walk and run clips, baking has already done
            // so.
            let root = if clip.role.is_gait() { default() } else { clip.root_motion.at(time) };
            foot.position += weight * (root.isometry().inverse() * key.position + key.correction);
            foot.correction += weight * key.correction;
            foot.swing += if plants_feet { weight * (-key.contact).clamp(0.0, 1.0) } else { 0.0 };
            contact += weight * if plants_feet { key.contact } else { SWING_CONTACT };
        }
        let yaw = Quat::from_rotation_y(self.yaw.at(fraction));
        let [position, correction] =
            [foot.position, foot.correction].map(|it| yaw * it * self.relative_scale);
        (ClipFoot { position, correction, ..foot }, contact)
    }
}
