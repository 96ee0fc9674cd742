//! Adds what the settings panel needs to the app.

use bevy::{prelude::*, render::RenderApp};
use bevy_egui::{EguiPlugin, EguiPreUpdateSet};
use bevy_inspector_egui::DefaultInspectorConfigPlugin;
use planetwalk_core::require_plugin;
use planetwalk_tuning::TuningPlugin;

use crate::{egui_camera::keep_egui_on_active_camera, panel::LastError};

/// Adds what the [`Panel`](crate::Panel) needs: the `Tuning` resource that it edits, and egui if the app has a
/// renderer.
pub struct PanelPlugin;

impl Plugin for PanelPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, TuningPlugin::default());
        require_plugin(app, DefaultInspectorConfigPlugin);
        if app.get_sub_app(RenderApp).is_some() {
            require_plugin(app, EguiPlugin::default());
        }
        app.init_resource::<LastError>().add_systems(
            PreUpdate,
            keep_egui_on_active_camera
                .after(EguiPreUpdateSet::InitContexts)
                .before(EguiPreUpdateSet::ProcessInput),
        );
    }
}
