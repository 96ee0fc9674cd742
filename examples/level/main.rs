//! Lets you walk around a level that `planet.py` made in Blender, or the glTF file that is named on the command line.
//!
//! `--tour DIR` plays a scripted route through the Blender level, and saves screenshots in DIR.

mod route;

use std::path::PathBuf;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::Tour;

const HELP: &str = "WASD: walk   Space: jump, or hold it to fly";

fn main() -> AppExit {
    let (mut app, mut level) = (App::new(), GltfLevel::new("levels/planet.glb"));
    match &std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] {
        [] => _ = app.add_plugins(DefaultPlugins),
        [flag, folder] if flag == "--tour" && std::fs::create_dir_all(folder).is_ok() => {
            app.add_plugins(Tour::default_plugins());
            route::plan(folder.clone()).install(&mut app);
        }
        [file] if file.is_file() => {
            // Use the file's folder as the asset folder, so that files outside `assets` can be loaded.
            let file = std::path::absolute(file).unwrap_or_default();
            let file_path = file.with_file_name("").display().to_string();
            app.add_plugins(DefaultPlugins.set(AssetPlugin { file_path, ..default() }));
            level = GltfLevel::new(PathBuf::from(file.file_name().unwrap_or_default()));
        }
        _ => {
            eprintln!(
                "Usage: level [FILE | --tour DIR]\nFILE is a .glb or .gltf file that exists."
            );
            return AppExit::from_code(2);
        }
    }
    app.add_plugins((PhysicsPlugins::default(), PlanetWalkPlugins::default(), GltfLevelPlugin))
        .insert_resource(ClearColor(Color::srgb(0.03, 0.05, 0.13)))
        .insert_resource(GlobalAmbientLight { brightness: 600.0, ..default() })
        .add_systems(Startup, move |mut commands: Commands| {
            commands.spawn(level.clone()).observe(show_failure);
        })
        .add_systems(Startup, spawn_player)
        .run()
}

fn spawn_player(mut commands: Commands, assets: Res<AssetServer>) {
    let material = assets.add(StandardMaterial::from(Color::srgb(0.95, 0.5, 0.1)));
    let player = commands
        .spawn((
            (Walker::default(), WalkAction::default_input_map()),
            (Swim::default(), Climb::default(), Mantle::default(), Jetpack::default()),
            (Mesh3d(assets.add(Capsule3d::new(0.3, 1.2).into())), MeshMaterial3d(material)),
        ))
        .id();
    commands.spawn((
        Camera3d::default(),
        ChaseCam { distance: 6.0, offset: vec2(1.0, 1.0), ..default() },
        CameraOf(player),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(vec3(0.5, -1.0, -0.4), Vec3::Y),
    ));
    commands.spawn((Text::new(HELP), Node { margin: UiRect::all(px(14)), ..default() }));
}

/// Replaces the help text with the reason why the level failed to load.
fn show_failure(failed: On<GltfLevelFailed>, mut text: Single<&mut Text>) {
    text.0 = failed.reason.to_string();
}
