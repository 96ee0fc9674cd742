//! Animation retargeting: adapts a clip to a skeleton with the same bone names, but other axes, units or proportions.
//!
//! 1. Match the bones by name (`bone_matching`), and turn the source to face as the target does.
//! 2. Give each bone the rotation that its source has in the model's space. If the two skeletons have different bone
//!    axes, convert between them by comparing their rest poses.
//! 3. Keep the target's bone lengths. The hips, and feet that hang from the root, go where their sources do, scaled by
//!    the lengths of the legs.
//!
//! A file of clips often stores a frame of its clip as the rest pose. So nothing relies on the source's rest pose unless
//! it has to.

use std::f32::consts::FRAC_PI_2;

use bevy::{
    animation::{AnimationTargetId, animated_field},
    math::Affine3A,
    prelude::*,
};
use planetwalk_core::math::{angle_of, shortest_arc};

use super::bone_matching::match_bones;
use crate::{leg_ik::LegChains, skeleton::Skeleton};

/// The rate at which a retargeted clip is keyed, up to `MAX_INTERVALS`.
const KEYS_PER_SECOND: f32 = 60.0;
const MAX_INTERVALS: f32 = 3600.0;
/// Two skeletons have the same bone axes if the local rotations of three quarters of their bones are within this many
/// radians at rest.
const MAX_SAME_AXES_ANGLE: f32 = 0.7;
/// The fractions of each clip at which its facing is looked at.
const FACING_PHASES: [f32; 4] = [0.0, 0.25, 0.5, 0.75];

/// A skeleton with the name of each bone.
#[derive(Clone, Default)]
pub(super) struct NamedSkeleton {
    pub skeleton: Skeleton,
    pub names: Vec<String>,
}

impl NamedSkeleton {
    /// Copies the nodes of a scene that has not been spawned.
    pub fn of_scene(scene: &World) -> Self {
        let nodes = scene.try_query_filtered::<Entity, With<Transform>>();
        let mut queue = nodes.map_or(Vec::new(), |mut nodes| nodes.iter(scene).collect());
        queue.retain(|node| scene.get::<ChildOf>(*node).is_none());
        let mut named = Self::default();
        while let Some(&node) = queue.get(named.names.len()) {
            let parent = scene.get::<ChildOf>(node).map_or(Entity::PLACEHOLDER, ChildOf::parent);
            let rest = scene.get::<Transform>(node).copied().unwrap_or_default();
            named.skeleton.push(node, parent, scene.get::<AnimationTargetId>(node).copied(), rest);
            named.names.push(scene.get::<Name>(node).map_or_else(String::new, Name::to_string));
            queue.extend(scene.get::<Children>(node).into_iter().flatten());
        }
        named
    }
}

/// How one of the target's bones follows the source.
struct Link {
    source: usize,
    /// The target bone's rotation in its source's space.
    axes: Quat,
    /// Whether the bone takes its position in the model's space from its source.
    is_free: bool,
}

/// Adapts the clips of one file to one character.
pub(super) struct Retargeter {
    source: Skeleton,
    target: Skeleton,
    /// One entry for each of the target's bones.
    links: Vec<Option<Link>>,
    /// Turns and scales the source's model space to match the target's.
    to_target: Affine3A,
}

fn rotation_of(pose: Affine3A) -> Quat {
    pose.to_scale_rotation_translation().1.normalize()
}

impl Retargeter {
    /// Returns `None` if the source has no bone for the tops of the target's `legs`, or none for any of its bones.
    /// `clips` are the source's.
    pub fn new(
        source: NamedSkeleton,
        target: &NamedSkeleton,
        legs: Option<&LegChains>,
        clips: &[&AnimationClip],
    ) -> Option<Self> {
        let mut sources = match_bones(&target.names, &source.names);
        let (source, target) = (source.skeleton, target.skeleton.clone());
        for (bone, matched) in target.bones.iter().zip(&mut sources) {
            matched.take_if(|matched| {
                bone.target.is_none() || source.bones[*matched].target.is_none()
            });
        }
        let index = |bone: Entity| target.index_of(bone);
        let leg = legs
            .and_then(|legs| legs.legs.first())
            .map_or(Vec::new(), |leg| leg.bones.iter().filter_map(|it| index(*it)).collect());
        // The hips are the lowest bone that is sure to be one. Above them, exporters add and rename nodes.
        let hips = legs.and_then(|legs| index(legs.hips));
        let pairs =
            sources.iter().enumerate().filter_map(|(bone, matched)| Some((bone, (*matched)?)));
        let pairs = Vec::from_iter(
            pairs.filter(|(bone, _)| hips.is_none_or(|hips| !target.is_within(hips, *bone))),
        );
        leg.first().map_or(pairs.first().map(|it| it.1), |thigh| sources[*thigh])?;

        let [source_rest, target_rest] = [&source, &target].map(|it| it.poses(|bone| bone.rest));
        let rest = RestPoses {
            source: &source,
            target: &target,
            source_rest,
            target_rest,
            sources: &sources,
        };
        let rest_yaw = rest.yaw(&pairs, [rest.source_rest.clone()]);
        // Two glTF files should face the same way. If they seem not to, the rest pose may be a frame of some other clip.
        let yaw = if rest_yaw == Quat::IDENTITY || clips.is_empty() {
            rest_yaw
        } else {
            let frames = clips
                .iter()
                .flat_map(|clip| FACING_PHASES.map(|phase| (clip, phase * clip.duration())));
            rest.yaw(
                &pairs,
                frames.map(|(clip, time)| source.poses(|bone| bone.sample(clip, time))),
            )
        };
        let mut angles = Vec::from_iter(pairs.iter().map(|&(bone, matched)| {
            angle_of(
                source.bones[matched].rest.rotation.inverse() * target.bones[bone].rest.rotation,
            )
        }));
        angles.sort_by(f32::total_cmp);
        let has_same_axes = angles[angles.len() * 3 / 4] < MAX_SAME_AXES_ANGLE;

        let loose_feet = Vec::from_iter(
            legs.iter()
                .flat_map(|it| &it.legs)
                .filter(|leg| leg.loose_parent.is_some())
                .filter_map(|leg| index(leg.foot)),
        );
        let link = |bone: usize| {
            let matched = sources[bone]?;
            let is_above_hips =
                hips.is_some_and(|hips| hips != bone && target.is_within(hips, bone));
            let is_topmost = target.lineage(bone).skip(1).all(|above| sources[above].is_none());
            let axes = if has_same_axes && !is_above_hips {
                Quat::IDENTITY
            } else {
                rest.axes(bone, matched, if is_above_hips { yaw } else { rest_yaw }, !is_above_hips)
            };
            let is_free = Some(bone) == hips
                || is_above_hips
                || is_topmost && hips.is_none()
                || loose_feet.contains(&bone);
            Some(Link { source: matched, axes, is_free })
        };
        let links = (0..target.bones.len()).map(link).collect();
        let measured = if leg.is_empty() {
            Vec::from_iter(pairs.iter().map(|it| it.0))
        } else {
            leg[1..].to_vec()
        };
        let to_target = Affine3A::from_scale_rotation_translation(
            Vec3::splat(rest.length_ratio(&measured)),
            yaw,
            Vec3::ZERO,
        );
        Some(Self { source, target, links, to_target })
    }

    /// Returns a copy of `clip` for the target. It keeps the clip's events.
    pub fn retarget(&self, clip: &AnimationClip) -> AnimationClip {
        let intervals =
            (clip.duration() * KEYS_PER_SECOND).round().clamp(1.0, MAX_INTERVALS) as u16;
        let duration = clip.duration().max(f32::EPSILON);
        let times = Vec::from_iter(
            (0..=intervals).map(|key| duration * f32::from(key) / f32::from(intervals)),
        );
        let frames = Vec::from_iter(times.iter().map(|time| self.pose_at(clip, *time)));
        let mut retargeted = clip.clone();
        retargeted.curves_mut().clear();
        for (index, (bone, link)) in self.target.bones.iter().zip(&self.links).enumerate() {
            let Some(target) = bone.target.filter(|_| link.is_some()) else { continue };
            macro_rules! key {
                ($field:ident, $tolerance:expr) => {
                    let keys = || {
                        times.iter().zip(&frames).map(|(time, frame)| (*time, frame[index].$field))
                    };
                    if keys().all(|(_, value)| value.is_finite())
                        && keys().any(|(_, value)| !value.abs_diff_eq(bone.rest.$field, $tolerance))
                        && let Ok(curve) = AnimatableKeyframeCurve::new(keys())
                    {
                        retargeted.add_curve_to_target(
                            target,
                            AnimatableCurve::new(animated_field!(Transform::$field), curve),
                        );
                    }
                };
            }
            key!(rotation, 1e-5);
            key!(translation, 1e-4 * bone.rest.translation.length());
        }
        retargeted
    }

    /// The local transform of each of the target's bones at one time of a source clip.
    fn pose_at(&self, clip: &AnimationClip, time: f32) -> Vec<Transform> {
        let source = self.source.poses(|bone| bone.sample(clip, time));
        let (mut locals, mut poses) = (Vec::new(), Vec::<Affine3A>::new());
        for (bone, link) in self.target.bones.iter().zip(&self.links) {
            let (parent, mut local) =
                (bone.parent.map_or(Affine3A::IDENTITY, |parent| poses[parent]), bone.rest);
            if let Some(link) = link {
                let wanted = self.to_target * source[link.source];
                local.rotation =
                    (rotation_of(parent).inverse() * rotation_of(wanted) * link.axes).normalize();
                let own = &self.source.bones[link.source];
                let source_parent = own.parent.map_or(Affine3A::IDENTITY, |parent| source[parent]);
                // Any other bone moves from its own rest position as far as its source does.
                let at_rest =
                    (self.to_target * source_parent).transform_point3a(own.rest.translation.into());
                let start = if link.is_free {
                    parent.transform_point3a(local.translation.into())
                } else {
                    at_rest
                };
                local.translation +=
                    parent.matrix3.inverse() * Vec3::from(wanted.translation - start);
            }
            poses.push(parent * local.compute_affine());
            locals.push(local);
        }
        locals
    }
}

/// Both skeletons at rest, in their models' spaces.
struct RestPoses<'a> {
    source: &'a Skeleton,
    target: &'a Skeleton,
    source_rest: Vec<Affine3A>,
    target_rest: Vec<Affine3A>,
    /// The source of each of the target's bones.
    sources: &'a [Option<usize>],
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
    fn yaw(
        &self,
        pairs: &[(usize, usize)],
        frames: impl IntoIterator<Item = Vec<Affine3A>>,
    ) -> Quat {
        let segments = frames.into_iter().flat_map(|frame| {
            pairs.iter().filter_map(move |(bone, _)| self.segments_in(&frame, *bone))
        });
        let sum = segments
            .map(|[target, source]| vec2(source.xz().dot(target.xz()), source.cross(target).y))
            .sum::<Vec2>();
        Quat::from_rotation_y(FRAC_PI_2 * (ops::atan2(sum.y, sum.x) / FRAC_PI_2).round())
    }

    /// The length of these target bones, divided by that of their sources.
    fn length_ratio(&self, bones: &[usize]) -> f32 {
        let lengths = bones
            .iter()
            .filter_map(|bone| self.segments(*bone))
            .map(|it| Vec2::from(it.map(Vec3::length)));
        let sum = lengths.sum::<Vec2>();
        Some(sum.x / sum.y).filter(|ratio| ratio.is_normal()).unwrap_or(1.0)
    }

    /// See [`Link::axes`]. A limb is first swung onto its source, so that an A-pose can follow a T-pose.
    fn axes(&self, bone: usize, matched: usize, yaw: Quat, is_limb: bool) -> Quat {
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
}
