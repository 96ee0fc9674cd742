//! Walks an animated character over slopes and stairs: a person beside a deer, or the glTF file that is named on the
//! command line.
//!
//! `--tour DIR [FILE]` shows them by itself, and saves its pictures in DIR.

mod course;
mod file;
mod route;

use std::path::PathBuf;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{SceneryPlugin, Workshop, at, palette, rigs, tour::Tour};

const HELP: &str = "WASD: walk   Shift: run   Space: jump   R: roll   L: legs on and off";
const USAGE: &str =
    "Usage: rig [--tour DIR] [FILE [FOOT BONES…]]\nFILE is a .glb or .gltf file that exists.";

fn main() -> AppExit {
    let (mut app, mut plugins) = (App::new(), DefaultPlugins.build());
    let mut words = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let mut tour = None;
    if words.len() >= 2
        && words[0].as_os_str() == "--tour"
        && std::fs::create_dir_all(&words[1]).is_ok()
    {
        (tour, plugins) = (words.drain(..2).next_back(), Tour::default_plugins());
    }
    match &words[..] {
        [] => _ = app.add_plugins(plugins).add_systems(Startup, dress_player.after(spawn_player)),
        [path, feet @ ..] if path.is_file() => {
            // The file's folder takes the place of `assets`.
            let path = std::path::absolute(path).unwrap_or_default();
            let file_path = path.with_file_name("").display().to_string();
            app.add_plugins(plugins.set(AssetPlugin { file_path, ..default() }));
            let legs = LegIk::feet(feet.iter().map(|name| name.to_string_lossy()));
            file::wear(&mut app, path.file_name().unwrap_or_default().into(), legs);
        }
        _ => {
            eprintln!("{USAGE}");
            return AppExit::from_code(2);
        }
    }
    if let Some(folder) = tour {
        route::plan(folder).install(&mut app);
    }
    app.add_plugins((PhysicsPlugins::default(), PlanetWalkPlugins::default(), SceneryPlugin))
        .insert_resource(ClearColor(Color::srgb(0.5, 0.7, 0.9)))
        .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
        .add_systems(Startup, (course::build, spawn_player))
        .add_systems(Update, (go_at_the_clips_pace, roll, switch_legs))
        .run()
}

/// The player's model.
#[derive(Component)]
struct Hero;

fn spawn_player(mut commands: Commands) {
    let walker = Walker { facing: Facing::Movement, movement_turn_time: 0.12, ..default() };
    let model = (Hero, at(0.0, -0.9, 0.0), Visibility::default());
    let body = (walker, WalkAction::default_input_map(), at(0.0, 1.0, 3.0), Visibility::default());
    let player = commands.spawn((body, children![model])).id();
    commands.spawn((Camera3d::default(), ChaseCam::default(), CameraOf(player)));
    commands.spawn((Text::new(HELP), Node { margin: UiRect::all(px(14)), ..default() }));
}

fn dress_player(mut commands: Commands, mut shop: Workshop, hero: Single<Entity, With<Hero>>) {
    rigs::biped(&mut commands, &mut shop, *hero, palette::ORANGE);
    let walker = Walker { height: 1.1, radius: 0.4, facing: Facing::Movement, ..default() };
    let deer = commands.spawn((walker, at(-7.0, 2.1, -2.5), Visibility::default())).id();
    let align = rigs::deer_alignment();
    let model =
        commands.spawn((align, at(0.0, -0.55, 0.0), Visibility::default(), ChildOf(deer))).id();
    rigs::quadruped(&mut commands, &mut shop, model, palette::WOOD);
}

/// Any speed keeps the feet from sliding, but a clip looks best near its own.
fn go_at_the_clips_pace(
    models: Query<(&LocomotionState, &ChildOf)>,
    mut walkers: Query<&mut Walker>,
) {
    for (state, parent) in &models {
        if let (Some(pace), Ok(mut walker)) =
            (state.pace(ClipRole::Walk), walkers.get_mut(parent.parent()))
        {
            let run_speed = state.pace(ClipRole::Run).unwrap_or(0.0).max(2.0 * pace);
            let crouch_speed = state.pace(ClipRole::CrouchWalk).unwrap_or(pace).min(pace);
            let paced = Walker { walk_speed: pace, run_speed, crouch_speed, ..walker.clone() };
            walker.set_if_neq(paced);
        }
    }
}

/// The clip's own travel moves the walker.
fn roll(
    keys: Res<ButtonInput<KeyCode>>,
    hero: Single<(&LocomotionState, &ChildOf), With<Hero>>,
    motions: Query<&WalkerMotion>,
    mut commands: Commands,
) {
    let (state, walker) = (hero.0, hero.1.parent());
    let is_free = motions.get(walker).is_ok_and(|it| it.is_grounded() && it.mode.is_none());
    if let Some(roll) =
        state.root_motion(rigs::ROLL).filter(|_| is_free && keys.just_pressed(KeyCode::KeyR))
    {
        commands.entity(walker).insert(roll);
    }
}

fn switch_legs(keys: Res<ButtonInput<KeyCode>>, mut rigs: Query<&mut LegIk>) {
    if keys.just_pressed(KeyCode::KeyL) {
        rigs.iter_mut().for_each(|mut legs| legs.weight = 1.0 - legs.weight);
    }
}
