//! Rotates each model toward its direction of travel, and cancels its clips' root motion.

use bevy::prelude::*;
use planetwalk_core::{Lineage, Overlays, moved_in_parent_space};
use planetwalk_movement::{EasedPoses, Facing, Walker, model::VisibleBody};

use super::{Locomotion, LocomotionState, bake::yaw_of};
use crate::{bones::Bones, clock::Clock};

/// If the model is turned from its walker's heading by less than this many radians, twisting its upper body back
/// toward that heading is skipped.
const MIN_TWIST_YAW: f32 = 1e-4;
/// The furthest that the view may be from the hips and the chest of a first-person model, in radians. The walker's own
/// limit applies only once per tick, and not to hips that are turned for strafing.
const MAX_VIEW_TWIST: f32 = 68.0_f32.to_radians();
/// How far a biped that crouches without a clip for that bends forward, in radians.
const SQUAT_STOOP: f32 = 0.7;

/// After animation, turns each model to face its walker's front, cancels its clips' root motion, and applies the yaw
/// toward its direction of travel. A biped's upper body is then twisted part of the way back.
pub(crate) fn orient_models(
    models: Query<(Entity, &Locomotion, &LocomotionState)>,
    walkers: Query<(&Walker, &VisibleBody)>,
    mut access: ParamSet<(Bones, Overlays, EasedPoses)>,
    clock: Clock,
) {
    for (model, settings, state) in &models {
        let Some(binding) = &state.binding else {
            continue;
        };
        let (fraction, walker) = (clock.tick_fraction(), binding.walker);
        let yaw = binding.blend.yaw.at(fraction);
        let stoop = SQUAT_STOOP
            * binding.blend.squat(&binding.baked, fraction)
            * (1.0 - binding.leg_override);
        let upper_rotation = Quat::from_rotation_y(yaw * (1.0 - settings.twist))
            * Quat::from_rotation_x(-stoop)
            * Quat::from_rotation_y(-yaw);
        let is_first_person = walkers
            .get(walker)
            .is_ok_and(|(settings, body)| body.is_first_person && settings.facing == Facing::View);
        let pose = is_first_person.then(|| access.p2().get(walker)).flatten();
        let catch_up = pose.map_or(0.0, |pose| {
            let view = pose.frame * Quat::from_rotation_y(pose.look.yaw) * Vec3::NEG_Z;
            let view = yaw_of(access.p0().world_rotation(walker).inverse() * view);
            let [hips, chest] = [yaw, yaw * (1.0 - settings.twist)].map(|part| view - part);
            (hips.max(chest) - MAX_VIEW_TWIST).max(0.0)
                + (hips.min(chest) + MAX_VIEW_TWIST).min(0.0)
        });
        // Moves one bone. `motion` takes the bone's position and returns the rigid transform to apply to the bone.
        // Both are in the walker's local space, in metres.
        let mut move_bone = |bone: Entity, motion: &dyn Fn(Vec3) -> Isometry3d| {
            let bones = access.p0();
            if let Some(parent) =
                bones.parent_of(bone).and_then(|it| bones.pose_in_metres(walker, it))
            {
                let origin = parent.transform_point3(bones.local(bone).translation);
                access
                    .p1()
                    .apply(bone, |local| moved_in_parent_space(parent, local, motion(origin)));
            }
        };
        let toward_travel = Isometry3d::from_rotation(Quat::from_rotation_y(yaw + catch_up));
        move_bone(model, &|origin| {
            toward_travel
                * binding.root_motion.inverse()
                * rotation_about(origin, Quat::from_rotation_y(binding.baked.facing))
        });
        for bone in binding.upper_body.iter().filter(|_| yaw.abs() > MIN_TWIST_YAW || stoop > 0.0) {
            move_bone(*bone, &|origin| rotation_about(origin, upper_rotation));
        }
    }
}

fn rotation_about(pivot: Vec3, rotation: Quat) -> Isometry3d {
    Isometry3d::new(pivot - rotation * pivot, rotation)
}
