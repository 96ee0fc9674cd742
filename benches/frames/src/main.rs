//! Times whole frames of an ordinary game, and the spawning of a level. `scripts/bench --frames` runs it.
//!
//! This is apart from the races because animation and glTF add features to Bevy, which the races needn't build.

mod character;
mod game;
mod level;

use std::{
    error::Error,
    time::{Duration, Instant},
};

use avian3d::prelude::*;
use bevy::{
    gltf::GltfPlugin, image::CompressedImageFormatSupport, mesh::MeshPlugin, prelude::*,
    time::TimeUpdateStrategy, world_serialization::WorldSerializationPlugin,
};
use bevy_planetwalk::prelude::*;

const FRAME_RATE: f64 = 144.0;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    game::print_table()?;
    level::print_table()
}

/// An app without a renderer, in which each update is one frame. Its assets are in `asset_folder`.
fn headless(asset_folder: String) -> App {
    let mut app = App::new();
    app.insert_resource(CompressedImageFormatSupport(default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            1.0 / FRAME_RATE,
        )))
        .add_plugins((
            MinimalPlugins,
            TransformPlugin,
            AssetPlugin { file_path: asset_folder, ..default() },
            MeshPlugin,
            ImagePlugin::default(),
            WorldSerializationPlugin,
            GltfPlugin::default(),
            AnimationPlugin,
            PhysicsPlugins::default(),
            PlanetWalkPlugins::default(),
            GltfLevelPlugin,
        ));
    app.finish();
    app.cleanup();
    app.update();
    app
}

/// Runs one frame, and returns how many milliseconds it took.
fn time_frame(app: &mut App) -> f64 {
    let start = Instant::now();
    app.update();
    1e3 * start.elapsed().as_secs_f64()
}
