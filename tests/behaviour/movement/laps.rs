//! Walking all the way round a planet.

use std::f32::consts::TAU;

use crate::support::harness::*;

struct Lapper {
    walker: Entity,
    center: Vec3,
    /// The normal of the great circle.
    axis: Vec3,
    last: Vec3,
    angle: f32,
}

/// Holds W until each walker has done its laps, on a circle that passes `miss` from the poles.
fn lap(radius: f32, collider: &Collider, misses: &[f32], laps: f32) {
    let mut sim = Sim::new();
    let mut lappers: Vec<_> = (0_u8..)
        .zip(misses)
        .map(|(index, miss)| {
            let center = Vec3::X * f32::from(index) * 6.0 * radius;
            let planet = sim.planet(center, radius);
            sim.insert(planet, collider.clone());
            let tilt = Quat::from_rotation_z(miss / radius) * Quat::from_rotation_x(1.0);
            sim.stage = Transform::from_translation(center).with_rotation(tilt);
            let walker = sim.player(0.0, radius, 0.0);
            Lapper { walker, center, axis: tilt * Vec3::X, last: tilt * Vec3::Y, angle: 0.0 }
        })
        .collect();
    sim.run(0.5);
    sim.press(KeyCode::KeyW);
    sim.until(1.1 * laps * TAU * radius / 5.0 + 2.0, |sim| {
        for lapper in &mut lappers {
            let radial = sim.position(lapper.walker) - lapper.center;
            assert!(sim.grounded(lapper.walker), "in the air at {radial}");
            assert_near!(radial.dot(lapper.axis), 0.0, 0.05, "at {radial}");
            assert_near!(degrees_between(sim.up(lapper.walker), radial), 0.0, 0.1);
            lapper.angle += degrees_between(radial, lapper.last).to_radians();
            lapper.last = radial;
        }
        lappers.iter().all(|lapper| lapper.angle > laps * TAU)
    });
}

#[test]
fn laps_over_and_past_the_poles_stay_on_the_great_circle() {
    lap(20.0, &Collider::sphere(20.0), &[0.0, 0.01, 1.0], sweep(1.0, 10.0));
}

#[test]
fn a_lap_of_a_large_planet_stays_on_the_great_circle() {
    lap(200.0, &Collider::sphere(200.0), &[37.0], sweep(0.2, 1.0));
}

#[test]
fn a_lap_of_a_faceted_planet_stays_on_the_great_circle() {
    for subdivisions in [3, 20] {
        let mesh = Sphere::new(20.0).mesh().ico(subdivisions).unwrap();
        lap(20.0, &Collider::trimesh_from_mesh(&mesh).unwrap(), &[0.0, 0.01, 1.0, 7.0], 1.0);
    }
}

#[test]
fn a_walk_on_a_5_km_planet_stays_grounded_and_keeps_its_speed() {
    let mut sim = Sim::new();
    sim.planet(Vec3::ZERO, 5000.0);
    sim.stage.rotation = odd_tilt();
    let walker = sim.player(0.0, 5000.0, 0.0);
    sim.run(0.5);
    sim.press(KeyCode::KeyW);
    sim.watch(20.0, |sim| {
        assert!(sim.grounded(walker));
        assert_near!(sim.position(walker).length(), 5000.0 + STANDING, 0.01);
    });
    assert_near!(sim.place(walker).z, -99.7, 0.2);
}

#[test]
fn the_quick_start_player_lands_facing_minus_z() {
    let mut sim = Sim::new().tilted(Quat::IDENTITY);
    sim.spawn((RigidBody::Static, Collider::sphere(30.0), GravityField::planet(30.0, 9.81)));
    let player = sim.spawn((
        Walker::default(),
        WalkAction::default_input_map(),
        Transform::from_xyz(0.0, 32.0, 0.0),
    ));
    let camera = sim.camera(player);
    sim.run(2.0);
    assert!(sim.grounded(player));
    assert_near!(degrees_between(sim.motion(player).forward, Vec3::NEG_Z), 0.0, 0.01);
    assert_near!(degrees_between(*sim.drawn(camera).forward(), Vec3::NEG_Z), 0.0, 0.5);
    assert_near!(sim.drawn(camera).translation.y, 31.65, 0.01);
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn looking_straight_up_or_down_at_either_pole_flips_nothing() {
    for (pole, pitch) in [(1.0, 200.0), (1.0, -200.0), (-1.0, 200.0), (-1.0, -200.0)] {
        let mut sim = Sim::new();
        sim.planet(Vec3::ZERO, 20.0);
        let start = Transform::from_xyz(0.0, pole * 20.95, 0.0);
        let player = sim.spawn((Walker::default(), WalkAction::default_input_map(), start));
        let camera = sim.camera(player);
        sim.turn_mouse(0.0, pitch);
        sim.run(1.0);
        assert_near!(
            degrees_between(*sim.drawn(camera).forward(), Vec3::Y * pole * pitch),
            0.0,
            0.5
        );
        sim.press(KeyCode::KeyW);
        sim.watch(2.0, |sim| {
            assert!(sim.drawn(camera).is_finite());
            assert!(sim.drawn(camera).right().x * pole > 0.999);
        });
        assert!(sim.position(player).z < -9.0 && sim.position(player).x.abs() < 0.001);
    }
}
