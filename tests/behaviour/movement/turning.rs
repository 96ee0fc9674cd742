//! Which way a walker faces, and which way is up.

use crate::support::harness::*;

#[test]
fn movement_follows_the_gaze_at_once_and_the_body_in_its_own_time() {
    for fps in [30.0, 144.0] {
        let mut sim = Sim::flat(fps, odd_tilt());
        let player = sim.player(0.0, 0.0, 0.0);
        sim.run(0.5);
        sim.turn_mouse(90.0, 0.0);
        sim.press(KeyCode::KeyW);
        sim.run(0.5);
        assert_near!(
            degrees_between(sim.on_stage(sim.motion(player).velocity), Vec3::X),
            0.0,
            0.01
        );
        let left = degrees_between(sim.on_stage(sim.motion(player).forward), Vec3::X);
        // The first tick leaves the body 70° behind, which is the most that it ever trails.
        assert_near!(left, 70.0 * (-(0.5 - TICK) / 0.27).exp(), 0.05);
    }
}

#[test]
fn facing_the_movement_turns_a_quarter_of_the_way_in_a_sixtieth_and_moves_ahead() {
    for (key, goal) in [(KeyCode::KeyD, Vec3::X), (KeyCode::KeyS, Vec3::Z)] {
        let mut sim = Sim::flat(64.0, odd_tilt());
        let player = sim.player(0.0, 0.0, 0.0);
        sim.edit::<Walker>(player).facing = Facing::Movement;
        sim.press(KeyCode::KeyW);
        sim.run(0.5);
        sim.release(KeyCode::KeyW);
        sim.press(key);
        let mut expected = degrees_between(Vec3::NEG_Z, goal);
        let (mut before, mut seconds) = (sim.motion(player).velocity, 0.0);
        sim.watch(1.0, |sim| {
            expected *= 0.75_f32.powf(60.0 * TICK);
            let motion = sim.motion(player);
            assert_near!(degrees_between(sim.on_stage(motion.forward), goal), expected, 0.01);
            // So sharp a turn at full speed is beyond its acceleration, and it skids for a moment.
            assert!(motion.velocity.distance(before) <= 40.01 * TICK);
            (before, seconds) = (motion.velocity, seconds + TICK);
            if seconds > 0.3 {
                assert_near!(degrees_between(motion.velocity, motion.forward), 0.0, 0.01);
            }
            assert_near!(degrees_between(sim.up(player), sim.stage.rotation * Vec3::Y), 0.0, 0.01);
        });
    }
}

#[test]
fn facing_the_movement_ignores_slight_input_and_the_view() {
    let mut sim = Sim::flat(64.0, Quat::IDENTITY);
    let walker = sim.walker(0.0, 0.0, 0.0);
    sim.edit::<Walker>(walker).facing = Facing::Movement;
    sim.update();
    sim.edit::<Look>(walker).yaw = 1.0;
    sim.intent(walker).movement = Vec2::X * 0.09;
    sim.run(1.0);
    assert_eq!(sim.motion(walker).forward, Vec3::NEG_Z);
    sim.intent(walker).movement = Vec2::X * 0.11;
    sim.run(1.0);
    assert_near!(
        degrees_between(sim.motion(walker).forward, Quat::from_rotation_y(1.0) * Vec3::X),
        0.0,
        0.01
    );
}

#[test]
fn a_game_can_set_the_look_or_give_its_own_camera() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let walker = sim.walker(0.0, 0.0, 0.0);
    sim.run(0.2);
    let (state, direction) = (sim.get::<WalkerState>(walker).clone(), Vec3::new(0.3, -0.5, 0.8));
    sim.edit::<Look>(walker).face(direction, &state);
    sim.update();
    assert_near!(degrees_between(*sim.get::<Gaze>(walker).ray().direction, direction), 0.0, 0.01);

    for pitch in [0.0, -60.0, -90.0, 90.0_f32] {
        let camera = odd_tilt()
            * Quat::from_rotation_y(-90.0_f32.to_radians())
            * Quat::from_rotation_x(pitch.to_radians());
        *sim.intent(walker) =
            WalkIntent { movement: Vec2::Y, frame: MovementFrame::Camera(camera), ..default() };
        sim.run(0.4);
        assert_near!(
            sim.on_stage(sim.motion(walker).velocity).distance(Vec3::X * 5.0),
            0.0,
            0.001,
            "{pitch}°"
        );
    }
}

#[test]
fn when_gravity_inverts_the_walker_rolls_over_and_lands_on_the_ceiling() {
    for (tilt, yaw) in [(Quat::IDENTITY, 0.0), (odd_tilt(), 2.0)] {
        let mut sim = Sim::flat(64.0, tilt);
        let ceiling = sim.block([-20.0, 4.0, -20.0], [20.0, 5.0, 20.0]);
        let walker = sim.walker(0.0, 0.0, 0.0);
        sim.edit::<Look>(walker).yaw = yaw;
        sim.run(1.0);
        let (forward, mut up) = (sim.motion(walker).forward, sim.up(walker));
        sim.world_mut().resource_mut::<Gravity>().0 *= -1.0;
        sim.watch(2.0, |sim| {
            assert!(sim.motion(walker).forward.dot(forward) > 0.99);
            assert!(degrees_between(up, sim.up(walker)) < 270.0 * TICK + 0.01);
            up = sim.up(walker);
        });
        assert_eq!(sim.motion(walker).ground.map(|ground| ground.collider), Some(ceiling));
        assert_near!(sim.place(walker).distance(Vec3::Y * (4.0 - STANDING)), 0.0, 0.01);
    }
}

#[test]
fn a_weightless_walker_keeps_its_up_until_the_game_sets_one() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let walker = sim.walker(0.0, 5.0, 0.0);
    sim.update();
    sim.insert_resource(Gravity::ZERO);
    sim.run(1.0);
    assert_near!(degrees_between(sim.up(walker), odd_tilt() * Vec3::Y), 0.0, 0.01);
    sim.edit::<WalkerState>(walker).set_weightless_up(Dir3::X);
    sim.run(1.0);
    assert_near!(degrees_between(sim.up(walker), Vec3::X), 0.0, 0.01);
}

#[test]
fn teleports_by_request_transform_or_position_all_arrive_upright() {
    let mut sim = Sim::at_fps(100.0);
    sim.planet(Vec3::ZERO, 20.0);
    let walker = sim.walker(0.0, 20.0, 0.0);
    let ways: [(Vec3, fn(&mut Sim, Entity, Vec3)); 3] = [
        (Vec3::X, |sim, walker, to| sim.edit::<WalkerState>(walker).teleport_facing(to, Vec3::Y)),
        (Vec3::NEG_Y, |sim, walker, to| sim.edit::<Transform>(walker).translation = to),
        (Vec3::Z, |sim, walker, to| sim.edit::<Position>(walker).0 = to),
    ];
    for (up, teleport) in ways {
        sim.run(0.3);
        teleport(&mut sim, walker, up * 20.95);
        sim.frames(2);
        assert_near!(sim.drawn(walker).translation.distance(up * 20.95), 0.0, 0.01, "{up}");
        assert_near!(degrees_between(sim.up(walker), up), 0.0, 0.01);
        assert!(up != Vec3::X || sim.motion(walker).forward.y > 0.999);
    }
}
