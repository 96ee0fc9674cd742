//! An egui panel with every setting that is in the register. It knows no plugin: `bevy_planetwalk` adds
//! the plots and the gizmos.

mod context;
mod panel;
mod widgets;

use bevy::{prelude::*, render::RenderApp};
use bevy_egui::{EguiPlugin, EguiPreUpdateSet};
use bevy_inspector_egui::DefaultInspectorConfigPlugin;
use planetwalk_core::require_plugin;
use planetwalk_tuning::TuningPlugin;

pub use panel::Panel;

/// What the [`Panel`] needs: egui to draw with, and the `Tuning` that it edits.
pub struct PanelPlugin;

impl Plugin for PanelPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, TuningPlugin::default());
        require_plugin(app, DefaultInspectorConfigPlugin);
        if app.get_sub_app(RenderApp).is_some() {
            require_plugin(app, EguiPlugin::default());
        }
        app.init_resource::<panel::Notice>().add_systems(
            PreUpdate,
            context::follow_cameras
                .after(EguiPreUpdateSet::InitContexts)
                .before(EguiPreUpdateSet::ProcessInput),
        );
    }
}
