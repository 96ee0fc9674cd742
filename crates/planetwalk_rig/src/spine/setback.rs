//! Sets a model back from a wall that its head would be in.
//!
//! A crouch, a sprint or a swimming stroke carries the head out of the walker's capsule, which is all that collides. So
//! a sphere is swept from the capsule's axis to the head, and the whole model gives way by what is blocked.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Solids, SolidsFilter};
use planetwalk_core::{Lineage, Overlays, math::smoothing_factor, moved_in_parent_space};
use planetwalk_movement::{EasedPoses, model::VisibleBody};

use super::{
    SpineBone, SpineState,
    clearance::{HEAD_RADIUS, RECOVERY_TIME},
};
use crate::bones::Bones;

/// A model is not moved by less than this, in metres.
const MIN_SETBACK: f32 = 1e-4;

/// Moves each model away from what blocks its head. It runs before leg IK, which then places the feet.
pub(crate) fn set_models_back(
    mut walkers: Query<
        (Entity, &VisibleBody, &mut SpineState, Option<&CollisionLayers>),
        With<SpineBone>,
    >,
    mut access: ParamSet<((EasedPoses, Bones), Overlays)>,
    solids: Solids,
    time: Res<Time>,
) {
    for (walker, body, mut state, layers) in &mut walkers {
        let (poses, bones) = access.p0();
        let head = state
            .attachment
            .and_then(|it| Some(bones.pose_in_metres(walker, it.bone)?.transform_point3(it.head)));
        let parent = bones.parent_of(body.model).and_then(|it| bones.pose_in_metres(walker, it));
        let (Some(pose), Some(head), Some(parent)) = (poses.get(walker), head, parent) else {
            continue;
        };
        let (rotation, radius) = (bones.world_rotation(walker), HEAD_RADIUS * pose.radius);
        let up = rotation * Vec3::Y;
        let reach = rotation * head.with_y(0.0) + body.nod(&pose);
        let Ok((direction, length)) = Dir3::new_and_length(reach) else { continue };
        let mut blocked = 0.0;
        if length + radius > pose.radius {
            // Between these heights the sweep starts inside the capsule, and so clear of floor and ceiling.
            let [lowest, highest] =
                [pose.capsule_bottom, pose.shoulders].map(|it| (it - pose.position).dot(up));
            let start = pose.position + pose.physics_offset + up * head.y.max(lowest).min(highest);
            let filter = SolidsFilter::for_body(walker, layers);
            blocked = length * (1.0 - solids.free_fraction(start, radius, reach, &filter));
        }
        // A wall pushes the model back immediately, but the model returns smoothly.
        let recovery = smoothing_factor(RECOVERY_TIME, time.delta_secs());
        state.setback = state.setback.lerp(blocked, recovery).max(blocked).min(length);
        if state.setback > MIN_SETBACK {
            let shift =
                Isometry3d::from_translation(rotation.inverse() * direction * -state.setback);
            access.p1().apply(body.model, |local| moved_in_parent_space(parent, local, shift));
        }
    }
}
