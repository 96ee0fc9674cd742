//! The predicted path of any body.

use super::orbits::*;
use crate::support::{harness::*, scenes::*};

fn predict(sim: &mut Sim, body: Entity, frame: PathFrame, seconds: f32) -> BodyPath {
    sim.ask(move |predictor: BodyPredictor| predictor.predict(body, frame, seconds)).unwrap()
}

fn center(sim: &Sim, body: Entity) -> Vec3 {
    sim.position(body) + sim.get::<Rotation>(body).0 * sim.get::<ComputedCenterOfMass>(body).0
}

fn now(sim: &Sim) -> f32 {
    sim.world().resource::<Time<Fixed>>().elapsed_secs()
}

/// Runs to the end of the paths, and returns how far each body strayed from its own.
fn strays(sim: &mut Sim, paths: &[(Entity, BodyPath)], seconds: f32) -> Vec<f32> {
    let (began, mut worst) = (now(sim), vec![0.0_f32; paths.len()]);
    sim.watch(seconds, |sim| {
        let time = now(sim) - began;
        for ((body, path), worst) in paths.iter().zip(&mut worst) {
            let next = path.points.partition_point(|point| point.time < time).max(1);
            if let Some([from, to]) = path.points.get(next - 1..=next) {
                let share = (time - from.time) / (to.time - from.time);
                let expected = from.position.lerp(to.position, share);
                *worst = worst.max(expected.distance(center(sim, *body)));
            }
        }
    });
    worst
}

#[test]
fn paths_follow_the_flight_through_fields_that_move() {
    for mut sim in spaces() {
        let Worlds { home, moon, .. } = solar_system(&mut sim);
        let ship = sim.ship(RigidBody::Dynamic, 5000.0, Transform::IDENTITY);
        sim.put_in_orbit(ship, home, Vec3::NEG_X * 100.0);
        let [lunar, damped, pushed] = [(moon, 20.0), (home, 150.0), (home, 200.0)]
            .map(|it| sim.satellite(it.0, Vec3::Y * it.1));
        sim.insert(damped, (LinearDamping(0.002), GravityScale(0.8)));
        sim.insert(pushed, ConstantForce(Vec3::X * 0.3));
        let walker = sim.spawn(Walker::default());
        sim.put_in_orbit(walker, home, Vec3::NEG_Y * 120.0);
        let steady = sim.satellite(home, Vec3::NEG_X * 70.0);
        sim.run(0.2);
        // Out past the moon's orbit.
        let burn = (sim.world_velocity(ship) - sim.world_velocity(home)) * 0.25;
        let planned = sim.ask(move |it: BodyPredictor| {
            it.predict_after_burn(ship, burn, PathFrame::World, 60.0).unwrap()
        });
        sim.edit::<LinearVelocity>(ship).0 += burn;
        let bodies = [ship, lunar, damped, pushed, walker, moon];
        let mut paths: Vec<_> =
            bodies.map(|it| (it, predict(&mut sim, it, PathFrame::World, 60.0))).into();
        assert_eq!(planned, paths[0].1);
        assert_eq!(paths.iter().find_map(|(_, path)| path.hit), None);
        assert!(planned.furthest.distance > 300.0, "{:?}", planned.furthest);
        // An hour is taken in longer steps.
        paths.push((steady, predict(&mut sim, steady, PathFrame::World, 1e9)));
        assert_near!(paths[6].1.points.last().unwrap().time, 3600.0, 0.01);
        for (body, stray) in strays(&mut sim, &paths, 60.0).into_iter().enumerate() {
            // Each flies 280 m or more round its world.
            assert_near!(stray, 0.0, if matches!(body, 4 | 6) { 2.5 } else { 0.7 }, "body {body}");
        }
    }
}

#[test]
fn paths_follow_worlds_that_fall_freely_or_are_steered() {
    for (mut sim, kind) in spaces().zip([RigidBody::Dynamic, RigidBody::Kinematic]) {
        let sun = sim.globe(RigidBody::Static, 200.0, 20.0, Vec3::ZERO);
        let planet = sim.globe(kind, 50.0, G, Vec3::ZERO);
        sim.put_in_orbit(planet, sun, Vec3::X * 1500.0);
        let turn = Quat::from_scaled_axis(sim.staged(Vec3::Y) * 0.0154 * sim.tick_length());
        sim.add_systems(FixedUpdate, move |mut all: Query<&mut LinearVelocity>| {
            let mut velocity = all.get_mut(planet).unwrap();
            velocity.0 = if kind.is_kinematic() { turn * velocity.0 } else { velocity.0 };
        });
        let probe = sim.satellite(planet, Vec3::Y * 80.0);
        sim.run(0.2);
        let paths = [probe, planet].map(|it| (it, predict(&mut sim, it, PathFrame::World, 40.0)));
        assert_near!(largest(strays(&mut sim, &paths, 40.0)), 0.0, 0.5, "{kind:?}");
    }
}

#[test]
fn round_a_spinning_planet_an_orbit_closes_and_has_its_nearest_and_furthest_points() {
    for mut sim in spaces() {
        let Worlds { home, .. } = solar_system(&mut sim);
        let (circling, probe) =
            (sim.satellite(home, Vec3::X * 80.0), sim.satellite(home, Vec3::Y * 80.0));
        // From 80 to 120 m, which takes 40.1 s.
        let burn = (sim.world_velocity(probe) - sim.world_velocity(home)) * (1.2_f32.sqrt() - 1.0);
        sim.edit::<LinearVelocity>(probe).0 += burn;
        sim.run(0.2);
        let lap = predict(&mut sim, circling, PathFrame::Around(home), 28.709);
        let drawn_at = sim.get::<Transform>(home).translation;
        assert_near!(lap.line().last().unwrap().distance(lap.points[0].in_frame), 0.0, 2.5);
        lap.line().for_each(|point| assert_near!(point.distance(drawn_at), 80.0, 0.8));

        let BodyPath { nearest, furthest, .. } =
            predict(&mut sim, probe, PathFrame::Around(home), 40.0);
        assert_near!(nearest.distance, 80.0, 0.8);
        assert_near!(furthest.distance, 120.0, 1.0);
        assert_near!(furthest.time, 20.06 - 0.2, 0.3);
    }
}

#[test]
fn the_first_hit_is_where_and_when_the_body_touches() {
    for mut sim in spaces() {
        let Worlds { home, moon, .. } = solar_system(&mut sim);
        let cube = Collider::cuboid(2.0, 2.0, 2.0);
        let [lander, stray] = [(moon, 30.0), (home, 70.0)].map(|(world, height)| {
            let body = sim.prop(cube.clone(), 100.0, Transform::IDENTITY);
            sim.put_in_orbit(body, world, Vec3::Y * height);
            let slowed = sim.world_velocity(body).lerp(sim.world_velocity(world), 0.5);
            sim.insert(body, (LinearVelocity(slowed), CollisionEventsEnabled))
        });
        // Neither of these stops it.
        sim.spawn((Collider::sphere(20.0), Sensor, ChildOf(moon)));
        sim.spawn((Collider::sphere(22.0), CollisionLayers::new(2, 2), ChildOf(moon)));
        sim.run(0.1);
        let began = now(&sim);
        let paths = [(stray, home), (lander, moon)].map(|(body, world)| {
            let path = predict(&mut sim, body, PathFrame::Over(world), 60.0);
            let drawn = sim.get::<Transform>(world).compute_affine().inverse();
            (body, world, drawn.transform_point3(path.line().last().unwrap()), path.hit.unwrap())
        });
        for (body, world, end, hit) in paths {
            assert_eq!(hit.surface.body, world);
            let ground = |sim: &Sim| {
                let arm = sim.position(body) - sim.position(world);
                sim.world_velocity(world) + sim.get::<AngularVelocity>(world).cross(arm)
            };
            sim.until(60.0, |sim| now(sim) - began > hit.time - 0.08);
            assert_near!(sim.world_velocity(body).distance(ground(&sim)), hit.speed, 0.9);
            assert_near!(sim.position_on(world, body).distance(end), 0.0, 0.1 * hit.speed);
            sim.run(0.2);
            assert!(sim.world_velocity(body).distance(ground(&sim)) < 0.9 * hit.speed);
            let since = sim.world_velocity(world) * (now(&sim) - began - hit.time);
            let outward = hit.surface.point - (sim.position(world) - since);
            assert!(degrees_between(hit.surface.normal, outward) < 2.0);
        }
    }
}

#[test]
fn under_plain_gravity_a_crate_lands_where_a_stone_would_and_bad_questions_get_no_path() {
    for mut sim in odd_floors() {
        let cargo = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 20.0, at(0.0, 20.12, 0.0));
        let lying = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 20.0, at(5.0, 0.5, 0.0));
        sim.set_velocity(cargo, Vec3::X * 3.0);
        sim.tick();
        let hit = predict(&mut sim, cargo, PathFrame::World, 5.0).hit.unwrap();
        assert_near!(hit.time, 2.0 - sim.tick_length(), 0.03);
        assert_near!(sim.on_stage(hit.surface.point).y, 0.0, 0.01);
        sim.run(1.0);
        let up = sim.staged(Vec3::Y * 5.0);
        let hop = sim
            .ask(move |it: BodyPredictor| it.predict_after_burn(lying, up, PathFrame::World, 5.0));
        assert_near!(hop.unwrap().hit.unwrap().time, 10.0 / G, 0.03);
        assert_near!(predict(&mut sim, lying, PathFrame::World, 5.0).hit.unwrap().time, 0.0, 0.05);

        assert_eq!(predict(&mut sim, cargo, PathFrame::World, f32::NAN).points.len(), 1);
        let nothing = sim.spawn(());
        let answers = sim.ask(move |it: BodyPredictor, sampler: GravitySampler| {
            assert_eq!(sampler.circular_orbit(nothing, Vec3::Y, Vec3::X), None);
            [
                it.predict(nothing, PathFrame::World, 1.0),
                it.predict(cargo, PathFrame::Around(nothing), 1.0),
                it.predict_after_burn(cargo, Vec3::NAN, PathFrame::World, 1.0),
            ]
        });
        assert_eq!(answers, [None, None, None]);
    }
}
