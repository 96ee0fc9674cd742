//! The system sets that games order their own systems against.

use bevy::prelude::*;

/// The system sets of both the first-person and the third-person camera, in order. All run in `PostUpdate`, after
/// animation and before transforms are propagated.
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
    /// Applies each walker's lean to its `SpineBone`.
    Spine,
    /// Writes the `Transform` of cameras and of [`RigAnchor`](crate::RigAnchor)s.
    Camera,
    /// Writes the field of view and the lens effects.
    Lens,
    /// An empty set for a game's systems that place UI over things in the world, such as name tags. Here the camera's
    /// `GlobalTransform`, projection and lens are up to date, and the UI is not laid out yet. Other entities'
    /// `GlobalTransform`s are a frame old, so use Bevy's `TransformHelper` to find where a moving entity is.
    Markers,
}
