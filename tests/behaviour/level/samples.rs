//! Loads the sample files of the OMI and Khronos physics standards. Those files are not in this repository, so the
//! tests are ignored. To run them, set `PLANETWALK_LEVEL_SAMPLES` to a folder with `omi` and `khr` in it.

use std::path::PathBuf;

use super::support::*;
use crate::{
    app::bad_input::assert_all_finite,
    support::{harness::*, scenes::*},
};

/// The sample files in `folder` whose names begin with `prefix`, sorted by name.
fn samples(folder: &str, prefix: &str) -> Vec<PathBuf> {
    let root = PathBuf::from(
        std::env::var_os("PLANETWALK_LEVEL_SAMPLES").expect("set PLANETWALK_LEVEL_SAMPLES"),
    );
    let all = std::fs::read_dir(root.join(folder).canonicalize().unwrap())
        .unwrap()
        .map(|it| it.unwrap().path());
    let is_sample = |path: &PathBuf| {
        path.extension().is_some_and(|it| it != "bin")
            && path.file_name().unwrap().to_string_lossy().starts_with(prefix)
    };
    let mut files: Vec<_> = all.filter(is_sample).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

/// Loads each matching sample in turn, and calls `check` with the file's index and its non-static bodies, sorted by
/// name.
fn for_each_sample(
    folder: &str,
    prefix: &str,
    mut check: impl FnMut(&mut Sim, usize, Vec<Entity>),
) {
    let mut sim = level_stages().last().unwrap();
    for (index, path) in samples(folder, prefix).iter().enumerate() {
        println!("{}", path.display());
        let level = sim.level_at(path, Transform::IDENTITY);
        let warnings = sim.await_level(level).unwrap();
        let is_expected =
            |it: &String| it.contains("textures") || prefix == "JointTypes" && it.contains("joint");
        assert!(warnings.iter().all(is_expected), "{warnings:?}");
        let bodies = sim.ask(|all: Query<(Entity, &RigidBody, &Name)>| {
            let mut all: Vec<_> = all.iter().filter(|it| !it.1.is_static()).collect();
            all.sort_by_key(|it| it.2.as_str());
            all.into_iter().map(|it| it.0).collect::<Vec<_>>()
        });
        check(&mut sim, index, bodies);
        assert_all_finite(&mut sim);
        sim.despawn(level);
    }
}

#[test]
#[ignore = "needs PLANETWALK_LEVEL_SAMPLES"]
fn a_walker_goes_round_the_small_earth_and_up_the_ramp() {
    for_each_sample("omi", "earth", |sim, _, _| {
        let walker = sim.player(0.0, 6.4, 0.0);
        sim.run(0.3);
        for (radius, pull) in [(6.37814, 9.80665), (12.75628, 2.45166), (41.0, 0.0)] {
            assert_near!(sim.pull_at(Vec3::X * radius).distance(Vec3::NEG_X * pull), 0.0, 1e-3);
        }
        sim.press(KeyCode::KeyW);
        sim.until(8.0, |sim| sim.place(walker).y < -7.0 && sim.grounded(walker));
        sim.until(8.0, |sim| sim.place(walker).y > 7.0 && sim.grounded(walker));
    });
    for_each_sample("omi", "ramp", |sim, _, _| {
        let walker = sim.player(0.0, -4.9, 0.0);
        sim.run(0.3);
        sim.press(KeyCode::KeyW);
        sim.until(6.0, |sim| {
            sim.grounded(walker) && degrees_between(sim.up(walker), sim.staged(Vec3::Z)) < 5.0
        });
    });
}

#[test]
#[ignore = "needs PLANETWALK_LEVEL_SAMPLES"]
fn every_omi_file_has_its_shapes_and_bodies() {
    // For each file, in the order of their names: the number of solid colliders, of triggers and of non-static bodies.
    let expected = [
        (1, 0, 0),
        (1, 0, 0),
        (0, 2, 0),
        (1, 0, 0),
        (1, 0, 0),
        (1, 0, 0),
        (1, 0, 0),
        (1, 0, 1),
        (1, 0, 1),
        (1, 1, 0),
        (3, 3, 3),
        (1, 1, 0),
        (1, 0, 0),
        (1, 0, 0),
        (1, 1, 0),
        (0, 1, 0),
    ];
    for_each_sample("omi", "", |sim, index, bodies| {
        sim.run(0.1);
        let sensors =
            sim.ask(|all: Query<Has<Sensor>, (With<ColliderOf>, Without<ColliderDisabled>)>| {
                all.iter().collect::<Vec<_>>()
            });
        let triggers = sensors.iter().filter(|is_sensor| **is_sensor).count();
        assert_eq!((sensors.len() - triggers, triggers, bodies.len()), expected[index]);
    });
}

#[test]
#[ignore = "needs PLANETWALK_LEVEL_SAMPLES"]
fn khronos_bodies_land_pass_bounce_and_slide() {
    for_each_sample("khr", "RigidBodies_ColliderTypeMatrix", |sim, index, bodies| {
        let heights = sim.watch(2.0, |sim| sim.place(bodies[0]).y);
        // In the sixth file the floor is at −0.5, and the body's origin is on its underside.
        let least = if index == 5 { -0.51 } else { -0.01 };
        let (lowest, last) = (smallest(heights.clone()), heights[heights.len() - 1]);
        assert!(lowest > least - 0.1 && (least..2.9).contains(&last), "{lowest} {last}");
    });
    for_each_sample("khr", "RigidBodies_CollisionFilter", |sim, index, bodies| {
        sim.run(2.0);
        let heights: Vec<_> = bodies.iter().map(|body| sim.place(*body).y).collect();
        let (high, low) = (largest(heights.clone()), smallest(heights));
        assert!(high > 0.9 && low < if index < 2 { -5.0 } else { 0.0 }, "{high} {low}");
    });
    for_each_sample("khr", "RigidBodies_Materials", |sim, index, bodies| {
        sim.run(1.0);
        let tops = sim.watch(0.6, |sim| [0, 1].map(|body| sim.place(bodies[body]).y));
        let [first, second] = [0, 1].map(|body| largest(tops.iter().map(|top| top[body])));
        assert!(second > first + [1.5, 0.5, 1.0][index], "{first} {second}");
    });
}

#[test]
#[ignore = "needs PLANETWALK_LEVEL_SAMPLES"]
fn khronos_bodies_move_as_their_motions_and_joints_say() {
    for_each_sample("khr", "RigidBodies_MotionProperties", |sim, index, bodies| {
        sim.run(2.0);
        let (place, spin) = (sim.place(bodies[0]), sim.spin(bodies[0]));
        match index {
            0..=5 => {
                let (x, y, none) = (Vec3::X, Vec3::Y * 0.5, Vec3::ZERO);
                assert_near!(
                    place.distance([none, 2.0 * x, none, 2.0 * x, none, y][index]),
                    0.0,
                    0.05
                );
                assert_near!(spin.distance([none, none, x, none, x, none][index]), 0.0, 0.01);
            }
            6 => assert!(sim.velocity(bodies[3]).x > 4.5 && sim.velocity(bodies[2]).x < 3.0),
            _ => assert_near!(place.distance(vec3(-0.75, 1.0, -0.75)) + spin.length(), 0.0, 0.05),
        }
    });
    for_each_sample("khr", "RigidBodies_Joint", |sim, index, bodies| {
        let body = bodies[0];
        let poses = sim.watch(4.0, |sim| sim.drawn(body));
        let max_of = |measure: &dyn Fn(&Transform) -> f32| largest(poses.iter().map(measure));
        let (max_rotation, end) =
            (max_of(&|it| degrees_apart(it.rotation, poses[0].rotation)), sim.place(body));
        let corner = |it: &Transform| (*it * Vec3::splat(0.5)).distance(vec3(0.5, -0.5, 0.5));
        match index {
            0 => assert_near!(end.distance(Vec3::NEG_Y) + max_rotation / 90.0, 0.0, 0.03),
            1..=4 => assert!(max_of(&corner) < 0.05 && max_rotation > 20.0, "{max_rotation}"),
            5 => assert_near!(end.distance(vec3(1.414, -1.414, 0.0)), 0.0, 0.05),
            6 => assert_near!(end.distance(vec3(-0.707, 0.707, 0.0)), 0.0, 0.05),
            7 => assert_near!(
                max_of(&|it| (*it * Vec3::splat(0.5)).distance(Vec3::NEG_Y * 0.5)),
                1.0,
                0.05
            ),
            8 => assert!(end.distance(Vec3::X) < 0.05 && max_rotation > 60.0),
            9 => assert_near!(sim.spin(body).x, 1.571, 0.1),
            _ => assert_near!(end.y, 1.9, 0.12),
        }
    });
}

#[test]
#[ignore = "needs PLANETWALK_LEVEL_SAMPLES"]
fn khronos_sample_scenes_hold_together() {
    for_each_sample("khr", "JointTypes", |sim, _, bodies| {
        sim.run(4.0);
        assert!(bodies.iter().all(|body| sim.place(*body).y > 1.0));
    });
    for_each_sample("khr", "ShapeTypes", |sim, _, bodies| {
        sim.run(1.0);
        assert_eq!(bodies.len(), 9);
        assert!(bodies.iter().all(|body| sim.place(*body).y > 0.0));
    });
    for_each_sample("khr", "Triggers", |sim, _, bodies| {
        sim.record::<CollisionStart>();
        sim.run(2.0);
        assert!(sim.place(bodies[0]).y > 0.0 && !sim.recorded::<CollisionStart>().is_empty());
    });
}
