//! A navigator keeps trying: partial paths, blocked doors, knocks, and ways that fail.

use super::support::*;
use crate::support::{harness::*, scenes::*};

#[test]
fn it_goes_as_near_as_it_can_to_a_player_on_a_box_and_on_when_the_player_comes_down() {
    for (mut sim, height) in yards().zip([0.6, 2.5]) {
        sim.wall_with_doors(&[6.0], 0.3);
        sim.block([-2.0, 0.0, -4.0], [2.0, height, -8.0]);
        let (player, hound) = (sim.player(0.0, height, -6.0), sim.walker(0.0, 0.0, 8.0));
        sim.insert(hound, (Navigator::following(player), Walker { jump_height: 0.0, ..default() }));
        sim.await_bake();
        sim.run(0.5);
        assert!(sim.get::<NavigatorState>(hound).is_partial());
        assert_eq!(sim.status(hound), NavStatus::Moving);
        sim.run(6.0);
        assert_eq!(sim.status(hound), NavStatus::Failed(NavFailure::Sealed));
        assert!(sim.place(hound).xz().distance(vec2(0.0, -6.0)) < 3.0, "{}", sim.place(hound));
        sim.press(KeyCode::KeyW);
        sim.run(1.5);
        sim.release(KeyCode::KeyW);
        sim.arrive(6.0, &[hound]);
        assert!(sim.gap(hound, player) < 1.2 && !sim.get::<NavigatorState>(hound).is_partial());
        assert_eq!(sim.failures(), [NavFailure::Sealed]);
    }
}

#[test]
fn it_goes_toward_a_player_who_bounces_or_is_outside_every_area() {
    for mut sim in yards() {
        sim.block([20.0, -1.0, -3.0], [70.0, 0.0, 3.0]);
        let (jumper, outsider) = (sim.player(0.0, 8.0, -10.0), sim.player(65.0, 0.0, 0.0));
        sim.await_bake();
        let hounds = [jumper, outsider].map(|player| {
            let hound = sim.walker(f32::from(player == outsider) * 3.0, 0.0, 10.0);
            sim.insert(hound, Navigator::following(player))
        });
        let bounce = sim.staged(Vec3::Y * 14.0);
        sim.watch(9.0, |sim| {
            if sim.grounded(jumper) {
                sim.edit::<WalkerState>(jumper).launch(bounce);
            }
        });
        assert!(sim.place(hounds[0]).xz().distance(sim.place(jumper).xz()) < 1.5);
        assert!(sim.place(hounds[1]).x > 28.0);
        assert_eq!(sim.status(hounds[1]), NavStatus::Failed(NavFailure::GoalOffGraph));
    }
}

/// Puts a walker, a door that keeps moving, or a crate that can't be pushed through, in the doorway at X = 0.
fn block_door(sim: &mut Sim, kind: usize) -> Entity {
    match kind {
        0 => sim.walker(0.0, 0.0, -0.15),
        1 => sim.platform([3.0, 30.0, 0.1], at(0.0, 0.0, 0.1), Vec3::Y * 0.2),
        _ => sim.prop(Collider::cuboid(1.6, 1.2, 1.6), 60.0, at(0.0, 0.6, 0.81)),
    }
}

#[test]
fn it_takes_another_door_if_one_is_blocked() {
    for kind in 0..3 {
        for mut sim in yards() {
            sim.wall_with_doors(&[0.0, 15.0], 0.3);
            block_door(&mut sim, kind);
            sim.await_bake();
            let navigator = sim.navigator(Vec3::Z * 5.0, Vec3::NEG_Z * 5.0);
            sim.arrive(14.0, &[navigator]);
            assert_eq!(sim.failures(), [], "{kind}");
        }
    }
}

#[test]
fn it_waits_at_the_only_door_and_goes_on_when_that_clears() {
    for kind in 0..3 {
        for (mut sim, wait) in yards().zip([12.0, 21.0]) {
            sim.wall_with_doors(&[0.0], 0.3);
            let blocker = block_door(&mut sim, kind);
            sim.await_bake();
            let navigator = sim.navigator(Vec3::Z * 5.0, Vec3::NEG_Z * 5.0);
            sim.run(wait);
            if sim.status(navigator) != NavStatus::Arrived || kind < 2 {
                assert_eq!(sim.failures(), [NavFailure::Stuck], "{kind}");
            }
            sim.despawn(blocker);
            sim.arrive(3.0, &[navigator]);
        }
    }
}

#[test]
fn it_comes_back_when_it_is_knocked_away_from_its_goal() {
    for mut sim in yards() {
        let navigator = sim.navigator(Vec3::Z * 3.0, Vec3::ZERO);
        sim.arrive(9.0, &[navigator]);
        let knock = sim.staged(vec3(9.0, 4.5, 0.0));
        sim.edit::<WalkerState>(navigator).knock_back(knock);
        sim.until(2.0, |sim| sim.place(navigator).x > 8.0);
        sim.run(4.0);
        assert!(sim.distance_to(navigator, Vec3::ZERO) < 0.3);
        assert_eq!(sim.recorded::<NavArrived>().len(), 2);
    }
}

#[test]
fn a_fast_walker_with_little_grip_brakes_for_corners_and_for_its_goal() {
    for (mut sim, acceleration) in yards().zip([4.0, 2.0]) {
        // A causeway with two right angles, high above the yard, and then a door.
        sim.block([-18.0, 5.0, 15.0], [10.0, 6.0, 16.5]);
        sim.block([8.5, 5.0, 15.0], [10.0, 6.0, 3.0]);
        sim.block([-10.0, 5.0, 4.5], [10.0, 6.0, 3.0]);
        sim.wall_with_doors(&[15.0], 0.3);
        sim.await_bake();
        let trips = [
            (vec3(-17.0, 6.0, 15.7), vec3(-9.0, 6.0, 3.7)),
            (vec3(-18.0, 0.0, 1.5), vec3(-9.0, 0.0, -1.5)),
        ];
        let navigators = trips.map(|(from, to)| {
            let navigator = sim.navigator(from, to);
            let braking = acceleration;
            sim.insert(navigator, Walker { walk_speed: 8.0, acceleration, braking, ..default() })
        });
        let walked = sim.arrive(24.0, &navigators).1;
        sim.run(1.0);
        assert!(walked[0] < 58.0 && walked[1] < 62.0, "{walked:?}");
        for (navigator, (_, to)) in navigators.into_iter().zip(trips) {
            assert!(sim.distance_to(navigator, to) < 0.3);
        }
        assert_eq!(sim.failures(), []);
    }
}

#[test]
fn it_takes_the_stairs_if_it_cannot_use_a_link() {
    for has_ladder in [true, false] {
        for mut sim in yards() {
            match has_ladder {
                true => sim.tower_with_ladder(3.0),
                false => _ = sim.block([-4.0, 0.0, -2.0], [4.0, 3.0, -10.0]),
            }
            sim.stairs(vec3(5.5, 0.0, 3.0), 15, 0.2, 0.4, 4.0);
            sim.link(vec3(0.0, 0.0, -1.3), vec3(0.0, 3.0, -3.0), |_| {});
            sim.await_bake();
            let navigator = sim.navigator(Vec3::Z * 2.0, vec3(-1.0, 3.0, -4.0));
            sim.arrive(if has_ladder { 6.0 } else { 15.0 }, &[navigator]);
            assert_eq!(sim.failures(), []);
        }
    }
}

#[test]
fn it_says_so_if_it_keeps_falling_and_takes_another_way_if_there_is_one() {
    for (mut sim, has_other_way) in yards().zip([false, true]) {
        // The bake sees the middle of the near bridge, but the navigator's layers fall through it.
        sim.stairs(vec3(0.0, 0.0, 12.0), 15, 0.2, 0.4, 3.0);
        let bridge = sim.block([-0.6, 2.8, 3.4], [0.6, 3.0, -3.0]);
        sim.insert(bridge, CollisionLayers::new(1, 1));
        sim.block([-12.0, 0.0, -3.0], [1.5, 3.0, -6.0]);
        if has_other_way {
            sim.block([-12.0, 2.8, 6.0], [-1.5, 3.0, 4.0]);
            sim.block([-12.0, 2.8, 4.0], [-10.0, 3.0, -3.0]);
        }
        sim.await_bake();
        let navigator = sim.lone_navigator(Vec3::Z * 14.0, Vec3::Y, vec3(0.0, 3.0, -5.0));
        if has_other_way {
            sim.arrive(40.0, &[navigator]);
        } else {
            sim.until(40.0, |sim| sim.status(navigator) == NavStatus::Failed(NavFailure::Stuck));
            assert_eq!(sim.failures(), [NavFailure::Stuck]);
        }
    }
}

#[test]
fn a_goal_that_moves_about_out_of_reach_leaves_the_budget_to_others() {
    let (mut sim, _) = yard(64.0, odd_tilt());
    for index in (0..36_u8).map(f32::from) {
        let (x, z) = (index % 6.0 * 5.0 - 15.0, (index / 6.0).floor() * 5.0 - 15.0);
        sim.block([x, 0.0, z], [x + 2.0, 3.0, z + 2.0]);
    }
    sim.spawn((NavCost::sphere(3.0, f32::INFINITY), sim.stage * at(17.0, 0.0, 17.0)));
    let lure = sim.spawn(sim.stage * at(17.0, 0.0, 17.0));
    sim.await_bake();
    let hound = sim.walker(-18.0, 0.0, -18.0);
    sim.insert(hound, Navigator::following(lure));
    sim.run(14.0);
    assert_near!(sim.distance_to(hound, vec3(17.0, 0.0, 17.0)), 3.5, 0.5);
    assert_eq!(sim.failures(), [NavFailure::Sealed]);
    let outside = sim.stage * at(-18.0, 0.0, 18.0);
    sim.insert(lure, outside);
    sim.run(0.2);
    sim.arrive(12.0, &[hound]);
}
