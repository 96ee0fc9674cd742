//! The first-person camera's settings.

use bevy::prelude::*;
use planetwalk_core::{
    math::smoothing_time,
    settings::{NON_NEGATIVE, slider},
};

use crate::{
    CameraOffset, CameraRig, CameraShake, Comfort,
    shared::{shake::DEFAULT_PEAK_TIME, view::FOV_RANGE},
};

/// A first-person camera with head bob, sway, lean and landing shake, as if worn on the body of the walker that its
/// [`CameraOf`](crate::CameraOf) names. Needs `BodyCamPlugin`.
///
/// This component controls the camera's `Transform` and field of view. It also moves the near plane closer if the
/// plane could clip into a wall. With the `render` feature, it adds a `Lens` for the look of a wide-angle recording.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// # let player = Entity::PLACEHOLDER;
/// let camera = (BodyCam { lag: 0.1, ..default() }, Comfort::GENTLE, CameraOf(player));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_camera::body_cam"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(CameraRig, CameraShake, CameraOffset, Comfort)]
#[cfg_attr(feature = "render", require(crate::Lens))]
#[doc(alias = "first-person camera", alias = "FPS camera", alias = "head bob")]
pub struct BodyCam {
    /// The smoothing time in seconds with which the camera follows the walker's look direction. Default: 0.05.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub lag: f32,
    /// The largest angle by which the camera lags behind the look direction, in radians, or `None` for no limit.
    /// Default: 12°.
    #[reflect(@NON_NEGATIVE, @slider(90.0, "°"))]
    pub max_trail: Option<f32>,
    /// The field of view, sway and head bob at rest and in the air. Default: 80°, 0.25° of sway, no bob.
    pub idle: CameraProfile,
    /// The field of view, sway and head bob at walking speed. Default: 80°, 0.4° of sway, 3 cm of bob.
    pub walk: CameraProfile,
    /// The field of view, sway and head bob at running speed. Default: 86°, 0.9° of sway, 4.5 cm of bob.
    pub run: CameraProfile,
    /// The smoothing time in seconds of the blend between the idle, walk and run profiles. Default: 0.2.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub blend_time: f32,
    /// How far a landing lowers the camera, in metres for each m/s of impact speed. Default: 0.015.
    #[reflect(@NON_NEGATIVE, @slider(0.05, "m per m/s"))]
    pub landing_dip: f32,
    /// How far a landing pitches the camera down, in radians for each m/s of impact speed. Default: 0.4°.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "° per m/s"))]
    pub landing_nod: f32,
    /// The seconds that a camera shake takes to reach its peak. Default: 0.07.
    #[reflect(@0.001..=10.0_f32, @slider(0.3, "s"))]
    pub shake_time: f32,
}

impl Default for BodyCam {
    fn default() -> Self {
        let profile = |fov: f32, sway: f32, bob| CameraProfile {
            fov: fov.to_radians(),
            sway: sway.to_radians(),
            bob,
        };
        Self {
            lag: 0.05,
            max_trail: Some(12.0_f32.to_radians()),
            idle: profile(80.0, 0.25, 0.0),
            walk: profile(80.0, 0.4, 0.03),
            run: profile(86.0, 0.9, 0.045),
            blend_time: 0.2,
            landing_dip: 0.015,
            landing_nod: 0.4_f32.to_radians(),
            shake_time: DEFAULT_PEAK_TIME,
        }
    }
}

impl BodyCam {
    /// A camera that drifts after the look direction for seconds, with no limit on the angle. It closes 0.5 % of the
    /// gap in each frame at 60 fps, which suits a cutscene better than play.
    pub fn drifting() -> Self {
        Self { lag: smoothing_time(0.005, 60.0), max_trail: None, ..default() }
    }

    /// Interpolates between the profiles. `gait_blend` is 0 for idle, 1 for walking and 2 for running.
    pub(crate) fn profile(&self, gait_blend: f32) -> CameraProfile {
        let (from, to, fraction) = if gait_blend < 1.0 {
            (self.idle, self.walk, gait_blend)
        } else {
            (self.walk, self.run, gait_blend - 1.0)
        };
        CameraProfile {
            fov: from.fov.lerp(to.fov, fraction),
            sway: from.sway.lerp(to.sway, fraction),
            bob: from.bob.lerp(to.bob, fraction),
        }
    }
}

/// The field of view, sway and head bob of a [`BodyCam`] at one speed: idle, walking or running. The default is the
/// [walking](BodyCam::walk) profile.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_camera::body_cam"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[doc(alias = "head bob", alias = "view bob")]
pub struct CameraProfile {
    /// The vertical field of view in radians, before lens distortion. Default at a walk: 80°.
    #[reflect(@FOV_RANGE, @slider(130.0, "°"))]
    pub fov: f32,
    /// How far the view drifts and rocks from side to side, in radians. Default at a walk: 0.4°.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "°"))]
    pub sway: f32,
    /// The head bob: how far the camera sinks at each footstep, in metres. Default at a walk: 0.03.
    #[reflect(@NON_NEGATIVE, @slider(0.15, "m"))]
    pub bob: f32,
}

impl Default for CameraProfile {
    fn default() -> Self {
        BodyCam::default().walk
    }
}
