//! The third-person camera.

use crate::harness::*;

#[test]
fn it_follows_the_local_up_round_a_planet_and_orbits_with_the_mouse() {
    let mut sim = Sim::at_fps(50.0);
    sim.planet(Vec3::ZERO, 10.0);
    let player = sim.player(0.0, 10.0, 0.0);
    sim.edit::<Walker>(player).facing = Facing::Movement;
    let camera = sim.spawn((ChaseCam::default(), CameraOf(player)));
    sim.press(KeyCode::KeyW);
    sim.run(0.5);
    sim.watch(14.0, |sim| {
        sim.turn_mouse(0.1, 0.0);
        let (view, body) = (sim.drawn(camera), sim.drawn(player));
        assert_near!(degrees_between(*view.up(), *body.up()), 0.0, 0.05);
        assert_near!(
            (view.rotation.inverse() * (view.translation - body.translation))
                .distance(Vec3::new(0.0, 1.0, 4.0)),
            0.0,
            0.005
        );
    });
}

#[test]
fn a_wall_pushes_it_in_at_once_and_it_backs_out_gently() {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let camera = sim.camera(player);
    sim.insert(camera, ChaseCam::default());
    sim.run(0.5);
    let wall = sim.block([-5.0, 0.0, 2.0], [5.0, 5.0, 2.1]);
    sim.update();
    assert_near!(sim.drawn(camera).translation.z, 1.805, 0.002);
    sim.despawn(wall);
    sim.run(0.25);
    assert_near!(sim.drawn(camera).translation.z, 4.0 - 2.195 / std::f32::consts::E, 0.005);
    sim.remove::<ChaseCam>(camera);
    sim.update();
    assert_near!(sim.drawn(camera).translation.z, 0.0, 0.002);
}
