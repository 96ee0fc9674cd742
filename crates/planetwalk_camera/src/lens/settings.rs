//! The lens's settings.

use bevy::prelude::*;
use planetwalk_core::settings::{FRACTION, slider};

use super::LensView;

/// The lens and sensor of a body camera. UI is drawn after it, and stays straight. It needs the
/// `render` feature.
///
/// It works on the finished picture, after the camera's own tone mapping, grading, vignette and
/// anti-aliasing, and leaves those as they are.
///
/// A 3D camera that is a child of this one and draws over it, with the same viewport and `Msaa`, shares
/// the lens: it is applied once, after the last of them. That is for a weapon.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// let clean = (BodyCam::default(), Lens { distortion: 0.2, grain: 0.0, ..default() });
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(LensView)]
pub struct Lens {
    /// Barrel distortion, from 0 to 0.7 on the scale of Unity's HDRP. The corners stay where they
    /// are, so the middle is magnified. Default: 0.5.
    #[reflect(@0.0..=0.7_f32)]
    pub distortion: f32,
    /// The factor on saturation. Default: 0.7.
    #[reflect(@0.0..=2.0_f32, @slider(2.0, "×"))]
    pub saturation: f32,
    /// The factor on contrast about mid grey. Default: 0.85.
    #[reflect(@0.1..=2.0_f32, @slider(2.0, "×"))]
    pub contrast: f32,
    /// The darkening of the corners, from 0 to 1 on the scale of Unity's HDRP. Default: 0.28.
    #[reflect(@FRACTION)]
    pub vignette: f32,
    /// Sensor noise, as a share of white. Default: 0.03.
    #[reflect(@FRACTION)]
    pub grain: f32,
    /// The seconds that the sensor takes from the top row to the bottom one, which skews the picture
    /// in a turn. Default: 0.012.
    #[reflect(@0.0..=0.1_f32, @slider(0.1, "s"))]
    pub rolling_shutter: f32,
    /// Colour fringes, as a share of the picture's size. Default: 0.
    #[reflect(@0.0..=0.2_f32)]
    pub chromatic_aberration: f32,
    /// Adapt to dark and bright places. This makes the camera `Hdr`. Not on the web. Default: false.
    pub auto_exposure: bool,
}

impl Default for Lens {
    fn default() -> Self {
        Self {
            distortion: 0.5,
            saturation: 0.7,
            contrast: 0.85,
            vignette: 0.28,
            grain: 0.03,
            rolling_shutter: 0.012,
            chromatic_aberration: 0.0,
            auto_exposure: false,
        }
    }
}

impl Lens {
    /// The lens with all its effects scaled by `share`.
    pub(super) fn scaled(&self, share: f32) -> Self {
        Self {
            distortion: self.distortion * share,
            saturation: 1.0.lerp(self.saturation, share),
            contrast: 1.0.lerp(self.contrast, share),
            vignette: self.vignette * share,
            grain: self.grain * share,
            rolling_shutter: self.rolling_shutter * share,
            chromatic_aberration: self.chromatic_aberration * share,
            auto_exposure: self.auto_exposure && share > 0.0,
        }
    }
}
