//! Every collider is ground, at any size that a level has.

use std::f32::consts::TAU;

use crate::support::{harness::*, scenes::*};

/// Each shape, `width` across and with a flat top 0.5 m above its middle.
fn slabs(width: f32) -> Vec<(&'static str, Collider)> {
    use avian3d::parry::shape::SharedShape;
    let half = 0.5 * width;
    let corners = |top: f32| -> Vec<Vec3> {
        let rim = (0..12_u8).map(|corner| Vec2::from_angle(f32::from(corner) * TAU / 12.0) * half);
        // Parry would make a thinner one flat.
        rim.flat_map(|at| [-3.5, top].map(|y| vec3(at.x, y, at.y))).collect()
    };
    let [a, b, c] = [vec3(-width, 0.5, half), vec3(width, 0.5, half), vec3(0.0, 0.5, -width)];
    let lowered = Vec3::NEG_Y * 0.1;
    let upside_down = |cone: Collider| {
        Collider::compound(vec![(Vec3::ZERO, Quat::from_rotation_x(0.5 * TAU), cone)])
    };
    let mut scaled = Collider::cylinder(1.0, 1.0);
    scaled.set_scale(vec3(half, 1.0, 0.8 * half), 10);
    vec![
        ("box", Collider::cuboid(width, 1.0, width)),
        ("round box", Collider::round_cuboid(width, 0.8, width, 0.1)),
        ("cylinder", Collider::cylinder(half, 1.0)),
        ("round cylinder", SharedShape::round_cylinder(0.4, half, 0.1).into()),
        ("oval", Collider::from(scaled.shape_scaled().clone())),
        ("cone", upside_down(Collider::cone(half, 1.0))),
        ("round cone", upside_down(SharedShape::round_cone(0.4, half, 0.1).into())),
        ("hull", Collider::convex_hull(corners(0.5)).unwrap()),
        ("round hull", SharedShape::round_convex_hull(&corners(0.4), 0.1).unwrap().into()),
        ("triangle", Collider::triangle(a, b, c)),
        (
            "round triangle",
            SharedShape::round_triangle(a + lowered, b + lowered, c + lowered, 0.1).into(),
        ),
    ]
}

fn compass() -> impl Iterator<Item = Vec3> {
    (0..8_u8).map(|point| Quat::from_rotation_y(0.1 + f32::from(point) * TAU / 8.0) * Vec3::X)
}

#[test]
fn no_walker_halts_on_any_flat_shape_of_any_size() {
    for (mut sim, width) in stages().zip([30.0, 2000.0]).chain(stages().zip([2000.0, 30.0])) {
        let mut cases = Vec::new();
        for (y, (name, collider)) in lanes(7.0, slabs(width)) {
            sim.solid(collider, at(0.0, y - 0.5, 0.0));
            for direction in compass() {
                let start = direction * (0.15 * width - 3.0);
                let walker = sim.walker(start.x, y, start.z);
                cases.push((sim.walk(walker, direction), y, name));
            }
        }
        sim.run(0.3);
        let tracks = sim.track(1.3);
        for (walker, y, name) in cases {
            let track = &tracks[&walker];
            let slowest = smallest(track.moves().map(|moved| moved.length() / TICK));
            assert!(slowest > 4.9, "{width} m {name}: {slowest} m/s");
            let bump = largest(track.places.iter().map(|place| (place.y - y - STANDING).abs()));
            assert!(bump < 0.003, "{width} m {name}: {bump} m off the ground");
        }
    }
}

#[test]
fn no_walker_halts_on_a_planet_of_any_shape() {
    let mut random = fastrand::Rng::with_seed(3);
    let rock: Vec<_> = (0..80).map(|_| random_vector(&mut random).normalize() * 6.0).collect();
    let planets = [
        Collider::round_cuboid(8.0, 8.0, 8.0, 1.0),
        Collider::round_cuboid(2.0, 9.0, 4.0, 3.0),
        Collider::convex_hull(rock).unwrap(),
        Collider::cylinder(5.0, 8.0),
        Collider::cone(5.0, 9.0),
        Collider::capsule(4.0, 6.0),
    ];
    let mut sim = Sim::new();
    let mut cases = Vec::new();
    for (x, collider) in lanes(60.0, planets) {
        let field = GravityField::around(GravityShape::Collider, 0.0, G, 10.0);
        let (case, pose) = (format!("{collider:?}"), at(x, 0.0, 0.0).with_rotation(odd_tilt()));
        sim.spawn((RigidBody::Static, collider, field, pose));
        for direction in compass() {
            let start = pose * at(0.2, 9.0, 0.1).looking_to(direction, Vec3::Y);
            let alone = CollisionLayers::new(0b10, 0b01);
            cases.push((sim.spawn((Walker::default(), start, alone)), case[..40].to_owned()));
        }
    }
    sim.run(1.5);
    cases.iter().for_each(|case| sim.intent(case.0).movement = Vec2::Y);
    sim.run(0.3);
    let tracks = sim.track(7.0);
    for (walker, case) in cases {
        let slowest = smallest(tracks[&walker].moves().map(|moved| moved.length() / TICK));
        assert!(slowest > 3.0, "{case}: {slowest} m/s");
    }
}

#[test]
fn balls_bounce_roll_and_rest_alike_on_any_flat_shape_of_any_size() {
    for (mut sim, width) in stages().zip([30.0, 2000.0]).chain(stages().zip([2000.0, 30.0])) {
        let mut cases = Vec::new();
        for (y, (name, collider)) in lanes(7.0, slabs(width)) {
            sim.solid(collider, at(0.0, y - 0.5, 0.0));
            let starts = [(Ball::football(), 1.0), (Ball::golf(), 0.0), (Ball::baseball(), 0.5)];
            let balls = compass().zip(starts).map(|(direction, (ball, drop))| {
                let start = direction * 0.1 * width + Vec3::Y * (y + ball.radius + drop);
                let pose = sim.stage * Transform::from_translation(start);
                let ball = sim.spawn((ball, pose));
                (sim.set_velocity(ball, direction * 2.0), start)
            });
            cases.push((name, balls.collect::<Vec<_>>()));
        }
        let tracks = sim.track(6.0);
        for (name, balls) in &cases {
            for ((ball, start), (on_box, box_start)) in balls.iter().zip(&cases[0].1) {
                let ways = tracks[ball].places.iter().zip(&tracks[on_box].places);
                let apart = ways.map(|(own, its)| ((own - start) - (its - box_start)).abs());
                let apart = apart.reduce(Vec3::max).unwrap();
                assert!(apart.y < 0.01 && apart.length() < 0.1, "{width} m {name}: {apart} off");
                let speed = tracks[ball].velocities.last().unwrap().length();
                assert!(speed < 0.02, "{width} m {name}: still at {speed} m/s");
            }
        }
    }
}
