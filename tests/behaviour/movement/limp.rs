//! Walkers that go limp, and get up again.

use crate::support::{harness::*, scenes::*};

fn tilt(sim: &Sim, walker: Entity) -> f32 {
    degrees_between(sim.up(walker), sim.staged(Vec3::Y))
}

fn view(sim: &Sim, camera: Entity) -> Transform {
    *sim.get::<Transform>(camera)
}

/// A walker on a spinning planet that orbits at about 50 m/s.
fn on_orbiting_planet(sim: &mut Sim) -> (Entity, Entity) {
    let sun = sim.globe(RigidBody::Static, 100.0, 250.0, Vec3::ZERO);
    let orbit = KeplerOrbit { spin: sim.staged(Vec3::Y * 0.02), ..KeplerOrbit::new(sun, 1000.0) };
    let planet = sim.orbiting(orbit, 40.0, G);
    sim.run(0.2);
    let walker = sim.player_on(planet, 40.0, vec3(0.3, 1.0, 0.2));
    sim.run(0.5);
    (planet, walker)
}

#[test]
fn a_limp_walker_falls_over_lies_still_and_gets_up_smoothly_facing_as_before() {
    for mut sim in odd_floors() {
        let walker = sim.player(0.0, 0.0, 0.0);
        sim.edit::<Walker>(walker).walk_speed = 3.0;
        let eye = sim.camera(walker);
        let chase = sim.spawn((Camera3d::default(), ChaseCam::default(), CameraOf(walker)));
        sim.turn_mouse(40.0, 0.0);
        sim.run(2.0);
        let (gaze, chasing) = (sim.get::<Gaze>(walker).rotation, view(&sim, chase).rotation);

        sim.insert(walker, Limp);
        sim.press(KeyCode::KeyW);
        sim.tap(KeyCode::Space);
        let swings = sim.watch(4.0, |sim| degrees_apart(view(sim, chase).rotation, chasing));
        sim.release(KeyCode::KeyW);
        assert!(largest(swings) < 15.0, "the chase camera doesn't tumble");
        assert_near!(tilt(&sim, walker), 90.0, 1.0);
        assert_near!(sim.place(walker).y, 0.3, 0.02);
        assert_near!(sim.get::<ComputedMass>(walker).value(), 80.0, 0.01);
        assert!(sim.has::<Sleeping>(walker) && sim.place(walker).xz().length() < 1.5);
        assert_near!(sim.on_stage(view(&sim, eye).translation).y, 0.3, 0.1);

        let lying = sim.place(walker);
        sim.remove::<Limp>(walker);
        let mut last = view(&sim, eye);
        sim.watch(1.5, |sim| {
            let (now, before) = (view(sim, eye), std::mem::replace(&mut last, view(sim, eye)));
            assert!(degrees_apart(now.rotation, before.rotation) < 8.0);
            assert!(now.translation.distance(before.translation) < 0.15);
            assert!(degrees_apart(view(sim, chase).rotation, chasing) < 15.0);
        });
        assert!(sim.grounded(walker) && tilt(&sim, walker) < 0.1 && !sim.has::<Mass>(walker));
        assert_near!(sim.feet(walker), 0.0, 0.01);
        assert!(sim.place(walker).xz().distance(lying.xz()) < 0.3);
        assert_near!(degrees_apart(sim.get::<Gaze>(walker).rotation, gaze), 0.0, 1.0);
        sim.press(KeyCode::KeyW);
        sim.run(0.5);
        assert_near!(sim.motion(walker).velocity.length(), 3.0, 0.01);
    }
}

#[test]
fn a_limp_walker_keeps_its_speed_and_takes_knock_backs_and_teleports() {
    for mut sim in odd_floors() {
        let (runner, shot) = (sim.hiker(0.0, 0.0, 0.0), sim.walker(5.0, 0.0, 0.0));
        sim.run(0.5);
        let push = sim.staged(vec3(6.0, 4.0, 0.0));
        sim.edit::<WalkerState>(shot).knock_back(push);
        let tracks = [runner, shot].map(|it| sim.insert(it, Limp)).map(|it| (it, sim.place(it)));
        sim.run(3.0);
        let [ran, flew] = tracks.map(|(it, start)| sim.place(it) - start);
        assert!(ran.z < -1.5 && flew.x > 5.0, "{ran} {flew}");

        let place = sim.staged(vec3(-20.0, 2.0, 0.0));
        sim.edit::<WalkerState>(shot).teleport(place);
        sim.run(2.0);
        assert!(sim.place(shot).distance(vec3(-20.0, 0.3, 0.0)) < 0.2, "{}", sim.place(shot));

        // A respawn.
        let (place, facing) = (sim.staged(Vec3::Y * STANDING), sim.staged(Vec3::X));
        sim.remove::<Limp>(shot);
        sim.edit::<WalkerState>(shot).teleport_facing(place, facing);
        sim.tick();
        assert!(tilt(&sim, shot) < 0.1);
        sim.run(1.0);
        assert!(degrees_between(sim.motion(shot).forward, facing) < 0.1);
    }
}

#[test]
fn under_a_low_roof_a_walker_gets_up_only_as_far_as_it_fits() {
    for mut sim in odd_floors() {
        let cases = lanes(20.0, [0.7, 1.3]);
        let walkers = Vec::from_iter(cases.iter().map(|(x, _)| sim.walker(*x, 0.0, 0.0)));
        sim.run(0.2);
        walkers.iter().for_each(|it| _ = sim.insert(*it, Limp));
        sim.run(2.5);
        for (&(x, roof), &walker) in cases.iter().zip(&walkers) {
            sim.block([x - 4.0, roof, -4.0], [x + 4.0, roof + 0.2, 4.0]);
            sim.remove::<Limp>(walker);
        }
        let tracks = sim.track(2.5);
        for (&(_, roof), &walker) in cases.iter().zip(&walkers) {
            assert!(tracks[&walker].places.iter().all(|it| (0.2..roof).contains(&it.y)), "{roof}");
            assert!(tilt(&sim, walker) < 0.1 && sim.grounded(walker), "{roof}");
            sim.walk(walker, Vec3::NEG_Z);
        }
        sim.run(4.0);
        for walker in walkers {
            assert!(!sim.motion(walker).crouching);
            assert_near!(sim.feet(walker), 0.0, 0.01);
        }
    }
}

#[test]
fn a_limp_walker_stays_crouched_stays_on_a_slope_floats_and_waits_for_its_seat() {
    for mut sim in odd_floors() {
        let crouched = sim.walker(0.0, 0.0, 0.0);
        sim.intent(crouched).crouch = true;
        sim.ramp(vec3(10.0, 0.0, 0.0), 15.0, 20.0);
        let sloped = sim.walker(10.0, 2.8, -10.0);
        sim.insert(
            sloped,
            sim.stage * at(10.0, 3.1, -10.0).with_rotation(Quat::from_rotation_z(1.57)),
        );
        sim.insert(sloped, Limp);
        sim.pool([15.0, 0.0, -10.0], [35.0, 4.0, 10.0]);
        let swimmer = sim.player_with([25.0, 2.0, 0.0], all_moves());
        let car = sim.platform([2.0, 0.2, 2.0], at(-10.0, 3.0, 0.0), Vec3::NEG_Z * 10.0);
        let driver = sim.walker(-10.0, 0.0, 0.0);
        sim.insert(driver, (Suspended, ChildOf(car), at(3.0, 1.0, 0.0)));
        sim.run(1.0);
        assert!(sim.is_in(swimmer, Swim::MODE));
        sim.block([-4.0, 1.3, -4.0], [4.0, 1.5, 4.0]);
        [crouched, swimmer, driver].into_iter().for_each(|it| _ = sim.insert(it, Limp));
        let slid = sim.place(sloped);
        sim.run(3.0);
        assert!(sim.place(crouched).y < 0.7 && sim.motion(crouched).crouching);
        assert!(sim.place(sloped).distance(slid) < 0.6, "{}", sim.place(sloped) - slid);
        assert!(sim.motion(swimmer).mode.is_none() && sim.place(swimmer).y > 3.5);
        assert!(sim.position_on(car, driver).distance(vec3(3.0, 1.0, 0.0)) < 0.01);

        sim.remove::<Suspended>(driver);
        [crouched, swimmer].into_iter().for_each(|it| sim.remove::<Limp>(it));
        sim.run(0.3);
        assert_near!(sim.world_velocity(driver).dot(sim.staged(Vec3::NEG_Z)), 10.0, 0.1);
        sim.run(3.0);
        assert!(sim.is_in(swimmer, Swim::MODE) && tilt(&sim, swimmer) < 1.0);
        assert!(sim.grounded(crouched) && tilt(&sim, crouched) < 0.1);
        assert_near!(sim.feet(crouched), 0.0, 0.01);
        assert_near!(sim.place(driver).y, 0.3, 0.05);
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn a_limp_walker_slumps_down_a_wall_whatever_its_shape_and_keeps_its_locks() {
    for mut sim in floors() {
        sim.block([-1.0, 0.0, 0.8], [1.0, 3.0, 1.0]);
        let [propped, boxy, locked] = [0.0, 5.0, 10.0].map(|x| sim.walker(x, 0.0, 0.0));
        sim.insert(boxy, Collider::cuboid(0.6, 1.8, 0.4));
        sim.insert(locked, LockedAxes::ROTATION_LOCKED);
        sim.run(0.2);
        [propped, boxy, locked].into_iter().for_each(|it| _ = sim.insert(it, Limp));
        sim.run(4.0);
        let tilts = [propped, boxy, locked].map(|it| tilt(&sim, it));
        assert!(tilts[0] > 60.0 && tilts[1] > 60.0 && tilts[2] < 0.1, "{tilts:?}");
    }
}

#[test]
fn a_limp_walker_rides_a_fast_platform_and_gets_up_on_it() {
    for mut sim in odd_stages() {
        let deck = sim.platform([10.0, 1.0, 10.0], at(0.0, -0.5, 0.0), Vec3::X * 30.0);
        let walker = sim.walker(0.0, 0.0, 0.0);
        sim.set_velocity(walker, Vec3::X * 30.0);
        sim.run(0.5);
        sim.insert(walker, Limp);
        sim.run(2.5);
        let lying = sim.position_on(deck, walker);
        assert!(lying.length() < 2.0 && sim.motion(walker).velocity.length() < 0.1, "{lying}");
        sim.remove::<Limp>(walker);
        sim.run(1.5);
        let moved = sim.position_on(deck, walker) - lying;
        assert!(sim.grounded(walker) && moved.xz().length() < 0.3, "{moved}");
    }
}

#[test]
fn on_an_orbiting_planet_a_limp_walker_and_its_camera_survive_skips_shifts_and_saves() {
    for mut sim in spaces() {
        let (planet, walker) = on_orbiting_planet(&mut sim);
        let camera = sim.camera(walker);
        let start = sim.position_on(planet, walker);
        sim.insert(walker, Limp);
        sim.run(0.4);
        let save = SimulationSave::capture(sim.world()).unwrap();
        let own_save = WalkerSave::capture(sim.world(), walker).unwrap();
        sim.run(2.5);
        let lying = sim.position_on(planet, walker);
        assert!(lying.distance(start) < 2.0 && lying.length() < 40.35, "{lying} {start}");

        sim.edit::<OrbitClock>(planet).seconds += 30.0;
        sim.insert(walker, FloatingOrigin::default());
        sim.run(0.3);
        sim.watch(0.5, |sim| {
            let body = sim.get::<Transform>(walker).translation;
            assert_near!(view(sim, camera).translation.distance(body), 0.75, 0.1);
        });
        assert!(sim.position_on(planet, walker).distance(lying) < 0.1);
        sim.remove::<Limp>(walker);
        sim.run(1.5);
        assert!(sim.grounded(walker) && sim.position_on(planet, walker).distance(lying) < 0.8);

        for is_whole in [false, true] {
            match is_whole {
                false => own_save.restore(sim.world_mut(), walker).unwrap(),
                true => save.restore(sim.world_mut()).unwrap(),
            }
            sim.run(2.5);
            let error = sim.position_on(planet, walker).distance(lying);
            assert!(sim.has::<Limp>(walker) && error < 0.3, "{is_whole} {error}");
            sim.remove::<Limp>(walker);
            sim.run(1.0);
        }
    }
}

#[test]
fn a_save_of_a_fall_and_of_getting_up_goes_on_alike_in_a_fresh_game() {
    let [(mut sim, walkers), (mut fresh, copies)] = [(); 2].map(|()| {
        let mut sim = Sim::flat(64.0, odd_tilt());
        let walkers = [("falling", 0.0), ("rising", 5.0)].map(|(name, x)| {
            let walker = sim.walker(x, 0.0, 0.0);
            sim.insert(walker, Name::new(name))
        });
        (sim, walkers)
    });
    sim.insert(walkers[1], Limp);
    sim.run(2.0);
    sim.insert(walkers[0], Limp);
    sim.remove::<Limp>(walkers[1]);
    sim.run(0.3);
    let text = serde_json::to_string(&SimulationSave::capture(sim.world()).unwrap()).unwrap();
    serde_json::from_str::<SimulationSave>(&text).unwrap().restore(fresh.world_mut()).unwrap();
    sim.run(0.2);
    fresh.run(0.2);
    for (walker, copy) in walkers.into_iter().zip(copies) {
        assert!(sim.position(walker).distance(fresh.position(copy)) < 0.01);
        assert!(degrees_apart(sim.get::<Rotation>(walker).0, fresh.get::<Rotation>(copy).0) < 0.5);
    }
}

#[test]
fn a_body_cam_follows_a_body_whose_walker_is_removed() {
    for mut sim in spaces() {
        let (_, walker) = on_orbiting_planet(&mut sim);
        let camera = sim.camera(walker);
        sim.run(0.2);
        sim.remove::<Walker>(walker);
        sim.insert(walker, RigidBody::Dynamic);
        sim.watch(2.0, |sim| {
            let body = sim.get::<Transform>(walker).translation;
            assert_near!(view(sim, camera).translation.distance(body), 0.75, 0.1);
        });
    }
}

#[test]
fn a_fall_and_a_recovery_in_mid_air_replay_bit_for_bit() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let walker = sim.hiker(0.0, 0.0, 0.0);
    sim.run(0.2);
    let pose = |sim: &Sim| (sim.position(walker), sim.get::<WalkerState>(walker).clone());
    let script = |world: &mut World, tick| match tick {
        5 => _ = world.entity_mut(walker).insert(Limp),
        45 => _ = world.entity_mut(walker).remove::<Limp>(),
        _ => {}
    };
    let mut snapshots = Vec::new();
    for tick in 0..55 {
        snapshots.push(TickSnapshot::capture(sim.world(), [walker]));
        script(sim.world_mut(), tick);
        sim.update();
    }
    let expected = pose(&sim);
    assert!(tilt(&sim, walker) > 10.0);
    for from in [0, 20, 50] {
        let snapshot = &snapshots[from as usize];
        snapshot.replay_with(sim.world_mut(), 55 - from, |world, tick| script(world, from + tick));
        assert_eq!(pose(&sim), expected, "from tick {from}");
    }
}

#[test]
fn a_navigator_waits_while_it_is_limp_and_others_push_its_body() {
    let mut sim = Sim::at_fps(41.0).tilted(odd_tilt());
    let floor = sim.block([-8.0, -1.0, -8.0], [8.0, 0.0, 8.0]);
    sim.insert(floor, NavArea::sphere(12.0));
    let (walker, goal) = (sim.walker(0.0, 0.0, 6.0), sim.staged(vec3(0.0, 0.0, -6.0)));
    sim.insert(walker, Navigator { goal: NavGoal::Point(goal), ..default() });
    sim.record::<NavFailed>();
    sim.record::<NavArrived>();
    sim.until(5.0, |sim| sim.place(walker).z < 5.0);
    sim.insert(walker, Limp);
    sim.run(5.0);
    let lying = sim.place(walker);
    let pusher = sim.walker(lying.x + 2.0, 0.0, lying.z);
    sim.edit::<Walker>(pusher).push_force = 1500.0;
    sim.walk(pusher, Vec3::NEG_X);
    sim.run(1.0);
    assert!(sim.place(walker).x < lying.x - 0.1);
    sim.despawn(pusher);
    sim.remove::<Limp>(walker);
    sim.until(8.0, |sim| !sim.recorded::<NavArrived>().is_empty());
    assert!(sim.recorded::<NavFailed>().is_empty());
}

#[test]
fn a_limp_walker_rides_ground_that_is_moved_by_its_transform() {
    for (mut sim, is_child) in odd_stages().zip([false, true]) {
        let deck = sim.platform([10.0, 1.0, 10.0], at(0.0, -0.5, 0.0), Vec3::ZERO);
        let walkers = [-2.0, 2.0].map(|z| sim.walker(0.0, 0.0, z));
        if is_child {
            sim.insert(walkers[0], (ChildOf(deck), at(0.0, 0.5 + STANDING, -2.0)));
        }
        sim.run(0.3);
        sim.move_by_hand(deck, vec3(3.0, 0.5, 0.0));
        sim.run(0.3);
        walkers.into_iter().for_each(|it| _ = sim.insert(it, Limp));
        sim.run(2.5);
        let lying = walkers.map(|it| sim.position_on(deck, it));
        assert!(lying.iter().all(|it| it.x.abs() < 0.3 && (it.y - 0.8).abs() < 0.03), "{lying:?}");
        // In the air it keeps the speed of the ground.
        let toss = sim.staged(Vec3::Y * 4.0);
        sim.edit::<WalkerState>(walkers[1]).knock_back(toss);
        sim.run(2.0);
        for ((walker, lying), tolerance) in walkers.into_iter().zip(lying).zip([0.02, 0.2]) {
            assert_near!(sim.position_on(deck, walker).distance(lying), 0.0, tolerance);
            assert_near!(sim.motion(walker).world_velocity.length(), 3.04, 0.1);
            sim.remove::<Limp>(walker);
        }
        sim.run(1.5);
        assert!(walkers.iter().all(|it| sim.position_on(deck, *it).x.abs() < 0.5));
    }
}

#[test]
fn a_walker_gets_up_as_smoothly_on_a_light_loose_body_as_on_the_ground() {
    for mut sim in odd_floors() {
        let walkers = Vec::from_iter(lanes(6.0, [5.0, 20.0, 60.0]).into_iter().map(|(x, mass)| {
            sim.prop(Collider::cuboid(3.0, 0.3, 3.0), mass, at(x, 0.15, 0.0));
            sim.walker(x, 0.3, -0.5)
        }));
        sim.run(0.5);
        walkers.iter().for_each(|it| _ = sim.insert(*it, Limp));
        sim.run(2.5);
        walkers.iter().for_each(|it| sim.remove::<Limp>(*it));
        let tracks = sim.track(1.5);
        for walker in walkers {
            let rise = largest(tracks[&walker].moves().map(|it| it.y));
            assert!(rise < 0.06 && sim.grounded(walker), "{rise} m at once");
            assert_near!(sim.feet(walker), 0.3, 0.02);
        }
    }
}
