//! Compares two skeletons for retargeting: how they face, how large they are, and how their bones and feet lie.

use std::f32::consts::FRAC_PI_2;

use bevy::{math::Affine3A, prelude::*};
use planetwalk_core::math::{angle_of, shortest_arc};

use crate::skeleton::Skeleton;

/// Two skeletons have the same bone axes only if the local rotations of three quarters of their bones come within this
/// many radians of the target's rest pose.
const MAX_SAME_AXES_ANGLE: f32 = 0.7;
/// Their bones must also lie along the same local axes, with at least this mean cosine.
const MIN_SAME_AXES_COSINE: f32 = 0.9;
/// A foot stands only if its ankle is lower than this, and its hip higher above that than `MIN_STANDING_HIP`. Both are in
/// leg lengths.
const MAX_STANDING_ANKLE: f32 = 0.35;
const MIN_STANDING_HIP: f32 = 0.85;
/// A standing foot is also no further than this from under its hip, in leg lengths.
const MAX_STANDING_REACH: f32 = 0.15;

pub(super) fn rotation_of(pose: Affine3A) -> Quat {
    pose.to_scale_rotation_translation().1.normalize()
}

/// The bones of one of the target's legs.
#[derive(Clone, Copy)]
pub(super) struct LegBones {
    pub thigh: usize,
    pub knee: usize,
    pub foot: usize,
    pub toe: Option<usize>,
}

impl LegBones {
    /// The heights of the ankle and the toe added together, if the leg stands on the ground in these `poses`.
    fn standing_height(self, poses: &[Affine3A]) -> Option<f32> {
        let [hip, knee, ankle, toe] =
            [self.thigh, self.knee, self.foot, self.toe.unwrap_or(self.foot)]
                .map(|it| poses[it].translation);
        let length = hip.distance(knee) + knee.distance(ankle);
        let is_standing = (0.0..MAX_STANDING_ANKLE * length).contains(&ankle.y)
            && hip.y - ankle.y > MIN_STANDING_HIP * length
            && (hip - ankle).xz().length() < MAX_STANDING_REACH * length;
        is_standing.then_some(ankle.y + toe.y)
    }
}

/// Both skeletons at rest, in their models' spaces.
pub(super) struct RestPoses<'a> {
    pub source: &'a Skeleton,
    pub target: &'a Skeleton,
    pub source_rest: Vec<Affine3A>,
    pub target_rest: Vec<Affine3A>,
    /// The source of each of the target's bones.
    pub sources: &'a [Option<usize>],
}

impl RestPoses<'_> {
    /// The vector to a target bone from its parent, and the one between their sources.
    fn segments(&self, bone: usize) -> Option<[Vec3; 2]> {
        self.segments_in(&self.source_rest, bone)
    }

    /// As [`segments`](Self::segments), with the source in another pose.
    fn segments_in(&self, source_poses: &[Affine3A], bone: usize) -> Option<[Vec3; 2]> {
        let parent = self.target.bones[bone].parent?;
        let between = |poses: &[Affine3A], from: usize, to: usize| {
            Vec3::from(poses[to].translation - poses[from].translation)
        };
        let (from, to) = (self.sources[parent]?, self.sources[bone]?);
        self.source
            .is_within(to, from)
            .then(|| [between(&self.target_rest, parent, bone), between(source_poses, from, to)])
    }

    /// The right angle about the vertical axis that best lines the source's bones in these `frames` up with the target's.
    pub fn yaw(&self, pairs: &[(usize, usize)], frames: &[Vec<Affine3A>]) -> Quat {
        let segments = frames
            .iter()
            .flat_map(|frame| pairs.iter().filter_map(|(bone, _)| self.segments_in(frame, *bone)));
        let sum = segments
            .map(|[target, source]| vec2(source.xz().dot(target.xz()), source.cross(target).y))
            .sum::<Vec2>();
        Quat::from_rotation_y(FRAC_PI_2 * (ops::atan2(sum.y, sum.x) / FRAC_PI_2).round())
    }

    /// The length of these target bones, divided by that of their sources.
    pub fn length_ratio(&self, bones: &[usize]) -> f32 {
        let lengths = bones
            .iter()
            .filter_map(|bone| self.segments(*bone))
            .map(|it| Vec2::from(it.map(Vec3::length)));
        let sum = lengths.sum::<Vec2>();
        Some(sum.x / sum.y).filter(|ratio| ratio.is_normal()).unwrap_or(1.0)
    }

    /// The rotation of a target bone in its source's space. A limb is first swung onto its source, so that an A-pose can follow a T-pose.
    pub fn axes(&self, bone: usize, matched: usize, yaw: Quat, is_limb: bool) -> Quat {
        let children = (0..self.target.bones.len())
            .filter(|child| self.target.bones[*child].parent == Some(bone));
        let segments = Vec::from_iter(children.filter_map(|child| self.segments(child)));
        let swing = match (&segments[..], self.segments(bone)) {
            _ if !is_limb => None,
            ([only], _) => Some(*only),
            // A hand or the end of a limb goes with the bone before it. The hips and the chest are upright already.
            (_, own) => own.filter(|_| segments.len() != 3),
        };
        let swing = swing.map_or(Quat::IDENTITY, |[target, source]| {
            shortest_arc(target.normalize_or_zero(), yaw * source.normalize_or_zero())
        });
        (yaw * rotation_of(self.source_rest[matched])).inverse()
            * swing
            * rotation_of(self.target_rest[bone])
    }

    /// Whether a rotation means the same to a bone of either skeleton. `pairs` has target bones with their sources.
    pub fn has_same_axes(&self, pairs: &[(usize, usize)], frames: &[Vec<Affine3A>]) -> bool {
        let locals = pairs.iter().map(|&(bone, matched)| {
            [self.target.bones[bone].rest, self.source.bones[matched].rest]
        });
        let least_angle = |&(bone, matched): &(usize, usize)| {
            let parent = self.source.bones[matched].parent;
            let angles = frames.iter().step_by(3).chain([&self.source_rest]).map(|poses| {
                let local =
                    parent.map_or(poses[matched], |it| poses[it].inverse() * poses[matched]);
                angle_of(rotation_of(local).inverse() * self.target.bones[bone].rest.rotation)
            });
            angles.fold(f32::MAX, f32::min)
        };
        let mut angles = Vec::from_iter(pairs.iter().map(least_angle));
        angles.sort_by(f32::total_cmp);
        // Long bones count most, and no pose changes where a bone is in its parent's space.
        let alignments = locals.map(|[a, b]| {
            vec2(a.translation.dot(b.translation), a.translation.length() * b.translation.length())
        });
        let sum = alignments.sum::<Vec2>();
        angles.get(angles.len() * 3 / 4).is_some_and(|it| *it < MAX_SAME_AXES_ANGLE)
            && sum.x >= MIN_SAME_AXES_COSINE * sum.y
    }

    /// The source's poses at a moment when its counterpart of `leg` stands flat on the ground: at rest, or else in one of
    /// its `frames`. Returns `None` if there is no such moment, or if the target's own leg doesn't stand at rest.
    pub fn flat_footed<'f>(
        &'f self,
        leg: LegBones,
        frames: &'f [Vec<Affine3A>],
    ) -> Option<&'f [Affine3A]> {
        leg.standing_height(&self.target_rest)?;
        let [thigh, knee, foot] = [leg.thigh, leg.knee, leg.foot].map(|it| self.sources[it]);
        let source = LegBones {
            thigh: thigh?,
            knee: knee?,
            foot: foot?,
            toe: leg.toe.and_then(|it| self.sources[it]),
        };
        let standing = frames
            .iter()
            .chain([&self.source_rest])
            .filter_map(|it| Some((source.standing_height(it)?, &it[..])));
        Some(standing.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    /// As [`axes`](Self::axes), for the foot or the toe of a `leg` whose source stands flat in these `poses`. Feet differ
    /// in how steeply their bones slope, so it is their soles that have to match.
    pub fn sole_axes(&self, bone: usize, leg: LegBones, poses: &[Affine3A]) -> Option<Quat> {
        let [target, source] = self.segments_in(poses, leg.toe?)?.map(|it| it.xz().try_normalize());
        let heading = Quat::from_rotation_y(source?.angle_to(target?));
        Some(
            rotation_of(poses[self.sources[bone]?]).inverse()
                * heading
                * rotation_of(self.target_rest[bone]),
        )
    }
}
