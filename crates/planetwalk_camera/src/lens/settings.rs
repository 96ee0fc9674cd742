//! The lens's settings.

use bevy::prelude::*;
use planetwalk_core::settings::{FRACTION, slider};

use super::distortion::LensView;

/// Post-processing that imitates the lens and sensor of a body-worn camera: barrel distortion, colour grading,
/// vignette, film grain, rolling shutter and chromatic aberration. Needs the `render` feature.
///
/// The lens works on the finished picture, after the camera's own tone mapping, grading, vignette and anti-aliasing,
/// and doesn't change those settings. UI is drawn after the lens, and stays undistorted.
///
/// To draw a weapon with a camera of its own, make that a 3D child of this camera that draws over it, with the same
/// viewport and `Msaa`. Such cameras share the lens, which is applied once, after the last of them.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// let clean = (BodyCam::default(), Lens { distortion: 0.2, grain: 0.0, ..default() });
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(LensView)]
#[doc(alias = "post-processing", alias = "fisheye", alias = "film grain")]
pub struct Lens {
    /// Barrel distortion, from 0 to 0.7 on the scale of Unity's HDRP. The picture's corners stay where they are, so its
    /// centre is magnified. Default: 0.5.
    #[reflect(@0.0..=0.7_f32)]
    pub distortion: f32,
    /// The factor on colour saturation. Default: 0.7.
    #[reflect(@0.0..=2.0_f32, @slider(2.0, "×"))]
    pub saturation: f32,
    /// The factor on contrast around mid grey. Default: 0.85.
    #[reflect(@0.1..=2.0_f32, @slider(2.0, "×"))]
    pub contrast: f32,
    /// The darkening of the corners, from 0 to 1 on the scale of Unity's HDRP. Default: 0.28.
    #[reflect(@FRACTION)]
    pub vignette: f32,
    /// The strength of the sensor noise, as a fraction of white. Default: 0.03.
    #[reflect(@FRACTION)]
    pub grain: f32,
    /// The seconds that the sensor takes to read from the top row to the bottom row. This skews the picture while the
    /// camera turns. Default: 0.012.
    #[reflect(@0.0..=0.1_f32, @slider(0.1, "s"))]
    pub rolling_shutter: f32,
    /// The width of colour fringes toward the edges, as a fraction of the picture's size. Default: 0.
    #[reflect(@0.0..=0.2_f32)]
    pub chromatic_aberration: f32,
    /// Whether the exposure adapts to dark and bright places. This makes the camera `Hdr`, and isn't available on the
    /// web. Default: false.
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
    /// This lens with all its effects scaled by `strength`, from 0 for none to 1 for unchanged.
    pub(super) fn scaled(&self, strength: f32) -> Self {
        Self {
            distortion: self.distortion * strength,
            saturation: 1.0.lerp(self.saturation, strength),
            contrast: 1.0.lerp(self.contrast, strength),
            vignette: self.vignette * strength,
            grain: self.grain * strength,
            rolling_shutter: self.rolling_shutter * strength,
            chromatic_aberration: self.chromatic_aberration * strength,
            auto_exposure: self.auto_exposure && strength > 0.0,
        }
    }
}
