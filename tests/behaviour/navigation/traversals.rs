//! Navigators on the links and the water that the bake finds.

use super::support::*;
use crate::support::harness::*;

#[test]
fn it_jumps_onto_boxes_and_over_gaps_and_drops_down_if_its_walker_can() {
    let turning = Walker { facing: Facing::Movement, ..default() };
    let slow = Walker { walk_speed: 2.0, ..default() };
    for (walker, is_able) in
        [(default(), true), (turning, true), (slow, false), (Walker::heavy(), false)]
    {
        for mut sim in yards() {
            // Two boxes up to a roof, a gap to a pillar, and another to a second roof.
            sim.block([-12.0, 0.0, 2.0], [-10.0, 1.0, 4.0]);
            sim.block([-12.0, 0.0, 0.0], [-10.0, 2.0, 2.0]);
            sim.block([-12.0, 0.0, -4.0], [-6.0, 3.0, 0.0]);
            sim.block([-3.8, 0.0, -2.5], [-2.8, 3.0, -1.5]);
            sim.block([-0.6, 0.0, -4.0], [6.0, 3.0, 0.0]);
            sim.await_bake();
            sim.record::<NavLinkReached>();
            let (from, to) = (vec3(-6.0, 0.0, 8.0), vec3(4.0, 3.0, -2.0));
            assert!(sim.path(from, to).unwrap().links.is_empty());
            let navigator = sim.navigator(from, to);
            sim.insert(navigator, walker.clone());
            if !is_able {
                sim.run(1.0);
                assert_eq!(sim.failures(), [NavFailure::Sealed]);
                continue;
            }
            sim.arrive(11.0, &[navigator]);
            sim.send(navigator, vec3(4.0, 0.0, 3.0));
            sim.arrive(3.0, &[navigator]);
            assert!(sim.failures().is_empty() && sim.recorded::<NavLinkReached>().is_empty());
        }
    }
}

#[test]
fn climbers_take_turns_up_and_down_a_ladder_that_others_leave_alone() {
    for is_sensor in [false, true] {
        for (mut sim, top) in yards().zip([8.0, 9.0]) {
            sim.block([-4.0, 0.0, -2.0], [4.0, 8.0, -10.0]);
            let ladder = sim.block([-0.4, 0.0, -1.85], [0.4, top, -2.0]);
            sim.insert(ladder, Climbable);
            if is_sensor {
                sim.insert(ladder, Sensor);
            }
            sim.await_bake();
            let plain = sim.navigator(vec3(8.0, 0.0, 3.0), vec3(3.0, 8.0, -9.0));
            let climbers = [(-2.0, true), (-1.0, false), (0.0, true), (1.0, false), (2.0, true)]
                .map(|(x, is_up)| {
                    let ends = [vec3(x, 0.0, 3.0), vec3(x, 8.0, -7.0)];
                    let navigator =
                        sim.navigator(ends[usize::from(!is_up)], ends[usize::from(is_up)]);
                    sim.insert(navigator, Climb::default())
                });
            sim.until(35.0, |sim| {
                for climber in climbers {
                    let speed = sim.staged(Vec3::Y).dot(sim.motion(climber).velocity);
                    assert!(speed > -5.0, "{is_sensor} {top} {}", sim.place(climber));
                }
                climbers.iter().all(|it| sim.status(*it) == NavStatus::Arrived)
            });
            assert_eq!(sim.status(plain), NavStatus::Failed(NavFailure::Sealed));
            assert_eq!(sim.failures().len(), 1);
        }
    }
}

#[test]
fn it_jumps_up_through_one_way_platforms_and_drops_through_them() {
    for mut sim in yards() {
        for height in [1.0, 2.0] {
            let floor = sim.block([-20.0, height - 0.1, -20.0], [20.0, height, 20.0]);
            sim.insert(floor, OneWayPlatform);
        }
        let navigator = sim.navigator(Vec3::ZERO, vec3(5.0, 2.0, 0.0));
        sim.arrive(12.0, &[navigator]);
        assert_near!(sim.feet(navigator), 2.0, 0.05);
        sim.send(navigator, Vec3::ZERO);
        sim.arrive(6.0, &[navigator]);
        assert_near!(sim.feet(navigator), 0.0, 0.05);
    }
}

/// A lake 6 m deep from Z = −8 to 8, with an island in it. The banks are `bank` metres above the water.
fn lake(sim: &mut Sim, bank: f32) {
    sim.pool([-20.0, 0.0, -8.0], [20.0, 6.0, 8.0]);
    sim.block([-2.0, 0.0, -2.0], [2.0, 10.0, 2.0]);
    for side in [-1.0, 1.0] {
        sim.block([-20.0, 0.0, 8.0 * side], [20.0, 6.0 + bank, 20.0 * side]);
    }
}

#[test]
fn a_swimmer_crosses_a_deep_lake_and_climbs_out_if_it_can() {
    for (mut sim, bank) in yards().zip([0.3, 1.4]) {
        lake(&mut sim, bank);
        sim.await_bake();
        let [swimmer, mantler] = [0.0, 8.0].map(|x| {
            let navigator = sim.navigator(vec3(x, 6.0 + bank, 12.0), vec3(x, 6.0 + bank, -12.0));
            sim.insert(navigator, Swim::default())
        });
        sim.insert(mantler, Mantle::default());
        sim.arrive(12.0, &[mantler]);
        sim.run(2.0);
        let expected =
            if bank < 0.6 { NavStatus::Arrived } else { NavStatus::Failed(NavFailure::Sealed) };
        assert_eq!(sim.status(swimmer), expected);
    }
}

#[test]
fn a_swimmer_follows_another_and_a_walker_keeps_to_the_bed() {
    for mut sim in yards() {
        lake(&mut sim, 0.3);
        let player = sim.player_with([10.0, 4.0, -4.0], Swim::default());
        sim.await_bake();
        let (hound, diver) = (
            sim.walker(-10.0, 1.0, 0.0),
            sim.navigator(vec3(-10.0, 0.0, 4.0), vec3(10.0, 0.0, 4.0)),
        );
        sim.insert(hound, (Swim::default(), Navigator::following(player)));
        sim.arrive(11.0, &[hound, diver]);
        assert!(sim.gap(hound, player) < 1.2 && sim.feet(diver) < 0.1);
        sim.send(hound, vec3(0.0, 6.0, -6.0));
        sim.arrive(6.0, &[hound]);
        assert_eq!(sim.failures(), []);
    }
}
