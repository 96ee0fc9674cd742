//! Slopes, steps, edges and ceilings.

use crate::support::harness::*;

/// Ramps, stairs, a slanted wall, a low ceiling, a drop and a corner, one after another toward −Z.
fn build_course(sim: &mut Sim) {
    sim.block([-8.0, -1.0, 3.0], [8.0, 0.0, -45.0]);
    sim.ramp(Vec3::new(0.0, 0.0, -2.1), 30.0, 2.0);
    sim.block([-1.5, 0.0, -3.832], [1.5, 1.0, -6.03]);
    sim.stairs(Vec3::new(0.0, 0.0, -11.07), 5, 0.18, 0.29, 1.0);
    for step in 1..5_u8 {
        let step = f32::from(step);
        sim.block([-1.5, 0.0, -13.23], [1.5, 0.9 - 0.18 * step, -13.23 - 0.29 * step]);
    }
    sim.solid(
        Collider::cuboid(0.3, 3.0, 4.0),
        Transform::from_xyz(0.3, 1.5, -18.0).with_rotation(Quat::from_rotation_y(0.45)),
    );
    sim.block([-8.0, 1.3, -24.0], [8.0, 1.6, -26.01]);
    sim.block([-8.0, 0.0, -29.02], [8.0, 0.33, -31.01]);
    for side in [-1.0, 1.0] {
        let pose = Transform::from_xyz(-0.5 + 1.2 * side, 1.5, -35.0)
            .with_rotation(Quat::from_rotation_y(0.6 * side));
        sim.solid(Collider::cuboid(0.3, 3.0, 5.0), pose);
    }
}

#[test]
fn a_course_gives_the_same_path_in_26_orientations() {
    let ups = (0..27_u8).map(|code| {
        Vec3::new(f32::from(code % 3), f32::from(code / 3 % 3), f32::from(code / 9)) - 1.0
    });
    let mut sim = Sim::new();
    let mut runs = Vec::new();
    for (layer, up) in ups.filter_map(Vec3::try_normalize).enumerate() {
        // All in one place, each on its own layer.
        let layers = CollisionLayers::new(1_u32 << layer, 1_u32 << layer);
        sim.stage.rotation =
            Quat::from_rotation_arc(Vec3::Y, up) * Quat::from_rotation_y(layer as f32);
        build_course(&mut sim);
        let walker = sim.player(0.0, 0.05, 0.0);
        sim.spawn(GravityField {
            layers: layers.memberships,
            ..GravityField::directional(-up * G)
        });
        let mut colliders = sim.world_mut().query::<(Entity, &CollisionLayers)>();
        let new: Vec<_> = colliders
            .iter(sim.world())
            .filter(|(_, old)| **old == default())
            .map(|(entity, _)| entity)
            .collect();
        for entity in new {
            sim.insert(entity, layers);
        }
        runs.push((walker, sim.stage.rotation.inverse()));
    }
    sim.run(0.5);
    sim.press(KeyCode::KeyW);
    let mut path = Vec::new();
    for (seconds, crouch) in [(4.5, false), (2.0, true), (5.0, false)] {
        if crouch {
            sim.press(KeyCode::ControlLeft)
        } else {
            sim.release(KeyCode::ControlLeft)
        }
        path.extend(sim.watch(seconds, |sim| {
            let places: Vec<_> =
                runs.iter().map(|&(walker, back)| back * sim.position(walker)).collect();
            for (index, place) in places.iter().enumerate() {
                assert_near!(
                    place.distance(places[0]),
                    0.0,
                    0.01,
                    "run {index} is at {place}, not {}",
                    places[0]
                );
            }
            places[0]
        }));
    }
    assert!(path.iter().any(|place| place.y > 1.9), "it took the ramp");
    assert!(path.last().unwrap().z < -35.0, "it ended at {}", path.last().unwrap());
    assert!(sim.motion(runs[0].0).velocity.length() < 0.01, "it ended in the corner");
}

#[test]
fn a_walker_that_lands_on_a_slope_never_drifts() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let walkers = [(0.0, 30.0), (5.0, 44.0), (10.0, 5.0_f32)].map(|(x, degrees)| {
        sim.ramp(Vec3::X * x, degrees, 10.0);
        sim.walker(x, 3.0 * degrees.to_radians().tan() + 1.0, -3.0)
    });
    sim.until(2.0, |sim| walkers.iter().all(|&walker| sim.grounded(walker)));
    let landed = walkers.map(|walker| sim.place(walker));
    sim.run(60.0);
    for (walker, landed) in walkers.into_iter().zip(landed) {
        assert_near!(landed.z, -3.0, 0.001);
        assert_near!(sim.place(walker).distance(landed), 0.0, 0.001);
    }
    assert_near!(
        degrees_between(sim.motion(walkers[0]).ground.unwrap().normal, sim.up(walkers[0])),
        30.0,
        0.01
    );
}

#[test]
fn slopes_are_climbed_up_to_the_limit_and_never_beyond() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let mut cases = Vec::new();
    for degrees in [20.0, 45.0, 47.0, 60.0, 80.0_f32] {
        for is_mesh in [false, true] {
            let x = cases.len() as f32 * 8.0 - 40.0;
            if is_mesh {
                let slope = Quat::from_rotation_x(degrees.to_radians());
                let center = Vec3::new(x, 0.0, -2.0) + slope * Vec3::NEG_Z * 25.0;
                sim.solid(
                    grid_mesh(Vec2::new(4.0, 50.0), 0.5),
                    Transform::from_translation(center).with_rotation(slope),
                );
            } else {
                sim.ramp(Vec3::new(x, 0.0, -2.0), degrees, 50.0);
            }
            cases.push((sim.player(x, 0.0, 0.0), degrees));
        }
    }
    sim.run(0.2);
    sim.press(KeyCode::KeyW);
    sim.watch(5.0, |sim| {
        for &(walker, degrees) in &cases {
            assert!(sim.grounded(walker), "{degrees}°");
            assert!(degrees < 46.0 || sim.place(walker).y < STANDING + 0.001, "{degrees}°");
        }
    });
    for &(walker, degrees) in &cases {
        assert_eq!(sim.place(walker).z < -24.0, degrees < 46.0, "{degrees}°");
        assert_eq!(sim.motion(walker).wall.is_some(), degrees > 46.0);
    }
    sim.release(KeyCode::KeyW);
    sim.press(KeyCode::KeyS);
    sim.press(KeyCode::ShiftLeft);
    sim.watch(4.0, |sim| {
        assert!(cases.iter().all(|&(walker, _)| sim.grounded(walker)), "downhill")
    });
}

#[test]
fn on_steep_ground_it_slides_down_however_it_struggles() {
    for degrees in [48.0, 70.0_f32] {
        let mut sim = Sim::flat(64.0, odd_tilt());
        sim.ramp(Vec3::ZERO, degrees, 20.0);
        let player = sim.player(0.0, 3.0 * degrees.to_radians().tan() + 0.7, -3.0);
        sim.press(KeyCode::KeyW);
        sim.until(3.0, |sim| sim.grounded(player));
        assert_near!(sim.place(player).y, STANDING, 0.001);
        let heights = sim.watch(5.0, |sim| {
            sim.release(KeyCode::Space);
            sim.press(KeyCode::Space);
            sim.place(player).y - STANDING
        });
        assert!(heights.iter().all(|&height| height < 1.25), "{degrees}°");
    }
}

#[test]
fn a_flat_mesh_is_crossed_at_full_speed_without_a_bump() {
    let mut sim = Sim::new().tilted(odd_tilt());
    sim.solid(grid_mesh(Vec2::new(30.0, 110.0), 0.5), Transform::from_xyz(0.0, 0.0, -50.0));
    // Along the edges, and across them.
    let walkers = [sim.player(-10.0, 0.0, 0.0), sim.player(-5.0, 0.0, 0.0)];
    sim.edit::<Look>(walkers[1]).yaw = -0.17;
    sim.press(KeyCode::KeyW);
    sim.run(0.3);
    let mut last = walkers.map(|walker| sim.place(walker));
    sim.watch(20.0, |sim| {
        for (&walker, last) in walkers.iter().zip(&mut last) {
            assert!(sim.place(walker).distance(*last) >= 0.99 * 5.0 * TICK);
            assert_near!(sim.place(walker).y, STANDING, 0.001);
            *last = sim.place(walker);
        }
    });
}

#[test]
fn steps_are_taken_up_to_their_limit_at_any_speed_angle_and_size() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let mut cases = Vec::new();
    for (radius, limit) in [(0.3, 0.35), (0.15, 0.5), (0.6, 0.2)] {
        for share in [0.3, 1.0, 1.08, 2.0] {
            for (speed, yaw) in [(0.5, 0.0), (5.0, 0.0), (12.0, 0.0), (3.0, 1.0)] {
                let (x, z) = (
                    (cases.len() % 4) as f32 * 40.0 - 60.0,
                    (cases.len() / 4) as f32 * 15.0 - 80.0,
                );
                sim.block([x - 15.0, 0.0, z - 0.8], [x + 15.0, limit * share, z - 13.0]);
                let walker = sim.player(x, 0.0, z);
                let settings = Walker {
                    radius,
                    step_height: limit,
                    snap_distance: limit,
                    walk_speed: speed,
                    ..default()
                };
                sim.insert(walker, (settings, Look { yaw, pitch: 0.0 }));
                cases.push((
                    walker,
                    if share <= 1.0 { limit * share } else { 0.0 },
                    (radius, share, speed, yaw),
                ));
            }
        }
    }
    sim.run(0.2);
    for (key, seconds) in [(KeyCode::KeyW, 1.0), (KeyCode::KeyS, 1.3)] {
        sim.press(key);
        // The slow ones need longer, and the quick ones would leave their block.
        for round in 0..3 {
            for &(walker, _, (_, _, speed, _)) in &cases {
                sim.edit::<Walker>(walker).walk_speed =
                    if round == 0 || speed < 1.0 { speed } else { 0.0 };
            }
            sim.watch(seconds, |sim| {
                cases
                    .iter()
                    .for_each(|(walker, _, case)| assert!(sim.grounded(*walker), "{case:?}"))
            });
        }
        sim.release(key);
        if key == KeyCode::KeyS {
            break;
        }
        for &(walker, height, case) in &cases {
            assert_near!(sim.place(walker).y - STANDING, height, 0.002, "{case:?}");
        }
        // Those that were blocked would back into the block behind them.
        cases.retain(|&(_, height, (_, _, speed, _))| height > 0.0 && speed < 10.0);
    }
    for &(walker, _, case) in &cases {
        assert_near!(sim.place(walker).y, STANDING, 0.002, "{case:?}");
    }
}

#[test]
fn stairs_and_bevelled_kerbs_cost_no_speed() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.stairs(Vec3::new(0.0, 0.0, -2.0), 12, 0.18, 0.28, 9.0);
    sim.stairs(Vec3::new(5.0, 0.0, -2.0), 6, 0.35, 0.25, 9.0);
    let corners = [(-2.0, 0.0), (-2.15, 0.3), (-14.0, 0.3), (-14.0, 0.0)];
    let kerb = corners.into_iter().flat_map(|(z, y)| [Vec3::new(9.0, y, z), Vec3::new(11.0, y, z)]);
    sim.solid(Collider::convex_hull(kerb.collect()).unwrap(), Transform::IDENTITY);
    let walkers = [0.0, 5.0, 10.0].map(|x| sim.player(x, 0.0, 0.0));
    sim.run(0.2);
    for (key, heights) in [(KeyCode::KeyW, [2.16, 2.1, 0.3]), (KeyCode::KeyS, [0.0; 3])] {
        sim.press(key);
        sim.run(0.3);
        sim.watch(1.5, |sim| {
            for walker in walkers {
                assert!(sim.grounded(walker), "at {}", sim.place(walker));
                assert_near!(
                    sim.on_stage(sim.motion(walker).velocity).z.abs(),
                    5.0,
                    0.01,
                    "at {}",
                    sim.place(walker)
                );
            }
        });
        sim.release(key);
        for (walker, height) in walkers.into_iter().zip(heights) {
            assert_near!(sim.place(walker).y - STANDING, height, 0.002);
        }
    }
}

#[test]
fn a_drop_deeper_than_a_step_is_a_fall() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.block([-2.0, 0.0, 2.0], [2.0, 0.5, -2.0]);
    sim.player(0.0, 0.5, 0.0);
    sim.run(0.2);
    sim.record::<Landed>();
    sim.press(KeyCode::KeyW);
    sim.run(1.5);
    assert_eq!(sim.recorded::<Landed>().len(), 1);
}

#[test]
fn crouching_gets_under_a_low_ceiling_and_standing_waits_for_room() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.block([-2.0, 1.15, -2.0], [2.0, 1.2, -6.0]);
    let player = sim.player(0.0, 0.0, 0.0);
    sim.press(KeyCode::KeyW);
    sim.run(1.0);
    assert_near!(sim.place(player).z, -1.696, 0.002);
    sim.press(KeyCode::ControlLeft);
    sim.run(0.5);
    sim.release(KeyCode::ControlLeft);
    sim.run(0.5);
    assert!(sim.motion(player).crouching && sim.place(player).z < -3.5);
    assert_near!(sim.on_stage(sim.get::<Gaze>(player).eye).y, 0.954, 0.005);
    assert_near!(sim.get::<Collider>(player).shape().compute_local_aabb().extents().y, 1.1, 1e-5);
    sim.run(1.5);
    assert!(!sim.motion(player).crouching);
    assert_near!(sim.place(player).y, STANDING, 0.001);
}

#[test]
fn a_step_or_a_ramp_never_leads_into_a_ceiling() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.block([-9.0, 2.0, 2.0], [9.0, 2.05, -9.0]);
    sim.block([-1.5, 0.0, -2.0], [1.5, 0.34, -9.0]);
    sim.ramp(Vec3::new(5.0, 0.0, -2.0), 15.0, 6.0);
    let walkers = [0.0, 5.0].map(|x| sim.player(x, 0.0, 0.0));
    sim.run(0.2);
    sim.press(KeyCode::KeyW);
    sim.watch(2.0, |sim| {
        walkers
            .iter()
            .for_each(|&walker| assert!(sim.grounded(walker) && sim.place(walker).y < 1.101))
    });
    assert!(walkers.iter().all(|&walker| sim.place(walker).z > -3.0));
}

#[test]
fn every_kind_of_collider_is_ground() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let voxels: Vec<_> = (0..64).map(|cell| IVec3::new(cell % 4 - 2, -1, 2 - cell / 4)).collect();
    let slab =
        |z| (Vec3::new(0.0, -0.5, z), Quat::from_rotation_y(0.3), Collider::cuboid(6.0, 1.0, 6.0));
    let grounds = [
        (Collider::heightfield(vec![vec![0.0; 9]; 9], Vec3::new(18.0, 1.0, 18.0)), 0.0),
        (Collider::voxels(Vec3::ONE, &voxels), 0.0),
        (Collider::compound(vec![slab(0.0), slab(-4.0)]), 0.0),
        (Collider::cylinder(9.0, 1.0), -0.5),
        (Collider::round_cuboid(18.0, 0.8, 18.0, 0.1), -0.5),
    ];
    let mut walkers = Vec::new();
    for (collider, y) in grounds {
        let x = walkers.len() as f32 * 20.0;
        sim.solid(collider, Transform::from_xyz(x, y, 0.0));
        walkers.push(sim.player(x, 0.2, 0.0));
    }
    sim.run(0.5);
    sim.press(KeyCode::KeyW);
    sim.watch(1.2, |sim| {
        for &walker in &walkers {
            assert_near!(sim.place(walker).y, STANDING, 0.003, "at {}", sim.place(walker));
        }
    });
    assert!(walkers.iter().all(|&walker| sim.place(walker).z < -5.6));
}

#[test]
fn walkers_that_stand_on_a_mesh_planet_come_wholly_to_rest() {
    let mut sim = Sim::new();
    let planet = sim.planet(Vec3::ZERO, 20.0);
    let mesh = Sphere::new(20.0).mesh().ico(1).unwrap();
    sim.insert(planet, Collider::trimesh_from_mesh(&mesh).unwrap());
    let random = &mut fastrand::Rng::with_seed(3);
    let walkers = [(); 60].map(|()| {
        let pose = Transform::from_translation(random_vector(random).normalize() * 21.0);
        sim.spawn((Walker::default(), CollisionLayers::new(2, 1), pose))
    });
    sim.run(2.0);
    let states = |sim: &Sim| walkers.map(|walker| sim.get::<WalkerState>(walker).clone());
    let before = states(&sim);
    sim.frames(1);
    assert_eq!(states(&sim).iter().zip(&before).filter(|(now, before)| now != before).count(), 0);
}
