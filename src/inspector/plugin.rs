//! An egui panel with every setting, plots and gizmos. See [`InspectorPlugin`].

mod focus;
mod gizmos;
#[cfg(feature = "navigation")]
mod nav_gizmos;
mod plots;
mod record;
mod settings;
mod window;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;
use planetwalk_core::{PhysicsStep, install, require_plugin};
use planetwalk_inspector::PanelPlugin;
use planetwalk_magnus::{MagnusProjectilePlugin, MagnusSystems};
use planetwalk_movement::MovementInputSystems;

pub use gizmos::InspectorGizmos;
#[cfg(feature = "navigation")]
pub use nav_gizmos::NavGizmos;
pub use settings::Inspector;
pub use window::inspector_ui;

/// A panel with every setting, live plots and gizmos, opened by F1. Add it after `DefaultPlugins`,
/// and after `EguiPlugin` if the game adds that itself.
///
/// It edits the game's `Tuning`, which it brings, and so tells entities apart by their `Name`. It shows
/// the plugins that the game has added, and adds none of them.
///
/// ```no_run
/// # use {avian3d::prelude::*, bevy::prelude::*, bevy_planetwalk::prelude::*};
/// App::new()
///     .add_plugins((DefaultPlugins, PhysicsPlugins::default(), WalkerPlugin, InspectorPlugin))
///     .run();
/// ```
#[derive(Default)]
pub struct InspectorPlugin;

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, PanelPlugin);
        app.init_resource::<Inspector>()
            .init_resource::<InspectorGizmos>()
            .init_resource::<record::Recording>();
        #[cfg(feature = "navigation")]
        app.init_resource::<NavGizmos>();
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            app.add_systems(
                PreUpdate,
                focus::share_devices
                    .after(bevy::input::InputSystems)
                    .before(MovementInputSystems::Read),
            )
            .add_systems(Last, record::record_walker)
            .add_systems(EguiPrimaryContextPass, window::show)
            .add_observer(record::mark_footstep);
            if app.is_plugin_added::<MagnusProjectilePlugin>() {
                app.add_systems(
                    schedule,
                    record::trace_ball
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
