//! Passes the lean to the spine of an animated rig, as far as there is room for it.

use avian3d::prelude::*;
use bevy::{math::Affine3A, prelude::*};
use planetwalk_collision::{QueryRegion, Solids, SolidsFilter};
use planetwalk_core::{Overlays, math::smoothing_factor, rotation_in_space};
use planetwalk_movement::{AnimatedEye, EasedPose, EasedPoses, SpineMount};
use smallvec::SmallVec;

use crate::bones::Bones;

/// A head, with hair or a helmet, is taken to have this share of its walker's radius.
const HEAD: f32 = 0.75;
/// The flesh round another bone has this share.
const LIMB: f32 = 0.3;
/// What already touches a wall may go this many metres nearer, so that it can move along it.
const SLACK: f32 = 0.001;
/// The smoothing time in seconds with which a lean comes back once there is room.
const RETURN_TIME: f32 = 0.08;

/// Put on a walker, this names a bone of its rig. The walker's lean is added to that bone after
/// animation, as far as its head and shoulders stay out of walls. A body camera rides the bone, animation and all.
///
/// The camera is fixed to the bone where the walker's eye is when the bone is first found, so the
/// bone's own axes don't matter. Insert the component again to measure anew.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_rig::*};
/// fn rig_is_ready(mut commands: Commands, walker: Entity, chest_bone: Entity) {
///     commands.entity(walker).insert(SpineBone(chest_bone));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[require(SpineMount, SpineState)]
pub struct SpineBone(#[entities] pub Entity);

/// Where a camera is fixed to a [`SpineBone`].
#[derive(Component, Default)]
pub(crate) struct SpineState {
    fixing: Option<Fixing>,
    /// The share of the lean that there is no room for.
    cramped: f32,
}

/// The walker's eye, the middle of its head and its up, in the space of a bone.
#[derive(Clone, Copy)]
struct Fixing {
    bone: Entity,
    eye: Vec3,
    head: Vec3,
    up: Vec3,
}

pub(crate) fn lean_spines(
    mut walkers: Query<(
        Entity,
        Option<Ref<SpineBone>>,
        &mut SpineMount,
        &mut SpineState,
        Option<&CollisionLayers>,
    )>,
    mut access: ParamSet<((EasedPoses, TransformHelper, Bones), Overlays)>,
    (solids, time): (Solids, Res<Time>),
) {
    for (walker, spine, mut mount, mut state, layers) in &mut walkers {
        mount.eye = None;
        let Some(spine) = spine else {
            continue;
        };
        let ((poses, transforms, bones), bone) = (access.p0(), spine.0);
        let (Some(pose), Ok(body), Ok(animated)) = (
            poses.get(walker),
            transforms.compute_global_transform(walker),
            transforms.compute_global_transform(bone),
        ) else {
            continue;
        };

        // Measured against the body as it is drawn, which may be eased differently from the pose.
        let (up, right, animated) = (*body.up(), *body.right(), animated.affine());
        let to_bone = animated.inverse();
        let known = state.fixing.filter(|fixing| fixing.bone == bone && !spine.is_changed());
        let fixing = known.unwrap_or_else(|| {
            let head = (pose.shoulders - pose.position).dot(up) + (1.0 - HEAD) * pose.radius;
            let [eye, head] = [pose.eye_height, head]
                .map(|it| to_bone.transform_point3(body.translation() + up * it));
            Fixing { bone, eye, head, up: to_bone.transform_vector3(up) }
        });
        let pivot = pose.position + (Vec3::from(animated.translation) - body.translation());
        let upper_body = upper_body(&bones, fixing, animated, &pose, pivot);
        let filter = SolidsFilter::of(walker, layers);
        let cramped = 1.0 - room(&solids, &filter, &pose, pivot, &upper_body);
        let eased = state.cramped.lerp(cramped, smoothing_factor(RETURN_TIME, time.delta_secs()));
        state.cramped = cramped.max(eased);

        let lean = lean_by(&pose, pose.free_lean * (1.0 - state.cramped));
        let [reach, bone_up] = [fixing.eye, fixing.up].map(|it| animated.transform_vector3(it));
        let roll = ops::atan2(bone_up.dot(right), bone_up.dot(up));
        let eye = AnimatedEye { position: pivot + lean * reach, roll };
        mount.eye = Some(eye).filter(|eye| eye.position.is_finite() && eye.roll.is_finite());
        state.fixing = mount.eye.map(|_| fixing);
        let lean = rotation_in_space(to_bone.matrix3, lean);
        access.p1().show(bone, |local| local.with_rotation(local.rotation * lean));
    }
}

fn lean_by(pose: &EasedPose, angle: f32) -> Quat {
    Quat::from_axis_angle(pose.heading * Vec3::NEG_Z, angle)
}

/// Spheres round what leans, as their offsets from the `pivot` and their radii.
fn upper_body(
    bones: &Bones,
    fixing: Fixing,
    spine: Affine3A,
    pose: &EasedPose,
    pivot: Vec3,
) -> SmallVec<[(Vec3, f32); 16]> {
    if pose.free_lean.abs() < 1e-4 {
        return default();
    }
    let up = pose.heading * Vec3::Y;
    let head = spine.transform_vector3(fixing.head);
    // A hand that swings out of the walker's body would make the lean flutter.
    let is_in_trunk = |offset: &Vec3| {
        let from_axis = (pivot + offset - pose.position).reject_from_normalized(up);
        offset.dot(up) > 0.0 && from_axis.length() < pose.radius
    };
    let joints = bones.below(fixing.bone).filter_map(|bone| bones.within(fixing.bone, bone));
    let joints =
        joints.map(|it| spine.transform_vector3(it.translation.into())).filter(is_in_trunk);
    let mut spheres =
        SmallVec::<[_; 16]>::from_iter(joints.map(|offset| (offset, LIMB * pose.radius)));
    // The model may be taller than its walker.
    let crown = spheres.iter().map(|it| it.0).max_by(|a, b| a.dot(up).total_cmp(&b.dot(up)));
    let heads = crown.filter(|crown| crown.dot(up) > head.dot(up)).into_iter().chain([head]);
    spheres.extend(heads.map(|offset| (offset, HEAD * pose.radius)));
    spheres
}

/// The share of the lean that keeps the spheres out of walls.
fn room(
    solids: &Solids,
    filter: &SolidsFilter,
    pose: &EasedPose,
    pivot: Vec3,
    spheres: &[(Vec3, f32)],
) -> f32 {
    let size = spheres.iter().map(|(offset, radius)| offset.length() + radius).reduce(f32::max);
    let Some(size) = size.filter(|size| size.is_finite() && pivot.is_finite()) else {
        return 1.0;
    };
    let mut share = 1.0;
    let region = QueryRegion::along(pivot + pose.physics_offset, Vec3::ZERO, Vec3::ZERO, size);
    solids.for_each_part(&region, filter, |part| {
        for &(start, radius) in spheres {
            let radius = radius.min(part.nearest(start, Vec3::X).distance - SLACK);
            // Each pass casts along the chord of what is left of the arc.
            for _ in 0..3 {
                let chord = lean_by(pose, pose.free_lean * share) * start - start;
                let way = Dir3::new_and_length(chord).ok().filter(|_| radius > 0.0);
                let free = way.and_then(|(direction, length)| {
                    Some(part.cast_sphere(start, radius, *direction, length)?.distance / length)
                });
                let Some(free) = free else { break };
                share *= free;
            }
        }
    });
    share
}
