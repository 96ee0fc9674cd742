//! Baking and pathfinding on worlds of every shape.

use std::f32::consts::{PI, TAU};

use super::support::*;
use crate::support::{harness::*, scenes::*};

#[test]
fn on_a_bare_sphere_the_path_is_the_great_circle() {
    let mut random = fastrand::Rng::with_seed(1);
    for radius in [3.0, 12.0, 40.0] {
        let mut sim = Sim::new();
        sim.planet(Vec3::ZERO, radius);
        sim.area(NavArea::sphere(1.5 * radius));
        sim.await_bake();
        for trip in 0..40 {
            let from = random_vector(&mut random).normalize();
            let to = if trip == 0 { -from } else { random_vector(&mut random).normalize() };
            let (path, arc) =
                (sim.path(from * radius, to * radius).unwrap(), from.angle_between(to) * radius);
            assert_near!(path.length, arc, 0.03 * arc, "{radius} {trip}");
            assert!(path.points.iter().all(|point| (point.length() - radius).abs() < 0.01));
        }
        let navigator = sim.navigator(Vec3::Y * radius, Vec3::NEG_Y * radius);
        let walked = sim.arrive(40.0, &[navigator]).1[0];
        assert_near!(walked, PI * (radius + 0.9), 0.03 * walked + 0.3);
    }
}

#[test]
fn a_navigator_finds_the_only_gate_on_a_planet_that_stands_or_spins_and_travels() {
    let graphs = [(30.0, false), (100.0, true)].map(|(fps, moves)| {
        let mut sim = Sim::at_fps(fps);
        sim.stage = Transform::from_xyz(300.0, 0.0, 0.0).with_rotation(odd_tilt());
        let planet = sim.solid(Collider::sphere(15.0), Transform::IDENTITY);
        sim.insert(planet, (GravityField::planet(15.0, G), NavArea::sphere(22.0)));
        if moves {
            let motion =
                (LinearVelocity(vec3(0.0, 30.0, 40.0)), AngularVelocity(vec3(0.1, 0.3, 0.0)));
            sim.insert(planet, (RigidBody::Kinematic, motion));
        }
        sim.equator_wall(planet, 15.0);
        sim.record::<NavAreaBaked>();
        let [from, to] = [0.4, -0.4].map(|y| vec3(-1.0, y, 0.1).normalize() * 15.0);
        let navigator = sim.navigator_with_up(from, from, to);
        let walked = sim.arrive(45.0, &[navigator]).1[0];
        assert!((80.0..100.0).contains(&walked), "{walked}");
        assert_near!(sim.position_on(planet, navigator).distance(to * 15.9 / 15.0), 0.0, 0.35);
        assert_eq!(sim.recorded::<NavAreaBaked>().len(), 1);
        sim.get::<NavGraph>(planet).node_count() as f32
    });
    assert_near!(graphs[0], graphs[1], 0.002 * graphs[0]);
}

#[test]
fn a_navigator_gets_to_the_far_face_of_a_cube() {
    for (mut sim, side) in spaces().zip([12.0, 7.3]) {
        let cube = sim.solid(Collider::cuboid(side, side, side), Transform::IDENTITY);
        sim.insert(cube, GravityField::around(GravityShape::Collider, 0.0, G, 10.0));
        sim.area(NavArea::sphere(side));
        let faces =
            [Vec3::NEG_Y, Vec3::X, Vec3::NEG_Z].map(|face| face * 0.5 * side + face.yzx() * 1.5);
        let navigators = faces.map(|to| sim.lone_navigator(Vec3::Y * 0.5 * side, Vec3::Y, to));
        let walked = sim.arrive(20.0, &navigators).1;
        assert!(walked[0] < 2.3 * side + 3.0, "{walked:?}");
        for (navigator, face) in navigators.into_iter().zip(faces) {
            assert_near!(sim.on_stage(sim.soles(navigator)).distance(face), 0.0, 0.3);
        }
    }
}

#[test]
fn a_navigator_goes_around_a_torus_both_ways_and_around_the_inside_of_a_drum() {
    for mut sim in spaces() {
        let torus = sim.solid(
            Collider::trimesh_from_mesh(&Torus::new(7.0, 15.0).mesh().build()).unwrap(),
            Transform::IDENTITY,
        );
        sim.insert(torus, GravityField::around(GravityShape::Ring { radius: 11.0 }, 4.0, G, 10.0));
        sim.area(NavArea::sphere(20.0));
        let top = vec3(11.0, 4.0, 0.0);
        let goals = [2.5, -2.5].map(|turn| Quat::from_rotation_y(turn) * top);
        let goals = [goals[0], goals[1], vec3(11.0, -4.0, 0.0), vec3(-15.0, 0.0, 0.0)];
        let navigators = goals.map(|to| sim.lone_navigator(top, Vec3::Y, to));
        let walked = sim.arrive(25.0, &navigators).1;
        assert!(walked[0].max(walked[1]) < 29.0 && walked[2] < 18.0, "{walked:?}");
    }
    for mut sim in spaces() {
        let wall = Cylinder::new(12.0, 10.0).mesh().resolution(48).without_caps().build();
        let drum = sim.solid(Collider::trimesh_from_mesh(&wall).unwrap(), Transform::IDENTITY);
        let axis = GravityShape::Polyline(vec![Vec3::NEG_Y * 9.0, Vec3::Y * 9.0]);
        sim.insert(drum, GravityField::around(axis, 0.0, -G, 20.0));
        sim.area(NavArea::cuboid(vec3(26.0, 12.0, 26.0)));
        let navigator = sim.navigator_with_up(Vec3::X * 11.9, Vec3::NEG_X, vec3(-12.0, 3.0, 0.3));
        assert_near!(sim.arrive(20.0, &[navigator]).1[0], PI * 11.1, 2.0);
    }
}

#[test]
fn a_navigator_takes_the_stairs_to_a_roof_and_tells_floors_bridges_and_caves_apart() {
    for mut sim in yards() {
        // A roof at 3 m, narrow stairs up to it, and a plank from there to a second roof.
        sim.block([-3.0, 2.8, -3.0], [3.0, 3.0, 3.0]);
        for step in (0..15_u8).map(f32::from) {
            sim.block([-0.6, 0.2 * step, 7.5 - 0.3 * step], [0.6, 0.2 * (step + 1.0), 3.0]);
        }
        sim.block([3.0, 2.9, -0.5], [10.0, 3.0, 0.5]);
        sim.block([10.0, 2.0, -2.0], [14.0, 3.0, 2.0]);
        // The first cave is high enough for a walker, and the second is not.
        for (z, height) in [(-10.0, 1.9), (-15.0, 1.6)] {
            sim.block([-10.0, height, z - 1.0], [0.0, 4.0, z + 1.0]);
            for side in [-1.0, 1.0] {
                sim.block([-10.0, 0.0, z + side], [0.0, 4.0, z + 1.2 * side]);
            }
        }
        let trips = [
            (Vec3::ZERO, Vec3::Y * 3.0),
            (Vec3::Y * 3.0, Vec3::ZERO),
            (vec3(12.0, 0.0, 0.0), vec3(12.0, 3.0, 1.0)),
            (vec3(7.0, 0.0, 5.0), vec3(7.0, 0.0, -5.0)),
            (vec3(-5.0, 0.0, -6.0), vec3(-5.0, 0.0, -10.0)),
        ];
        let navigators = trips.map(|(from, to)| sim.lone_navigator(from, Vec3::Y, to));
        let walked = sim.arrive(20.0, &navigators).1;
        assert!(walked[0] < 19.0 && walked[3] < 10.2, "{walked:?}");
        for (navigator, (_, to)) in navigators.into_iter().zip(trips) {
            assert_near!(sim.on_stage(sim.soles(navigator)).distance(to), 0.0, 0.3);
        }
        assert_eq!(sim.path(Vec3::ZERO, vec3(-5.0, 0.0, -15.0)), None);
    }
}

#[test]
fn a_navigator_passes_any_door_that_it_fits_and_no_other() {
    let mut random = fastrand::Rng::with_seed(2);
    for (width, thickness) in [(1.0, 0.1), (1.0, 0.4), (1.0, 3.0), (0.75, 0.2), (0.55, 0.2)] {
        let (mut sim, _) = yard(64.0, Quat::from_scaled_axis(2.0 * random_vector(&mut random)));
        let left = 5.0 * random.f32();
        sim.wall_with_door(left, left + width, thickness);
        let starts = [vec3(-6.0, 0.0, 1.0), vec3(2.0, 0.0, 8.0), vec3(12.0, 0.0, 0.4)];
        let navigators = starts.map(|from| sim.lone_navigator(from, Vec3::Y, from.with_z(-6.0)));
        if width > 0.6 {
            sim.arrive(15.0, &navigators);
            continue;
        }
        sim.await_bake();
        sim.run(2.5);
        for (navigator, start) in navigators.into_iter().zip(starts) {
            assert_eq!(sim.status(navigator), NavStatus::Failed(NavFailure::Sealed));
            assert_near!(sim.on_stage(sim.soles(navigator)).distance(start.with_z(0.5)), 0.0, 1.0);
        }
        assert_eq!(sim.recorded::<NavFailed>().len(), 3);
    }
}

#[test]
fn an_area_is_baked_for_its_own_walker() {
    let (mut sim, _) = yard(64.0, odd_tilt());
    // Only the default walker fits through the door. Only the giant can climb the slope and the step.
    sim.wall_with_door(0.0, 1.0, 0.2);
    sim.ramp(vec3(10.0, 0.0, 15.0), 55.0, 3.0);
    sim.block([8.5, 0.0, 13.28], [11.5, 2.45, 10.0]);
    sim.block([-12.0, 0.0, 10.0], [-8.0, 0.6, 14.0]);
    let giant = Walker { radius: 0.6, height: 2.4, step_height: 0.7, max_slope: 1.0, ..default() };
    sim.area(NavArea { walker: giant.clone(), ..NavArea::sphere(30.0) });
    let goals = [vec3(0.0, 0.0, -5.0), vec3(10.0, 2.45, 11.5), vec3(-10.0, 0.6, 12.0)];
    let navigators = [Walker { jump_height: 0.0, ..default() }, giant].map(|walker| {
        goals.map(|to| {
            let navigator = sim.lone_navigator(vec3(0.0, 0.4, 17.0), Vec3::Y, to);
            sim.insert(navigator, walker.clone())
        })
    });
    sim.await_bake();
    sim.run(7.0);
    let reached = navigators.map(|all| all.map(|it| sim.status(it) == NavStatus::Arrived));
    assert_eq!(reached, [[true, false, false], [false, true, true]]);
}

#[test]
fn every_path_found_among_random_clutter_can_be_walked() {
    // These seeds give gaps that are only just too narrow, and steps that are only just too high.
    for seed in [10, 16, 24] {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut sim, _) = yard(64.0, Quat::from_scaled_axis(2.0 * random_vector(&mut random)));
        for _ in 0..90 {
            let size = vec3(0.2, 0.1, 0.2) + random_vector(&mut random).abs() * vec3(4.0, 1.5, 3.0);
            let shape = match random.u8(..5) {
                0 => Collider::sphere(0.5 * size.x),
                1 => Collider::cylinder(0.2 * size.z, 2.0 * size.y),
                2 => Collider::trimesh_from_mesh(&Cuboid::from_size(size).into()).unwrap(),
                _ => Collider::cuboid(size.x, size.y, size.z),
            };
            let turn = Quat::from_rotation_y(TAU * random.f32())
                * Quat::from_rotation_x(random.f32().powi(2));
            sim.solid(
                shape,
                Transform::from_translation(random_vector(&mut random) * vec3(14.0, 0.4, 14.0))
                    .with_rotation(turn),
            );
        }
        sim.await_bake();
        let (corner, stage) = (sim.stage * vec3(18.0, 0.0, 18.0), sim.stage);
        let places = sim.ask(move |nav: NavQuery| {
            Vec::from_iter((0..120).map(|it| nav.random_point(corner, 99.0, it).unwrap()))
        });
        let places = Vec::from_iter(places.iter().map(|it| stage.rotation.inverse() * *it));
        let navigators = Vec::from_iter(
            places.chunks(2).map(|ends| sim.lone_navigator(ends[0], Vec3::Y, ends[1])),
        );
        sim.arrive(25.0, &navigators);
    }
}

#[test]
fn a_change_is_baked_again_alone_and_gives_the_graph_of_a_whole_bake() {
    let mut sim = Sim::at_fps(50.0);
    let planet = sim.planet(Vec3::ZERO, 40.0);
    let wall = sim.equator_wall(planet, 40.0);
    let area = sim.area(NavArea::sphere(45.0));
    let mut fractions = Vec::new();
    sim.until(60.0, |sim| match *sim.get::<NavAreaStatus>(area) {
        NavAreaStatus::Baking(fraction) => (fractions.push(fraction), false).1,
        _ => true,
    });
    assert!(
        fractions.is_sorted() && fractions.len() > 10 && fractions[fractions.len() - 1] > 0.9,
        "{fractions:?}"
    );
    let whole = sim.get::<NavGraph>(area).clone();
    assert_eq!(edges_of(&whole), edges_of(&NavGraph::bake(sim.world_mut(), area).unwrap()));

    let [from, to] = [3.0, -3.0].map(|y| vec3(-40.0, y, 0.0));
    assert!(sim.path(from, to).unwrap().length > 230.0);
    sim.despawn(wall[wall.len() / 2]);
    sim.run(0.3);
    sim.await_bake();
    assert!(sim.path(from, to).unwrap().length < 8.0);
    let efforts = Vec::from_iter(sim.recorded::<NavAreaBaked>().iter().map(|it| it.effort));
    assert!(efforts.len() == 2 && 6 * efforts[1] < efforts[0], "{efforts:?}");
    assert_eq!(
        edges_of(sim.get::<NavGraph>(area)),
        edges_of(&NavGraph::bake(sim.world_mut(), area).unwrap())
    );
}

#[test]
fn a_turn_of_gravity_is_baked_and_what_is_light_or_moving_is_not() {
    let (mut sim, area) = yard(64.0, odd_tilt());
    sim.block([-20.0, 6.0, -20.0], [20.0, 7.0, 20.0]);
    sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 10.0, at(0.0, 0.5, 0.0));
    sim.platform([2.0, 1.0, 2.0], at(0.0, 0.5, -4.0), Vec3::X * 0.2);
    sim.walker(0.0, 0.0, 4.0);
    sim.await_bake();
    sim.run(1.0);
    assert_near!(sim.path(Vec3::Z * 8.0, Vec3::NEG_Z * 8.0).unwrap().length, 16.0, 0.01);
    assert_eq!(sim.recorded::<NavAreaBaked>().len(), 1);
    sim.insert_resource(Gravity(odd_tilt() * Vec3::Y * G));
    sim.run(0.3);
    sim.await_bake();
    let point = sim.stage * vec3(9.0, 4.0, 9.0);
    let ceiling = sim.ask(move |nav: NavQuery| nav.nearest(point, 10.0)).unwrap();
    assert_near!(sim.on_stage(ceiling).distance(vec3(9.0, 6.0, 9.0)), 0.0, 0.01);
    sim.remove::<NavArea>(area);
    sim.run(0.1);
    assert!(
        !sim.has::<NavGraph>(area)
            && sim.ask(move |nav: NavQuery| nav.nearest(point, 10.0)).is_none()
    );
}

#[test]
fn an_area_past_the_limit_or_of_no_size_is_refused_with_a_message() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    for (radius, words) in [
        (1100.0, "the limit is 2048 m"),
        (f32::NAN, "size"),
        (-1.0, "size"),
        (f32::INFINITY, "size"),
    ] {
        let area = sim.area(NavArea::sphere(radius));
        sim.run(0.5);
        assert_eq!(*sim.get::<NavAreaStatus>(area), NavAreaStatus::Refused);
        crate::app::bad_input::assert_one_warning(area, words);
        sim.insert(area, NavArea::sphere(5.0));
        sim.await_bake();
    }
}
