//! How much of each clip shows, and at what time, before and after the latest tick.

use bevy::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::{
    ClipRole,
    baking::{Baked, BakedClip},
    stride::LIFTED,
};
use crate::legs::Step;

pub(super) struct Mix {
    /// One for each baked clip.
    pub layers: SmallVec<[Layer; 4]>,
    /// The count of steps, and how much the tick added to it.
    pub steps: (f32, f32),
    /// How far the model is turned from its walker's heading, in radians to the left.
    pub turn: (f32, f32),
    pub is_backing: bool,
    /// Of each foot, after the tick.
    pub contacts: SmallVec<[f32; 4]>,
    /// The model's size against the one that it was baked at.
    pub growth: f32,
    /// It has had no tick, and so takes its weights at once.
    pub is_new: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Layer {
    pub weight: (f32, f32),
    /// The time of a clip that is no gait, and how much the tick added to it.
    pub time: (f32, f32),
    pub is_wanted: bool,
    /// The walker travels as the clip does, so its feet can be planted.
    pub is_followed: bool,
}

/// One clip at one moment.
pub(super) struct Playing<'a> {
    pub clip: &'a BakedClip,
    pub weight: f32,
    pub time: f32,
    has_footing: bool,
}

impl Mix {
    pub fn new(baked: &Baked, feet: usize) -> Self {
        let layer = |clip: &BakedClip| {
            let weight = f32::from(clip.role == ClipRole::Idle);
            Layer { weight: (weight, weight), ..default() }
        };
        Self {
            layers: baked.clips.iter().map(layer).collect(),
            steps: default(),
            turn: default(),
            is_backing: false,
            contacts: smallvec![LIFTED; feet],
            growth: 1.0,
            is_new: true,
        }
    }

    /// Goes on from where the mix of an earlier set of clips was.
    pub fn take_over(&mut self, baked: &Baked, old: &Self, old_baked: &Baked) {
        (self.steps, self.turn, self.is_backing) = (old.steps, old.turn, old.is_backing);
        self.contacts.iter_mut().zip(&old.contacts).for_each(|(new, old)| *new = *old);
        let same = |clip: &BakedClip| old_baked.find(clip.role).map(|index| old.layers[index]);
        let layers = SmallVec::<[Layer; 4]>::from_iter(
            baked.clips.iter().map(|it| same(it).unwrap_or_default()),
        );
        if layers.iter().map(|layer| layer.weight.1).sum::<f32>() > 0.99 {
            (self.layers, self.is_new) = (layers, old.is_new);
        }
    }

    /// Each clip at `share` of the latest tick.
    pub fn playing<'a>(
        &'a self,
        baked: &'a Baked,
        share: f32,
    ) -> impl Iterator<Item = Playing<'a>> {
        let eased = move |(after, added): (f32, f32)| after - added * (1.0 - share);
        baked.clips.iter().zip(&self.layers).map(move |(clip, layer)| {
            let in_gait = || clip.stride.phase(eased(self.steps)) * clip.seconds;
            Playing {
                clip,
                weight: layer.weight.0.lerp(layer.weight.1, share),
                time: clip.within(if clip.role.is_gait() { in_gait() } else { eased(layer.time) }),
                has_footing: clip.role.is_gait() || layer.is_followed,
            }
        })
    }

    /// One foot as the clips have it together, and its contact.
    pub fn foot(&self, baked: &Baked, foot: usize, share: f32) -> (Step, f32) {
        let (mut step, mut contact) = (Step::default(), 0.0);
        let playing = self.playing(baked, share).filter(|it| it.weight > 0.0);
        for Playing { clip, weight, time, has_footing } in playing {
            let key = clip.stride.foot(foot, time / clip.seconds);
            let travel = if clip.role.is_gait() { default() } else { clip.travel.at(time) };
            step.place += weight * (travel.isometry().inverse() * key.place + key.correction);
            step.correction += weight * key.correction;
            step.lift += if has_footing { weight * (-key.contact).clamp(0.0, 1.0) } else { 0.0 };
            contact += weight * if has_footing { key.contact } else { LIFTED };
        }
        let sideways = Quat::from_rotation_y(self.turn.0.lerp(self.turn.1, share));
        let [place, correction] =
            [step.place, step.correction].map(|it| sideways * it * self.growth);
        (Step { place, correction, ..step }, contact)
    }
}
