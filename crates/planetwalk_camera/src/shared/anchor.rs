//! Attachment points on a camera, for things like a torch or a weapon.

use bevy::prelude::*;

use super::camera_rig::CameraRig;

/// An attachment point for a torch or a weapon. Put it on a child of a camera, and that child follows the walker's
/// gaze (its line of sight) or its spine. Spawn the things to attach as children of the anchor.
///
/// A plain child of the camera, with no anchor, gets the camera's look lag, head bob and camera shake instead.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// # let torch = Transform::from_xyz(0.2, -0.2, 0.0);
/// // The torch turns with the mouse immediately, and the camera lags behind it.
/// let camera = (BodyCam::default(), children![(RigAnchor::Gaze, children![torch])]);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_camera::anchor"]
#[reflect(Component)]
#[require(Transform)]
#[cfg_attr(feature = "render", require(Visibility))]
#[non_exhaustive]
#[doc(alias = "socket", alias = "attachment point")]
pub enum RigAnchor {
    /// Sits at the eye, points along the line of sight and rolls with the lean, with no lag, head bob or camera shake.
    Gaze,
    /// Sits at the eye, faces the walker's heading and rolls with the lean, but never pitches up or down.
    Spine,
}

/// Sets each anchor's `Transform`, relative to its parent camera, so that the anchor is at the target's eye.
pub(crate) fn place_anchors(
    mut anchors: Query<(&RigAnchor, &ChildOf, &mut Transform)>,
    rigs: Query<&CameraRig>,
) {
    for (anchor, parent, mut transform) in &mut anchors {
        let Some(view) = rigs.get(parent.parent()).ok().and_then(|rig| rig.view) else {
            continue;
        };
        let target = view.target;
        let (eye, heading, lean) = (target.walker())
            .map_or((target.position, target.reference_frame, 0.0), |it| {
                (it.eye, it.heading, it.lean)
            });
        let upright = match anchor {
            RigAnchor::Gaze => target.reference_frame * target.look.unwrap_or_default().rotation(),
            RigAnchor::Spine => heading,
        };
        let to_camera = view.pose.rotation.inverse();
        transform.translation = to_camera * (eye - view.pose.translation);
        transform.rotation = to_camera * upright * Quat::from_rotation_z(-lean);
    }
}
