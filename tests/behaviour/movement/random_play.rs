//! Random intent among random obstacles under random fields.

use avian3d::collision::collider::contact_query;

use crate::support::{harness::*, scenes::all_moves};

fn random_collider(random: &mut fastrand::Rng) -> Collider {
    let size = random_vector(random).abs() * 3.0 + 0.05;
    match random.u8(0..6) {
        0 => Collider::sphere(0.5 * size.x),
        1 => Collider::capsule(0.3 * size.x, size.y),
        2 => Collider::cylinder(0.5 * size.x, size.y),
        3 => Collider::trimesh_from_mesh(&Cuboid::from_size(size).into()).unwrap(),
        _ => Cuboid::from_size(size).into(),
    }
}

fn random_pose(random: &mut fastrand::Rng) -> Transform {
    Transform::from_translation(random_vector(random) * 6.0)
        .with_rotation(Quat::from_scaled_axis(random_vector(random) * 3.0))
}

#[test]
fn a_walker_never_ends_a_tick_inside_static_geometry() {
    let mut modes = std::collections::BTreeSet::new();
    for seed in 0..sweep(6, 16) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sim = Sim::new().tilted(Quat::from_scaled_axis(random_vector(&mut random) * 3.0));
        let mut solids = Vec::new();
        for axis in 0..6 {
            let outward = Vec3::AXES[axis % 3] * if axis < 3 { 1.0 } else { -1.0 };
            let size = Vec3::splat(14.0) - outward.abs() * 13.9;
            solids.push(
                sim.solid(
                    Cuboid::from_size(size).into(),
                    Transform::from_translation(outward * 6.0),
                ),
            );
        }
        let starts = [-3.0, -1.0, 1.0, 3.0].map(|x| Vec3::new(x, 0.0, 0.0));
        while solids.len() < 60 {
            let pose = random_pose(&mut random);
            if starts.iter().all(|start| start.distance(pose.translation) > 3.8) {
                solids.push(sim.solid(random_collider(&mut random), pose));
            }
        }
        for &solid in solids.iter().step_by(3) {
            sim.insert(solid, Climbable);
        }
        for _ in 0..4 {
            let pose = sim.stage * random_pose(&mut random);
            sim.spawn((RigidBody::Static, Collider::cuboid(4.0, 0.1, 4.0), OneWayPlatform, pose));
        }
        let current = random_vector(&mut random) * 3.0;
        let pool = WaterVolume { current, ..WaterVolume::pool(vec3(14.0, 5.0, 14.0)) };
        for water in [pool, WaterVolume::ocean(3.0)] {
            let pose = sim.stage * random_pose(&mut random);
            sim.spawn((water, pose));
        }
        let field = sim.spawn(Transform::default());
        let walkers = starts.map(|start| {
            let walker = sim.walker(start.x, -STANDING, 0.0);
            sim.insert(
                walker,
                Walker {
                    radius: 0.15 + 0.35 * random.f32(),
                    height: 1.0 + random.f32(),
                    run_speed: 15.0,
                    ..default()
                },
            )
        });
        // One is plain, one has every move, and two lack one that would outrank others.
        walkers[1..].iter().for_each(|&walker| _ = sim.insert(walker, all_moves()));
        sim.remove::<WallWalk>(walkers[2]);
        sim.remove::<(WallWalk, Jetpack)>(walkers[3]);

        sim.watch(12.0, |sim| {
            if random.u8(0..100) == 0 {
                let shape = [
                    GravityShape::Point,
                    GravityShape::Ring { radius: 3.0 },
                    GravityShape::Direction(random_vector(&mut random)),
                ];
                let shape = random.choice(shape).unwrap();
                let settings = GravityField::around(
                    shape,
                    0.0,
                    30.0 * random.f32() - 15.0,
                    12.0 * random.f32(),
                );
                sim.insert(
                    field,
                    (settings, Transform::from_translation(random_vector(&mut random) * 6.0)),
                );
            }
            for walker in walkers {
                assert!(
                    sim.position(walker).is_finite() && sim.get::<Rotation>(walker).is_finite()
                );
                assert!(
                    sim.place(walker).abs().max_element() < 6.0,
                    "seed {seed}: it left the room"
                );
                modes.extend(sim.motion(walker).mode.map(|mode| mode.name().to_owned()));
                for &solid in &solids {
                    let [(a, at, turned), (b, b_at, b_turned)] = [walker, solid].map(|body| {
                        (sim.get::<Collider>(body), sim.position(body), *sim.get::<Rotation>(body))
                    });
                    let contact =
                        contact_query::contact(a, at, turned, b, b_at, b_turned, 0.0).unwrap();
                    let depth = contact.map_or(0.0, |contact| contact.penetration);
                    assert!(
                        depth < 0.02,
                        "seed {seed}: {depth} m inside {b:?}, {:?}",
                        sim.motion(walker)
                    );
                }
                if random.u8(0..20) == 0 {
                    let movement = random_vector(&mut random).xy() * 2.0;
                    *sim.intent(walker) = WalkIntent {
                        movement,
                        run: random.bool(),
                        crouch: random.u8(0..4) == 0,
                        jump: random.u8(0..3) == 0,
                        rise: f32::from(random.i8(-1..=1)),
                        lean: f32::from(random.i8(-1..=1)),
                        brake: random.u8(0..8) == 0,
                        turn: random_vector(&mut random),
                        ..default()
                    };
                    sim.edit::<Look>(walker).turn(random.f32() - 0.5, random.f32() - 0.5);
                }
                if walker != walkers[0] && random.u16(0..500) == 0 {
                    let way = [sim.position(walker), random_vector(&mut random) * 9.0];
                    sim.insert(walker, FollowCurve::through(way));
                }
                if random.u8(0..200) == 0 {
                    sim.edit::<WalkerState>(walker).knock_back(random_vector(&mut random) * 40.0);
                }
            }
        });
    }
    assert_eq!(modes.len(), 8, "{modes:?}");
}
