//! Draws a walker on its ground, however that ground is eased or moved between ticks.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{Overlays, math::angle_of};

use super::{EasedPoses, history::PoseHistory};

/// A walker that is drawn less than this many metres or radians off is left to avian's easing.
const CLOSE_ENOUGH: f32 = 1e-3;

pub(crate) fn keep_to_drawn_ground(
    walkers: Query<(Entity, &PoseHistory, Option<&ChildOf>), Without<RigidBodyDisabled>>,
    mut access: ParamSet<((EasedPoses, TransformHelper), Overlays)>,
    mut wanted: Local<Vec<(Entity, Transform)>>,
) {
    let (poses, transforms) = access.p0();
    let mut still_ground = None;
    for (walker, history, parent) in &walkers {
        let Some(ride) = history.ride.filter(|ride| still_ground != Some(*ride)) else {
            continue;
        };
        if !history.was_carried && poses.drawn_frame(&ride) == (ride.position, ride.rotation) {
            still_ground = Some(ride);
            continue;
        }
        let parent = parent.and_then(|it| transforms.compute_global_transform(it.parent()).ok());
        wanted.extend(poses.body_pose(walker).map(|pose| {
            (
                walker,
                parent.map_or(pose, |parent| GlobalTransform::from(pose).reparented_to(&parent)),
            )
        }));
    }
    let mut drawn = access.p1();
    for (walker, pose) in wanted.drain(..) {
        drawn.show(walker, |eased| {
            let turn = angle_of(pose.rotation * eased.rotation.inverse());
            let is_close = turn.max(pose.translation.distance(eased.translation)) < CLOSE_ENOUGH;
            if is_close { eased } else { pose.with_scale(eased.scale) }
        });
    }
}
