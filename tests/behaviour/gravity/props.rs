//! Dynamic bodies in fields.

use crate::{movement::platforms::travelling_planet, support::harness::*};

/// Evenly spread directions.
fn spread(count: u16) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| {
        let y = 1.0 - 2.0 * (f32::from(index) + 0.5) / f32::from(count);
        let around = Vec2::from_angle(f32::from(index) * 2.399_963) * (1.0 - y * y).sqrt();
        Vec3::new(around.x, y, around.y)
    })
}

fn boxes_on(sim: &mut Sim, center: Vec3, count: u16) -> Vec<Entity> {
    let place = |up: Vec3| {
        Transform::from_translation(center + up * 20.6)
            .with_rotation(Quat::from_rotation_arc(Vec3::Y, up))
    };
    spread(count)
        .map(|up| sim.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), place(up))))
        .collect()
}

#[test]
fn a_field_replaces_avians_gravity_and_honours_gravity_scale() {
    let mut sim = Sim::new().tilted(Quat::IDENTITY);
    sim.planet(Vec3::ZERO, 30.0);
    let cases = [
        (Vec3::X * 60.0, 1.0, Vec3::NEG_X),
        (Vec3::NEG_Y * 50.0, 0.5, Vec3::Y),
        (Vec3::Z * 50.0, 0.0, Vec3::Z),
        (Vec3::X * 200.0, 2.0, Vec3::NEG_Y),
    ];
    let bodies = cases.map(|(place, scale, _)| {
        sim.spawn((
            RigidBody::Dynamic,
            Collider::sphere(0.5),
            GravityScale(scale),
            Transform::from_translation(place),
        ))
    });
    sim.run(1.0);
    for (body, (_, scale, down)) in bodies.into_iter().zip(cases) {
        assert_near!(sim.get::<LinearVelocity>(body).distance(down * G * scale), 0.0, 0.001);
    }
}

#[test]
fn a_field_moves_its_own_body_only_by_the_reaction_of_its_pull() {
    let mut sim = Sim::new();
    let ship = sim.spawn((
        RigidBody::Dynamic,
        Collider::sphere(1.0),
        children![(GravityField::default(), Transform::from_xyz(3.0, 0.0, 0.0))],
    ));
    let cargo =
        sim.spawn((RigidBody::Dynamic, Collider::sphere(0.1), Transform::from_xyz(3.0, 20.0, 0.0)));
    sim.run(1.0);
    // The ship is a thousand times as heavy, and the cargo falls toward a place 3 m from its middle.
    let swing = sim.get::<AngularVelocity>(ship).z * 3.0;
    let [ship, cargo] = [ship, cargo].map(|body| sim.get::<LinearVelocity>(body).0);
    assert_near!(ship.distance(Vec3::Y * G / 1000.0), 0.0, 0.0005);
    assert_near!(cargo.y - ship.y - swing, -G, 0.02);
}

#[test]
fn boxes_sleep_and_only_those_whose_field_changes_wake() {
    let mut sim = Sim::new();
    let planets = [0.0, 200.0, 400.0].map(|x| sim.planet(Vec3::X * x, 20.0));
    let boxes = [(0.0, 200), (200.0, 10), (400.0, 10)]
        .map(|(x, count)| boxes_on(&mut sim, Vec3::X * x, count));
    sim.run(5.0);
    let asleep = |sim: &Sim| {
        boxes
            .each_ref()
            .map(|boxes| boxes.iter().filter(|&&body| sim.has::<Sleeping>(body)).count())
    };
    let before = asleep(&sim);
    assert!(before[0] >= 180 && before[1] >= 5 && before[2] >= 5, "{before:?}");

    sim.edit::<GravityField>(planets[1]).strength = 12.0;
    sim.frames(2);
    assert!(matches!(asleep(&sim), [first, 0, third] if first >= before[0] && third >= before[2]));
    sim.remove::<GravityField>(planets[2]);
    sim.frames(2);
    assert!(matches!(asleep(&sim), [first, 0, 0] if first >= before[0]));
}

#[test]
fn a_circular_orbit_keeps_its_radius_for_ten_turns() {
    let mut sim = Sim::new();
    let orbits = [(Vec3::ZERO, 10.0), (Vec3::new(0.0, 20.0, 5.0), 6.0)].map(
        |(drift, radius): (Vec3, f32)| {
            let layer = LayerMask(radius as u32 & !2);
            let field = GravityField {
                falloff: GravityFalloff::InverseSquare { radius: 5.0 },
                strength: 40.0,
                layers: layer,
                ..default()
            };
            let star = sim.spawn((RigidBody::Kinematic, LinearVelocity(drift), field));
            let speed = (40.0 * 25.0 / radius).sqrt();
            let body = sim.spawn((
                RigidBody::Dynamic,
                Collider::sphere(0.1),
                CollisionLayers::new(layer, LayerMask::NONE),
                Transform::from_translation(odd_tilt() * Vec3::X * radius),
                LinearVelocity(drift + odd_tilt() * Vec3::Y * speed),
            ));
            (star, body, radius)
        },
    );
    sim.watch(10.0 * std::f32::consts::TAU, |sim| {
        for (star, body, radius) in orbits {
            assert_near!(sim.position_on(star, body).length(), radius, 0.01 * radius);
        }
    });
}

#[test]
fn crates_stay_put_on_an_orbiting_planet_that_carries_them() {
    let slide = |carries| {
        let mut sim = Sim::new();
        let planet = travelling_planet(&mut sim, true, Vec3::ZERO);
        sim.edit::<GravityField>(planet).carries = carries;
        let (center, velocity) = (sim.position(planet), *sim.get::<LinearVelocity>(planet));
        let boxes = boxes_on(&mut sim, center, 12);
        for &body in &boxes {
            sim.insert(body, (velocity, Friction::new(0.2)));
        }
        sim.run(2.0);
        let start: Vec<_> = boxes.iter().map(|&body| sim.position_on(planet, body)).collect();
        sim.run(8.0);
        boxes
            .iter()
            .zip(start)
            .map(|(&body, start)| sim.position_on(planet, body).distance(start))
            .fold(0.0, f32::max)
    };
    assert_near!(slide(true), 0.0, 0.02);
    assert!(slide(false) > 1.0);
}
