//! Rotates each model toward its direction of travel, and cancels its clips' root motion.

use bevy::prelude::*;
use planetwalk_core::{Lineage, Overlays, moved_in_parent_space};

use super::{Locomotion, LocomotionState};
use crate::{bones::Bones, clock::Clock};

/// If the model is turned from its walker's heading by less than this many radians, twisting its upper body back
/// toward that heading is skipped.
const MIN_TWIST_YAW: f32 = 1e-4;

/// After animation, turns each model to face its walker's front, cancels its clips' root motion, and applies the yaw
/// toward its direction of travel. A biped's upper body is then twisted part of the way back.
pub(crate) fn orient_models(
    models: Query<(Entity, &Locomotion, &LocomotionState)>,
    mut access: ParamSet<(Bones, Overlays)>,
    clock: Clock,
) {
    for (model, settings, state) in &models {
        let Some(binding) = &state.binding else {
            continue;
        };
        let yaw = binding.blend.yaw.at(clock.tick_fraction());
        // Moves one bone. `motion` takes the bone's position and returns the rigid transform to apply to the bone.
        // Both are in the walker's local space, in metres.
        let mut move_bone = |bone: Entity, motion: &dyn Fn(Vec3) -> Isometry3d| {
            let bones = access.p0();
            if let Some(parent) =
                bones.parent_of(bone).and_then(|it| bones.pose_in_metres(binding.walker, it))
            {
                let origin = parent.transform_point3(bones.local(bone).translation);
                access
                    .p1()
                    .apply(bone, |local| moved_in_parent_space(parent, local, motion(origin)));
            }
        };
        let toward_travel = Isometry3d::from_rotation(Quat::from_rotation_y(yaw));
        move_bone(model, &|origin| {
            toward_travel
                * binding.root_motion.inverse()
                * rotation_about(origin, binding.baked.facing)
        });
        for bone in binding.upper_body.iter().filter(|_| yaw.abs() > MIN_TWIST_YAW) {
            move_bone(*bone, &|origin| {
                rotation_about(origin, Quat::from_rotation_y(-yaw * settings.twist))
            });
        }
    }
}

fn rotation_about(pivot: Vec3, rotation: Quat) -> Isometry3d {
    Isometry3d::new(pivot - rotation * pivot, rotation)
}
