//! Places on the rig to hang things from.

use bevy::prelude::*;

use crate::CameraRig;

/// Makes a child of a camera follow its walker's gaze or spine. Hang things from it as its own
/// children. A plain child of the camera gets the camera's lag, bob and shake.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// # let torch = Transform::from_xyz(0.2, -0.2, 0.0);
/// // The beam leads, and the picture follows it.
/// let camera = (BodyCam::default(), children![(RigAnchor::Gaze, children![torch])]);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[require(Transform)]
#[cfg_attr(feature = "render", require(Visibility))]
#[non_exhaustive]
pub enum RigAnchor {
    /// At the eye, pointing along the gaze and rolled by the lean, with no lag, bob or shake.
    Gaze,
    /// At the eye, leaning with the spine and heading as the walker does, but never pitched.
    Spine,
}

pub(crate) fn place_anchors(
    mut anchors: Query<(&RigAnchor, &ChildOf, &mut Transform)>,
    rigs: Query<&CameraRig>,
) {
    for (anchor, parent, mut transform) in &mut anchors {
        let Some(framing) = rigs.get(parent.parent()).ok().and_then(|rig| rig.framing) else {
            continue;
        };
        let target = framing.target;
        let (eye, heading, lean) = (target.walker())
            .map_or((target.position, target.frame, 0.0), |it| (it.eye, it.heading, it.lean));
        let upright = match anchor {
            RigAnchor::Gaze => target.frame * target.look.unwrap_or_default().rotation(),
            RigAnchor::Spine => heading,
        };
        let to_camera = framing.pose.rotation.inverse();
        transform.translation = to_camera * (eye - framing.pose.translation);
        transform.rotation = to_camera * upright * Quat::from_rotation_z(-lean);
    }
}
