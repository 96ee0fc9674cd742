//! The stages that games order their systems against.

use bevy::prelude::*;

/// The stages of the cameras, in order. All run in `PostUpdate`, after animation and before
/// transforms are propagated.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// # let mut app = App::new();
/// fn place_marker(camera: Single<(&Camera, &GlobalTransform), With<BodyCam>>) { /* … */ }
/// app.add_systems(PostUpdate, place_marker.in_set(BodyCamSystems::Markers));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyCamSystems {
    /// Leans each `SpineBone`.
    Spine,
    /// Writes the `Transform` of cameras and of [`RigAnchor`](crate::RigAnchor)s.
    Camera,
    /// Writes the field of view and the lens effects.
    Lens,
    /// Empty. Systems go here to place UI over things in the world: the camera's `GlobalTransform`,
    /// projection and lens are this frame's, and the UI is not laid out yet. Other `GlobalTransform`s
    /// are a frame old, so ask Bevy's `TransformHelper` where a thing that moves is.
    Markers,
}
