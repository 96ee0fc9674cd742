//! Evaluates animation clips on a skeleton without playing them. Poses are in metres along the walker's axes.

use bevy::{animation::animated_field, math::Affine3A, prelude::*};
use planetwalk_core::math::wrap_angle;
use planetwalk_movement::{RootCurve, RootKey};

use super::{
    channels::{hold, is_keyed},
    contacts::FootPath,
    knee_limit::LegShape,
};
use crate::{key_range::KeyRange, leg_ik::LegState, skeleton::Skeleton};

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
/// Legs of one bone that cover less than this in a cycle, in metres, don't walk.
const MIN_PEG_DISTANCE: f32 = 0.01;
/// A bone's yaw counts as root motion if it ends more than this many radians from where it began.
const MIN_NET_YAW: f32 = 0.15;

/// One model's skeleton, on which clips can be sampled. Bones are indices into `skeleton`.
pub(in crate::locomotion) struct ClipSampler {
    pub skeleton: Skeleton,
    /// The pose of the model, in metres along the walker's axes.
    pub model_pose: Affine3A,
    /// The bone that the legs hang from, unless that is the model itself.
    hips: Option<usize>,
    pub legs: Vec<SampledLeg>,
    /// The legs of a toy figure, which are one bone each.
    pegs: Vec<usize>,
    /// The lowest bone of the upper body.
    pub spine: Option<usize>,
    /// The length of the longest leg in metres, or 1 for a model without legs.
    pub leg_length: f32,
}

/// The bones of one leg.
pub(in crate::locomotion) struct SampledLeg {
    pub thigh: usize,
    knee: usize,
    pub foot: usize,
    /// The points that the foot may stand on, each in the space of a bone: the heel, the ball and the tip of the toes.
    sole: Vec<(usize, Vec3)>,
}

/// A clip, with the part of it that is played.
#[derive(Clone, Copy)]
pub(in crate::locomotion) struct KeyedClip<'a> {
    pub animation: &'a AnimationClip,
    pub range: KeyRange,
}

impl<'a> KeyedClip<'a> {
    /// The clip from its first key to its end.
    pub fn whole(animation: &'a AnimationClip) -> Self {
        Self { animation, range: KeyRange::of_clip(animation) }
    }
}

/// The number of equal intervals that a clip is sampled in. There is one more sample than that.
fn interval_count(clip: KeyedClip) -> usize {
    ((clip.range.duration * SAMPLES_PER_SECOND) as usize).clamp(MIN_INTERVALS, MAX_INTERVALS)
}

impl ClipSampler {
    pub fn new(skeleton: Skeleton, model_pose: Affine3A, state: &LegState) -> Self {
        let index = |bone: Entity| skeleton.index_of(bone);
        let chains = state.chains.as_ref().map_or(&[][..], |chains| &chains.legs);
        let legs = chains.iter().filter_map(|leg| {
            let foot = index(leg.foot)?;
            let toe = leg.toe.and_then(index);
            let ball = toe.map(|toe| (toe, Vec3::ZERO));
            let sole = [(foot, leg.sole.heel), (toe.unwrap_or(foot), leg.sole.tip)]
                .into_iter()
                .chain(ball)
                .collect();
            Some(SampledLeg {
                thigh: index(leg.bones[0])?,
                knee: index(leg.bones[leg.knee])?,
                foot,
                sole,
            })
        });
        let pegs = Vec::from_iter(state.anatomy.pegs.iter().copied().filter_map(index));
        let chains = Vec::from_iter(
            chains.iter().map(|leg| Vec::from_iter(leg.bones.iter().copied().filter_map(index))),
        );
        let hips = match &state.chains {
            Some(chains) => index(chains.hips),
            None => pegs.first().and_then(|peg| skeleton.bones[*peg].parent),
        };
        let (legs, spine) = (legs.collect(), state.anatomy.spine.and_then(index));
        let mut sampler = Self { skeleton, model_pose, hips, legs, pegs, spine, leg_length: 1.0 };
        let position = |bone: usize| sampler.rest_pose(bone).translation;
        let lengths = chains
            .iter()
            .map(|leg| leg.windows(2).map(|it| position(it[0]).distance(position(it[1]))).sum());
        sampler.leg_length = lengths.reduce(f32::max).unwrap_or(1.0);
        sampler
    }

    /// One cycle of a walk or a run, which lasts as long as the body has keys.
    pub(super) fn cycle<'a>(&self, animation: &'a AnimationClip) -> KeyedClip<'a> {
        let skeleton = &self.skeleton;
        let is_in_body = |bone: usize| self.hips.is_none_or(|hips| skeleton.is_within(bone, hips));
        let body = skeleton.bones.iter().enumerate().filter(|(index, _)| is_in_body(*index));
        KeyedClip { animation, range: KeyRange::of_bones(animation, body.map(|(_, bone)| bone)) }
    }

    fn rest_pose(&self, bone: usize) -> Affine3A {
        let locals = self.skeleton.path(bone).into_iter().map(|it| self.skeleton.bones[it].rest);
        locals.fold(self.model_pose, |pose, local| pose * local.compute_affine())
    }

    /// Returns evenly spaced poses of `bone`, from the clip's start to its end.
    fn poses(&self, clip: KeyedClip, bone: usize) -> Vec<Affine3A> {
        self.poses_below(clip, None, bone)
    }

    /// As [`poses`](Self::poses), but continues from the known poses of one of the bone's ancestors, or of itself.
    fn poses_below(
        &self,
        clip: KeyedClip,
        known: Option<(usize, &[Affine3A])>,
        bone: usize,
    ) -> Vec<Affine3A> {
        let (mut path, intervals) = (self.skeleton.path(bone), interval_count(clip));
        let known_count = known.and_then(|(known, _)| path.iter().position(|it| *it == known));
        path.drain(..known_count.map_or(0, |index| index + 1));
        let at = |index: usize| {
            let time = clip.range.at(index as f32 / intervals as f32);
            let start =
                known.filter(|_| known_count.is_some()).map_or(self.model_pose, |it| it.1[index]);
            path.iter().fold(start, |pose, it| {
                pose * self.skeleton.bones[*it].sample(clip.animation, time).compute_affine()
            })
        };
        (0..=intervals).map(at).collect()
    }

    /// Returns the path of each foot, from the clip's start to its end.
    pub(super) fn foot_paths(&self, clip: KeyedClip) -> Vec<FootPath> {
        let path_of = |leg: &SampledLeg| {
            let foot = self.poses(clip, leg.foot);
            let points = [(leg.foot, Vec3::ZERO)].into_iter().chain(leg.sole.iter().copied());
            let points = points.map(|(bone, point)| {
                let poses = self.poses_below(clip, Some((leg.foot, &foot)), bone);
                poses.iter().map(|pose| pose.transform_point3(point)).collect()
            });
            let thigh = self.poses(clip, leg.thigh);
            let knee = self.poses_below(clip, Some((leg.thigh, &thigh)), leg.knee);
            let shapes = (0..foot.len()).map(|it| LegShape {
                thigh: (knee[it].translation - thigh[it].translation).into(),
                shin: (foot[it].translation - knee[it].translation).into(),
            });
            FootPath::new(
                points.collect(),
                shapes.collect(),
                self.rest_pose(leg.thigh).translation.into(),
            )
        };
        self.legs.iter().map(path_of).collect()
    }

    /// The mean height of the tops of the legs above the model's origin, at the clip's start.
    pub(super) fn hip_height(&self, clip: &AnimationClip) -> f32 {
        let height = |leg: &SampledLeg| {
            let locals = self
                .skeleton
                .path(leg.thigh)
                .into_iter()
                .map(|it| self.skeleton.bones[it].sample(clip, 0.0));
            locals.fold(self.model_pose, |pose, local| pose * local.compute_affine()).translation.y
        };
        let sum = self.legs.iter().map(height).sum::<f32>();
        sum / self.legs.len().max(1) as f32 - self.model_pose.translation.y
    }

    /// How far legs of one bone carry their figure in a cycle. Each of its two steps is as long as the swing of the
    /// point where a leg stands at rest.
    pub(super) fn peg_distance(&self, clip: KeyedClip) -> Option<f32> {
        let swing = |peg: &usize| {
            let rest = self.rest_pose(*peg);
            let end = rest.inverse().transform_point3(
                Vec3::from(rest.translation).with_y(self.model_pose.translation.y),
            );
            let ahead =
                Vec::from_iter(self.poses(clip, *peg).iter().map(|it| it.transform_point3(end).z));
            ahead.iter().copied().fold(f32::MIN, f32::max)
                - ahead.iter().copied().fold(f32::MAX, f32::min)
        };
        self.pegs
            .iter()
            .map(swing)
            .reduce(f32::max)
            .map(|step| 2.0 * step)
            .filter(|it| *it > MIN_PEG_DISTANCE)
    }

    /// Extracts root motion: the horizontal translation and the yaw of the topmost bone that has any, from the model
    /// down to the hips. Hips that only sway have none.
    pub fn root_motion(&self, clip: KeyedClip) -> RootCurve {
        let root_motion_of = |bone: usize| {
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
            (has_yaw || has_travel).then(|| RootCurve::new(clip.range.duration, keys))
        };
        let found = self
            .hips
            .into_iter()
            .flat_map(|hips| self.skeleton.path(hips))
            .find_map(root_motion_of);
        found.unwrap_or_else(|| RootCurve::forward(clip.range.duration, [0.0; 2]))
    }

    /// Generates an idle clip of one pose. It leaves the legs and hips at rest, and gives each other bone its mean
    /// rotation over `walk`, so that the arms hang down.
    pub(super) fn make_idle_clip(&self, walk: &AnimationClip) -> AnimationClip {
        const SAMPLE_COUNT: u8 = 16;
        let (mut clip, rotation) = (AnimationClip::default(), animated_field!(Transform::rotation));
        clip.set_duration(1.0);
        let (skeleton, cycle) = (&self.skeleton, self.cycle(walk).range);
        for (index, bone) in skeleton.bones.iter().enumerate() {
            let mut legs = self
                .legs
                .iter()
                .flat_map(|leg| [leg.foot, leg.thigh])
                .chain(self.pegs.iter().copied());
            let is_in_leg =
                legs.any(|leg| skeleton.is_within(leg, index) || skeleton.is_within(index, leg));
            let target = bone.target.filter(|it| !is_in_leg && is_keyed(walk, *it, &rotation));
            let times =
                (0..SAMPLE_COUNT).map(|it| cycle.at(f32::from(it) / f32::from(SAMPLE_COUNT)));
            let rotations = times.map(|time| Vec4::from(bone.sample(walk, time).rotation));
            // A quaternion and its negation are the same rotation, so match their signs before summing.
            if let Some(target) = target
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
