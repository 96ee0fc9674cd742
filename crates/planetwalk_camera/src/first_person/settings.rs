//! The body camera's settings.

use bevy::prelude::*;
use planetwalk_core::{
    math::smoothing_time,
    settings::{NON_NEGATIVE, ValidRange, slider},
};

use crate::{CameraRig, CameraShake, Comfort, shake::USUAL_PEAK_TIME};

pub(crate) const FIELD_OF_VIEW: ValidRange = 0.01..=3.0;
pub(crate) const ZOOM: ValidRange = 0.1..=1000.0;

/// A first-person camera worn by the walker that its [`CameraOf`](crate::CameraOf) names.
///
/// It owns the camera's `Transform` and field of view, and pulls the near plane in if that could
/// reach into a wall. With the `render` feature it brings a `Lens`.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// # let player = Entity::PLACEHOLDER;
/// let camera = (BodyCam { lag: 0.1, ..default() }, Comfort::GENTLE, CameraOf(player));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(CameraRig, CameraShake, CameraOffset, Comfort)]
#[cfg_attr(feature = "render", require(crate::Lens))]
pub struct BodyCam {
    /// The smoothing time in seconds with which the camera turns toward the focus. Default: 0.05.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub lag: f32,
    /// The most by which it trails, in radians, or `None` for no limit. Default: 12°.
    #[reflect(@NON_NEGATIVE, @slider(90.0, "°"))]
    pub max_trail: Option<f32>,
    /// How it behaves at rest and in the air. Default: 80°, 0.25° of sway, no bob.
    pub idle: CameraProfile,
    /// How it behaves at walking speed. Default: 80°, 0.4° of sway, 3 cm of bob.
    pub walk: CameraProfile,
    /// How it behaves at running speed. Default: 86°, 0.9° of sway, 4.5 cm of bob.
    pub run: CameraProfile,
    /// The smoothing time in seconds of the blend between those three. Default: 0.2.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub blend_time: f32,
    /// How far a landing dips the camera, in metres for each m/s of impact. Default: 0.015.
    #[reflect(@NON_NEGATIVE, @slider(0.05, "m per m/s"))]
    pub landing_dip: f32,
    /// How far a landing nods the camera, in radians for each m/s of impact. Default: 0.4°.
    #[reflect(@NON_NEGATIVE, @slider(2.0, "° per m/s"))]
    pub landing_nod: f32,
    /// The seconds that a shake takes to reach its peak. Default: 0.07.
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
            shake_time: USUAL_PEAK_TIME,
        }
    }
}

impl BodyCam {
    /// A camera that drifts after the gaze for seconds, without limit: 0.005 of the way in each
    /// frame at 60 fps. It suits a cutscene better than play.
    pub fn drifting() -> Self {
        Self { lag: smoothing_time(0.005, 60.0), max_trail: None, ..default() }
    }

    /// The profile for a [pace](planetwalk_movement::Gait::pace) from 0 to 2.
    pub(crate) fn profile(&self, pace: f32) -> CameraProfile {
        let (from, to, share) = if pace < 1.0 {
            (self.idle, self.walk, pace)
        } else {
            (self.walk, self.run, pace - 1.0)
        };
        CameraProfile {
            fov: from.fov.lerp(to.fov, share),
            sway: from.sway.lerp(to.sway, share),
            bob: from.bob.lerp(to.bob, share),
        }
    }
}

/// How a [`BodyCam`] behaves at one pace. The default is that of [walking](BodyCam::walk).
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct CameraProfile {
    /// The vertical field of view before the lens, in radians. Default at a walk: 80°.
    #[reflect(@FIELD_OF_VIEW, @slider(130.0, "°"))]
    pub fov: f32,
    /// How far the view wanders, in radians. Default at a walk: 0.4°.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "°"))]
    pub sway: f32,
    /// How far the camera sinks at each footstep, in metres. Default at a walk: 0.03.
    #[reflect(@NON_NEGATIVE, @slider(0.15, "m"))]
    pub bob: f32,
}

impl Default for CameraProfile {
    fn default() -> Self {
        BodyCam::default().walk
    }
}

/// A game's own zoom and pose, on top of whatever the [`BodyCam`] does. It applies at once, so ease
/// it yourself. A [`ChaseCam`](crate::ChaseCam) takes only the zoom.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct CameraOffset {
    /// The magnification. It also slows the player's look, and calms the bob and the sway, by as
    /// much. Default: 1.
    #[reflect(@ZOOM, @slider(8.0, "×"))]
    pub zoom: f32,
    /// Metres to the right, up and backward, as the walker looks. The camera still aims at the
    /// focus and stays out of walls. Default: none.
    #[reflect(@slider(1.0, "m"))]
    pub translation: Vec3,
    /// A rotation in the camera's own space. Default: none.
    pub rotation: Quat,
}

impl CameraOffset {
    pub(crate) fn zoomed(&self, fov: f32) -> f32 {
        2.0 * ops::atan(ops::tan(0.5 * fov) / self.zoom)
    }
}

impl Default for CameraOffset {
    fn default() -> Self {
        Self { zoom: 1.0, translation: Vec3::ZERO, rotation: Quat::IDENTITY }
    }
}
