//! The graph has a path wherever a walker can walk, and nowhere else.

use std::f32::consts::TAU;

use super::support::*;
use crate::support::{harness::*, scenes::*};

/// An area without drops or jumps, so that every path is walked.
fn on_foot(radius: f32) -> NavArea {
    let walker = Walker { jump_height: 0.0, ..default() };
    NavArea { walker, max_drop: 0.0, ..NavArea::sphere(radius) }
}

/// A yard whose area has no links.
pub fn walked_yard(fps: f64, tilt: Quat) -> Sim {
    let (mut sim, area) = yard(fps, tilt);
    sim.insert(area, on_foot(30.0));
    sim
}

#[test]
fn every_ordinary_staircase_has_a_path_that_can_be_walked_both_ways() {
    for (fps, tilt) in [(30.0, Quat::IDENTITY), (64.0, odd_tilt())] {
        let mut sim = walked_yard(fps, tilt);
        let sizes =
            pairs([0.12, 0.14, 0.16, 0.18, 0.2], (0..10_u8).map(|it| 0.25 + f32::from(it) / 90.0));
        let trips = Vec::from_iter(sizes.into_iter().zip(0_u8..).map(|((rise, run), index)| {
            let foot =
                vec3(3.77 * f32::from(index % 10) - 17.0, 0.0, 7.31 * f32::from(index / 10) - 12.0);
            sim.stairs(foot, 12, rise, run, 1.5);
            [foot + Vec3::Z * 0.8, foot + vec3(0.0, 12.0 * rise, -11.0 * run - 0.8)]
        }));
        sim.await_bake();
        let mut navigators = Vec::new();
        for [from, to] in trips.iter().flat_map(|&[foot, top]| [[foot, top], [top, foot]]) {
            let length = sim.path(from, to).map(|path| path.length);
            assert!(
                length.is_some_and(|it| it < 1.25 * from.distance(to)),
                "{from} {to} {length:?}"
            );
            navigators.push(sim.lone_navigator(from, Vec3::Y, to));
        }
        sim.arrive(6.0, &navigators);
    }
}

#[test]
fn beams_and_slats_that_are_narrower_than_a_cell_are_paths() {
    for (fps, tilt) in [(30.0, Quat::IDENTITY), (64.0, odd_tilt())] {
        let mut sim = walked_yard(fps, tilt);
        let mut navigators = Vec::new();
        for lane in 0..8_u8 {
            let x = 4.13 * f32::from(lane) - 16.0;
            sim.block([x - 1.0, 0.0, 3.0], [x + 1.0, 3.0, 5.0]);
            sim.block([x - 1.0, 0.0, -5.0], [x + 1.0, 3.0, -3.0]);
            let turn = Quat::from_rotation_y(0.06 * f32::from(lane % 3));
            let pose = at(x, 2.9, 0.0).with_rotation(turn);
            match lane {
                0..3 => _ = sim.solid(Collider::cuboid(0.25, 0.2, 6.4), pose),
                3..6 => {
                    let beam = Collider::trimesh_from_mesh(&Cuboid::new(0.3, 0.2, 6.4).into());
                    sim.solid(beam.unwrap(), pose);
                }
                _ => (0..24_u8)
                    .map(|it| 0.25 * f32::from(it) - 2.95 + 0.1 * f32::from(lane - 6))
                    .for_each(|z| {
                        sim.block([x - 0.5, 2.95, z], [x + 0.5, 3.0, z + 0.1]);
                    }),
            }
            navigators.push(sim.lone_navigator(vec3(x, 3.0, 4.0), Vec3::Y, vec3(x, 3.0, -4.0)));
        }
        sim.arrive(15.0, &navigators);
    }
}

#[test]
fn steps_and_slopes_are_paths_up_to_the_walkers_limits_and_no_further() {
    for (fps, tilt) in [(30.0, Quat::IDENTITY), (64.0, odd_tilt())] {
        let mut sim = walked_yard(fps, tilt);
        let mut cases = Vec::new();
        for (x, (height, is_walkable)) in
            lanes(4.1, [(0.3, true), (0.345, true), (0.37, false), (0.5, false)])
        {
            sim.block([x - 1.5, 0.0, 10.0], [x + 1.5, height, 13.0]);
            cases.push((vec3(x, height, 11.5), is_walkable));
        }
        for (x, (degrees, is_walkable)) in
            lanes(4.1, [(35.0_f32, true), (44.5, true), (46.5, false), (60.0, false)])
        {
            let top = vec2(degrees.to_radians().cos(), degrees.to_radians().sin()) * 3.0;
            sim.ramp(vec3(x, 0.0, 0.0), degrees, 3.0);
            sim.block([x - 1.5, top.y - 0.1, -top.x], [x + 1.5, top.y, -top.x - 2.0]);
            cases.push((vec3(x, top.y, -top.x - 1.0), is_walkable));
        }
        sim.await_bake();
        for (goal, is_walkable) in cases {
            assert_eq!(sim.path(vec3(-5.0, 0.0, 5.0), goal).is_some(), is_walkable, "{goal}");
        }
    }
}

/// Fills the yard with stairs, ramps, walls and rubble at all angles.
fn seeded_level(sim: &mut Sim, random: &mut fastrand::Rng) {
    let stage = sim.stage;
    for _ in 0..70 {
        let pose = Transform::from_translation(random_vector(random) * vec3(14.0, 0.0, 14.0));
        sim.stage = stage * pose.with_rotation(Quat::from_rotation_y(TAU * random.f32()));
        let size = vec3(0.3, 0.1, 0.3) + random_vector(random).abs() * vec3(3.0, 0.9, 3.0);
        match random.u8(..7) {
            0 => sim.stairs(
                Vec3::ZERO,
                random.u8(2..9),
                0.1 + 0.15 * random.f32(),
                0.24 + 0.15 * random.f32(),
                2.0,
            ),
            1 => _ = sim.ramp(Vec3::ZERO, 10.0 + 45.0 * random.f32(), 1.0 + size.x),
            2 => _ = sim.block([0.0; 3], [2.0 * size.x, 2.5, 0.15]),
            3 => _ = sim.solid(Collider::sphere(0.5 * size.x), at(0.0, -0.35 * size.x, 0.0)),
            4 => _ = sim.solid(Collider::cylinder(0.3 * size.z, 2.0 * size.y), Transform::IDENTITY),
            5 => {
                let mesh = Collider::trimesh_from_mesh(&Cuboid::from_size(size).into()).unwrap();
                sim.solid(mesh, Transform::IDENTITY);
            }
            _ => _ = sim.block([0.0; 3], size.to_array()),
        }
    }
    sim.stage = stage;
}

/// Lets walkers wander for a while. Returns pairs of places between which one walked without leaving the ground.
fn wander(sim: &mut Sim, random: &mut fastrand::Rng) -> Vec<[Vec3; 2]> {
    let mut wanderers = Vec::from_iter((0..40).map(|_| {
        let start = random_vector(random) * 14.0;
        let walker = sim.walker(start.x, 4.0, start.z);
        (
            sim.insert(
                walker,
                (Walker { walk_speed: 2.0, ..default() }, CollisionLayers::new(2, 1)),
            ),
            None,
        )
    }));
    let mut walks = Vec::new();
    for frame in 0..600 {
        sim.update();
        for (walker, last_place) in &mut wanderers {
            let (place, ground) = (sim.on_stage(sim.soles(*walker)), sim.motion(*walker).ground);
            // A walker that hangs over an edge is above one floor and stands on another.
            let is_firm = |it: &SurfaceHit| sim.on_stage(it.point).distance(place) < 0.008;
            if ground.is_none() {
                *last_place = None;
            } else if frame % 10 == 0 && ground.as_ref().is_some_and(is_firm) {
                walks.extend(last_place.replace(place).map(|last| [last, place]));
            }
            if frame % 60 == 0 {
                sim.walk(*walker, (random_vector(random) * 14.0 - place).with_y(0.0).normalize());
            }
        }
    }
    wanderers.into_iter().for_each(|(walker, _)| sim.despawn(walker));
    walks
}

#[test]
fn on_seeded_levels_the_graph_has_the_paths_that_real_walkers_take_and_can_take() {
    let (mut high_walk_count, mut missing, mut late) = (0, Vec::new(), Vec::new());
    for seed in 0..sweep(2, 24) {
        let mut random = fastrand::Rng::with_seed(seed);
        let tilt = Quat::from_scaled_axis(2.0 * (seed % 2) as f32 * random_vector(&mut random));
        let mut sim = walked_yard(32.0, tilt);
        seeded_level(&mut sim, &mut random);
        sim.await_bake();

        let (stage, walks) = (sim.stage, wander(&mut sim, &mut random));
        assert!(walks.len() > 1000);
        high_walk_count += walks.iter().filter(|[_, to]| to.y > 0.4).count();
        // A walker can slide down a steep bank that it can't climb, and a path on foot leads both ways.
        let climbs = Vec::from_iter(walks.into_iter().filter(|[from, to]| to.y > from.y - 0.3));
        missing.extend(sim.ask(move |nav: NavQuery| {
            Vec::from_iter(
                climbs
                    .iter()
                    .copied()
                    .filter(|[from, to]| nav.path(stage * *from, stage * *to).is_none()),
            )
        }));

        let corner = stage * vec3(19.0, 0.0, 19.0);
        let places = sim.ask(move |nav: NavQuery| {
            let all = (0..600)
                .map(|it| stage.rotation.inverse() * nav.random_point(corner, 99.0, it).unwrap());
            let mut places = Vec::from_iter(all);
            // The high places are the hard ones to get to.
            places.sort_by(|a, b| b.y.total_cmp(&a.y));
            places
        });
        let navigators = Vec::from_iter(
            (0..40).map(|it| sim.lone_navigator(places[599 - it], Vec3::Y, places[it])),
        );
        let is_late = |sim: &Sim, it: &Entity| sim.status(*it) != NavStatus::Arrived;
        for _ in 0..25 {
            if navigators.iter().any(|it| is_late(&sim, it)) {
                sim.run(1.0);
            }
        }
        late.extend(
            navigators.iter().filter(|it| is_late(&sim, it)).map(|it| (seed, sim.place(*it))),
        );
    }
    // Where rubble leaves a foothold of a few centimetres, a walker gets up on one line and not on the next. The whole sweep
    // has about 30,000 walks and 960 trips.
    assert!(missing.len() <= sweep(0, 5) && late.len() <= sweep(0, 5), "{missing:?} {late:?}");
    assert!(high_walk_count > sweep(40, 480));
}
