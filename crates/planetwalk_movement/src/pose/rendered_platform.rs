//! Keeps a rendered walker on its rendered platform, however that platform is interpolated or moved between ticks.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{Overlays, math::angle_of};

use super::history::PoseHistory;
use crate::EasedPoses;

/// Avian's interpolated `Transform` is left alone if it is within this many metres and radians of the walker's pose
/// on its rendered platform.
const MIN_CORRECTION: f32 = 1e-3;

/// Overrides, for this frame, the `Transform` of each walker whose carrier is moving.
pub(crate) fn keep_on_rendered_platforms(
    walkers: Query<(Entity, &PoseHistory, Option<&ChildOf>), Without<RigidBodyDisabled>>,
    mut access: ParamSet<((EasedPoses, TransformHelper), Overlays)>,
    mut corrections: Local<Vec<(Entity, Transform)>>,
) {
    let (poses, transforms) = access.p0();
    let mut still_carrier = None;
    for (walker, history, parent) in &walkers {
        let Some(carrier) = history.carrier.filter(|carrier| still_carrier != Some(*carrier))
        else {
            continue;
        };
        if !history.has_carrier_moved && poses.rendered_pose(&carrier) == carrier {
            still_carrier = Some(carrier);
            continue;
        }
        let parent = parent.and_then(|it| transforms.compute_global_transform(it.parent()).ok());
        corrections.extend(poses.body_pose(walker).map(|pose| {
            (
                walker,
                parent.map_or(pose, |parent| GlobalTransform::from(pose).reparented_to(&parent)),
            )
        }));
    }
    let mut overlays = access.p1();
    for (walker, pose) in corrections.drain(..) {
        overlays.apply(walker, |interpolated| {
            let angle = angle_of(pose.rotation * interpolated.rotation.inverse());
            let is_close =
                angle.max(pose.translation.distance(interpolated.translation)) < MIN_CORRECTION;
            if is_close { interpolated } else { pose.with_scale(interpolated.scale) }
        });
    }
}
