//! Keeps a level's bodies where avian put them, while what they hang from moves.
//!
//! Avian works a nested body's `Transform` out against its parent's `GlobalTransform`, which is a step old
//! unless that parent is a body itself. A crate in a level on a ship would get the ship's move twice.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::WorldPoses;

#[derive(Component)]
pub(crate) struct InMovingParent;

pub(crate) fn keep_in_place(
    bodies: Query<(Entity, &ChildOf, &Position, &Rotation), With<InMovingParent>>,
    mut access: ParamSet<(WorldPoses, Query<&mut Transform>)>,
) {
    for (body, parent, position, rotation) in &bodies {
        let above = access.p0().get(parent.parent()).0;
        let into_parent = above.rotation.inverse();
        let translation = into_parent * (position.0 - above.translation) / above.scale;
        if let Ok(mut local) = access.p1().get_mut(body)
            && translation.is_finite()
        {
            let placed =
                local.with_translation(translation).with_rotation(into_parent * rotation.0);
            local.set_if_neq(placed);
        }
    }
}
