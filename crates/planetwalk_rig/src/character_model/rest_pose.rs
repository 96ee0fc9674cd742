//! Mends a rest pose in which leg IK can't find or measure the legs.
//!
//! Many exporters store whichever frame was on screen as the rest pose, and some rigs end their legs at the knees.

use bevy::{
    animation::AnimationTargetId, math::Affine3A, platform::collections::HashMap, prelude::*,
};

use super::retargeting::NamedSkeleton;
use crate::{leg_ik::LegChains, names::BoneName, skeleton::Skeleton};

/// A biped stands if its ankles differ by less than these leg lengths in height, and from front to back.
const MAX_STANDING_OFFSETS: Vec2 = vec2(0.03, 0.15);
/// The number of a walk's frames among which each leg's standing pose is looked for.
const FRAME_COUNT: u8 = 32;
/// In that search, a foot's height counts this many times as much as its distance from under the hip.
const HEIGHT_COST: f32 = 2.0;

/// The indices of the top bone and of the foot of each leg.
fn leg_ends(skeleton: &Skeleton, legs: Option<&LegChains>) -> Vec<[usize; 2]> {
    let legs = legs.iter().flat_map(|it| &it.legs);
    legs.filter_map(|leg| Some([skeleton.index_of(leg.bones[0])?, skeleton.index_of(leg.foot)?]))
        .collect()
}

/// Returns the local transforms that make a character stand, if its rest pose is in mid-stride or in mid-air. They are
/// from the first frame of its `idle`, or else from the moments of its `walk` at which each leg is under the body.
pub(super) fn standing_bones(
    named: &NamedSkeleton,
    legs: Option<&LegChains>,
    idle: Option<&AnimationClip>,
    walk: Option<&AnimationClip>,
) -> Option<HashMap<AnimationTargetId, Transform>> {
    let (skeleton, ends) = (&named.skeleton, leg_ends(&named.skeleton, legs));
    let position = |poses: &[Affine3A], bone: usize| Vec3::from(poses[bone].translation);
    let is_in_motion = match ends[..] {
        [] => named.names.iter().any(|name| BoneName::new(name).is_foot()),
        [first, second] => {
            let rest = skeleton.poses(|bone| bone.rest);
            let [hips, feet] =
                [0, 1].map(|end| position(&rest, first[end]) - position(&rest, second[end]));
            let offsets = vec2(feet.y, feet.xz().perp_dot(hips.xz().normalize_or_zero())).abs();
            let length = position(&rest, first[0]).distance(position(&rest, first[1]));
            offsets.cmpgt(MAX_STANDING_OFFSETS * length).any()
        }
        _ => false,
    };
    let clip = idle.or(walk.filter(|_| !ends.is_empty())).filter(|_| is_in_motion)?;
    let standing_time = |&[hip, foot]: &[usize; 2]| {
        let cost = |time: f32| {
            let poses = skeleton.poses(|bone| bone.sample(clip, time));
            let [hip, foot] = [hip, foot].map(|bone| position(&poses, bone));
            (foot - hip).xz().length() + HEIGHT_COST * foot.y
        };
        let frames = 0..if idle.is_some() { 1 } else { FRAME_COUNT };
        let times = frames.map(|frame| clip.duration() * f32::from(frame) / f32::from(FRAME_COUNT));
        times
            .map(|time| (cost(time), time))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(0.0, |it| it.1)
    };
    let times = Vec::from_iter(ends.iter().map(standing_time));
    let locals = skeleton.bones.iter().enumerate().filter_map(|(index, bone)| {
        let leg =
            ends.iter().position(|ends| ends.iter().any(|end| skeleton.is_within(index, *end)));
        let carries_legs = ends.first().is_none_or(|[hip, _]| skeleton.is_within(*hip, index));
        let time = times.get(leg.or(carries_legs.then_some(0))?).copied().unwrap_or_default();
        Some((bone.target?, bone.sample(clip, time)))
    });
    Some(locals.collect())
}

/// Returns an ankle for each shin that has no bone below it: the shin, and the point in its space where it meets the
/// ground. `ground` is the height of that in the model's space.
pub(super) fn missing_ankles(
    named: &NamedSkeleton,
    ground: f32,
    is_mesh: impl Fn(Entity) -> bool,
) -> Vec<(Entity, Vec3)> {
    let (bones, poses) = (&named.skeleton.bones, named.skeleton.poses(|bone| bone.rest));
    let name = |bone: usize| BoneName::new(&named.names[bone]);
    let is_last_shin = |shin: &usize| {
        let is_below =
            |child: usize| bones[child].parent == Some(*shin) && !is_mesh(bones[child].entity);
        name(*shin).is_shin()
            && !is_mesh(bones[*shin].entity)
            && bones[*shin].parent.is_some_and(|thigh| name(thigh).is_leg())
            && !(0..bones.len()).any(is_below)
    };
    let ankle = |shin: usize| {
        let on_ground = Vec3::from(poses[shin].translation).with_y(ground);
        (bones[shin].entity, poses[shin].inverse().transform_point3(on_ground))
    };
    (0..bones.len()).filter(is_last_shin).map(ankle).filter(|(_, it)| it.is_finite()).collect()
}
