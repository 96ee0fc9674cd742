//! The stages that games order their systems against.

use bevy::prelude::*;

/// The stages of the cameras, in order. All run in `PostUpdate`, after animation and before
/// transforms are propagated.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// # let mut app = App::new();
/// fn place_marker(camera: Single<&Transform, With<BodyCam>>) { /* … */ }
/// app.add_systems(PostUpdate, place_marker.after(BodyCamSystems::Camera));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyCamSystems {
    /// Leans each [`SpineBone`](crate::SpineBone).
    Spine,
    /// Writes the `Transform` of cameras and of [`RigAnchor`](crate::RigAnchor)s.
    Camera,
    /// Writes the field of view and the lens effects.
    Lens,
}
