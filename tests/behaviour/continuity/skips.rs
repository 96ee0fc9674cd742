//! Time skips, edits to orbits, and fast time.

use super::scene::*;
use crate::support::{harness::*, scenes::*};

fn skip(sim: &mut Sim, seconds: f64) {
    sim.ask(move |mut clocks: Query<&mut OrbitClock>| {
        clocks.iter_mut().for_each(|mut clock| clock.seconds += seconds);
    });
}

#[test]
fn a_skip_keeps_each_thing_on_what_carries_it() {
    let mut random = fastrand::Rng::with_seed(6);
    for fps in [30.0, 64.0, 100.0] {
        let (when, seconds) = (0.6 + 1.5 * random.f32(), 30.0 + 3000.0 * random.f64());
        let [expected, skipped] = [0.0, seconds].map(|seconds| {
            let mut sim = Setting::Orbit.build(fps, 0);
            sim.run(when);
            skip(&mut sim, seconds);
            sim.watch(0.5, |sim| {
                let mut all = sim.see_drawn();
                let (planet, ship) = (all["planet"], all["ship"]);
                all.retain(|name, _| {
                    !["satellite", "ship"].contains(&name.as_str()) && !name.starts_with("pilot:")
                });
                for (name, seen) in &mut all {
                    let frame =
                        if ["cargo", "pilot"].contains(&name.as_str()) { ship } else { planet };
                    seen.position =
                        frame.rotation.as_dquat().inverse() * (seen.position - frame.position);
                    seen.rotation = frame.rotation.inverse() * seen.rotation;
                }
                all
            })
        });
        for (frame, (own, other)) in expected.iter().zip(&skipped).enumerate() {
            assert_alike(own, other, 0.02, (fps, when, seconds, frame));
        }
    }
}

/// A spinning planet that stays at the origin.
fn spinning_planet(sim: &mut Sim) -> Entity {
    let center = sim.spawn(Transform::IDENTITY);
    let orbit = KeplerOrbit { spin: sim.staged(Vec3::Y * 0.02), ..KeplerOrbit::new(center, 0.0) };
    sim.orbiting(orbit, 50.0, G)
}

#[test]
fn a_free_orbit_moves_on_as_if_the_time_had_passed() {
    for (mut sim, speed) in spaces().zip([1.0, 1.15]) {
        let planet = spinning_planet(&mut sim);
        let satellite = sim.satellite(planet, Vec3::Y * 70.0);
        sim.edit::<LinearVelocity>(satellite).0 *= speed;
        sim.run(0.2);
        sim.insert(satellite, Name::new("satellite"));
        let (save, start) =
            (SimulationSave::capture(sim.world()).unwrap(), sim.get::<OrbitClock>(planet).seconds);
        sim.run(100.0);
        sim.tick();
        let (expected, end) = (sim.position(satellite), sim.get::<OrbitClock>(planet).seconds);
        save.restore(sim.world_mut()).unwrap();
        sim.tick();
        skip(&mut sim, 99.0);
        sim.set_fps(200.0);
        while sim.get::<OrbitClock>(planet).seconds < end - 1.0001 * f64::from(sim.tick_length()) {
            sim.tick();
        }
        let rest = (end - sim.get::<OrbitClock>(planet).seconds) as f32;
        let reached = sim.position(satellite) + sim.world_velocity(satellite) * rest;
        assert_near!(reached.distance(expected), 0.0, 0.5, "from {start}");
        assert_near!(sim.place(satellite).x, 0.0, 0.01);
    }
}

#[test]
fn what_is_on_a_deck_without_a_field_goes_along() {
    for mut sim in odd_stages() {
        let center = sim.spawn(Transform::IDENTITY);
        let (axis, attitude) = (sim.staged(Vec3::Y), sim.stage.rotation);
        let orbit = KeplerOrbit {
            axis,
            attitude,
            spin: axis * 0.02,
            period: Some(600.0),
            ..KeplerOrbit::new(center, 100.0)
        };
        let deck = sim.spawn((orbit, Collider::cuboid(12.0, 1.0, 12.0)));
        let on_deck = |sim: &Sim, x, y| *sim.get::<Transform>(deck) * at(x, y, 0.0);
        let loose =
            (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), *sim.get::<LinearVelocity>(deck));
        let mut riders =
            Vec::from_iter([1.0, 2.0].map(|y| sim.spawn((loose.clone(), on_deck(&sim, 3.0, y)))));
        riders.push(sim.spawn((Walker::default(), on_deck(&sim, 0.0, 0.5 + STANDING))));
        sim.run(2.0);
        riders.push(sim.spawn((loose, on_deck(&sim, -3.0, 2.0))));
        sim.run(0.1);
        let before = Vec::from_iter(riders.iter().map(|it| sim.position_on(deck, *it).xz()));
        skip(&mut sim, 200.0);
        sim.run(1.0);
        for (rider, before) in riders.iter().zip(before) {
            assert_near!(sim.position_on(deck, *rider).xz().distance(before), 0.0, 0.06);
        }
    }
}

#[test]
fn a_new_radius_or_spin_leaves_the_moon_at_its_point_of_the_orbit() {
    for mut sim in spaces() {
        let planet = sim.globe(RigidBody::Static, 50.0, G, Vec3::ZERO);
        let given = KeplerOrbit { spin: Vec3::X * 0.01, ..KeplerOrbit::new(planet, 300.0) };
        let moon = sim.orbiting(given.clone(), 15.0, 2.0);
        sim.tick();
        skip(&mut sim, 3600.0);
        sim.tick();
        sim.physics_time().pause();
        sim.run(0.1);
        let (start, rotation) = (sim.position(moon), sim.get::<Rotation>(moon).0);
        sim.edit::<KeplerOrbit>(moon).radius += 1.0;
        sim.tick();
        assert_near!(sim.position(moon).distance(start), 1.0, 0.001);
        sim.insert(moon, KeplerOrbit { radius: 302.0, spin: Vec3::Y * 0.1, ..given });
        sim.tick();
        assert_near!(sim.position(moon).distance(start), 2.0, 0.001);
        assert_near!(degrees_apart(sim.get::<Rotation>(moon).0, rotation), 0.0, 0.01);
    }
}

#[test]
fn at_a_hundred_times_the_speed_a_low_orbit_stays_clear() {
    for (mut sim, is_on_rails) in spaces().zip([true, false]) {
        let sun = sim.globe(RigidBody::Static, 50.0, G, Vec3::ZERO);
        let planet =
            if is_on_rails { sim.orbiting(KeplerOrbit::new(sun, 3000.0), 50.0, G) } else { sun };
        let mut orbiters =
            Vec::from_iter([53.0, 60.0, 90.0].map(|it| (sim.satellite(planet, Vec3::Y * it), it)));
        let ball = sim.spawn(Ball::football());
        orbiters.push((sim.put_in_orbit(ball, planet, Vec3::NEG_Y * 120.0), 120.0));
        let walker = sim.spawn(Walker::default());
        orbiters.push((sim.put_in_orbit(walker, planet, Vec3::X * 55.0), 55.0));
        orbiters.iter().for_each(|it| _ = sim.insert(it.0, CollisionEventsEnabled));
        let ship = sim.ship(RigidBody::Dynamic, 5000.0, Transform::IDENTITY);
        sim.edit::<GravityField>(ship).priority = 1;
        orbiters.push((sim.put_in_orbit(ship, planet, Vec3::NEG_X * 75.0), 75.0));
        let aboard = |sim: &Sim, x, y| *sim.get::<Transform>(ship) * at(x, y, 0.0);
        let loose =
            (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), *sim.get::<LinearVelocity>(ship));
        let crew = [
            sim.spawn((loose, aboard(&sim, 2.0, 0.5))),
            sim.spawn((Walker::default(), aboard(&sim, -2.0, STANDING))),
        ];
        sim.record::<CollisionStart>();
        sim.run(0.5);
        sim.physics_time().set_relative_speed(100.0);
        sim.watch(3.0, |sim| {
            for (orbiter, radius) in &orbiters {
                assert_near!(
                    sim.gap(*orbiter, planet),
                    *radius,
                    if *orbiter == ship { 6.0 } else { 1.5 },
                    "{is_on_rails}"
                );
            }
            crew.iter().for_each(|it| {
                assert!(
                    sim.gap(*it, ship) < 5.0,
                    "{} {}",
                    sim.position_on(ship, *it),
                    sim.has::<Walker>(*it)
                )
            });
        });
        assert_eq!(sim.recorded::<CollisionStart>().len(), 0);
    }
}

#[test]
fn clocks_and_poses_that_are_written_in_one_frame_are_taken_as_they_are() {
    for fps in [30.0, 100.0] {
        let mut sim = Setting::Orbit.build(fps, 0);
        sim.run(1.0);
        let names = ["crate", "parked ship", "parked cargo", "ship", "cargo", "satellite"];
        let bodies = names.map(|name| sim.named(name));
        let saved = bodies.map(|it| {
            let pose = Transform::from_translation(sim.position(it))
                .with_rotation(sim.get::<Rotation>(it).0);
            (pose, *sim.get::<LinearVelocity>(it), *sim.get::<AngularVelocity>(it))
        });
        let (planet, walkers) =
            (sim.named("planet"), ["guard", "crate sitter"].map(|it| sim.named(it)));
        let clock = *sim.get::<OrbitClock>(planet);
        let walker_saves = walkers.map(|it| WalkerSave::capture(sim.world(), it).unwrap());
        let play_on = |sim: &mut Sim| {
            sim.set_fps(64.0);
            sim.until(2.0, |sim| sim.get::<OrbitClock>(planet).seconds > clock.seconds + 0.999);
            bodies.map(|it| sim.position(it))
        };
        let expected = play_on(&mut sim);
        sim.set_fps(fps);
        sim.run(5.0);
        sim.ask(move |mut clocks: Query<&mut OrbitClock>| {
            clocks.iter_mut().for_each(|mut it| *it = clock)
        });
        bodies.into_iter().zip(saved).for_each(|(body, state)| _ = sim.insert(body, state));
        walker_saves
            .iter()
            .zip(walkers)
            .for_each(|(save, it)| save.restore(sim.world_mut(), it).unwrap());
        for ((name, own), other) in names.iter().zip(expected).zip(play_on(&mut sim)) {
            assert_near!(own.distance(other), 0.0, 0.03, "{name}");
        }
        assert!(sim.gap(walkers[0], bodies[1]) < 4.0);
    }
}

#[test]
fn a_skip_in_a_pause_takes_nested_bodies_and_a_hovering_lift_along() {
    let mut sim = Setting::Orbit.build(64.0, 0);
    let (planet, up) = (sim.named("planet"), sim.staged(vec3(1.0, 1.0, -1.0)).normalize());
    let root = sim.spawn(at(700.0, 3.0, 9.0).with_rotation(odd_tilt()));
    let nested = sim.crate_on(planet, RADIUS, up);
    let local = GlobalTransform::from(*sim.get::<Transform>(nested))
        .reparented_to(&(*sim.get::<Transform>(root)).into());
    sim.insert(nested, (ChildOf(root), local));
    let lift = sim.crate_on(planet, RADIUS + 2.0, -up);
    sim.insert(lift, RigidBody::Kinematic);
    sim.run(0.5);
    sim.remove::<LocalGravity>(lift);
    sim.physics_time().pause();
    for _ in 0..3 {
        sim.frames(1);
        let before = [nested, lift].map(|it| sim.position_on(planet, it));
        skip(&mut sim, 234.5);
        sim.frames(1);
        for (body, before) in [nested, lift].into_iter().zip(before) {
            assert_near!(sim.position_on(planet, body).distance(before), 0.0, 0.01);
        }
    }
}

#[test]
fn a_free_orbit_round_the_sun_moves_on_when_all_planets_skip() {
    for mut sim in spaces() {
        let sun = sim.globe(RigidBody::Static, 50.0, G, Vec3::ZERO);
        sim.orbiting(KeplerOrbit::new(sun, 3000.0), 5.0, 0.1);
        let (satellite, grounded) =
            (sim.satellite(sun, Vec3::Y * 100.0), sim.crate_on(sun, 50.0, Vec3::X));
        sim.run(0.5);
        sim.physics_time().pause();
        sim.run(0.1);
        let (start, lying) = (sim.position(satellite), sim.position(grounded));
        let half_period = std::f32::consts::PI * 100.0 / sim.world_velocity(satellite).length();
        skip(&mut sim, half_period.into());
        sim.tick();
        assert_near!(sim.position(satellite).distance(-start), 0.0, 0.5);
        assert_eq!(sim.position(grounded), lying);
    }
}

#[test]
fn a_save_in_the_frame_of_a_skip_has_that_skip() {
    let mut sim = Setting::Orbit.build(64.0, 0);
    sim.run(1.0);
    skip(&mut sim, 1234.5);
    let save = SimulationSave::capture(sim.world()).unwrap();
    sim.run(1.0);
    let expected = sim.see_bodies();
    for mut sim in [sim, Setting::Orbit.build(64.0, 1)] {
        save.restore(sim.world_mut()).unwrap();
        sim.run(1.0);
        assert_alike(&expected, &sim.see_bodies(), 0.01, ());
    }
}
