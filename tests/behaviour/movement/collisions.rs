//! Walls, props, sensors, other walkers, layers and colliders of a game's own.

use crate::support::harness::*;

fn prop(sim: &mut Sim, x: f32, mass: f32) -> Entity {
    let pose = sim.stage * Transform::from_xyz(x, 0.5, -2.0);
    sim.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), ColliderDensity(mass), pose))
}

#[test]
fn it_slides_along_a_wall_of_triangles_without_catching() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let upright = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let wall = sim.solid(
        grid_mesh(Vec2::new(6.0, 60.0), 0.5),
        Transform::from_xyz(1.0, 1.0, -20.0).with_rotation(upright),
    );
    let player = sim.player(0.0, 0.0, 0.0);
    sim.press(KeyCode::KeyW);
    sim.press(KeyCode::KeyD);
    sim.run(1.0);
    sim.watch(4.0, |sim| {
        assert_near!(
            sim.on_stage(sim.motion(player).velocity).distance(Vec3::NEG_Z * 12.5_f32.sqrt()),
            0.0,
            0.02
        );
        assert_eq!(sim.motion(player).wall.map(|hit| hit.collider), Some(wall));
    });
}

#[test]
fn it_pushes_what_its_force_can_move_and_crushes_nothing() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let cases = [(0.0, 1.0), (5.0, 40.0), (10.0, 400.0), (15.0, 5.0)];
    let crates = cases.map(|(x, mass)| prop(&mut sim, x, mass));
    let walkers = cases.map(|(x, _)| sim.player(x, 0.0, 0.0));
    sim.block([13.0, 0.0, -3.5], [17.0, 2.0, -3.6]);
    sim.run(1.0);
    sim.press(KeyCode::KeyW);
    sim.watch(2.0, |sim| {
        assert!(walkers.iter().all(|&walker| sim.place(walker).y < STANDING + 0.01))
    });
    let moved = crates.map(|body| -2.0 - sim.place(body).z);
    assert!(moved[0] > 7.0 && (3.0..moved[0]).contains(&moved[1]) && moved[2] < 0.02, "{moved:?}");
    assert_near!(moved[3], 1.0, 0.03);
    assert_near!(sim.place(walkers[3]).z, -2.196, 0.03);
}

#[test]
fn a_small_ball_is_kicked_and_does_not_slow_the_walker() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let pose = sim.stage * Transform::from_xyz(0.0, 0.15, -3.0);
    let ball = sim.spawn((RigidBody::Dynamic, Collider::sphere(0.15), Mass(0.4), pose));
    let player = sim.player(0.0, 0.0, 0.0);
    sim.press(KeyCode::KeyW);
    sim.watch(1.0, |sim| assert!(sim.place(player).y < STANDING + 0.01));
    assert!(
        sim.place(player).z < -4.4 && sim.place(ball).z < -4.7,
        "{} {}",
        sim.place(player),
        sim.place(ball)
    );
}

#[test]
fn walkers_block_each_other_unless_their_layers_say_otherwise() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let ghost = CollisionLayers::new(2, 1);
    let pairs = [
        (0.0, default(), default()),
        (5.0, ghost, ghost),
        (10.0, ghost, CollisionLayers::new(2, 3)),
    ]
    .map(|(x, first, second)| {
        let pair = [sim.walker(x, 0.0, 3.0), sim.walker(x, 0.0, -3.0)];
        for (walker, layers, direction) in [(pair[0], first, 1.0), (pair[1], second, -1.0)] {
            sim.insert(walker, (layers, WalkIntent { movement: Vec2::Y * direction, ..default() }));
        }
        pair
    });
    let gap = |sim: &Sim, [first, second]: [Entity; 2]| sim.place(first).z - sim.place(second).z;
    sim.watch(0.9, |sim| assert!(gap(sim, pairs[0]) > 0.6));
    assert_near!(gap(&sim, pairs[0]), 0.604, 0.003);
    assert!(gap(&sim, pairs[1]) < -2.0 && gap(&sim, pairs[2]) < -2.0);
}

#[test]
fn a_sensor_sees_the_walker_and_does_not_stop_it() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let pose = sim.stage * Transform::from_xyz(0.0, 0.025, -2.5);
    sim.spawn((
        RigidBody::Static,
        Collider::cuboid(2.0, 0.05, 1.0),
        Sensor,
        CollisionEventsEnabled,
        pose,
    ));
    let player = sim.player(0.0, 0.0, 0.0);
    sim.record::<CollisionStart>();
    sim.record::<CollisionEnd>();
    sim.press(KeyCode::KeyW);
    sim.watch(1.5, |sim| assert_near!(sim.place(player).y, STANDING, 0.002));
    assert_eq!(
        sim.recorded::<CollisionStart>().iter().filter(|start| start.collider2 == player).count(),
        1
    );
    assert_eq!(sim.recorded::<CollisionEnd>().len(), 1);
}

#[test]
fn two_worlds_in_one_place_on_different_layers_never_touch() {
    let mut sim = Sim::new();
    let worlds = [(2, Vec3::ZERO, 10.0), (4, Vec3::new(0.0, 1.0, -4.0), 12.0)].map(
        |(layer, center, radius)| {
            let layers = CollisionLayers::new(layer, layer);
            let planet = sim.planet(center, radius);
            sim.insert(
                planet,
                (
                    layers,
                    GravityField { layers: layers.memberships, ..GravityField::planet(radius, G) },
                ),
            );
            let walker = sim.player(center.x, center.y + radius, center.z);
            let ball = sim.spawn((
                RigidBody::Dynamic,
                Collider::sphere(0.5),
                layers,
                Transform::from_translation(center + Vec3::X * (radius + 2.0)),
            ));
            (sim.insert(walker, layers), ball, center, radius)
        },
    );
    sim.run(1.0);
    sim.press(KeyCode::KeyW);
    sim.watch(16.0, |sim| {
        for (walker, ball, center, radius) in worlds {
            assert_near!(sim.position(walker).distance(center), radius + STANDING, 0.002);
            assert_near!(sim.position(ball).distance(center + Vec3::X * (radius + 0.5)), 0.0, 0.02);
            assert_eq!(sim.get::<Lean>(walker).probes, [false; 2]);
            assert_eq!(sim.get::<GazeFocus>(walker).hit, None);
        }
    });
}

#[test]
fn a_collider_of_the_games_own_wins_and_ours_follows_the_settings() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let at = |sim: &Sim, x| sim.stage * Transform::from_xyz(x, 3.0, 0.0);
    let ball = sim.spawn((Walker::default(), Collider::sphere(0.5), Mass(5.0), at(&sim, 0.0)));
    let built = sim.spawn((
        Walker::default(),
        ColliderConstructor::Cylinder { radius: 0.4, height: 3.0 },
        at(&sim, 3.0),
    ));
    let resized = sim.spawn((Walker::default(), at(&sim, 6.0)));
    let replaced = sim.spawn((Walker::default(), at(&sim, 9.0)));
    let giant = sim.spawn((Walker::default(), at(&sim, 12.0).with_scale(Vec3::splat(2.0))));
    sim.run(1.0);
    sim.insert(replaced, Collider::cuboid(0.5, 1.2, 0.5));
    for walker in [ball, built, resized, replaced] {
        sim.edit::<Walker>(walker).height = 2.4;
    }
    sim.run(1.0);
    for (walker, half_height) in
        [(ball, 0.5), (built, 1.5), (resized, 1.2), (replaced, 0.6), (giant, 1.8)]
    {
        assert_near!(sim.place(walker).y, half_height, 0.005);
        assert_near!(
            sim.get::<Collider>(walker).shape_scaled().compute_local_aabb().maxs.y,
            half_height,
            1e-4
        );
    }
    assert_eq!(sim.get::<Mass>(ball).0, 5.0);
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn a_crowd_moves_exactly_as_its_members_do_alone() {
    let places = |count: u16| {
        let mut sim = Sim::new().tilted(odd_tilt());
        sim.solid(grid_mesh(Vec2::splat(40.0), 0.7), Transform::IDENTITY);
        sim.stairs(Vec3::NEG_Z * 2.0, 4, 0.2, 0.4, 2.0);
        let pose = sim.stage * Transform::from_xyz(0.4, 0.5, -1.0);
        sim.spawn((RigidBody::Kinematic, Collider::sphere(0.3), pose));
        let walkers: Vec<_> = (0..count)
            .map(|index| {
                let walker = sim.walker(0.01 * f32::from(index), 0.0, 1.0);
                sim.insert(
                    walker,
                    (CollisionLayers::new(2, 1), WalkIntent { movement: Vec2::Y, ..default() }),
                )
            })
            .collect();
        sim.watch(1.2, |sim| (sim.position(walkers[2]), *sim.get::<Lean>(walkers[2])))
    };
    let alone = places(3);
    assert!((odd_tilt().inverse() * alone.last().unwrap().0).y > 1.6);
    assert_eq!(alone, places(250));
}

#[test]
fn a_walker_that_has_stood_for_long_notices_every_change_around_it() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let floor = sim.solid(grid_mesh(Vec2::splat(10.0), 1.0), Transform::IDENTITY);
    let walker = sim.walker(0.0, 0.0, 0.0);
    let after = |sim: &mut Sim| {
        sim.run(2.0);
        (sim.place(walker).y - STANDING, sim.get::<Lean>(walker).probes)
    };
    after(&mut sim);
    let wall = sim.block([0.8, 0.0, -1.0], [1.0, 3.0, 1.0]);
    assert_eq!(after(&mut sim).1, [false, true]);
    sim.edit::<Look>(walker).yaw = 3.1;
    assert_eq!(after(&mut sim).1, [true, false]);
    sim.insert(wall, Sensor);
    assert_eq!(after(&mut sim).1, [false, false]);

    let mesh = grid_mesh(Vec2::splat(10.0), 1.0);
    let mesh = mesh.shape().as_trimesh().unwrap();
    let lowered = mesh.vertices().iter().map(|point| point.with_y(-0.2)).collect();
    sim.insert(floor, Collider::trimesh(lowered, mesh.indices().to_vec()));
    assert_near!(after(&mut sim).0, -0.2, 1e-3);
    sim.edit::<Walker>(walker).height = 1.6;
    assert_near!(after(&mut sim).0, -0.3, 1e-3);
    sim.insert(floor, CollisionLayers::NONE);
    assert!(after(&mut sim).0 < -5.0);
}

#[test]
fn a_walker_reports_collisions_with_static_ground_when_asked_to() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let floor = sim.floor();
    let [plain, listing] = [-2.0, 2.0].map(|x| sim.walker(x, 0.0, 0.0));
    let pose = sim.stage * Transform::from_xyz(0.0, STANDING, 0.0);
    let listening = sim.spawn((Walker::default(), CollisionEventsEnabled, pose));
    sim.insert(listing, CollidingEntities::default());
    sim.record::<CollisionStart>();
    for walker in [plain, listening, listing] {
        sim.intent(walker).movement = Vec2::Y;
    }
    sim.run(1.0);
    let starts = sim.recorded::<CollisionStart>();
    assert!(starts.iter().any(|start| start.collider1 == listening), "{starts:?}");
    assert!(sim.get::<CollidingEntities>(listing).contains(&floor));
    assert!(!sim.world().resource::<ContactGraph>().contains(plain, floor));
}
