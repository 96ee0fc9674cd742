//! Ledge hang and vault.

use super::{
    code::{
        ground_pound::{self, GroundPound, POUND},
        ledge_hang::{self, HANG, LedgeHang},
        vault::{self, Vault},
    },
    stage::*,
};
use crate::support::{harness::*, scenes::*};

/// Jumps at a wall that is 2.8 m high and 4 m wide, and lets go of the keys once the player hangs.
fn hang(sim: &mut Sim) -> (Entity, Entity) {
    let wall = sim.platform([4.0, 2.8, 4.0], at(0.0, 1.4, -3.0), Vec3::ZERO);
    let player = sim.player_with([0.0; 3], LedgeHang::default());
    sim.run(0.2);
    sim.press(KeyCode::KeyW);
    sim.press(KeyCode::Space);
    sim.until(1.5, |sim| sim.is_in(player, HANG));
    sim.release(KeyCode::KeyW);
    sim.release(KeyCode::Space);
    sim.run(0.5);
    (player, wall)
}

#[test]
fn a_player_hangs_shimmies_along_the_ledge_and_climbs_up() {
    for mut sim in floors_with(ledge_hang::plugin) {
        let (player, _) = hang(&mut sim);
        assert_near!(sim.feet(player), 2.8 - 1.98, 0.01);
        sim.block([2.0, 0.0, -1.0], [6.0, 6.0, -5.0]);
        sim.press(KeyCode::KeyD);
        sim.run(1.0);
        assert_near!(sim.place(player).x, 1.5, 0.06);
        sim.run(2.0);
        assert!(sim.is_in(player, HANG));
        assert_near!(sim.place(player).x, 1.7, 0.06, "the wall is higher from here on");
        assert_near!(sim.place(player).z, -0.7, 0.02);

        sim.release(KeyCode::KeyD);
        sim.press(KeyCode::KeyA);
        sim.run(3.0);
        sim.release(KeyCode::KeyA);
        sim.press(KeyCode::KeyW);
        sim.run(1.0);
        sim.release(KeyCode::KeyW);
        assert_near!(sim.place(player).x, -2.3, 0.02, "it is round the corner");
        assert!(sim.place(player).z < -2.0);
        assert_near!(sim.feet(player), 2.8 - 1.98, 0.02);
        sim.tap(KeyCode::Space);
        sim.run(1.5);
        assert!(sim.grounded(player));
        assert_near!(sim.feet(player), 2.8, 0.03);
    }
}

#[test]
fn a_hang_follows_a_moving_ledge_until_a_crouch_or_a_knock_back() {
    for (mut sim, by_crouch) in floors_with(ledge_hang::plugin).zip([true, false]) {
        ground_pound::plugin(&mut sim);
        let (player, wall) = hang(&mut sim);
        sim.insert(player, GroundPound::default());
        let start = sim.position_on(wall, player);
        sim.set_velocity(wall, vec3(2.0, 1.0, -3.0));
        let spin = AngularVelocity(sim.staged(Vec3::Y));
        sim.insert(wall, spin);
        sim.run(2.0);
        assert_near!(sim.position_on(wall, player).distance(start), 0.0, 0.03);
        if by_crouch {
            sim.tap(KeyCode::ControlLeft);
            assert!(!sim.is_in(player, POUND));
        } else {
            let push = sim.motion(player).forward * -3.0;
            sim.edit::<WalkerState>(player).knock_back(push);
        }
        sim.until(1.5, |sim| sim.grounded(player) && sim.feet(player) < 0.01);
    }
}

#[test]
fn a_ledge_that_is_too_high_or_too_low_is_not_caught() {
    for mut sim in floors_with(ledge_hang::plugin) {
        let players = [(0.0, 4.0), (5.0, 1.6)].map(|(x, top)| {
            sim.block([x - 2.0, 0.0, -1.0], [x + 2.0, top, -4.0]);
            sim.player_with([x, 0.0, 0.0], LedgeHang::default())
        });
        sim.run(0.2);
        sim.press(KeyCode::KeyW);
        sim.press(KeyCode::Space);
        sim.watch(1.5, |sim| assert!(players.iter().all(|it| !sim.is_in(*it, HANG))));
    }
}

#[test]
fn a_jump_at_a_fence_vaults_it_and_runs_on_and_any_other_is_a_jump() {
    for mut sim in floors_with(vault::plugin) {
        let [fence, wall, stairs, open] =
            [0.0, 5.0, 10.0, 15.0].map(|x| sim.player_with([x, 0.0, 0.0], Vault));
        sim.block([-2.0, 0.0, -4.0], [2.0, 1.0, -4.2]);
        sim.block([3.0, 0.0, -4.0], [7.0, 2.0, -4.2]);
        // This one has run into its obstacle by the time of the jump, and that is too deep to clear.
        let standing = sim.player_with([20.0, 0.0, 0.0], Vault);
        sim.block([18.0, 0.0, -1.0], [22.0, 1.25, -20.0]);
        sim.stairs(vec3(10.0, 0.0, -3.6), 5, 0.2, 0.3, 3.0);
        sim.press(KeyCode::KeyW);
        sim.until(2.0, |sim| sim.place(fence).z < -2.7);
        sim.record::<Jumped>();
        sim.press(KeyCode::Space);
        let track = sim.track(1.2)[&fence].clone();
        assert!(sim.grounded(fence) && track.end().z < -7.5, "{}", track.end());
        assert_near!(track.highest() - STANDING, 1.05, 0.1);
        assert!(largest(track.velocities.iter().map(|it| it.z)) < -2.0, "it never stops");
        let beyond = track.places.iter().position(|it| it.z < -4.8).unwrap();
        assert_near!(track.velocities[beyond].z, -5.0, 0.05);
        let jumpers = Vec::from_iter(sim.recorded::<Jumped>().iter().map(|it| it.entity));
        assert!(!jumpers.contains(&fence) && !jumpers.contains(&standing));
        assert_near!(sim.feet(standing), 1.25, 0.01);
        assert!([wall, stairs, open].iter().all(|it| jumpers.contains(it)));
    }
}

#[test]
fn a_vault_on_a_moving_train_lands_on_the_train() {
    for mut sim in stages_with(vault::plugin) {
        let train = sim.platform([4.0, 1.0, 30.0], at(0.0, -0.5, 0.0), Vec3::ZERO);
        sim.spawn((Collider::cuboid(4.0, 1.0, 0.2), at(0.0, 1.0, -4.0), ChildOf(train)));
        let player = sim.player_with([0.0; 3], Vault);
        sim.run(0.2);
        sim.set_velocity(train, Vec3::X * 15.0);
        sim.press(KeyCode::KeyW);
        sim.until(2.0, |sim| sim.place(player).z < -2.7);
        let start = sim.position_on(train, player);
        sim.press(KeyCode::Space);
        sim.until(0.2, |sim| sim.is_in(player, FollowCurve::MODE));
        sim.run(1.2);
        assert!(sim.grounded(player) && sim.place(player).z < -7.5);
        assert_near!(sim.position_on(train, player).x, start.x, 0.05);
    }
}
