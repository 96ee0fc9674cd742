//! The stick means what the screen shows.

use crate::support::{harness::*, scenes::*};

#[test]
fn under_a_fixed_camera_the_walker_goes_the_sticks_way_all_over_a_planet() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut sim = Sim::new();
    sim.planet(Vec3::ZERO, 20.0);
    let camera = Transform::from_translation(odd_tilt() * Vec3::Z * 45.0).with_rotation(odd_tilt());
    // The middle, 3° to its side, the lower half, and anywhere.
    let mut ups = vec![Vec3::Z, Quat::from_rotation_y(0.052) * Vec3::Z, vec3(0.0, -0.7, 0.7)];
    ups.extend((0..120).map(|_| random_vector(&mut random)).filter(|it| it.normalize().z > 0.25));
    let cases =
        pairs(ups, [false, true]).into_iter().filter(|it| !it.1 || it.0.normalize().z > 0.62);
    let walkers = Vec::from_iter(cases.map(|(up, in_perspective)| {
        let movement = Vec2::from_angle(7.0 * random.f32());
        let frame = match in_perspective {
            true => MovementFrame::CameraAt(camera.translation, camera.rotation),
            false => MovementFrame::Camera(camera.rotation),
        };
        let pose = Transform::from_translation(odd_tilt() * up.normalize() * (20.0 + STANDING));
        let facing = if random.bool() { Facing::View } else { Facing::Movement };
        let settings = Walker { walk_speed: 0.5, facing, ..default() };
        let walker =
            sim.spawn((settings, Sensor, pose, WalkIntent { movement, frame, ..default() }));
        (walker, movement, in_perspective)
    }));
    let on_screen = |sim: &Sim| {
        Vec::from_iter(walkers.iter().map(|&(walker, _, in_perspective)| {
            let seen = camera.rotation.inverse() * (sim.position(walker) - camera.translation);
            if in_perspective { seen.xy() / -seen.z } else { seen.xy() }
        }))
    };
    sim.run(0.5);
    let before = on_screen(&sim);
    sim.run(0.2);
    for ((after, before), (walker, stick, _)) in
        on_screen(&sim).into_iter().zip(before).zip(walkers.clone())
    {
        assert_near!(stick.angle_to(after - before).to_degrees(), 0.0, 1.0);
        assert_near!(sim.motion(walker).velocity.length(), 0.5, 0.01);
    }
}

#[test]
fn under_a_level_camera_forward_is_away_even_if_it_leans_or_looks_up() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let walkers =
        lanes(9.0, pairs([0.0, 0.4], [0.0, 0.4, -0.4])).into_iter().map(|(x, (pitch, roll))| {
            let camera = odd_tilt() * Quat::from_euler(EulerRot::YXZ, 0.0, pitch, roll);
            let intent = WalkIntent {
                movement: Vec2::ONE,
                frame: MovementFrame::Camera(camera),
                ..default()
            };
            let walker = sim.walker(x, 0.0, 0.0);
            sim.insert(walker, intent)
        });
    let walkers = Vec::from_iter(walkers);
    sim.run(0.5);
    for walker in walkers {
        let way = sim.on_stage(sim.motion(walker).velocity);
        assert_near!(degrees_between(way, vec3(1.0, 0.0, -1.0)), 0.0, 0.1);
    }
}

#[test]
fn a_held_key_keeps_its_way_through_flips_until_it_changes() {
    for mut sim in floors() {
        sim.block([-100.0, 5.0, -100.0], [100.0, 6.0, 100.0]);
        let region = GravityRegion::Cuboid { size: vec3(15.0, 20.0, 200.0) };
        let pose = sim.stage * at(10.5, 0.0, 0.0);
        sim.spawn((GravityField { region, ..GravityField::directional(Vec3::Y * G) }, pose));
        // By the look, by a fixed side view, and by a camera that rolls over with the walker.
        let players = lanes(8.0, pairs([0, 1, 2], [Facing::View, Facing::Movement]));
        let players = Vec::from_iter(players.into_iter().map(|(z, (view, facing))| {
            let player = sim.player(0.0, 0.0, z);
            let camera = sim.chase(player);
            sim.edit::<Walker>(player).facing = facing;
            (player, camera, view)
        }));
        let film = |sim: &mut Sim| {
            for &(player, camera, view) in players.iter().filter(|player| player.2 > 0) {
                let rolling = sim.get::<Transform>(camera).rotation;
                let rotation = if view == 1 { sim.stage.rotation } else { rolling };
                sim.intent(player).frame = MovementFrame::Camera(rotation);
            }
        };
        let assert_all_go = |sim: &Sim, up: Vec3, way: &dyn Fn(u8) -> Vec3| {
            for &(player, _, view) in &players {
                assert_near!(degrees_between(sim.on_stage(sim.up(player)), up), 0.0, 0.1, "{view}");
                let velocity = sim.on_stage(sim.motion(player).velocity);
                assert_near!(
                    velocity.distance(5.0 * way(view)),
                    0.0,
                    0.5,
                    "view {view}: {velocity}"
                );
            }
        };
        sim.watch(0.2, film);
        sim.press(KeyCode::KeyD);
        sim.watch(2.8, film);
        assert_all_go(&sim, Vec3::NEG_Y, &|_| Vec3::X);

        sim.release(KeyCode::KeyD);
        sim.watch(0.3, film);
        sim.press(KeyCode::KeyD);
        sim.watch(0.6, film);
        let upside_down = |view| if view == 1 { Vec3::X } else { Vec3::NEG_X };
        assert_all_go(&sim, Vec3::NEG_Y, &upside_down);
        sim.watch(4.0, film);
        assert_all_go(&sim, Vec3::Y, &upside_down);
    }
}

#[test]
fn a_screen_can_block_one_player_of_several() {
    let mut sim = Sim::flat(50.0, odd_tilt());
    let [shopper, other] = [0.0, 3.0].map(|x| sim.player(x, 0.0, 0.0));
    sim.world_mut().resource_mut::<InputBlocks>().set_for(shopper, "shop", true);
    sim.press(KeyCode::KeyW);
    sim.run(0.5);
    assert!(sim.place(shopper).z.abs() < 1e-3 && sim.place(other).z < -1.0);
    sim.world_mut().resource_mut::<InputBlocks>().set_for(shopper, "shop", false);
    sim.run(0.5);
    assert!(sim.place(shopper).z < -1.0);
}

#[test]
fn the_realistic_preset_walks_runs_and_jumps_as_a_person_does() {
    let mut sim = Sim::flat(50.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    sim.insert(player, Walker::realistic());
    for (key, speed) in [(KeyCode::KeyW, 1.4), (KeyCode::ShiftLeft, 4.5)] {
        sim.press(key);
        sim.run(1.0);
        assert_near!(sim.motion(player).velocity.length(), speed, 0.01);
    }
    sim.press(KeyCode::Space);
    assert_near!(
        sim.watch(0.6, |sim| sim.place(player).y).into_iter().fold(0.0, f32::max),
        STANDING + 0.45,
        0.01
    );
}
