//! The zoom and the pose offset that a game adds to a camera.

use bevy::prelude::*;
use planetwalk_core::settings::{ValidRange, slider};

/// The magnifications that [`CameraOffset::zoom`] may have.
pub(crate) const ZOOM_RANGE: ValidRange = 0.1..=1000.0;

/// A game's own zoom and pose offset, as for aiming down sights, on top of whatever the [`BodyCam`](crate::BodyCam)
/// does. Changes apply immediately, so smooth them yourself. A [`ChaseCam`](crate::ChaseCam) uses only the zoom.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_camera::body_cam"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[doc(alias = "aim down sights")]
pub struct CameraOffset {
    /// The magnification. Zooming in also divides the player's look sensitivity, the head bob, the sway and the roll
    /// of the obstacle lean by this factor. Default: 1.
    #[reflect(@ZOOM_RANGE, @slider(8.0, "×"))]
    pub zoom: f32,
    /// Moves the camera right, up and backward, in metres, relative to where the walker looks. The camera still aims
    /// at the point that the walker looks at, and stays out of walls. Default: none.
    #[reflect(@slider(1.0, "m"))]
    pub translation: Vec3,
    /// An extra rotation in the camera's own space. Default: none.
    pub rotation: Quat,
}

impl CameraOffset {
    /// The field of view that magnifies the picture of `fov` by the zoom. Both angles are in radians.
    pub(crate) fn zoomed_fov(&self, fov: f32) -> f32 {
        2.0 * ops::atan(ops::tan(0.5 * fov) / self.zoom)
    }
}

impl Default for CameraOffset {
    fn default() -> Self {
        Self { zoom: 1.0, translation: Vec3::ZERO, rotation: Quat::IDENTITY }
    }
}
