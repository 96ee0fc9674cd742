//! 2.5D: a side view's movement frame, and a camera that holds its heading.

use crate::support::{harness::*, scenes::*};

#[test]
fn holding_right_leads_all_the_way_round_a_planet_in_one_plane() {
    for (mut sim, facing) in spaces().zip([Facing::View, Facing::Movement]) {
        sim.planet(Vec3::ZERO, 4.0);
        let player = sim.player(0.0, 4.0, 0.0);
        sim.edit::<Walker>(player).facing = facing;
        sim.intent(player).frame = MovementFrame::SideView(sim.staged(Vec3::Z));
        sim.press(KeyCode::KeyD);
        sim.press(KeyCode::KeyW);
        sim.run(0.3);
        sim.release(KeyCode::KeyW);
        let track = sim.track(7.0)[&player].clone();
        let turns = track.places.windows(2).map(|it| it[1].xy().angle_to(it[0].xy()));
        assert!(turns.clone().all(|it| it > 0.0) && turns.sum::<f32>() > std::f32::consts::TAU);
        assert!(track.places.iter().all(|it| it.z.abs() < 0.005));
    }
}

#[test]
fn a_region_that_locks_its_heading_holds_it_against_the_mouse() {
    for mut sim in odd_floors() {
        let player = sim.player(0.0, 0.0, 0.0);
        let camera = sim.spawn((Camera3d::default(), ChaseCam::default(), CameraOf(player)));
        let pose = sim.stage.with_rotation(sim.stage.rotation * Quat::from_rotation_y(1.0));
        let region = sim.spawn((ChaseRegion { locks_heading: true, ..default() }, pose));
        sim.run(5.0);
        let heading = |sim: &Sim| sim.drawn(camera).rotation.to_euler(EulerRot::YXZ).0;
        sim.watch(0.5, |sim| {
            sim.turn_mouse(5.0, 0.1);
            assert_near!(heading(sim), 1.0, 0.002);
        });
        assert!(sim.get::<Look>(player).pitch > 0.02);
        sim.despawn(region);
        sim.frames(3);
        sim.turn_mouse(30.0, 0.0);
        sim.run(0.2);
        assert_near!(heading(&sim), 1.0 - 30.0_f32.to_radians(), 0.01);
    }
}
