//! Warns about a camera whose target it can't follow.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_core::{SettingError, Warnings};
use planetwalk_movement::WalkerState;

use crate::{BodyCam, CameraOf, ChaseCam};

/// Logs a warning when a new `CameraOf` names an entity that lacks what the camera needs: a `Transform` for a
/// `ChaseCam`, or a `Walker` for a `BodyCam`. A `BodyCam` also follows what used to be a walker.
pub(crate) fn warn_about_unusable_targets(
    cameras: Query<
        (Entity, &CameraOf, Has<ChaseCam>, Has<BodyCam>),
        (Changed<CameraOf>, Allow<Disabled>),
    >,
    targets: Query<Has<WalkerState>, (With<Transform>, Allow<Disabled>)>,
    warnings: Warnings,
) {
    for (camera, &CameraOf(target), has_chase_cam, has_body_cam) in &cameras {
        let missing = match targets.get(target) {
            Err(_) if has_chase_cam => "Transform",
            Err(_) | Ok(false) if has_body_cam && !has_chase_cam => "Walker",
            _ => continue,
        };
        let advice = format!(
            "Give `CameraOf` the entity with the `{missing}`. Until then the camera stays put."
        );
        let error = SettingError::new("", format!("names {target}, which has no `{missing}`"));
        warnings.once::<CameraOf>(camera, error, &advice);
    }
}
