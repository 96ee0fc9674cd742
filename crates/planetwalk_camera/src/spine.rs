//! Passes the lean to the spine of an animated rig.

use bevy::prelude::*;
use planetwalk_core::Overlay;
use planetwalk_movement::EasedPoses;

/// Put on a walker, this names a bone of its rig. The walker's lean is added to that bone after
/// animation, and a body camera rides the bone, animation and all.
///
/// The camera is fixed to the bone where the walker's eye is when the bone is first found, so the
/// bone's own axes don't matter. Insert the component again to measure anew.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// fn rig_is_ready(mut commands: Commands, walker: Entity, chest_bone: Entity) {
///     commands.entity(walker).insert(SpineBone(chest_bone));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[require(SpineMount)]
pub struct SpineBone(#[entities] pub Entity);

#[derive(Component, Default)]
pub(crate) struct SpineMount {
    /// The bone, and the eye and the walker's up in its space.
    fixing: Option<(Entity, Vec3, Vec3)>,
    /// Where that eye is in this frame, and the roll that animation gave the bone.
    ride: Option<(Vec3, f32)>,
}

impl SpineMount {
    pub fn ride(&self) -> Option<(Vec3, f32)> {
        self.ride
    }
}

pub(crate) fn lean_spines(
    mut walkers: Query<(Entity, Option<&SpineBone>, &mut SpineMount)>,
    mut access: ParamSet<(
        (EasedPoses, TransformHelper),
        Query<(&mut Transform, Option<&mut Overlay>)>,
    )>,
    mut commands: Commands,
) {
    for (walker, bone, mut mount) in &mut walkers {
        mount.ride = None;
        let Some(bone) = bone else {
            continue;
        };
        let (poses, transforms) = access.p0();
        let (Some(pose), Ok(body), Ok(animated)) = (
            poses.get(walker),
            transforms.compute_global_transform(walker),
            transforms.compute_global_transform(bone.0),
        ) else {
            continue;
        };
        let mut bones = access.p1();
        let Ok((mut local, overlay)) = bones.get_mut(bone.0) else {
            continue;
        };

        // Measured against the body as it is drawn, which may be eased differently from the pose.
        let (up, right) = (*body.up(), *body.right());
        let to_bone = animated.affine().inverse();
        if mount.fixing.is_none_or(|(measured, ..)| measured != bone.0) {
            let eye = body.translation() + up * pose.eye_height;
            mount.fixing =
                Some((bone.0, to_bone.transform_point3(eye), to_bone.transform_vector3(up)));
        }
        let lean = Quat::from_axis_angle(pose.heading * Vec3::NEG_Z, pose.free_lean);
        mount.ride = mount
            .fixing
            .map(|(_, eye, bone_up)| {
                let [reach, bone_up] =
                    [eye, bone_up].map(|vector| animated.affine().transform_vector3(vector));
                let eye =
                    pose.position + (animated.translation() - body.translation()) + lean * reach;
                (eye, ops::atan2(bone_up.dot(right), bone_up.dot(up)))
            })
            .filter(|(eye, roll)| eye.is_finite() && roll.is_finite());
        if mount.ride.is_none() {
            mount.fixing = None;
            continue;
        }

        // A mirrored rig turns the other way about a mirrored axis.
        let axis = to_bone.transform_vector3(pose.heading * Vec3::NEG_Z).normalize_or_zero();
        let angle = pose.free_lean * to_bone.matrix3.determinant().signum();
        let leaning = local.with_rotation(local.rotation * Quat::from_scaled_axis(axis * angle));
        if let Some(mut overlay) = overlay {
            overlay.apply(&mut local, leaning);
        } else {
            let mut overlay = Overlay::default();
            overlay.apply(&mut local, leaning);
            commands.entity(bone.0).try_insert(overlay);
        }
    }
}
