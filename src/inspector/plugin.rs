//! Adds the inspector's resources and systems.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;
use planetwalk_core::{PhysicsStep, install, require_plugin};
use planetwalk_inspector::PanelPlugin;
use planetwalk_magnus::{MagnusProjectilePlugin, MagnusSystems};
use planetwalk_movement::MovementInputSystems;

#[cfg(feature = "navigation")]
use super::nav_gizmos::{self, NavGizmos};
use super::{
    gizmos::{self, InspectorGizmos},
    input_focus, plot_data,
    settings::Inspector,
    window,
};

/// Adds a debug panel, opened by F1, that edits every setting while the game runs and shows live plots and gizmos.
/// Add it after `DefaultPlugins`, and after `EguiPlugin` if the game adds that itself.
///
/// The panel edits the `Tuning` resource, which this plugin adds, and so it tells entities apart by their `Name`. It
/// shows the settings of whichever plugins the game has added, and adds none of those itself.
///
/// ```no_run
/// # use {avian3d::prelude::*, bevy::prelude::*, bevy_planetwalk::prelude::*};
/// App::new()
///     .add_plugins((DefaultPlugins, PhysicsPlugins::default(), WalkerPlugin, InspectorPlugin))
///     .run();
/// ```
#[derive(Default)]
#[doc(alias = "debug UI", alias = "tweak panel")]
pub struct InspectorPlugin;

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, PanelPlugin);
        app.init_resource::<Inspector>()
            .init_resource::<InspectorGizmos>()
            .init_resource::<plot_data::PlotData>();
        #[cfg(feature = "navigation")]
        app.init_resource::<NavGizmos>();
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            app.add_systems(
                PreUpdate,
                input_focus::update_input_focus
                    .after(bevy::input::InputSystems)
                    .before(MovementInputSystems::Read),
            )
            .add_systems(Last, plot_data::record_walker)
            .add_systems(EguiPrimaryContextPass, window::show)
            .add_observer(plot_data::mark_footstep);
            if app.is_plugin_added::<MagnusProjectilePlugin>() {
                app.add_systems(
                    schedule,
                    plot_data::record_ball
                        .run_if(PhysicsStep::is_taken)
                        .after(MagnusSystems::Fly)
                        .before(PhysicsSystems::StepSimulation),
                );
            }
            if app.world().contains_resource::<GizmoConfigStore>() {
                gizmos::install(app);
                #[cfg(feature = "navigation")]
                nav_gizmos::install(app);
            }
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
