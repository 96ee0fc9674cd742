//! Makes the picture look recorded by a cheap wide-angle camera.

mod effects;
mod pass;
mod view;

use bevy::{camera::CameraUpdateSystems, prelude::*};
use planetwalk_core::settings::{SHARE, check, dial};

pub use view::LensView;

use crate::{BodyCamSystems, CameraRig, RecordingOverlay, recording};

/// The lens and sensor of a body camera. UI is drawn after it, and stays straight. It needs the
/// `render` feature.
///
/// It makes its camera `Hdr`, and owns that camera's `Vignette`, `ChromaticAberration`,
/// `AutoExposure` and the sections of its `ColorGrading`. Remove it to have those to yourself.
///
/// A camera that is a child of this one and draws on top of it, such as one for a weapon, shares
/// the lens: it is applied once, after the last of them.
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
    #[reflect(@0.0..=2.0_f32, @dial(2.0, "×"))]
    pub saturation: f32,
    /// The factor on contrast about mid grey. Default: 0.85.
    #[reflect(@0.1..=2.0_f32, @dial(2.0, "×"))]
    pub contrast: f32,
    /// The darkening of the corners, from 0 to 1 on the scale of Unity's HDRP. Default: 0.28.
    #[reflect(@SHARE)]
    pub vignette: f32,
    /// Sensor noise, as a share of white. Default: 0.03.
    #[reflect(@SHARE)]
    pub grain: f32,
    /// The seconds that the sensor takes from the top row to the bottom one, which skews the picture
    /// in a turn. Default: 0.012.
    #[reflect(@0.0..=0.1_f32, @dial(0.1, "s"))]
    pub rolling_shutter: f32,
    /// Colour fringes, as a share of the picture's size. Default: 0.
    #[reflect(@0.0..=0.2_f32)]
    pub chromatic_aberration: f32,
    /// Adapt to dark and bright places. Not on the web. Default: false.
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
    fn scaled(&self, share: f32) -> Self {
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

pub(crate) fn install(app: &mut App) {
    app.register_type::<(Lens, RecordingOverlay)>()
        .configure_sets(
            PostUpdate,
            BodyCamSystems::Lens.before(CameraUpdateSystems).before(bevy::ui::UiSystems::Prepare),
        )
        .add_systems(
            PostUpdate,
            (check::<Lens>, project, effects::apply_lenses, recording::show_captions)
                .chain()
                .in_set(BodyCamSystems::Lens),
        );
    pass::install(app);
}

/// Sets the field of view, and keeps the near plane's corners inside the space that is free of walls.
fn project(mut cameras: Query<(&CameraRig, &mut Projection), Changed<CameraRig>>) {
    for (rig, mut projection) in &mut cameras {
        let (Some(framing), Projection::Perspective(old)) = (rig.framing, &*projection) else {
            continue;
        };
        let half_height = ops::tan(0.5 * framing.fov);
        let corner = Vec3::new(half_height * old.aspect_ratio, half_height, 1.0).length();
        let near = old.near.min(framing.clearance / corner);
        if (old.fov, old.near) != (framing.fov, near) {
            let near_clip_plane = if near == old.near {
                old.near_clip_plane
            } else {
                Vec4::new(0.0, 0.0, -1.0, -near)
            };
            *projection =
                PerspectiveProjection { fov: framing.fov, near, near_clip_plane, ..old.clone() }
                    .into();
        }
    }
}
