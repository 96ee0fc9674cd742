//! Jumps, falls and being thrown.

use crate::support::harness::*;

/// The greatest height above the stage from now until the walker has landed.
fn peak(sim: &mut Sim, walker: Entity, height: impl Fn(Vec3) -> f32) -> f32 {
    let mut peak = f32::MIN;
    sim.until(1.0, |sim| !sim.grounded(walker));
    sim.until(20.0, |sim| {
        peak = peak.max(height(sim.place(walker)) - STANDING);
        sim.grounded(walker)
    });
    peak
}

#[test]
fn a_jump_has_its_height_at_any_gravity_tick_rate_and_physics_speed() {
    for (scale, hertz, speed) in
        [(1.0, 64.0, 1.0), (0.16, 64.0, 1.0), (3.0, 120.0, 1.0), (1.0, 30.0, 1.0), (1.0, 64.0, 0.1)]
    {
        let mut sim = Sim::flat(hertz, odd_tilt());
        sim.insert_resource(Time::<Fixed>::from_hz(hertz));
        let player = sim.player(0.0, 0.0, 0.0);
        sim.insert(player, GravityScale(scale));
        sim.run(0.3);
        sim.physics_time().set_relative_speed(speed);
        sim.press(KeyCode::Space);
        assert_near!(
            peak(&mut sim, player, |place| place.y),
            1.2,
            0.003,
            "{scale} g, {hertz} Hz, speed {speed}"
        );
    }
}

#[test]
fn a_running_jump_on_a_small_planet_is_as_high_and_keeps_its_speed() {
    let mut sim = Sim::new();
    sim.planet(Vec3::ZERO, 5.0);
    let player = sim.player(0.0, 5.0, 0.0);
    sim.press(KeyCode::KeyW);
    sim.press(KeyCode::ShiftLeft);
    sim.run(1.0);
    sim.press(KeyCode::Space);
    assert_near!(peak(&mut sim, player, |place| place.length() - 5.0), 1.2, 0.06);
    assert_near!(sim.motion(player).velocity.length(), 8.0, 0.01);
}

#[test]
fn the_longer_jump_is_held_the_higher_it_goes() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let heights = [0, 6, 14, 31].map(|held| {
        sim.run(0.3);
        sim.press(KeyCode::Space);
        sim.frames(held);
        sim.release(KeyCode::Space);
        peak(&mut sim, player, |place| place.y)
    });
    assert_near!(heights[0], 0.5, 0.01);
    assert_near!(heights[3], 1.2, 0.01);
    assert!(heights.is_sorted_by(|a, b| a + 0.1 < *b), "{heights:?}");
}

#[test]
fn a_press_just_after_an_edge_or_just_before_the_ground_still_jumps() {
    for (ticks_late, jumps) in [(5, 1), (9, 0)] {
        let mut sim = Sim::new().tilted(odd_tilt());
        sim.block([-2.0, -1.0, 2.0], [2.0, 0.0, -2.0]);
        let player = sim.player(0.0, 0.0, 0.0);
        sim.record::<Jumped>();
        sim.run(0.2);
        sim.press(KeyCode::KeyW);
        sim.until(1.0, |sim| !sim.grounded(player));
        sim.frames(ticks_late);
        for _ in 0..2 {
            sim.press(KeyCode::Space);
            sim.release(KeyCode::Space);
            sim.frames(1);
        }
        assert_eq!(sim.recorded::<Jumped>().len(), jumps, "{ticks_late} ticks late");
    }
    for (early, jumps) in [(0.12, 1), (0.2, 0)] {
        let mut sim = Sim::flat(64.0, odd_tilt());
        sim.player(0.0, 0.5 * G, 0.0);
        sim.record::<Jumped>();
        sim.run(1.0 - early);
        sim.press(KeyCode::Space);
        sim.run(2.0);
        assert_eq!(sim.recorded::<Jumped>().len(), jumps, "{early} s early");
    }
}

#[test]
fn a_press_made_while_paused_does_not_fire_on_resume() {
    let pauses: [fn(&mut Sim, bool); 2] = [
        |sim, pause| if pause { sim.physics_time().pause() } else { sim.physics_time().unpause() },
        |sim, pause| {
            let mut time = sim.world_mut().resource_mut::<Time<Virtual>>();
            if pause { time.pause() } else { time.unpause() }
        },
    ];
    for (set_paused, fps) in pauses.into_iter().flat_map(|pause| [(pause, 30.0), (pause, 240.0)]) {
        let mut sim = Sim::flat(fps, odd_tilt());
        let (player, bot) = (sim.player(0.0, 0.0, 0.0), sim.walker(3.0, 0.0, 0.0));
        sim.record::<Jumped>();
        sim.press(KeyCode::KeyW);
        sim.run(0.5);
        set_paused(&mut sim, true);
        sim.run(0.1);
        let paused_at = sim.position(player);
        sim.run(0.1);
        sim.press(KeyCode::Space);
        sim.intent(bot).jump = true;
        sim.update();
        assert_eq!(sim.position(player), paused_at);
        set_paused(&mut sim, false);
        sim.run(0.5);
        assert!(sim.recorded::<Jumped>().is_empty());
        assert!(sim.position(player).distance(paused_at) > 2.0);
    }
}

#[test]
fn a_landing_reports_its_speed_ground_and_air_time() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let floor = sim.floor();
    let walker = sim.walker(0.0, 0.5 * G, 0.0);
    sim.record::<Landed>();
    sim.run(0.5);
    assert_near!(sim.motion(walker).air_time, 0.5, 0.001);
    assert_near!(sim.on_stage(sim.motion(walker).world_velocity).y, -0.5 * G, 0.001);
    sim.run(1.0);
    let [landed] = sim.recorded::<Landed>()[..] else { panic!("not one landing") };
    assert_near!(landed.impact_speed, G, G * TICK);
    assert_eq!((landed.entity, landed.ground.collider), (walker, floor));
    assert_near!(sim.on_stage(landed.ground.point).length(), 0.0, 0.002);
    assert_eq!(sim.motion(walker).air_time, 0.0);
}

#[test]
fn a_ceiling_ends_a_jump() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let ceiling = sim.block([-2.0, 2.2, -2.0], [2.0, 2.25, 2.0]);
    let player = sim.player(0.0, 0.0, 0.0);
    sim.run(0.2);
    sim.press(KeyCode::Space);
    sim.until(0.2, |sim| sim.motion(player).ceiling.is_some_and(|hit| hit.collider == ceiling));
    assert_near!(sim.place(player).y, 2.2 - STANDING, 0.001);
    sim.until(0.32, |sim| sim.grounded(player));
}

#[test]
fn air_control_steers_across_up_and_leaves_the_fall_alone() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    sim.turn_mouse(0.0, 60.0);
    sim.press(KeyCode::KeyW);
    sim.run(0.25);
    assert_near!(
        sim.on_stage(sim.motion(player).velocity).distance(Vec3::new(0.0, -0.25 * G, -2.5)),
        0.0,
        0.001
    );
    sim.run(0.75);
    assert_near!(
        sim.on_stage(sim.motion(player).velocity).distance(Vec3::new(0.0, -G, -5.0)),
        0.0,
        0.001
    );
}

#[test]
fn a_launch_flies_a_parabola_and_a_knock_back_skids() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let walkers = [0.0, 3.0, 6.0].map(|x| sim.walker(x, 0.0, 0.0));
    sim.run(0.2);
    let throw = odd_tilt() * Vec3::new(0.0, G, -12.0);
    sim.edit::<WalkerState>(walkers[0]).launch(throw);
    sim.edit::<LinearVelocity>(walkers[1]).0 = throw;
    sim.edit::<WalkerState>(walkers[2]).knock_back(odd_tilt() * Vec3::NEG_Z * 12.0);
    sim.watch(1.0, |sim| assert!(sim.grounded(walkers[2])));
    for walker in &walkers[..2] {
        assert_near!(
            sim.place(*walker).yz().distance(Vec2::new(STANDING + 0.5 * G, -12.0)),
            0.0,
            0.005
        );
    }
    assert_near!(sim.place(walkers[2]).z, -12.0 * 12.0 / 80.0, 0.1);
}

#[test]
fn a_fall_at_any_speed_stops_on_a_thin_floor() {
    let mut sim = Sim::new().tilted(odd_tilt());
    sim.block([-30.0, -0.05, -1.0], [30.0, 0.0, 7.0]);
    sim.solid(grid_mesh(Vec2::new(60.0, 8.0), 2.0), Transform::from_xyz(0.0, 0.0, -5.0));
    let mut walkers = Vec::new();
    for (z, speed) in [(2.0, 100.0), (4.0, 1000.0), (-4.0, 100.0), (-6.0, 1000.0)] {
        for phase in (0..16_u8).map(f32::from) {
            let walker = sim.walker(phase * 2.0 - 16.0, 20.0 + phase / 16.0 * speed * TICK, z);
            walkers.push(sim.insert(walker, LinearVelocity(odd_tilt() * Vec3::NEG_Y * speed)));
        }
    }
    sim.watch(0.4, |sim| {
        assert!(walkers.iter().all(|&walker| sim.place(walker).y > STANDING - 0.001))
    });
    walkers.iter().for_each(|&walker| assert!(sim.grounded(walker), "at {}", sim.place(walker)));
}

#[test]
fn a_walker_wedged_between_steep_slopes_can_jump_out() {
    let mut sim = Sim::new().tilted(odd_tilt());
    for side in [-1.0, 1.0] {
        let rotation = Quat::from_rotation_z(side);
        sim.solid(Collider::cuboid(8.0, 0.5, 8.0), Transform::from_rotation(rotation));
    }
    let player = sim.player(0.1, 2.0, 0.0);
    sim.run(2.0);
    let wedged_at = sim.place(player).y;
    sim.press(KeyCode::Space);
    sim.run(0.5);
    assert_near!(sim.place(player).y - wedged_at, 1.2, 0.02);
}
