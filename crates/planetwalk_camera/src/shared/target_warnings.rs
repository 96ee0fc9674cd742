//! Warns of a camera that has nothing to show.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_core::{SettingError, Warnings};
use planetwalk_movement::Walker;

use crate::{BodyCam, CameraOf, ChaseCam};

pub(crate) fn check_targets(
    cameras: Query<
        (Entity, &CameraOf, Has<ChaseCam>, Has<BodyCam>),
        (Changed<CameraOf>, Allow<Disabled>),
    >,
    targets: Query<Has<Walker>, (With<Transform>, Allow<Disabled>)>,
    warnings: Warnings,
) {
    for (camera, &CameraOf(target), is_chasing, is_worn) in &cameras {
        let lacks = match targets.get(target) {
            Err(_) if is_chasing => "Transform",
            Err(_) | Ok(false) if is_worn && !is_chasing => "Walker",
            _ => continue,
        };
        let advice = format!(
            "Give `CameraOf` the entity with the `{lacks}`. Until then the camera stays put."
        );
        let fault = SettingError::new("", format!("names {target}, which has no `{lacks}`"));
        warnings.once::<CameraOf>(camera, fault, &advice);
    }
}
