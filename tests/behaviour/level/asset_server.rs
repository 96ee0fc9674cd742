//! A level ends as ready or failed, however the asset server is set up.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use bevy::{
    asset::{
        meta::{AssetAction, AssetMeta, AssetMetaDyn},
        processor::{AssetProcessor, FileTransactionLogFactory},
    },
    gltf::{
        GltfLoader, GltfLoaderSettings, GltfPlugin, convert_coordinates::GltfConvertCoordinates,
    },
    image::CompressedImageFormatSupport,
    mesh::MeshPlugin,
    world_serialization::WorldSerializationPlugin,
};

use super::support::*;
use crate::{support::harness::*, tuning::files::Scratch};

/// An app whose assets are in `folder`, with Bevy's defaults for everything that `assets` leaves out.
fn app_in(folder: &Scratch, assets: AssetPlugin) -> App {
    let (mut app, file_path) = (App::new(), folder.parent().unwrap().display().to_string());
    app.insert_resource(CompressedImageFormatSupport(default())).add_plugins((
        (MinimalPlugins, TransformPlugin, bevy::input::InputPlugin),
        AssetPlugin { file_path, ..assets },
        (MeshPlugin, ImagePlugin::default(), WorldSerializationPlugin, GltfPlugin::default()),
        (PhysicsPlugins::default(), PlanetWalkPlugins::default(), GltfLevelPlugin),
    ));
    app.finish();
    app.cleanup();
    app
}

#[track_caller]
fn run_until(app: &mut App, is_done: impl Fn(&mut World) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_done(app.world_mut()) {
        assert!(Instant::now() < deadline, "the level never loaded");
        std::thread::sleep(Duration::from_millis(2));
        app.update();
    }
}

/// Spawns a level, and returns its status when that is no longer `Loading`.
#[track_caller]
fn outcome(app: &mut App, path: &str) -> GltfLevelStatus {
    let level = app.world_mut().spawn(GltfLevel::new(path.to_owned())).id();
    run_until(app, |world| world.get(level) != Some(&GltfLevelStatus::Loading));
    *app.world().get(level).unwrap()
}

fn write_meta(level: &Path, settings: GltfLoaderSettings) {
    let loader = GltfLoader::type_path().to_owned();
    let meta = AssetMeta::<GltfLoader, ()>::new(AssetAction::Load { loader, settings });
    fs::write(level.with_extension("gltf.meta"), AssetMetaDyn::serialize(&meta)).unwrap();
}

/// A file that Bevy's own loader refuses, with a wedge that rises toward +X.
fn wedge() -> LevelFile {
    LevelFile::new(json!([{"name": "Wedge", "mesh": WEDGE}])).with("OMI_physics_shape", json!({}))
}

#[test]
fn a_level_with_a_meta_file_loads_with_its_settings() {
    let half_turn = GltfConvertCoordinates { rotate_scene_entity: true, ..default() };
    for (mut sim, conversion) in level_stages().zip([None, Some(half_turn)]) {
        let folder = Scratch::new();
        let path = wedge().write(&folder);
        write_meta(&path, GltfLoaderSettings { convert_coordinates: conversion, ..default() });
        let level = sim.level_at(&path, Transform::IDENTITY);
        assert_eq!(sim.await_level(level), Ok(Vec::new()));
        sim.run(0.2);
        sim.assert_heights(&[(if conversion.is_some() { -3.0 } else { 3.0 }, 1.5)]);
        let has_meshes =
            |all: Query<&Mesh3d>, meshes: Res<Assets<Mesh>>| meshes.contains(all.single().unwrap());
        assert!(sim.ask(has_meshes));
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn a_damaged_meta_file_is_ignored_and_a_damaged_level_beside_one_is_tried_again() {
    let (mut sim, folder) = (level_stage(), Scratch::new());
    let path = wedge().write(&folder);
    fs::write(path.with_extension("gltf.meta"), "(asset: Lo").unwrap();
    fs::write(&path, "{").unwrap();
    let level = sim.level_at(&path, Transform::IDENTITY);
    assert!(matches!(sim.await_level(level), Err(GltfLevelError::Damaged { .. })));
    wedge().write(&folder);
    let level = sim.level_at(&path, Transform::IDENTITY);
    assert_eq!(sim.await_level(level), Ok(Vec::new()));
}

#[test]
fn a_watched_level_with_a_meta_file_is_reloaded_even_if_it_was_damaged_at_first() {
    let folder = Scratch::new();
    let path = wedge().write(&folder);
    write_meta(&path, default());
    fs::write(&path, "{").unwrap();
    let mut app =
        app_in(&folder, AssetPlugin { watch_for_changes_override: Some(true), ..default() });
    assert_eq!(outcome(&mut app, "level.gltf"), GltfLevelStatus::Failed);
    for name in ["Mended", "Changed"] {
        LevelFile::new(json!([{"name": name, "mesh": CUBE}])).write(&folder);
        run_until(&mut app, |world| {
            world.query::<&Name>().iter(world).any(|it| it.as_str() == name)
        });
    }
}

#[test]
fn processed_levels_load_with_and_without_the_processor() {
    let (folder, output) = (Scratch::new(), Scratch::new());
    wedge().write(&folder);
    for has_processor in [true, false] {
        let assets = AssetPlugin {
            mode: AssetMode::Processed,
            processed_file_path: output.with_file_name("imported").display().to_string(),
            use_asset_processor_override: Some(has_processor),
            watch_for_changes_override: Some(false),
            ..default()
        };
        let mut app = app_in(&folder, assets);
        if let Some(processor) = app.world().get_resource::<AssetProcessor>() {
            let log = FileTransactionLogFactory { file_path: output.with_file_name("log") };
            processor.data().set_log_factory(Box::new(log)).unwrap();
        }
        assert_eq!(outcome(&mut app, "level.gltf"), GltfLevelStatus::Ready);
        assert_eq!(outcome(&mut app, "missing.gltf"), GltfLevelStatus::Failed);
    }
}

#[test]
fn a_path_that_bevy_will_not_load_fails_and_frees_the_walker() {
    let folder = Scratch::new();
    let path = wedge().write(&folder);
    let mut app =
        app_in(&folder, AssetPlugin { watch_for_changes_override: Some(false), ..default() });
    let name = folder.parent().unwrap().file_name().unwrap().display();
    let (absolute, outside) = (path.display().to_string(), format!("../{name}/level.gltf"));
    for path in [&absolute, &outside, "", "#Scene0", ".", "nowhere://level.gltf"] {
        let walker = app.world_mut().spawn(Walker::default()).id();
        assert_eq!(outcome(&mut app, path), GltfLevelStatus::Failed, "{path}");
        run_until(&mut app, |world| world.get::<Position>(walker).is_some_and(|it| it.y < -0.01));
        app.world_mut().despawn(walker);
    }
    assert_eq!(outcome(&mut app, "level.gltf"), GltfLevelStatus::Ready);
}

/// Only on Unix is a file of this length sure to take no room on the disk.
#[cfg(unix)]
#[test]
fn a_huge_level_buffer_or_image_is_not_read() {
    let (mut sim, mut file) = (level_stage(), wedge());
    file.json["images"] = json!([{"uri": "level.png"}]);
    file.json["textures"] = json!([{"source": 0}]);
    for (extension, has_meta) in [("gltf", false), ("gltf", true), ("bin", false), ("png", false)] {
        let folder = Scratch::new();
        let path = file.write(&folder);
        let huge =
            fs::File::options().append(true).create(true).open(path.with_extension(extension));
        huge.unwrap().set_len(20 << 30).unwrap();
        has_meta.then(|| write_meta(&path, default()));
        let level = sim.level_at(&path, Transform::IDENTITY);
        let message = match sim.await_level(level) {
            Ok(warnings) if extension == "png" => warnings.concat(),
            Err(error @ GltfLevelError::LimitExceeded { .. }) if extension != "png" => {
                error.to_string()
            }
            other => panic!("{extension}: {other:?}"),
        };
        assert!(message.contains("limit of 512 MiB"), "{message}");
    }
}
