//! The plugin, which registers the level loader and schedules the systems.

use avian3d::prelude::*;
use bevy::{asset::AssetTrackingSystems, gltf::extensions::GltfExtensionHandlers, prelude::*};
use planetwalk_core::{
    PhysicsStep, PoseLayers, install, relocation::RegisterRelocate, require_plugin, stage,
};
use planetwalk_gravity::{GravitySystems, PlanetGravityPlugin};
use planetwalk_movement::WalkerSystems;

use crate::{
    GltfSpawnPoint,
    lifecycle::{update, waiting, world_gravity},
    loader, nested_bodies, simulation,
    spawn::CollisionGroupLayers,
};

/// Loads and spawns each [`GltfLevel`](crate::GltfLevel). Also adds the gravity plugin, if the app lacks it.
///
/// Bevy's `DefaultPlugins` has everything that this plugin needs. An app without a renderer needs Bevy's asset, mesh,
/// image, world serialization and glTF plugins, and also the animation plugin if a file has animations.
///
/// ```no_run
/// # use {bevy::prelude::*, planetwalk_level::*};
/// # let mut app = App::new();
/// app.add_plugins(GltfLevelPlugin);
/// app.world_mut().spawn(GltfLevel::new("levels/planet.glb"));
/// ```
#[derive(Default)]
pub struct GltfLevelPlugin;

impl Plugin for GltfLevelPlugin {
    fn build(&self, app: &mut App) {
        require_plugin(app, PlanetGravityPlugin);
        app.init_resource::<world_gravity::GravityOverrides>()
            .init_resource::<CollisionGroupLayers>()
            .register_type::<GltfSpawnPoint>()
            .relocate_with_bodies::<waiting::Waiting>()
            .add_observer(update::clear_removed_level)
            .add_observer(world_gravity::restore_gravity);
    }

    fn finish(&self, app: &mut App) {
        // Without Bevy's `GltfPlugin` there is no loader, and each level fails with `MissingPlugins`.
        if app.world().contains_resource::<GltfExtensionHandlers>() {
            loader::register_loaders(app);
        }
        app.add_systems(PreUpdate, update::update_levels.after(AssetTrackingSystems));
        install::<Self>(app, |app, schedule| {
            simulation::install(app);
            let before_step = stage(
                app,
                (waiting::release_bodies, waiting::save_transforms, waiting::hold_bodies),
            );
            let after_step =
                stage(app, (waiting::restore_transforms, nested_bodies::correct_transforms));
            let ride = stage(app, waiting::ride_planets)
                .run_if(any_with_component::<waiting::Waiting>.and_then(PhysicsStep::is_taken))
                .after(GravitySystems::Orbits)
                .before(WalkerSystems::Prepare)
                .before(GravitySystems::PlaceFields);
            app.add_systems(
                schedule,
                (
                    ride.ambiguous_with_all(),
                    before_step.in_set(PhysicsSystems::First).ambiguous_with_all(),
                    after_step
                        .in_set(PhysicsSystems::Last)
                        .before(PoseLayers::Ride)
                        .ambiguous_with_all(),
                ),
            );
        });
    }
}
