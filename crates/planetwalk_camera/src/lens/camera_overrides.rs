//! Temporarily overrides the HDR, auto-exposure and tone mapping of cameras for a lens, and restores them afterward.

use bevy::{
    camera::Hdr,
    core_pipeline::tonemapping::Tonemapping,
    post_process::{auto_exposure::AutoExposure, bloom::Bloom},
    prelude::*,
};

/// The settings that a lens requires of one camera.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct CameraRequirements {
    /// Whether the camera must be `Hdr`. Cameras can draw over each other only if all or none of them are `Hdr`.
    pub hdr: bool,
    /// Whether the camera must have `AutoExposure`.
    pub auto_exposure: bool,
    /// Whether the camera's tone mapping must be off, because a later camera tone-maps the whole picture.
    pub no_tonemapping: bool,
}

/// Records what a lens has changed on a camera, so that it can be undone without removing what the game put there.
#[derive(Component)]
pub(super) struct CameraOverrides {
    pub required: CameraRequirements,
    /// Whether the lens inserted the camera's `Hdr`.
    pub added_hdr: bool,
    /// Whether the lens inserted the camera's `AutoExposure`.
    added_auto_exposure: bool,
    /// The game's own tone mapping, if the lens has turned it off.
    original_tonemapping: Option<Tonemapping>,
}

/// Undoes the camera's previous overrides, and then overrides each camera setting that doesn't meet `required`.
pub(super) fn apply_overrides(mut camera: EntityWorldMut, required: CameraRequirements) {
    if let Some(old) = camera.take::<CameraOverrides>() {
        if old.added_auto_exposure {
            camera.remove::<AutoExposure>();
        }
        // Keep `Hdr` if the game has added bloom in the meantime, because bloom needs it.
        if old.added_hdr && !camera.contains::<Bloom>() {
            camera.remove::<Hdr>();
        }
        // Restore the tone mapping, unless the game has chosen another one in the meantime.
        if let Some(original) =
            old.original_tonemapping.filter(|_| camera.get() == Some(&Tonemapping::None))
        {
            camera.insert(original);
        }
    }
    if required == CameraRequirements::default() {
        return;
    }
    let overrides = CameraOverrides {
        required,
        added_hdr: required.hdr && !camera.contains::<Hdr>(),
        added_auto_exposure: required.auto_exposure && !camera.contains::<AutoExposure>(),
        original_tonemapping: camera.get().copied().filter(|_| required.no_tonemapping),
    };
    if overrides.added_hdr {
        camera.insert(Hdr);
    }
    if overrides.added_auto_exposure {
        camera.insert(AutoExposure::default());
    }
    if overrides.original_tonemapping.is_some() {
        camera.insert(Tonemapping::None);
    }
    camera.insert(overrides);
}
