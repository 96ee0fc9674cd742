//! Where a walker starts that the game has given no place.

use super::support::*;
use crate::{
    support::{harness::*, scenes::*},
    tuning::files::Scratch,
};

fn block(center: [f32; 3], half_size: [f32; 3]) -> Value {
    json!({"mesh": CUBE, "translation": center, "scale": half_size})
}

/// An island from 10 to 30 m along X and Z, whose top is at 2 m.
fn island() -> Value {
    block([20.0, 0.0, 20.0], [10.0, 2.0, 10.0])
}

/// Loads a level with one walker, checks that the walker stands from the start, and returns its feet's place.
#[track_caller]
fn start_in(sim: &mut Sim, file: &LevelFile) -> Vec3 {
    let walker = sim.spawn(Walker::default());
    let (level, warnings) = sim.try_load(file);
    let warnings = warnings.unwrap();
    assert!(warnings.len() == 1 && warnings[0].contains("no spawn point"), "{warnings:?}");
    assert!(take_warnings().concat().contains("no spawn point"));
    sim.run(0.1);
    let start = sim.place(walker);
    sim.run(1.0);
    assert!(sim.grounded(walker));
    assert_near!(sim.place(walker).distance(start), 0.0, 0.03);
    let feet = sim.on_stage(sim.position(walker) - sim.up(walker) * STANDING);
    sim.despawn(walker);
    sim.despawn(level);
    feet
}

#[test]
fn a_walker_starts_at_an_omi_spawn_point() {
    let start =
        json!({"translation": [5, 0, 5], "extensions": {"OMI_spawn_point": {"team": "Red"}}});
    let file = LevelFile::new(json!([ground(), start])).with("OMI_spawn_point", json!({}));
    for mut sim in level_stages() {
        let walker = sim.spawn(Walker::default());
        sim.load(&file, Transform::IDENTITY);
        sim.run(0.3);
        assert_near!(sim.place(walker).distance(vec3(5.0, STANDING, 5.0)), 0.0, 0.02);
    }
}

#[test]
fn without_a_spawn_point_a_walker_starts_on_the_nearest_ground_with_room() {
    for mut sim in level_stages() {
        // A post, a prop and a sea are nearer than the island, and a sea bed lies far below.
        let mut prop = block([-5.0, 0.0, 0.0], [2.0; 3]);
        prop["extras"] = json!({"mass": 10});
        let mut sea = block([0.0, -9.0, 0.0], [99.0, 1.0, 99.0]);
        sea["extras"] = json!({"water": "pool"});
        let (post, bed) =
            (block([3.0, -2.0, 0.0], [0.3, 2.0, 0.3]), block([0.0, -90.0, 0.0], [99.0, 1.0, 99.0]));
        let feet = start_in(&mut sim, &LevelFile::new(json!([post, prop, sea, bed, island()])));
        assert_near!(feet.y, 2.0, 0.02);
        assert!(feet.xz().cmpge(Vec2::splat(10.9)).all() && feet.length() < 18.0, "{feet}");

        // Under a roof, at the origin.
        let roof = block([0.0, 3.0, 0.0], [20.0, 0.2, 20.0]);
        assert_near!(
            start_in(&mut sim, &LevelFile::new(json!([roof, ground()]))).length(),
            0.0,
            0.02
        );

        // Not inside a rock, nor under a table.
        let (rock, table) =
            (block([0.0; 3], [3.0, 9.0, 3.0]), block([0.0, 1.0, 0.0], [6.0, 0.1, 6.0]));
        let feet = start_in(&mut sim, &LevelFile::new(json!([rock, table, ground()])));
        assert!(feet.xz().abs().max_element() > 3.25 && (feet.y - 1.1).abs() < 0.02, "{feet}");

        // On a slope, and on a ledge that is all there is.
        let feet =
            start_in(&mut sim, &LevelFile::new(json!([{"mesh": WEDGE, "scale": [5, 5, 5]}])));
        assert_near!(feet.y, 0.5 * feet.x, 0.06);
        let ledge = block([9.0, 30.0, 0.0], [0.4, 1.0, 9.0]);
        assert_near!(start_in(&mut sim, &LevelFile::new(json!([ledge]))).y, 31.0, 0.02);
    }
}

#[test]
fn a_walker_starts_on_a_planet_from_inside_it_and_from_beyond_its_gravity() {
    let mut sim = level_stage();
    sim.insert_resource(Gravity::ZERO);
    for (x, shape, radius) in [(0.0, "mesh", 20.0), (900.0, "sphere", 200.0)] {
        let planet = json!({"mesh": BALL, "translation": [x, 0, 0], "scale": [radius, radius, radius], "extras": {"gravity": 1, "collider": shape}});
        let feet = start_in(&mut sim, &LevelFile::new(json!([planet])));
        assert_near!(feet.distance(Vec3::X * x), radius, 0.1);
    }
}

#[test]
fn walkers_start_apart_and_a_level_without_ground_says_so() {
    let mut sim = level_stage();
    let walkers = [(); 5].map(|()| sim.spawn(Walker::default()));
    let (level, _) = sim.try_load(&LevelFile::new(json!([island()])));
    sim.run(0.3);
    for (a, b) in pairs(walkers, walkers).into_iter().filter(|(a, b)| a != b) {
        assert!(sim.grounded(a) && sim.gap(a, b) > 0.6);
    }
    sim.despawn(level);
    sim.spawn(Walker::default());
    let warnings = sim.try_load(&LevelFile::new(json!([{}]))).1.unwrap();
    assert!(warnings.concat().contains("no ground"), "{warnings:?}");
}

#[test]
fn another_levels_spawn_point_and_the_games_own_floor_come_before_the_ground() {
    let (mut sim, folders) = (level_stage(), [Scratch::new(), Scratch::new()]);
    let walker = sim.spawn(Walker::default());
    let start = json!({"translation": [25, 2, 25], "extras": {"spawn": 1}});
    let levels = [(island(), &folders[0]), (start, &folders[1])].map(|(node, folder)| {
        sim.level_at(&LevelFile::new(json!([node])).write(folder), Transform::IDENTITY)
    });
    levels.into_iter().for_each(|level| assert_eq!(sim.await_level(level), Ok(Vec::new())));
    sim.run(0.3);
    assert_near!(sim.place(walker).distance(vec3(25.0, 2.0 + STANDING, 25.0)), 0.0, 0.02);

    let mut sim = level_stage();
    sim.block([-3.0, -2.0, -3.0], [3.0, -1.0, 3.0]);
    let walker = sim.spawn(Walker::default());
    sim.load(&LevelFile::new(json!([island()])), Transform::IDENTITY);
    sim.run(0.5);
    assert_near!(sim.place(walker).distance(Vec3::Y * (STANDING - 1.0)), 0.0, 0.02);
}
