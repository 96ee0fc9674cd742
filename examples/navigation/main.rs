//! A flock follows the player round a small planet: through the one gate in its wall, and up the stairs to a roof.
//!
//! `--tour DIR` walks it by itself, and saves its pictures in DIR.

mod planet;
mod route;

use std::path::PathBuf;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{SceneryPlugin, Workshop, at, palette, rigs, tour::Tour};

const HELP: &str = "WASD: walk   Space: jump, or hold it to fly   N: the graph";

fn main() -> AppExit {
    let mut app = App::new();
    match &Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from))[..] {
        [] => _ = app.add_plugins(DefaultPlugins),
        [flag, folder] if flag == "--tour" && std::fs::create_dir_all(folder).is_ok() => {
            app.add_plugins(Tour::default_plugins());
            route::plan(folder.clone()).install(&mut app);
        }
        _ => {
            eprintln!("Usage: navigation [--tour DIR]");
            return AppExit::from_code(2);
        }
    }
    app.add_plugins((
        PhysicsPlugins::default(),
        PlanetWalkPlugins::default(),
        InspectorPlugin,
        SceneryPlugin,
    ))
    .insert_resource(NavGizmos { graph: true, paths: true })
    .insert_resource(ClearColor(Color::srgb(0.03, 0.05, 0.13)))
    .insert_resource(GlobalAmbientLight { brightness: 900.0, ..default() })
    .add_systems(Startup, (planet::build, spawn_walkers))
    .add_systems(Update, (switch_graph, report))
    .run()
}

fn spawn_walkers(mut commands: Commands, mut shop: Workshop) {
    commands.spawn(NavArea::sphere(planet::RADIUS + 8.0));

    let mut person = |commands: &mut Commands, place: Transform, suit: Color| {
        let walker = Walker { facing: Facing::Movement, ..default() };
        let walker =
            commands.spawn((walker, place * at(0.0, 1.0, 0.0), Visibility::default())).id();
        let model =
            commands.spawn((at(0.0, -0.9, 0.0), Visibility::default(), ChildOf(walker))).id();
        rigs::biped(commands, &mut shop, model, suit);
        walker
    };
    let player = person(&mut commands, planet::site(0.0, -3.0), palette::ORANGE);
    commands.entity(player).insert((WalkAction::default_input_map(), Jetpack::default()));
    for index in (0..6_u8).map(f32::from) {
        let follower = person(&mut commands, planet::site(2.0 * index - 14.0, 14.0), palette::CYAN);
        let keep_back = NavigatorSettings { arrival_distance: 1.0, ..default() };
        commands.entity(follower).insert((Navigator::following(player), keep_back));
    }
    commands.spawn((
        Camera3d::default(),
        ChaseCam { distance: 13.0, ..default() },
        CameraOf(player),
    ));
    commands.spawn((Text::new(HELP), Node { margin: UiRect::all(px(14)), ..default() }));
}

fn switch_graph(keys: Res<ButtonInput<KeyCode>>, mut shown: ResMut<NavGizmos>) {
    shown.graph ^= keys.just_pressed(KeyCode::KeyN);
}

fn report(
    area: Single<&NavAreaStatus>,
    flock: Query<&NavigatorState>,
    mut text: Single<&mut Text>,
) {
    let nearest = flock.iter().filter_map(NavigatorState::remaining).reduce(f32::min);
    let news = match (**area, nearest) {
        (NavAreaStatus::Baking(share), _) => format!("Baking: {:.0} %", 100.0 * share),
        (_, Some(metres)) => format!("The first has {metres:.0} m to go"),
        (_, None) => "They know no way to you".into(),
    };
    text.0 = format!("{HELP}\n{news}");
}
