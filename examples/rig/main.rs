//! Walks an animated character over slopes and stairs: `assets/hero.glb` beside a deer, or the glTF files that are named
//! on the command line.
//!
//! `--tour DIR` shows them by itself, and saves its pictures in DIR.

mod course;
mod route;

use std::path::PathBuf;

use avian3d::prelude::*;
use bevy::{asset::UnapprovedPathMode, prelude::*};
use bevy_planetwalk::prelude::*;
use clap::Parser;
use planetwalk_scenery::{SceneryPlugin, Workshop, at, palette, rigs, tour::Tour};

const HELP: &str = "WASD: walk   Shift: run   Space: jump   R: roll   F: wave   V: first person   L: leg IK on and off";

/// Walks an animated character over slopes and stairs.
#[derive(Parser)]
struct Options {
    /// A character's .glb or .gltf file, and then any files that have clips for it
    #[arg(value_parser = |path: &str| std::fs::canonicalize(path))]
    files: Vec<PathBuf>,
    /// The names of its foot bones, if they are not found
    #[arg(long, num_args = 1.., value_name = "BONE")]
    feet: Vec<String>,
    /// Walks by itself, and saves pictures in this folder
    #[arg(long, value_name = "DIR")]
    tour: Option<PathBuf>,
    /// Only generates hero.glb, and writes it here
    #[arg(long, value_name = "FILE")]
    export_hero: Option<PathBuf>,
}

fn main() -> Result<AppExit> {
    let options = Options::parse();
    if let Some(path) = options.export_hero {
        std::fs::write(path, rigs::CharacterFile::hero().to_glb())?;
        return Ok(AppExit::Success);
    }
    let mut app = App::new();
    let plugins =
        if options.tour.is_some() { Tour::default_plugins() } else { DefaultPlugins.build() };
    // The files may be anywhere.
    app.add_plugins(plugins.set(AssetPlugin {
        unapproved_path_mode: UnapprovedPathMode::Allow,
        watch_for_changes_override: Some(false),
        ..default()
    }));
    let mut files = options.files.into_iter();
    let model = match files.next() {
        Some(file) => files.fold(CharacterModel::new(file), CharacterModel::clips_from),
        None => {
            app.add_systems(Startup, spawn_deer);
            CharacterModel::new("hero.glb").clip_once(ClipRole::Mode(rigs::ROLL), "Roll")
        }
    };
    let model = model.feet(options.feet);
    if let Some(folder) = options.tour {
        std::fs::create_dir_all(&folder)?;
        route::plan(folder).install(&mut app);
    }
    app.add_plugins((PhysicsPlugins::default(), PlanetWalkPlugins::default(), SceneryPlugin))
        .insert_resource(ClearColor(Color::srgb(0.5, 0.7, 0.9)))
        .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
        .add_systems(Startup, (course::build, (move || model.clone()).pipe(spawn_player)))
        .add_systems(Update, (go_at_the_clips_pace, roll, wave, switch_camera, switch_legs));
    Ok(app.run())
}

fn spawn_player(In(model): In<CharacterModel>, mut commands: Commands) {
    let walker = Walker { facing: Facing::Movement, movement_turn_time: 0.12, ..default() };
    let player =
        commands.spawn((walker, model, WalkAction::default_input_map(), at(0.0, 1.0, 3.0))).id();
    commands.spawn((Camera3d::default(), ChaseCam::default(), CameraOf(player)));
    commands.spawn((Text::new(HELP), Node { margin: UiRect::all(px(14)), ..default() }));
}

/// The deer's skeleton is made in code, and has its `Locomotion` and `LegIk` put on by hand.
fn spawn_deer(mut commands: Commands, mut shop: Workshop) {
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
    player: Single<(Entity, &CharacterModelState, &WalkerMotion)>,
    models: Query<&LocomotionState>,
    mut commands: Commands,
) {
    let (walker, character, motion) = *player;
    let is_free = motion.is_grounded() && motion.mode.is_none();
    if is_free
        && keys.just_pressed(KeyCode::KeyR)
        && let Some(roll) =
            character.model().and_then(|it| models.get(it).ok()?.root_motion(rigs::ROLL))
    {
        commands.entity(walker).insert(roll);
    }
}

fn wave(
    keys: Res<ButtonInput<KeyCode>>,
    player: Single<Entity, With<CharacterModel>>,
    mut commands: Commands,
) {
    if keys.just_pressed(KeyCode::KeyF) {
        commands.entity(*player).insert(ActionClip::upper_body("Wave"));
    }
}

fn switch_camera(
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<(Entity, Has<ChaseCam>), With<CameraOf>>,
    mut walker: Single<&mut Walker, With<CharacterModel>>,
    mut commands: Commands,
) {
    let (camera, is_chasing) = *camera;
    if !keys.just_pressed(KeyCode::KeyV) {
        return;
    }
    if is_chasing {
        walker.facing = Facing::View;
        commands.entity(camera).insert(BodyCam::default()).remove::<ChaseCam>();
    } else {
        walker.facing = Facing::Movement;
        commands.entity(camera).insert(ChaseCam::default());
    }
}

fn switch_legs(keys: Res<ButtonInput<KeyCode>>, mut rigs: Query<&mut LegIk>) {
    if keys.just_pressed(KeyCode::KeyL) {
        rigs.iter_mut().for_each(|mut legs| legs.weight = 1.0 - legs.weight);
    }
}
