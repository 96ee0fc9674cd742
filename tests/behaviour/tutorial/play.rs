//! Plays the tutorial without a window, with real keys.

use std::{
    fs,
    time::{Duration, Instant},
};

use bevy::{
    gizmos::GizmoPlugin, gltf::GltfPlugin, image::CompressedImageFormatSupport,
    world_serialization::WorldSerializationPlugin,
};
use leafwing_input_manager::prelude::Buttonlike;

use super::{
    game::{ball::Throw, save::SaveFile},
    steps::*,
};
use crate::{support::harness::*, tuning::files::Scratch};

/// Starts the game of one step, with its tuning file and its save in `files`.
fn start(step: usize, fps: f64, files: &Scratch) -> Sim {
    let assets = |app: &mut App| {
        app.insert_resource(CompressedImageFormatSupport(default()))
            .init_asset::<StandardMaterial>();
    };
    let engine = (assets, ImagePlugin::default(), WorldSerializationPlugin, GltfPlugin::default());
    let ours = (PhysicsPlugins::default(), PlanetWalkPlugins::default());
    let game = (game_after(step), TuningPlugin::new(&**files));
    let mut sim = Sim::with(fps, (engine, AnimationPlugin, GizmoPlugin, ours, game));
    sim.insert_resource(SaveFile(files.with_file_name("save.ron")));

    // The clock stands while files load, so that a busy machine plays the same game.
    sim.physics_time().pause();
    let began = Instant::now();
    while !is_loaded(sim.world_mut()) {
        assert!(began.elapsed() < Duration::from_secs(120), "the files didn't load");
        sim.update();
    }
    sim.physics_time().unpause();
    sim
}

fn tap(sim: &mut Sim, button: impl Buttonlike) {
    button.press(sim.world_mut());
    sim.frames(2);
    button.release(sim.world_mut());
    sim.frames(2);
}

/// Waits for the next enemy, and throws one ball at it.
#[track_caller]
fn knock_out(sim: &mut Sim, expected: &str) {
    sim.until(60.0, |sim| {
        let (enemy, distance) = nearest_enemy(sim.world_mut()).unwrap();
        distance < 10.0 && aim_at(sim.world_mut(), enemy) < 0.03 && distance < 6.0
    });
    tap(sim, MouseButton::Left);
    sim.until(2.0, |sim| score(sim.world_mut()) == expected);
}

#[test]
fn the_page_shows_every_file_of_the_game_as_it_is() {
    let docs = bevy::asset::io::file::FileAssetReader::get_base_path().join("docs");
    let page = fs::read_to_string(docs.join("first_game.md")).unwrap();
    for file in fs::read_dir(docs.join("first_game")).unwrap().map(|it| it.unwrap().path()) {
        let block = format!("\n{}```\n", fs::read_to_string(&file).unwrap());
        assert!(page.contains(&block), "{file:?} has changed: run `scripts/tutorial text`");
    }
}

#[test]
fn each_step_runs_and_its_player_walks() {
    for step in 1..LAST_STEP {
        let mut sim = start(step, 32.0, &Scratch::new());
        sim.press(KeyCode::KeyW);
        sim.run(1.0);
        if step > 1 {
            let player = the_player(sim.world_mut());
            assert!(sim.grounded(player) && sim.position(player).z < -1.5, "in step {step}");
        }
        assert_eq!(take_warnings(), [""; 0], "in step {step}");
    }
}

#[test]
fn the_ladder_ahead_leads_to_a_jump_to_the_moon() {
    let mut sim = start(4, 32.0, &Scratch::new());
    let player = the_player(sim.world_mut());
    let stands_on = |sim: &Sim, name: &str| {
        let ground = sim.motion(player).ground.map(|it| it.collider);
        std::iter::successors(ground, |it| sim.world().get(*it).map(ChildOf::parent))
            .any(|it| sim.world().get::<Name>(it).is_some_and(|it| it.as_str() == name))
    };
    sim.press(KeyCode::KeyW);
    sim.until(15.0, |sim| stands_on(sim, "Tower"));
    sim.run(0.3);
    sim.release(KeyCode::KeyW);
    sim.press(KeyCode::Space);
    sim.until(5.0, |sim| stands_on(sim, "Moon"));
}

#[test]
fn the_finished_game_is_lost_loaded_in_another_run_won_and_tuned() {
    let files = Scratch::new();
    let mut sim = start(LAST_STEP, 32.0, &files);
    tap(&mut sim, KeyCode::F9);
    assert!(take_warnings().concat().contains("Could not save or load"));
    assert_eq!(score(sim.world_mut()), "3 to go");
    knock_out(&mut sim, "2 to go");
    tap(&mut sim, KeyCode::F5);

    // A player who does nothing is thrown, and the enemy that was down gets up.
    let player = the_player(sim.world_mut());
    sim.until(30.0, |sim| score(sim.world_mut()) == "3 to go");
    sim.run(0.3);
    assert!(!sim.grounded(player));

    let mut sim = start(LAST_STEP, 50.0, &files);
    tap(&mut sim, KeyCode::F9);
    assert_eq!(score(sim.world_mut()), "2 to go");
    knock_out(&mut sim, "1 to go");
    knock_out(&mut sim, "You win!");
    sim.run(4.0);
    assert_eq!(score(sim.world_mut()), "You win!");

    files.write(TUNING);
    let player = the_player(sim.world_mut());
    sim.until(10.0, |sim| sim.get::<Walker>(player).jump_height == 3.0);
    assert_eq!(sim.world().resource::<Throw>().curl, 80.0);
    assert_eq!(take_warnings(), [""; 0]);
}
