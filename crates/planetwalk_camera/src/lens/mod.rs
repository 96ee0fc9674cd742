//! Makes the picture look recorded by a cheap wide-angle camera.

mod effects;
mod loans;
mod pass;
mod settings;
mod uniform;
mod view;

use bevy::{camera::CameraUpdateSystems, prelude::*};
use planetwalk_core::settings::{RegisterTunable, add_presets, validate};

pub use settings::Lens;
pub use view::LensView;

use crate::{BodyCamSystems, CameraRig, RecordingOverlay, recording};

pub(crate) fn register(app: &mut App) {
    app.register_tunable::<Lens>("Camera").register_tunable::<RecordingOverlay>("Camera");
    let camcorder = Lens {
        distortion: 0.25,
        grain: 0.08,
        chromatic_aberration: 0.02,
        rolling_shutter: 0.03,
        ..default()
    };
    add_presets(app, [("Body camera", default()), ("Camcorder", camcorder)]);
}

pub(crate) fn install(app: &mut App) {
    app.configure_sets(
        PostUpdate,
        (
            BodyCamSystems::Lens,
            CameraUpdateSystems,
            BodyCamSystems::Markers,
            bevy::ui::UiSystems::Prepare,
        )
            .chain(),
    )
    .add_systems(
        PostUpdate,
        (validate::<Lens>, project, effects::apply_lenses, recording::show_captions)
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
        let near = old.near.min(framing.target.clearance / corner);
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
