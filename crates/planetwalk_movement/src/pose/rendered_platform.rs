//! Keeps a rendered walker on its rendered platform, however that platform is interpolated or moved between ticks.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::avian_compat::Interpolation;
use planetwalk_core::Overlay;

use super::history::PoseHistory;
use crate::{EasedPoses, Suspended, platform::coupling::CarrierPose, stance::shape::BodyShape};

/// Avian's interpolated `Transform` is left alone if it is within this many metres and radians of the walker's pose
/// on its rendered platform.
const MIN_CORRECTION: f32 = 1e-3;

/// Overrides, for this frame, the `Transform` of each walker whose carrier is moving.
pub(crate) fn keep_on_rendered_platforms(
    walkers: Query<
        (Entity, &PoseHistory, &BodyShape, Interpolation, Option<&ChildOf>),
        (Without<RigidBodyDisabled>, Without<Suspended>),
    >,
    mut access: ParamSet<(
        (EasedPoses, TransformHelper, Query<&Transform>),
        Query<(&mut Transform, &mut Overlay)>,
    )>,
    mut corrections: Local<Vec<(Entity, Transform)>>,
) {
    let (poses, transforms, locals) = access.p0();
    // Most walkers have the same carrier, so this keeps the latest one with its rendered pose.
    let mut latest: Option<(CarrierPose, CarrierPose)> = None;
    walkers.iter().for_each(|(walker, history, shape, interpolation, parent)| {
        let Some(carrier) = &history.carrier else {
            return;
        };
        latest.take_if(|(known, _)| known != carrier);
        let (_, rendered) = latest.get_or_insert_with(|| (*carrier, poses.rendered_pose(carrier)));
        if !history.has_carrier_moved && rendered == carrier {
            return;
        }
        let (Some(mut sample), Ok(local)) =
            (poses.between_ticks(history, &interpolation), locals.get(walker))
        else {
            return;
        };
        history.put_on_carrier(&mut sample, Some(rendered), shape.standing.feet);
        let rotation = (sample.frame * Quat::from_rotation_y(sample.body_yaw)).normalize();
        let pose = Transform::from_translation(sample.position).with_rotation(rotation);
        let parent = parent.and_then(|it| transforms.compute_global_transform(it.parent()).ok());
        let pose = parent.map_or(pose, |parent| GlobalTransform::from(pose).reparented_to(&parent));
        let angle = 2.0 * (pose.rotation * local.rotation.inverse()).xyz().length();
        if angle.max(pose.translation.distance(local.translation)) >= MIN_CORRECTION
            && pose.is_finite()
        {
            corrections.push((walker, pose.with_scale(local.scale)));
        }
    });
    let mut overlays = access.p1();
    for (walker, pose) in corrections.drain(..) {
        if let Ok((mut transform, mut overlay)) = overlays.get_mut(walker) {
            overlay.apply(&mut transform, pose);
        }
    }
}
