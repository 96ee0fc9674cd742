//! glTF levels with their colliders, bodies, gravity and water. See [`GltfLevelPlugin`].
//!
//! `file` loads and checks a file, off the main thread. `spec` and `properties` read it into a `plan`, which
//! `spawn` turns into components for each [`GltfLevel`].

mod file;
mod level;
mod lifecycle;
mod nested;
mod plan;
mod properties;
mod shapes;
mod spawn;
mod spec;
mod waiting;
mod world_gravity;

use avian3d::prelude::*;
use bevy::{asset::AssetTrackingSystems, gltf::extensions::GltfExtensionHandlers, prelude::*};
use planetwalk_core::{PoseLayers, install, require_plugin, stage};
use planetwalk_gravity::PlanetGravityPlugin;

pub use level::{GltfLevel, GltfLevelFailed, GltfLevelReady, GltfLevelStatus, GltfSpawnPoint};

/// Loads each [`GltfLevel`]. Brings the gravity plugin.
///
/// `DefaultPlugins` has all that it needs. Without a renderer, that is Bevy's asset, mesh, image, world
/// serialization and glTF plugins, and its animation plugin for a file with animations.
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
        app.init_resource::<world_gravity::WorldGravities>()
            .init_resource::<spawn::SystemLayers>()
            .register_type::<GltfSpawnPoint>()
            .add_observer(lifecycle::clear_removed_level)
            .add_observer(world_gravity::give_back);
    }

    fn finish(&self, app: &mut App) {
        if app.world().contains_resource::<GltfExtensionHandlers>() {
            let loader = file::LevelLoader::of(app);
            app.init_asset::<file::LevelFile>().register_asset_loader(loader);
        }
        app.add_systems(PreUpdate, lifecycle::update_levels.after(AssetTrackingSystems));
        install::<Self>(app, |app, schedule| {
            let wait = stage(app, (waiting::release, waiting::note_places, waiting::hold));
            let keep = stage(app, (waiting::keep_places, nested::keep_in_place));
            app.add_systems(
                schedule,
                (
                    wait.in_set(PhysicsSystems::First).ambiguous_with_all(),
                    keep.in_set(PhysicsSystems::Last).before(PoseLayers::Ride).ambiguous_with_all(),
                ),
            );
        });
    }
}
