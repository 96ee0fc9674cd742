//! An egui panel that tunes every setting live. See [`InspectorPlugin`].

mod context;
mod focus;
mod gizmos;
mod panel;
mod plots;
mod presets;
mod record;
mod settings;
mod widgets;

use avian3d::prelude::*;
use bevy::{prelude::*, render::RenderApp};
use bevy_egui::{EguiPlugin, EguiPreUpdateSet, EguiPrimaryContextPass};
use bevy_inspector_egui::DefaultInspectorConfigPlugin;
use planetwalk_core::{Step, bring, install};
use planetwalk_magnus::{MagnusProjectilePlugin, MagnusSystems};
use planetwalk_movement::{MovementInputPlugin, MovementInputSystems};
use planetwalk_tuning::TuningPlugin;

pub use gizmos::InspectorGizmos;
pub use panel::inspector_ui;
pub use settings::Inspector;

/// A panel with every setting, live plots and gizmos, opened by F1. Add it after `DefaultPlugins`,
/// and after `EguiPlugin` if the game adds that itself.
///
/// It edits the game's `Tuning`, and so tells entities apart by their `Name`. It brings the tuning,
/// input and ball plugins.
///
/// ```no_run
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_inspector::*};
/// App::new().add_plugins((DefaultPlugins, PhysicsPlugins::default(), InspectorPlugin)).run();
/// ```
#[derive(Default)]
pub struct InspectorPlugin;

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        bring(app, TuningPlugin::default());
        bring(app, MovementInputPlugin);
        bring(app, MagnusProjectilePlugin);
        bring(app, DefaultInspectorConfigPlugin);
        if app.get_sub_app(RenderApp).is_some() {
            bring(app, EguiPlugin::default());
        }
        app.init_resource::<Inspector>()
            .init_resource::<InspectorGizmos>()
            .init_resource::<panel::Notice>()
            .init_resource::<record::Recording>();
    }

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            app.add_systems(
                PreUpdate,
                focus::share_devices
                    .after(bevy::input::InputSystems)
                    .before(MovementInputSystems::Read),
            )
            .add_systems(
                schedule,
                record::trace_ball
                    .run_if(Step::is_taken)
                    .after(MagnusSystems::Fly)
                    .before(PhysicsSystems::StepSimulation),
            )
            .add_systems(
                PreUpdate,
                context::follow_cameras
                    .after(EguiPreUpdateSet::InitContexts)
                    .before(EguiPreUpdateSet::ProcessInput),
            )
            .add_systems(Last, record::record_walker)
            .add_systems(EguiPrimaryContextPass, panel::show)
            .add_observer(record::mark_footstep);
            if app.world().contains_resource::<GizmoConfigStore>() {
                gizmos::install(app);
            }
        });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
