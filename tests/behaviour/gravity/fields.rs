//! What the sampler answers.

use crate::support::harness::*;

#[track_caller]
fn assert_gravity(sim: &mut Sim, point: Vec3, expected: Vec3) {
    let gravity = sim.sample(sim.stage * point).gravity;
    assert_near!(
        gravity.distance(sim.stage.rotation * expected),
        0.0,
        1e-3,
        "at {point}, where it is {gravity}"
    );
}

#[test]
fn each_shape_pulls_toward_its_nearest_point_however_it_is_nested() {
    let corner = GravityShape::Polyline(vec![
        Vec3::ZERO,
        Vec3::X * 4.0,
        Vec3::X * 4.0,
        Vec3::new(4.0, 4.0, 0.0),
    ]);
    let cases = [
        (GravityShape::Point, [3.0, 4.0, 0.0], [0.0, 0.0, 0.0]),
        (GravityShape::Direction(Vec3::X * 7.0), [3.0, 4.0, 0.0], [4.0, 4.0, 0.0]),
        (GravityShape::Disc { radius: 5.0 }, [3.0, -4.0, 1.0], [3.0, 0.0, 1.0]),
        (GravityShape::Disc { radius: 5.0 }, [8.0, 4.0, 0.0], [5.0, 0.0, 0.0]),
        (GravityShape::Ring { radius: 5.0 }, [0.0, 4.0, 2.0], [0.0, 0.0, 5.0]),
        (corner.clone(), [1.0, 0.5, 2.0], [1.0, 0.0, 0.0]),
        (corner, [5.0, 9.0, 0.0], [4.0, 4.0, 0.0]),
        (GravityShape::Collider, [0.5, 4.0, 0.2], [0.5, 1.0, 0.2]),
        (GravityShape::Collider, [3.0, 4.0, 0.2], [1.0, 1.0, 0.2]),
        (GravityShape::Collider, [0.1, 0.9, 0.2], [0.1, 0.0, 0.2]),
        (GravityShape::Custom, [3.0, 4.0, 1.0], [0.0, 4.0, 0.0]),
    ];
    let mut sim = Sim::new();
    let outer =
        Transform::from_xyz(5.0, -3.0, 9.0).with_rotation(odd_tilt()).with_scale(Vec3::splat(2.0));
    let inner = Transform::from_xyz(1.0, 2.0, 0.0)
        .with_rotation(Quat::from_rotation_x(0.8))
        .with_scale(Vec3::splat(1.5));
    let scene = sim.spawn(outer);
    sim.stage = outer * inner;
    let pillar = CustomGravity::new(|point| Vec3::new(-point.x, 0.0, -point.z));
    let field = sim.spawn((ChildOf(scene), inner, Collider::cuboid(2.0, 2.0, 2.0), pillar));
    for (shape, point, nearest) in cases {
        sim.insert(field, GravityField { shape, strength: 3.0, ..default() });
        sim.update();
        assert_gravity(
            &mut sim,
            point.into(),
            (Vec3::from(nearest) - Vec3::from(point)).normalize() * 3.0,
        );
    }
}

#[test]
fn regions_fade_and_falloff_scale_with_the_entity() {
    let mut sim = Sim::new();
    sim.stage =
        Transform::from_xyz(7.0, 0.0, 0.0).with_rotation(odd_tilt()).with_scale(Vec3::splat(3.0));
    sim.insert_resource(Gravity(odd_tilt() * Vec3::X));
    let field = sim.spawn(sim.stage);
    let regions = [
        (GravityRegion::Sphere { radius: 4.0 }, Vec3::X),
        (GravityRegion::Cuboid { size: Vec3::new(20.0, 20.0, 8.0) }, Vec3::NEG_Z),
        (GravityRegion::Cylinder { radius: 4.0, height: 20.0 }, Vec3::Z),
        (GravityRegion::Cylinder { radius: 20.0, height: 8.0 }, Vec3::Y),
        (GravityRegion::NearShape { distance: 4.0 }, Vec3::NEG_Y),
    ];
    for (region, outward) in regions {
        sim.insert(
            field,
            GravityField { region, fade: 2.0, ..GravityField::directional(Vec3::NEG_Y * 4.0) },
        );
        sim.update();
        assert_gravity(&mut sim, outward * 1.9, Vec3::NEG_Y * 4.0);
        assert_gravity(&mut sim, outward * 3.0, Vec3::new(0.5, -2.0, 0.0));
        assert_gravity(&mut sim, outward * 4.1, Vec3::X);
    }
    sim.insert(
        field,
        GravityField {
            falloff: GravityFalloff::InverseSquare { radius: 2.0 },
            strength: 8.0,
            ..default()
        },
    );
    sim.update();
    for (distance, strength) in [(0.001, 8.0), (2.0, 8.0), (4.0, 2.0), (8.0, 0.5)] {
        let gravity = sim.sample(sim.stage * (Vec3::Y * distance)).gravity;
        assert_near!(gravity.length(), strength, 1e-3);
    }
}

#[test]
fn priority_blend_and_nearest_surface_decide_an_overlap() {
    let mut sim = Sim::new();
    sim.insert_resource(Gravity(Vec3::Z));
    let (big, small) = (sim.planet(Vec3::ZERO, 20.0), sim.planet(Vec3::X * 32.0, 2.0));
    let within = |radius| GravityRegion::Sphere { radius };
    let wind = GravityField {
        blend: GravityBlend::Add,
        region: within(200.0),
        ..GravityField::directional(Vec3::Y)
    };
    let wind = sim.spawn(wind);
    let room =
        GravityField { priority: 1, region: within(1.0), ..GravityField::directional(Vec3::NEG_Z) };
    let room = sim.spawn((room, Transform::from_xyz(22.0, 0.0, 0.0)));
    sim.update();
    let cases = [
        (22.0, Vec3::NEG_Z, Some(room)),
        (24.9, Vec3::new(-G, 1.0, 0.0), Some(big)),
        (25.1, Vec3::new(G, 1.0, 0.0), Some(small)),
        (-40.0, Vec3::new(G, 1.0, 0.0), Some(big)),
        (100.0, Vec3::new(0.0, 1.0, 1.0), Some(wind)),
        (300.0, Vec3::Z, None),
    ];
    for (x, gravity, field) in cases {
        assert_gravity(&mut sim, Vec3::X * x, gravity);
        assert_eq!(sim.sample(Vec3::X * x).field, field, "at {x}");
    }
    let between = SamplePoint::at(Vec3::X * 25.1);
    assert_eq!(sim.sample(between.with_previous(Some(big))).field, Some(big));
    assert_eq!(sim.sample(between.with_body(small)).field, Some(big));
    sim.edit::<GravityField>(small).layers = LayerMask(4);
    sim.update();
    assert_eq!(sim.sample(between.with_layers(3)).field, Some(big));
    assert_eq!(sim.sample(between.with_layers(6)).field, Some(small));
}

#[test]
fn no_bit_of_the_result_depends_on_spawn_order() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut fields: Vec<_> = (0..24)
        .map(|_| {
            let field = GravityField {
                priority: random.i32(0..2),
                blend: if random.bool() { GravityBlend::Add } else { GravityBlend::Override },
                fade: random.f32() * 8.0,
                ..GravityField::planet(4.0, random.f32() * 10.0)
            };
            // On a grid, so that some are exactly equally near.
            (field, Transform::from_translation((random_vector(&mut random) * 2.0).round() * 3.0))
        })
        .collect();
    let points: Vec<_> =
        (0..200).map(|_| (random_vector(&mut random) * 6.0).round() * 1.5).collect();
    let answers: Vec<Vec<_>> = (0..3)
        .map(|_| {
            random.shuffle(&mut fields);
            let mut sim = Sim::new();
            sim.world_mut().spawn_batch(fields.clone());
            sim.update();
            let answer = |&point: &Vec3| {
                let sample = sim.sample(point);
                (sample.gravity, sample.field.map(|field| sim.get::<GravityField>(field).strength))
            };
            points.iter().map(answer).collect()
        })
        .collect();
    assert!(answers[0] == answers[1] && answers[1] == answers[2]);
}

#[test]
fn among_hundreds_of_moving_fields_every_one_that_reaches_a_point_counts() {
    let mut sim = Sim::new();
    let mut random = fastrand::Rng::with_seed(9);
    let fields: Vec<_> = (0..300)
        .map(|_| {
            let (reach, velocity) = (5.0 + 30.0 * random.f32(), random_vector(&mut random) * 20.0);
            let field = GravityField {
                blend: GravityBlend::Add,
                ..GravityField::around(GravityShape::Point, 0.0, 1.0, reach)
            };
            let pose = Transform::from_translation(random_vector(&mut random) * 100.0);
            (
                sim.spawn((field, pose, RigidBody::Kinematic, LinearVelocity(velocity))),
                reach,
                velocity,
            )
        })
        .collect();
    sim.run(0.2);
    for _ in 0..200 {
        let (point, ahead) = (random_vector(&mut random) * 100.0, 2.0 * random.f32());
        let pulls = fields.iter().map(|&(field, reach, velocity)| {
            let way = sim.position(field) + velocity * ahead - point;
            way.normalize() * f32::from(way.length() < reach)
        });
        let expected: Vec3 = pulls.sum();
        assert_near!(
            sim.sample(SamplePoint::at(point).with_ahead(ahead)).gravity.distance(expected),
            0.0,
            1e-3
        );
    }
}
