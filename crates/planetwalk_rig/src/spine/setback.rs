//! Sets a model back from a wall that its head would be in.
//!
//! A crouch, a sprint or a swimming stroke carries the head out of the walker's capsule, which is all that collides, and
//! a large head sticks out of it anyway. So the whole model gives way horizontally:
//!
//! 1. Under a first-person camera, by as much as the camera is held back to stay inside the walker's collider. The
//!    camera would otherwise be in the model's back.
//! 2. From each wall, until the spheres around the head are clear of it.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{ConvexPart, QueryRegion, Solids, SolidsFilter};
use planetwalk_core::{Lineage, Overlays, math::smoothing_factor, moved_in_parent_space};
use planetwalk_movement::{EasedPoses, model::VisibleBody};

use super::{
    SpineBone, SpineState,
    clearance::{BodySphere, BodySpheres, HEAD_RADIUS, RECOVERY_TIME},
};
use crate::bones::Bones;

/// A model is not moved by less than this, in metres.
const MIN_SETBACK: f32 = 1e-4;
/// A surface is a floor or a ceiling if the horizontal part of its normal is shorter than this. A model would have to
/// move too far to get clear of it.
const MIN_WALL_SINE: f32 = 0.5;

/// The components of a walker whose model may be set back.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct WalkerWithModel {
    walker: Entity,
    body: &'static VisibleBody,
    state: &'static mut SpineState,
    collider: Option<&'static Collider>,
    layers: Option<&'static CollisionLayers>,
}

/// Moves each model away from what blocks its head. It runs before leg IK, which then places the feet.
pub(crate) fn set_models_back(
    mut walkers: Query<WalkerWithModel, With<SpineBone>>,
    mut access: ParamSet<((EasedPoses, Bones), Overlays)>,
    solids: Solids,
    time: Res<Time>,
) {
    for WalkerWithModelItem { walker, body, mut state, collider, layers } in &mut walkers {
        let (poses, bones) = access.p0();
        let head_and_eye = state.attachment.and_then(|it| {
            let spine = bones.pose_in_metres(walker, it.bone)?;
            Some([it.head, it.eye].map(|point| spine.transform_point3(point)))
        });
        let parent = bones.parent_of(body.model).and_then(|it| bones.pose_in_metres(walker, it));
        let (Some(pose), Some([head, eye]), Some(parent)) =
            (poses.get(walker), head_and_eye, parent)
        else {
            continue;
        };
        let rotation = bones.world_rotation(walker);
        let up = rotation * Vec3::Y;

        let mut wanted = Vec3::ZERO;
        if body.is_first_person {
            let camera = body.camera_position(&pose, pose.position + rotation * eye);
            wanted = (pose.confine_eye(camera, collider) - camera).reject_from_normalized(up);
        }
        // A wall pushes the model back immediately, but the model returns smoothly.
        let recovery = smoothing_factor(RECOVERY_TIME, time.delta_secs());
        let mut setback = (rotation * state.setback).lerp(wanted, recovery);

        let offset = rotation * head + body.nod(&pose);
        let mut spheres =
            BodySpheres::from_slice(&[BodySphere { offset, radius: HEAD_RADIUS * pose.radius }]);
        if let Some(shape) = &state.head_shape {
            let to_world =
                Mat3A::from_quat(rotation) * Mat3A::from_diagonal(bones.world_scale(walker));
            spheres.extend(shape.posed(&bones, walker, to_world));
        }
        let sticks_out = |it: &BodySphere| {
            (it.offset + setback).reject_from_normalized(up).length() + it.radius > pose.radius
        };
        if spheres.iter().any(sticks_out) {
            // Between these heights the axis is inside the capsule, and so on the open side of every wall.
            let [lowest, highest] =
                [pose.capsule_bottom, pose.shoulders].map(|it| (it - pose.position).dot(up));
            let neck = up * head.y.max(lowest).min(highest);
            spheres.iter_mut().for_each(|it| it.offset -= neck);
            let extent =
                spheres.iter().map(|it| it.offset.length() + it.radius).fold(0.0, f32::max);
            let origin = pose.position + pose.physics_offset + neck;
            let region = QueryRegion::along(origin, Vec3::ZERO, setback, extent);
            solids.for_each_part(&region, &SolidsFilter::for_body(walker, layers), |part| {
                setback += push_from(&part, &spheres, setback, up);
            });
            setback = setback.clamp_length_max(extent);
        }

        state.setback = if setback.is_finite() { rotation.inverse() * setback } else { Vec3::ZERO };
        if state.setback.length() > MIN_SETBACK {
            let shift = Isometry3d::from_translation(state.setback);
            access.p1().apply(body.model, |local| moved_in_parent_space(parent, local, shift));
        }
    }
}

/// The horizontal displacement that takes `spheres` out of `part`, after they have been moved by `setback`. The part and
/// the spheres are relative to the walker's neck.
fn push_from(part: &ConvexPart, spheres: &[BodySphere], setback: Vec3, up: Vec3) -> Vec3 {
    // The part lies wholly behind this plane, whichever side of a thin wall a sphere has got to.
    let plane = part.nearest(Vec3::ZERO, up);
    let horizontal = plane.normal.reject_from_normalized(up);
    if horizontal.length() < MIN_WALL_SINE {
        return Vec3::ZERO;
    }
    let depth = spheres.iter().fold(0.0, |deepest: f32, sphere| {
        let center = sphere.offset + setback;
        let behind_plane = sphere.radius - plane.distance - center.dot(plane.normal);
        if behind_plane <= deepest {
            return deepest;
        }
        // A sphere may reach past the plane beside the part, as past a door frame.
        let (direction, length) = Dir3::new_and_length(center).unwrap_or((Dir3::Y, 0.0));
        let gap = part.nearest_to_segment(Vec3::ZERO, *direction, length).distance;
        let depth =
            if gap > MIN_SETBACK { behind_plane.min(sphere.radius - gap) } else { behind_plane };
        deepest.max(depth)
    });
    horizontal * (depth / horizontal.length_squared())
}
