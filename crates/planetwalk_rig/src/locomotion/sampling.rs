//! Plays a clip on a skeleton without showing it. Poses are in metres along the walker's axes.

use bevy::{
    animation::{AnimationTargetId, animated_field},
    ecs::entity::EntityHashMap,
    math::Affine3A,
    prelude::*,
};
use planetwalk_core::math::wrap_angle;
use planetwalk_movement::{RootCurve, RootKey};

use crate::bones::Bones;

const SAMPLES_PER_SECOND: f32 = 60.0;
/// The least and the most samples of a clip.
const SAMPLES: (usize, usize) = (64, 1200);
/// A bone travels if it ends this share of a leg's length from where it began, or is ever the second share away.
const TRAVEL: (f32, f32) = (0.1, 0.4);
/// It turns if it ends this many radians from its heading.
const TURN: f32 = 0.15;

pub(super) struct Skeleton<'a, 'w, 's> {
    pub bones: &'a Bones<'w, 's>,
    pub targets: &'a Query<'w, 's, &'static AnimationTargetId>,
    pub model: Entity,
    /// The model's pose.
    pub placed: Affine3A,
    pub hips: Entity,
    pub feet: Vec<Entity>,
    pub leg_length: f32,
    pub rest: Option<&'a EntityHashMap<Transform>>,
}

/// How many equal spans a clip is sampled in.
pub(super) fn spans_of(clip: &AnimationClip) -> usize {
    ((clip.duration() * SAMPLES_PER_SECOND) as usize).clamp(SAMPLES.0, SAMPLES.1)
}

impl Skeleton<'_, '_, '_> {
    pub fn at_rest(&self, bone: Entity) -> Transform {
        self.rest
            .and_then(|rest| rest.get(&bone))
            .copied()
            .unwrap_or_else(|| self.bones.local(bone))
    }

    fn local(&self, clip: &AnimationClip, bone: Entity, time: f32) -> Transform {
        let rest = self.at_rest(bone);
        let Ok(&target) = self.targets.get(bone) else {
            return rest;
        };
        let translation =
            clip.sample_clamped(animated_field!(Transform::translation), target, time);
        let rotation = clip.sample_clamped(animated_field!(Transform::rotation), target, time);
        let scale = clip.sample_clamped(animated_field!(Transform::scale), target, time);
        Transform {
            translation: translation.unwrap_or(rest.translation),
            rotation: rotation.unwrap_or(rest.rotation),
            scale: scale.unwrap_or(rest.scale),
        }
    }

    /// The poses of `bone` at the ends of the clip's spans.
    fn poses(&self, clip: &AnimationClip, bone: Entity) -> Vec<Affine3A> {
        let (path, spans) = (self.bones.path(self.model, bone), spans_of(clip));
        let at = |time: f32| {
            path.iter()
                .fold(self.placed, |pose, it| pose * self.local(clip, *it, time).compute_affine())
        };
        (0..=spans).map(|index| at(clip.duration() * index as f32 / spans as f32)).collect()
    }

    /// Where each foot is at the ends of the clip's spans.
    pub fn footpaths(&self, clip: &AnimationClip) -> Vec<Vec<Vec3>> {
        let places = |foot| self.poses(clip, foot).iter().map(|it| it.translation.into()).collect();
        self.feet.iter().copied().map(places).collect()
    }

    /// Whether the clip moves any bone of the model.
    pub fn is_moved_by(&self, clip: &AnimationClip) -> bool {
        let mut targets = self.bones.below(self.model).filter_map(|it| self.targets.get(it).ok());
        targets.any(|target| clip.curves_for_target(*target).is_some())
    }

    /// The travel across up of the topmost bone that has any. Hips that only sway have none.
    pub fn travel(&self, clip: &AnimationClip) -> RootCurve {
        let of_bone = |bone: Entity| {
            let poses = self.poses(clip, bone);
            let (first, mut turn) = (poses[0], 0.0);
            let turns = Vec::from_iter(poses.iter().map(|pose| {
                let turned = Quat::from_mat3a(&(pose.matrix3 * first.matrix3.inverse()));
                // In a somersault the twist about up is all noise.
                let twist = ops::hypot(turned.y, turned.w) > 0.5;
                turn += if twist {
                    wrap_angle(2.0 * ops::atan2(turned.y, turned.w) - turn)
                } else {
                    0.0
                };
                turn
            }));
            let does_turn = turn.abs() > TURN;
            let gone = |pose: &Affine3A| (pose.translation - first.translation).xz().length();
            let does_travel = gone(&poses[poses.len() - 1]) > TRAVEL.0 * self.leg_length
                || poses.iter().any(|pose| gone(pose) > TRAVEL.1 * self.leg_length);
            let keys = poses.iter().zip(turns).map(|(pose, turn)| {
                let turn = if does_turn { turn } else { 0.0 };
                let travel = pose.translation - Quat::from_rotation_y(turn) * first.translation;
                RootKey { travel: vec2(travel.x, -travel.z), turn }
            });
            (does_turn || does_travel).then(|| RootCurve::new(clip.duration(), keys))
        };
        let found = self.bones.path(self.model, self.hips).into_iter().find_map(of_bone);
        found.unwrap_or_else(|| RootCurve::forward(clip.duration(), [0.0; 2]))
    }

    /// A clip of standing still: legs and hips at rest, and all else at its mean over `walk`.
    pub fn standing_pose(&self, walk: &AnimationClip) -> AnimationClip {
        const SPANS: u8 = 16;
        let is_above = |bone, other| self.bones.lineage(other).any(|above| above == bone);
        let mut clip = AnimationClip::default();
        for bone in self.bones.below(self.model) {
            let Ok(&target) = self.targets.get(bone) else {
                continue;
            };
            let mut pose = self.at_rest(bone);
            if !self.feet.iter().any(|&foot| is_above(bone, foot) || is_above(foot, bone)) {
                let times = (0..SPANS).map(|it| walk.duration() * f32::from(it) / f32::from(SPANS));
                let turns = times.map(|time| Vec4::from(self.local(walk, bone, time).rotation));
                let sum = turns.reduce(|sum, turn| sum + turn * sum.dot(turn).signum());
                pose.rotation =
                    sum.and_then(Vec4::try_normalize).map_or(pose.rotation, Quat::from_vec4);
            }
            let place = ConstantCurve::new(Interval::UNIT, pose.translation);
            let turn = ConstantCurve::new(Interval::UNIT, pose.rotation);
            clip.add_curve_to_target(
                target,
                AnimatableCurve::new(animated_field!(Transform::translation), place),
            );
            clip.add_curve_to_target(
                target,
                AnimatableCurve::new(animated_field!(Transform::rotation), turn),
            );
        }
        clip
    }
}
