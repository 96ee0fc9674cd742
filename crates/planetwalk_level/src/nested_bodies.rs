//! Keeps a level's rigid bodies where avian simulated them while their parent entity moves.
//!
//! Avian computes a nested body's `Transform` relative to its parent's `GlobalTransform`, which is one step old unless
//! the parent is a rigid body itself. Without a correction, a crate in a level on a ship would get the ship's movement
//! twice.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::WorldPoses;

/// Marks a level's rigid body that has an ancestor which may move.
#[derive(Component)]
pub(crate) struct InMovingParent;

/// Recomputes each marked body's `Transform` from its physics pose and its parent's current pose.
pub(crate) fn correct_transforms(
    bodies: Query<(Entity, &ChildOf, &Position, &Rotation), With<InMovingParent>>,
    mut access: ParamSet<(WorldPoses, Query<&mut Transform>)>,
) {
    for (body, parent, position, rotation) in &bodies {
        let parent_pose = access.p0().get(parent.parent()).0;
        let into_parent = parent_pose.rotation.inverse();
        let translation = into_parent * (position.0 - parent_pose.translation) / parent_pose.scale;
        if let Ok(mut local) = access.p1().get_mut(body)
            && translation.is_finite()
        {
            let corrected =
                local.with_translation(translation).with_rotation(into_parent * rotation.0);
            local.set_if_neq(corrected);
        }
    }
}
