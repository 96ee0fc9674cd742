//! Double and triple jump, ground pound and air strafing.

use super::{
    code::{
        air_strafe::{self, AirStrafe},
        double_jump::{self, DoubleJump},
        ground_pound::{self, GroundPound, POUND},
        triple_jump::{self, TripleJump},
    },
    stage::*,
};
use crate::support::{harness::*, scenes::*};

/// Jumps, and returns the greatest height of the feet before the landing.
fn jump(sim: &mut Sim, player: Entity) -> f32 {
    press_again(sim, KeyCode::Space);
    let mut height = 0.0_f32;
    sim.until(3.0, |sim| {
        height = height.max(sim.feet(player));
        height > 0.1 && sim.grounded(player)
    });
    height
}

#[test]
fn a_double_jump_is_twice_as_high_and_comes_back_on_landing() {
    for mut sim in floors_with(double_jump::plugin) {
        let player = sim.player_with([0.0; 3], DoubleJump::default());
        sim.run(0.2);
        for _ in 0..2 {
            sim.record::<Jumped>();
            press_again(&mut sim, KeyCode::Space);
            sim.run(0.48);
            press_again(&mut sim, KeyCode::Space);
            sim.run(0.48);
            assert_near!(jump(&mut sim, player), 2.4, 0.03, "a third press does nothing");
            assert_eq!(sim.recorded::<Jumped>().len(), 2);
        }
    }
}

#[test]
fn three_quick_jumps_rise_and_a_pause_breaks_the_chain() {
    for mut sim in floors_with(triple_jump::plugin) {
        let player = sim.player_with([0.0; 3], TripleJump::default());
        for (pause, height) in [(0.3, 1.2), (0.0, 1.8), (0.1, 3.0), (0.0, 1.2), (0.3, 1.2)] {
            sim.run(pause);
            assert_near!(jump(&mut sim, player), height, 0.02);
        }
    }
}

#[test]
fn a_ground_pound_hovers_falls_straight_and_throws_back_those_nearby() {
    for mut sim in floors_with(ground_pound::plugin) {
        let player = sim.player_with([0.0, 6.0, 0.0], GroundPound::default());
        let [near, far] = [2.0, 4.0].map(|x| sim.walker(x, 0.0, 0.0));
        sim.record::<Landed>();
        sim.press(KeyCode::KeyW);
        sim.run(0.2);
        sim.tap(KeyCode::ControlLeft);
        let start = sim.place(player);
        sim.run(0.15);
        assert_near!(sim.place(player).distance(start), 0.0, 0.001);
        sim.until(0.45, |sim| sim.grounded(player));
        assert_near!(sim.place(player).xz().distance(start.xz()), 0.0, 0.03);
        let landing = sim.recorded::<Landed>().into_iter().rfind(|it| it.entity == player);
        assert_near!(landing.unwrap().impact_speed, 25.0, 0.1);

        let tracks = sim.track(1.0);
        assert_near!(tracks[&near].highest() - STANDING, 16.0 / (2.0 * G), 0.03);
        assert!(tracks[&near].end().x > 3.0);
        assert_near!(tracks[&far].highest(), STANDING, 0.01);
        assert_near!(sim.motion(player).velocity.length(), 5.0, 0.01, "it walks on");
    }
}

#[test]
fn a_crouch_jump_is_no_pound_and_a_pound_into_a_crevice_ends() {
    for mut sim in floors_with(ground_pound::plugin) {
        let player = sim.player_with([0.0; 3], GroundPound::default());
        sim.run(0.2);
        sim.press(KeyCode::ControlLeft);
        sim.run(0.1);
        assert_near!(jump(&mut sim, player), 1.2, 0.02);

        for side in [-1.0, 1.0] {
            let slope = at(20.0, 2.0, 0.0).with_rotation(Quat::from_rotation_z(side * 1.1));
            sim.solid(Collider::cuboid(8.0, 0.1, 4.0), slope);
        }
        sim.release(KeyCode::ControlLeft);
        let player = sim.player_with([20.0, 7.0, 0.0], GroundPound::default());
        sim.run(0.1);
        sim.press(KeyCode::ControlLeft);
        sim.until(0.1, |sim| sim.is_in(player, POUND));
        sim.until(1.0, |sim| !sim.is_in(player, POUND));
    }
}

#[test]
fn turning_into_a_strafe_gains_speed_and_a_bunny_hop_keeps_it() {
    for mut sim in floors_with(air_strafe::plugin) {
        let [strafer, plain] = [0.0, 30.0].map(|x| sim.player(x, 0.0, 0.0));
        sim.insert(strafer, (AirStrafe, Walker { air_control: 0.0, ..default() }));
        let speed = |sim: &Sim, walker| {
            sim.motion(walker).velocity.reject_from(sim.staged(Vec3::Y)).length()
        };
        sim.press(KeyCode::KeyW);
        sim.run(0.5);
        sim.press(KeyCode::Space);
        sim.run(0.3);
        assert_near!(speed(&sim, strafer), 5.0, 0.01, "forward alone gains nothing");

        sim.release(KeyCode::KeyW);
        sim.press(KeyCode::KeyD);
        sim.watch(0.55, |sim| {
            let seconds = sim.world().resource::<Time>().delta_secs();
            sim.turn_mouse(180.0 * seconds, 0.0);
        });
        sim.release(KeyCode::KeyD);
        press_again(&mut sim, KeyCode::Space);
        sim.run(0.06);
        let gained = speed(&sim, strafer);
        assert!(gained > 6.0 && speed(&sim, plain) < 5.01, "{gained}");
        sim.run(0.4);
        assert!(sim.feet(strafer) > 0.5);
        assert_near!(speed(&sim, strafer), gained, 0.01);
    }
}
