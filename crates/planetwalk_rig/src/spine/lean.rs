//! Rotates a spine bone by its walker's lean, and reports where that puts the eye.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{Solids, SolidsFilter};
use planetwalk_core::{Overlays, math::smoothing_factor, rotation_in_space};
use planetwalk_movement::{AnimatedEye, EasedPoses, SpineMount};

use super::clearance::{
    HEAD_RADIUS, HeadShape, RECOVERY_TIME, free_lean_fraction, lean_rotation, upper_body_spheres,
};
use crate::bones::Bones;

/// Names the bone of a walker's model that leans. Put this component on the walker.
///
/// The walker's lean is added to the bone after animation, as far as the head and shoulders stay out of walls. A
/// first-person body camera is attached to the bone, and so follows its animation too.
///
/// The camera is attached at the point where the walker's eye is when the bone is first found, so the bone's own axes
/// don't matter. Insert the component again to measure that point anew, and the head too, as after putting a helmet
/// on it.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_rig::*};
/// fn rig_is_ready(mut commands: Commands, walker: Entity, chest_bone: Entity) {
///     commands.entity(walker).insert(SpineBone(chest_bone));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_rig::spine"]
#[reflect(Component)]
#[require(SpineMount, SpineState)]
#[doc(alias = "lean bone", alias = "camera socket")]
pub struct SpineBone(#[entities] pub Entity);

/// What a walker with a [`SpineBone`] remembers between frames.
#[derive(Component, Default)]
pub(crate) struct SpineState {
    pub(super) attachment: Option<HeadAttachment>,
    /// The head bone that `head_shape` was measured for.
    #[cfg(feature = "gltf")]
    pub(super) measured_head: Option<Entity>,
    /// `None` for a model without a mesh.
    pub(super) head_shape: Option<HeadShape>,
    /// How far the model is set back, in metres along the walker's axes.
    pub(super) setback: Vec3,
    /// The fraction of the lean that walls block, after smoothing.
    blocked_fraction: f32,
}

/// How a walker's spine bone is posed when it stands upright. With this, the head is attached to the bone in the same
/// place whatever the walker is doing when the bone is found.
#[derive(Component, Clone, Copy)]
pub(crate) struct StandingSpine {
    pub bone: Entity,
    /// The top of the walker, in the bone's space.
    pub top: Vec3,
    /// The walker's up direction, in the bone's space.
    pub up: Vec3,
}

/// The walker's eye, the centre of its head and its up direction, in the local space of the spine bone.
#[derive(Clone, Copy)]
pub(super) struct HeadAttachment {
    pub bone: Entity,
    pub eye: Vec3,
    pub head: Vec3,
    up: Vec3,
}

/// The components of a walker that has a [`SpineBone`], or has had one.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct LeaningWalker {
    walker: Entity,
    spine: Option<Ref<'static, SpineBone>>,
    standing: Option<&'static StandingSpine>,
    mount: &'static mut SpineMount,
    state: &'static mut SpineState,
    layers: Option<&'static CollisionLayers>,
}

/// Overlays each walker's lean on its spine bone, and writes the animated eye to its [`SpineMount`].
pub(crate) fn lean_spines(
    mut walkers: Query<LeaningWalker>,
    mut access: ParamSet<((EasedPoses, TransformHelper, Bones), Overlays)>,
    solids: Solids,
    time: Res<Time>,
) {
    for LeaningWalkerItem { walker, spine, standing, mut mount, mut state, layers } in &mut walkers
    {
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

        // Measure the bone against the walker's rendered transform, which may be interpolated differently from `pose`.
        let (up, right, animated) = (*body.up(), *body.right(), animated.affine());
        let to_bone = animated.inverse();
        let known = state.attachment.filter(|known| known.bone == bone && !spine.is_changed());
        let attachment = known.unwrap_or_else(|| {
            let top_height = (pose.shoulders - pose.position).dot(up) + pose.radius;
            let (top, up) = match standing.filter(|it| it.bone == bone) {
                Some(it) => (it.top, it.up / animated.transform_vector3(it.up).length()),
                None => (
                    to_bone.transform_point3(body.translation() + up * top_height),
                    to_bone.transform_vector3(up),
                ),
            };
            let [eye, head] = [top_height - pose.eye_height, HEAD_RADIUS * pose.radius]
                .map(|depth| top - up * depth);
            HeadAttachment { bone, eye, head, up }
        });
        let pivot = pose.position + (Vec3::from(animated.translation) - body.translation());

        // A wall limits the lean immediately, but the lean recovers smoothly.
        let spheres = upper_body_spheres(
            &bones,
            bone,
            animated,
            attachment.head,
            state.head_shape.as_ref(),
            &pose,
            pivot,
        );
        let filter = SolidsFilter::for_body(walker, layers);
        let blocked = 1.0 - free_lean_fraction(&solids, &filter, &pose, pivot, &spheres);
        let recovery = smoothing_factor(RECOVERY_TIME, time.delta_secs());
        state.blocked_fraction = blocked.max(state.blocked_fraction.lerp(blocked, recovery));

        let lean = lean_rotation(&pose, pose.free_lean * (1.0 - state.blocked_fraction));
        let [eye_offset, bone_up] =
            [attachment.eye, attachment.up].map(|it| animated.transform_vector3(it));
        let roll = ops::atan2(bone_up.dot(right), bone_up.dot(up));
        let eye = AnimatedEye { position: pivot + lean * eye_offset, roll };
        mount.eye = Some(eye).filter(|eye| eye.position.is_finite() && eye.roll.is_finite());
        state.attachment = mount.eye.map(|_| attachment);
        let lean = rotation_in_space(to_bone.matrix3, lean);
        access.p1().apply(bone, |local| local.with_rotation(local.rotation * lean));
    }
}
