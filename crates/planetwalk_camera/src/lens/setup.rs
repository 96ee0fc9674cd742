//! Registers the lens's settings and adds its systems.

use bevy::{camera::CameraUpdateSystems, prelude::*};
use planetwalk_core::settings::{RegisterTunable, add_presets, validate};

use super::{
    camera_stack::assign_lenses,
    projection::update_projections,
    recording_overlay::{RecordingOverlay, update_captions},
    render_pass,
    settings::Lens,
};
use crate::BodyCamSystems;

/// Registers the lens's settings and presets, for the inspector and for tuning files.
pub(crate) fn register_settings(app: &mut App) {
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

/// Adds the lens's systems. They run before Bevy updates its cameras, so that `BodyCamSystems::Markers` sees this
/// frame's projection.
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
        (validate::<Lens>, update_projections, assign_lenses, update_captions)
            .chain()
            .in_set(BodyCamSystems::Lens),
    );
    render_pass::install(app);
}
