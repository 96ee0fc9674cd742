//! The camera stays out of walls, and nothing makes it swing.

use crate::support::harness::*;

#[test]
fn a_lean_against_a_wall_keeps_the_near_plane_outside_it() {
    for (aspect_ratio, yaw) in [(16.0 / 9.0, 0.0), (3.6, 0.5), (1.0, -0.7)] {
        let mut sim = Sim::flat(90.0, odd_tilt());
        sim.block([0.5, 0.0, -50.0], [0.55, 3.0, 50.0]);
        let player = sim.player(0.0, 0.0, 0.0);
        sim.edit::<Look>(player).yaw = yaw;
        let camera = sim.camera(player);
        sim.insert(camera, Projection::from(PerspectiveProjection { aspect_ratio, ..default() }));
        sim.press(KeyCode::KeyE);
        sim.press(KeyCode::KeyD);
        sim.watch(2.0, |sim| {
            sim.edit::<CameraShake>(camera).kick(Vec3::ZERO, Vec3::X * 0.01);
            let Projection::Perspective(lens) = sim.get::<Projection>(camera) else {
                panic!("not a perspective")
            };
            let half = Vec2::new(aspect_ratio, 1.0) * (0.5 * lens.fov).tan();
            for corner in [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
                assert!((sim.drawn(camera) * ((corner * half).extend(-1.0) * lens.near)).x < 0.5);
            }
            assert!(sim.on_stage(sim.get::<Gaze>(player).eye).x < 0.381);
        });
        assert!(
            sim.get::<Lean>(player).total().to_degrees() > 40.0
                && sim.drawn(camera).translation.x > 0.29
        );
    }
}

#[test]
fn a_hitch_a_teleport_or_a_lost_walker_causes_no_swing() {
    let mut sim = Sim::at_fps(60.0);
    sim.planet(Vec3::ZERO, 20.0);
    let player = sim.player(0.0, 20.0, 0.0);
    let camera = sim.camera(player);
    let assert_steady = |sim: &mut Sim| {
        let gaze = sim.get::<Gaze>(player);
        assert_near!(degrees_apart(sim.drawn(camera).rotation, gaze.rotation), 0.0, 1.0);
        assert_near!(sim.drawn(camera).translation.distance(gaze.eye), 0.0, 0.12);
    };
    sim.press(KeyCode::KeyW);
    sim.run(1.0);
    sim.set_fps(0.5);
    sim.update();
    sim.set_fps(60.0);
    sim.watch(1.0, assert_steady);

    sim.edit::<WalkerState>(player).teleport_facing(odd_tilt() * Vec3::Y * 20.91, Vec3::X);
    sim.watch(1.0, assert_steady);

    let last = sim.drawn(camera);
    sim.despawn(player);
    sim.run(0.5);
    assert_eq!(sim.drawn(camera), last);
}
