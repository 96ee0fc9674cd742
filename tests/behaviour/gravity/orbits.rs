//! Orbits on rails.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy_planetwalk::rollback::TickSnapshot;

use crate::{
    app::bad_input::*,
    support::{harness::*, scenes::*},
};

pub struct Worlds {
    pub sun: Entity,
    pub home: Entity,
    pub moon: Entity,
    pub far: Entity,
}

/// A sun, two planets and a moon, all spinning about odd axes.
pub fn solar_system(sim: &mut Sim) -> Worlds {
    let sun = sim.globe(RigidBody::Static, 200.0, 20.0, vec3(30.0, -20.0, 10.0));
    let axis = sim.staged(Vec3::Y);
    let orbit =
        |around, radius, spin| KeplerOrbit { axis, spin, ..KeplerOrbit::new(around, radius) };
    let home = sim.orbiting(orbit(sun, 4000.0, vec3(0.01, 0.04, 0.0)), 50.0, G);
    let moon = sim.orbiting(orbit(home, 300.0, vec3(0.03, 0.0, 0.02)), 15.0, 2.5);
    let far = KeplerOrbit { eccentricity: 0.3, phase: 2.0, ..orbit(sun, 1500.0, Vec3::Z * 0.1) };
    Worlds { sun, home, moon, far: sim.orbiting(far, 30.0, 6.0) }
}

fn set_time(sim: &mut Sim, seconds: f64) {
    let mut clocks = sim.world_mut().query::<&mut OrbitClock>();
    clocks.iter_mut(sim.world_mut()).for_each(|mut clock| clock.seconds = seconds);
}

#[test]
fn an_ellipse_has_keplers_period_places_and_speeds() {
    for mut sim in spaces() {
        // μ = 4π² · 10⁴, so that a radius of 100 m takes 10 s.
        let sun = sim.spawn((GravityField::inverse_square(10.0, 3947.842), at(5.0, 6.0, 7.0)));
        let orbit =
            KeplerOrbit { eccentricity: 0.6, spin: Vec3::Z * 0.5, ..KeplerOrbit::new(sun, 100.0) };
        let comet = sim.spawn(orbit.clone());
        let turned = sim.spawn(KeplerOrbit { periapsis: FRAC_PI_2, phase: PI, ..orbit.clone() });
        let tilted = sim.spawn(KeplerOrbit { axis: Vec3::Z * 3.0, period: Some(20.0), ..orbit });
        let offset = |sim: &Sim, body| sim.position(body) - vec3(5.0, 6.0, 7.0);
        // Before any tick.
        assert_near!(offset(&sim, comet).distance(Vec3::X * 40.0), 0.0, 1e-3);
        assert_near!(offset(&sim, turned).distance(Vec3::Z * 160.0), 0.0, 1e-3);
        assert_near!(sim.world_velocity(turned).distance(Vec3::X * 10.0 * PI), 0.0, 0.3);
        assert!(degrees_between(sim.world_velocity(tilted), Vec3::Y) < 2.0);

        sim.until(6.0, |sim| sim.get::<OrbitClock>(comet).seconds > 4.999);
        let late = sim.get::<OrbitClock>(comet).seconds as f32 - 5.0;
        assert_near!(offset(&sim, comet).distance(vec3(-160.0, 0.0, 10.0 * PI * late)), 0.0, 0.01);
        let spun = Quat::from_rotation_z(0.5 * (5.0 + late));
        assert_near!(degrees_apart(sim.get::<Rotation>(comet).0, spun), 0.0, 0.01);
        // The end of the minor axis is reached when M = π/2 − e, in any lap.
        sim.physics_time().pause();
        sim.run(0.1);
        set_time(&mut sim, f64::from((FRAC_PI_2 - 0.6) / TAU) * 20.0 + 2e7);
        sim.run(0.1);
        assert_near!(offset(&sim, tilted).distance(vec3(-60.0, 80.0, 0.0)), 0.0, 0.01);
        assert_eq!(sim.get::<Transform>(tilted).translation, sim.position(tilted));
    }
}

#[test]
fn over_a_long_run_nothing_drifts_and_a_satellite_keeps_its_radius() {
    let mut sim = Sim::at_fps(4.0).tilted(odd_tilt());
    sim.insert_resource(Gravity::ZERO);
    sim.set_tick_rate(8.0);
    let Worlds { sun, home, moon, far } = solar_system(&mut sim);
    let satellite = sim.satellite(home, Vec3::X * 80.0);
    sim.watch(sweep(300.0, 3600.0), |sim| {
        assert_near!(sim.gap(satellite, home), 80.0, 0.8);
        assert_near!(sim.gap(home, sun), 4000.0, 0.002);
        assert_near!(sim.gap(moon, home), 300.0, 0.002);
    });
    let ran_to = [home, moon, far].map(|body| sim.position(body));
    let mut other = Sim::new().tilted(odd_tilt());
    let set = solar_system(&mut other);
    set_time(&mut other, sim.get::<OrbitClock>(home).seconds - f64::from(TICK));
    other.tick();
    assert_eq!([set.home, set.moon, set.far].map(|body| other.position(body)), ran_to);
}

struct Riders {
    on_ground: Vec<(Entity, Entity)>,
    player: Entity,
    satellite: Entity,
}

/// A player and a crate on the planet, and on the moon a ship with a crate and a walker in it.
fn riders(sim: &mut Sim, system: &Worlds) -> Riders {
    let &Worlds { home, moon, .. } = system;
    let (player, cargo) = (sim.player_on(home, 50.0, Vec3::ONE), sim.crate_on(home, 50.0, Vec3::X));
    let deck = sim.on_stage(sim.position(moon)) + Vec3::Y * 15.2;
    let ship = sim.ship(RigidBody::Dynamic, 5000.0, Transform::from_translation(deck));
    let load = Transform::from_translation(deck + vec3(0.5, 0.5, 0.0));
    let load = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 20.0, load);
    let crew = sim.walker(deck.x - 0.5, deck.y, deck.z);
    let spin = *sim.get::<AngularVelocity>(moon);
    let velocity =
        LinearVelocity(sim.world_velocity(moon) + spin.cross(sim.staged(Vec3::Y * 16.0)));
    [ship, load].into_iter().for_each(|body| _ = sim.insert(body, (velocity, spin)));
    let on_ground = vec![(home, player), (home, cargo), (moon, ship), (ship, load), (ship, crew)];
    let satellite = sim.satellite(home, Vec3::Y * 80.0);
    sim.run(3.0);
    Riders { on_ground, player, satellite }
}

#[test]
fn riders_stay_put_as_time_runs_is_set_and_the_orbit_is_tuned() {
    for mut sim in spaces() {
        let system = solar_system(&mut sim);
        let Riders { on_ground, player, satellite } = riders(&mut sim, &system);
        let places = |sim: &Sim| -> Vec<_> {
            on_ground.iter().map(|&(ground, body)| sim.position_on(ground, body)).collect()
        };
        sim.record::<RulingFieldChanged>();
        sim.record::<Landed>();
        let changes: [fn(&mut Sim, &Worlds); 6] = [
            |_, _| {},
            |sim, _| set_time(sim, 777.7),
            |sim, it| sim.edit::<OrbitClock>(it.home).seconds = -86_400.0,
            |sim, it| sim.edit::<KeplerOrbit>(it.home).radius = 3500.0,
            |sim, it| sim.edit::<Transform>(it.sun).translation += 900.0,
            |sim, it| sim.edit::<Transform>(it.moon).translation = Vec3::ZERO,
        ];
        for (case, change) in changes.into_iter().enumerate() {
            let before = places(&sim);
            change(&mut sim, &system);
            sim.run(4.0);
            for (rider, (before, after)) in before.into_iter().zip(places(&sim)).enumerate() {
                assert_near!(after.distance(before), 0.0, 0.1, "rider {rider} in case {case}");
            }
            assert_near!(sim.gap(satellite, system.home), 80.0, 0.8, "case {case}");
            assert!(sim.grounded(player));
        }
        assert_eq!(sim.recorded::<RulingFieldChanged>(), []);
        assert_eq!(sim.recorded::<Landed>().len(), 0);
    }
}

#[test]
fn orbits_and_their_riders_roll_back_bit_for_bit() {
    let mut sim = Sim::new().tilted(odd_tilt());
    sim.insert_resource(Gravity::ZERO);
    let system = solar_system(&mut sim);
    let (player, satellite) =
        (sim.player_on(system.moon, 15.0, Vec3::ONE), sim.satellite(system.home, Vec3::X * 80.0));
    let all = [system.home, system.moon, system.far, player, satellite];
    sim.press(KeyCode::KeyW);
    sim.run(1.0);
    let snapshot = TickSnapshot::capture(sim.world(), all);
    let play = |sim: &mut Sim| sim.watch(2.0, |sim| all.map(|body| sim.position(body)));
    let first = play(&mut sim);
    snapshot.restore(sim.world_mut());
    assert_eq!(play(&mut sim), first);
}

#[test]
fn rails_work_in_a_hierarchy_however_slowly_and_let_go_when_removed() {
    for mut sim in spaces() {
        let level = sim.spawn(at(10.0, 0.0, 0.0).with_rotation(odd_tilt()));
        let planet =
            sim.spawn((RigidBody::Kinematic, LinearVelocity(Vec3::X * 3.0), ChildOf(level)));
        sim.spawn((GravityField::inverse_square(10.0, 4.0), ChildOf(planet)));
        sim.tick();
        // A static body whose centre of mass is off its origin.
        let moon = sim.spawn((RigidBody::Static, ChildOf(planet)));
        sim.spawn((Collider::sphere(1.0), at(5.0, 0.0, 0.0), ChildOf(moon)));
        sim.insert(moon, KeplerOrbit { spin: Vec3::Y, ..KeplerOrbit::new(planet, 100.0) });
        let slow = sim.spawn(KeplerOrbit { period: Some(1e4), ..KeplerOrbit::new(level, 10.0) });
        sim.run(10.0);
        let angle = |sim: &Sim, body, rate: f32| rate * sim.get::<OrbitClock>(body).seconds as f32;
        let expected = Quat::from_rotation_y(angle(&sim, moon, 0.02)) * Vec3::X * 100.0;
        assert_near!((sim.position(moon) - sim.position(planet)).distance(expected), 0.0, 0.01);
        assert_near!(sim.position(slow).z, -10.0 * angle(&sim, slow, TAU / 1e4), 1e-4);

        sim.remove::<KeplerOrbit>(moon);
        let velocity = sim.world_velocity(moon);
        sim.run(1.0);
        assert_eq!(sim.world_velocity(moon), velocity);
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn a_bad_orbit_is_named_once_and_harms_nothing() {
    let mut sim = Sim::new();
    let (sun, bare) =
        (sim.globe(RigidBody::Static, 10.0, G, Vec3::ZERO), sim.spawn(at(0.0, 500.0, 0.0)));
    let good = KeplerOrbit::new(sun, 100.0);
    for (orbit, setting) in [
        (KeplerOrbit::default(), "around"),
        (KeplerOrbit::new(bare, 50.0), "period"),
        (KeplerOrbit { radius: f32::NAN, ..good.clone() }, "radius"),
        (KeplerOrbit { eccentricity: 1.5, ..good.clone() }, "eccentricity"),
        (KeplerOrbit { period: Some(0.0), ..good.clone() }, "period"),
        (KeplerOrbit { spin: Vec3::INFINITY, ..good.clone() }, "spin"),
    ] {
        let body = sim.spawn(orbit);
        sim.run(0.1);
        assert_one_warning(body, &format!("KeplerOrbit::{setting}"));
    }
    let looped = sim.spawn(good.clone());
    sim.edit::<KeplerOrbit>(looped).around = looped;
    let zeros = KeplerOrbit { axis: Vec3::ZERO, attitude: Quat::from_array([0.0; 4]), ..good };
    let lost = sim.spawn((zeros, OrbitClock { seconds: f64::NAN }));
    sim.run(0.1);
    assert_one_warning(looped, "KeplerOrbit::around");
    assert_near!(sim.gap(lost, sun), 100.0, 1e-3);
    sim.despawn(sun);
    sim.run(0.1);
    assert_all_finite(&mut sim);
}

#[test]
fn a_moon_that_is_a_child_of_its_planet_takes_its_period_from_the_planets_child_field() {
    let mut sim = Sim::new();
    sim.insert_resource(Gravity::ZERO);
    let planet = sim.spawn((RigidBody::Static, Transform::from_rotation(odd_tilt())));
    sim.spawn((GravityField::inverse_square(10.0, 8.0), ChildOf(planet)));
    let moon = sim.spawn((KeplerOrbit::new(planet, 20.0), ChildOf(planet)));
    sim.spawn((GravityField::inverse_square(10.0, 32.0), ChildOf(moon)));
    sim.run(0.5);
    // The planet pulls with 2 m/s² at twice its radius.
    assert_near!(sim.get::<LinearVelocity>(moon).length(), (2.0_f32 * 20.0).sqrt(), 0.01);
}
