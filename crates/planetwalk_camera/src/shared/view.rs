//! The view that the first-person or the third-person camera works out in each frame.

use bevy::prelude::*;
use planetwalk_core::settings::ValidRange;

use super::target::Target;
use crate::third_person::wall_collision::wall_query::WallParams;

/// The vertical fields of view that a camera's settings may have, in radians.
pub(crate) const FOV_RANGE: ValidRange = 0.01..=3.0;

/// A camera's pose, field of view and lens strength for one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CameraView {
    /// The camera's pose in world space.
    pub pose: Transform,
    pub target: Target,
    pub kind: ViewKind,
    /// The vertical field of view in radians, after zoom and before lens distortion.
    pub fov: f32,
    /// How far head bob has lowered the camera, in metres.
    pub bob: f32,
    /// The factor on all lens effects: 1 in first person, 0 in third person, and in between during a blend.
    pub lens_strength: f32,
    /// How fast the view yaws and pitches, in rad/s. The lens's rolling shutter skews the picture by this.
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only the lens reads it"))]
    pub turn_rate: Vec2,
}

/// Which of the two cameras produced a [`CameraView`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum ViewKind {
    FirstPerson,
    /// The view of a `ChaseCam`. It holds the settings that a blend between the two cameras needs, because the blend
    /// back to first person starts only after the `ChaseCam` has been removed.
    ThirdPerson {
        blend_time: f32,
        wall_params: WallParams,
    },
}
