//! Evaluates animation clips on a skeleton without playing them. Poses are in metres along the walker's axes.

use bevy::{
    animation::{AnimationTargetId, animated_field},
    math::Affine3A,
    prelude::*,
};
use planetwalk_core::math::wrap_angle;
use planetwalk_movement::{RootCurve, RootKey};

use super::rest_pose::{RestPose, hold, is_keyed};
use crate::bones::Bones;

/// The rate at which clips are sampled, within the limits below.
const SAMPLES_PER_SECOND: f32 = 60.0;
/// A clip is sampled in at least this many intervals, however short it is.
const MIN_INTERVALS: usize = 64;
/// A clip is sampled in at most this many intervals, however long it is.
const MAX_INTERVALS: usize = 1200;
/// A bone has root motion if it ends further than this from where it began, horizontally and in leg lengths.
const MIN_NET_TRAVEL: f32 = 0.1;
/// A bone also has root motion if it is ever further than this from where it began, horizontally and in leg lengths.
const MIN_PEAK_TRAVEL: f32 = 0.4;
/// A bone's yaw counts as root motion if it ends more than this many radians from where it began.
const MIN_NET_YAW: f32 = 0.15;

/// One model's skeleton, on which clips can be sampled.
pub(super) struct ClipSampler<'a, 'w, 's> {
    pub bones: &'a Bones<'w, 's>,
    pub targets: &'a Query<'w, 's, &'static AnimationTargetId>,
    pub model: Entity,
    /// The pose of the model, in metres along the walker's axes.
    pub model_pose: Affine3A,
    pub hips: Entity,
    pub feet: Vec<Entity>,
    /// The length of the longest leg in metres, or 1 for a model without legs.
    pub leg_length: f32,
    /// Each leg's top bone.
    pub thighs: Vec<Entity>,
    pub rest_pose: &'a RestPose,
}

/// The number of equal intervals that a clip is sampled in. There is one more sample than that.
fn interval_count(clip: &AnimationClip) -> usize {
    ((clip.duration() * SAMPLES_PER_SECOND) as usize).clamp(MIN_INTERVALS, MAX_INTERVALS)
}

impl ClipSampler<'_, '_, '_> {
    /// The local transform of `bone` at `time`. What the clip doesn't animate is taken from the rest pose.
    fn local(&self, clip: &AnimationClip, bone: Entity, time: f32) -> Transform {
        let rest = self.rest_pose.get(bone);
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

    /// Returns evenly spaced poses of `bone`, from the clip's start to its end.
    fn poses(&self, clip: &AnimationClip, bone: Entity) -> Vec<Affine3A> {
        let (path, intervals) = (self.bones.path(self.model, bone), interval_count(clip));
        let at = |time: f32| {
            path.iter().fold(self.model_pose, |pose, it| {
                pose * self.local(clip, *it, time).compute_affine()
            })
        };
        (0..=intervals).map(|index| at(clip.duration() * index as f32 / intervals as f32)).collect()
    }

    /// Returns evenly spaced positions of each foot, from the clip's start to its end.
    pub fn foot_paths(&self, clip: &AnimationClip) -> Vec<Vec<Vec3>> {
        let positions =
            |foot| self.poses(clip, foot).iter().map(|it| it.translation.into()).collect();
        self.feet.iter().copied().map(positions).collect()
    }

    /// Whether the clip moves any bone of the model.
    pub fn is_animated_by(&self, clip: &AnimationClip) -> bool {
        let mut targets =
            self.bones.descendants(self.model).filter_map(|it| self.targets.get(it).ok());
        targets.any(|target| clip.curves_for_target(*target).is_some())
    }

    /// Extracts root motion: the horizontal translation and the yaw of the topmost bone that has any, from the model
    /// down to the hips. Hips that only sway have none.
    pub fn root_motion(&self, clip: &AnimationClip) -> RootCurve {
        let root_motion_of = |bone: Entity| {
            let poses = self.poses(clip, bone);
            let (first, mut yaw) = (poses[0], 0.0);
            let yaws = Vec::from_iter(poses.iter().map(|pose| {
                let rotation = Quat::from_mat3a(&(pose.matrix3 * first.matrix3.inverse()));
                // When the bone is nearly upside down, as in a somersault, its twist about the vertical axis is all
                // noise, so the previous yaw is kept.
                let has_clear_yaw = ops::hypot(rotation.y, rotation.w) > 0.5;
                yaw += if has_clear_yaw {
                    wrap_angle(2.0 * ops::atan2(rotation.y, rotation.w) - yaw)
                } else {
                    0.0
                };
                yaw
            }));
            let has_yaw = yaw.abs() > MIN_NET_YAW;
            let distance_from_start =
                |pose: &Affine3A| (pose.translation - first.translation).xz().length();
            let has_travel = distance_from_start(&poses[poses.len() - 1])
                > MIN_NET_TRAVEL * self.leg_length
                || poses
                    .iter()
                    .any(|pose| distance_from_start(pose) > MIN_PEAK_TRAVEL * self.leg_length);
            let keys = poses.iter().zip(yaws).map(|(pose, yaw)| {
                let yaw = if has_yaw { yaw } else { 0.0 };
                let travel = pose.translation - Quat::from_rotation_y(yaw) * first.translation;
                RootKey { travel: vec2(travel.x, -travel.z), turn: yaw }
            });
            (has_yaw || has_travel).then(|| RootCurve::new(clip.duration(), keys))
        };
        let found = self.bones.path(self.model, self.hips).into_iter().find_map(root_motion_of);
        found.unwrap_or_else(|| RootCurve::forward(clip.duration(), [0.0; 2]))
    }

    /// The animation target and the rest transform of each bone that has a target.
    pub fn rest_transforms(&self) -> Vec<(AnimationTargetId, Transform)> {
        let entry = |bone| Some((*self.targets.get(bone).ok()?, self.rest_pose.get(bone)));
        self.bones.descendants(self.model).filter_map(entry).collect()
    }

    /// Generates an idle clip of one pose. It leaves the legs and hips at rest, and gives each other bone its mean
    /// rotation over `walk`, so that the arms hang down.
    pub fn make_idle_clip(&self, walk: &AnimationClip) -> AnimationClip {
        const SAMPLE_COUNT: u8 = 16;
        let (mut clip, rotation) = (AnimationClip::default(), animated_field!(Transform::rotation));
        clip.set_duration(1.0);
        for bone in self.bones.descendants(self.model) {
            let mut legs = self.feet.iter().chain(&self.thighs);
            let is_in_leg =
                legs.any(|&leg| self.bones.is_within(leg, bone) || self.bones.is_within(bone, leg));
            let target = self
                .targets
                .get(bone)
                .ok()
                .filter(|it| !is_in_leg && is_keyed(walk, **it, &rotation));
            let times = (0..SAMPLE_COUNT)
                .map(|it| walk.duration() * f32::from(it) / f32::from(SAMPLE_COUNT));
            let rotations = times.map(|time| Vec4::from(self.local(walk, bone, time).rotation));
            // A quaternion and its negation are the same rotation, so match their signs before summing.
            if let Some(&target) = target
                && let Some(mean) = rotations
                    .reduce(|sum, next| sum + next * sum.dot(next).signum())
                    .and_then(Vec4::try_normalize)
            {
                hold(&mut clip, target, rotation.clone(), Quat::from_vec4(mean));
            }
        }
        clip
    }
}
