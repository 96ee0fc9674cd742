//! Animation retargeting: adapts a clip to a skeleton with the same bone names, but other axes, units or proportions.
//!
//! 1. Match the bones by name (`bone_matching`), and turn the source to face as the target does.
//! 2. Give each bone the rotation that its source has in the model's space. If the two skeletons have different bone
//!    axes, convert between them by comparing their rest poses.
//! 3. Keep the target's bone lengths. The hips, and feet that hang from the root, go where their sources do, scaled by
//!    the lengths of the legs.
//! 4. Feet differ in height and shape. So find a moment at which the source stands, and make the target stand then too.
//!
//! A file of clips often stores a frame of its clip as the rest pose. So nothing relies on the source's rest pose unless
//! it has to.

use bevy::{
    animation::{AnimationTargetId, animated_field},
    math::Affine3A,
    prelude::*,
};

use super::{
    bone_matching::match_bones,
    skeleton_fit::{LegBones, RestPoses, rotation_of},
};
use crate::{key_range::KeyRange, leg_ik::LegChains, skeleton::Skeleton};

/// The rate at which a retargeted clip is keyed, up to `MAX_INTERVALS`.
const KEYS_PER_SECOND: f32 = 60.0;
const MAX_INTERVALS: f32 = 3600.0;
/// The skeletons are compared in this many frames of each clip, for the first `MAX_COMPARED_CLIPS` of them.
const COMPARED_FRAMES: u8 = 24;
const MAX_COMPARED_CLIPS: usize = 12;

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
    /// Turns, scales and raises the source's model space to match the target's.
    to_target: Affine3A,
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
        let frames = clips.iter().take(MAX_COMPARED_CLIPS).flat_map(|clip| {
            let range = KeyRange::of_clip(clip);
            let time = |frame| range.at(f32::from(frame) / f32::from(COMPARED_FRAMES));
            Vec::from_iter(
                (0..COMPARED_FRAMES)
                    .map(|frame| source.poses(|bone| bone.sample(clip, time(frame)))),
            )
        });
        let frames = Vec::from_iter(frames);
        let rest_yaw = rest.yaw(&pairs, std::slice::from_ref(&rest.source_rest));
        // Two glTF files should face the same way. If they seem not to, the rest pose may be a frame of some other clip.
        let yaw = if rest_yaw == Quat::IDENTITY { rest_yaw } else { rest.yaw(&pairs, &frames) };
        let has_same_axes = rest.has_same_axes(&pairs, &frames);
        let standing = legs.iter().flat_map(|it| &it.legs).filter_map(|leg| {
            let (thigh, knee, foot) =
                (index(leg.bones[0])?, index(leg.bones[leg.knee])?, index(leg.foot)?);
            let leg = LegBones { thigh, knee, foot, toe: leg.toe.and_then(index) };
            Some((leg, rest.flat_footed(leg, &frames)?))
        });
        let standing = Vec::from_iter(standing);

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
            let sole = standing.iter().find(|(leg, _)| leg.foot == bone || leg.toe == Some(bone));
            let axes =
                sole.and_then(|(leg, poses)| rest.sole_axes(bone, *leg, poses)).unwrap_or(axes);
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
        let mut retargeter =
            Self { source: source.clone(), target: target.clone(), links, to_target };
        let errors = standing.iter().map(|(leg, poses)| {
            rest.target_rest[leg.foot].translation.y
                - retargeter.follow(poses).1[leg.foot].translation.y
        });
        retargeter.to_target.translation.y = errors.sum::<f32>() / standing.len().max(1) as f32;
        Some(retargeter)
    }

    /// Returns a copy of `clip` for the target. It keeps the clip's events.
    pub fn retarget(&self, clip: &AnimationClip) -> AnimationClip {
        let linked = self.links.iter().flatten().map(|link| &self.source.bones[link.source]);
        let range = KeyRange::of_bones(clip, linked);
        let intervals = (range.duration * KEYS_PER_SECOND).round().clamp(1.0, MAX_INTERVALS) as u16;
        let times = Vec::from_iter(
            (0..=intervals).map(|key| range.at(f32::from(key) / f32::from(intervals))),
        );
        let frame = |time: &f32| self.follow(&self.source.poses(|bone| bone.sample(clip, *time))).0;
        let frames = Vec::from_iter(times.iter().map(frame));
        let mut retargeted = clip.clone();
        retargeted.curves_mut().clear();
        retargeted.set_duration(range.at(1.0));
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

    /// Poses the target as the source is posed. Returns each bone's local transform, and its pose in the model's space.
    fn follow(&self, source: &[Affine3A]) -> (Vec<Transform>, Vec<Affine3A>) {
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
        (locals, poses)
    }
}
