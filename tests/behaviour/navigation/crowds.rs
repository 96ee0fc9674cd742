//! Navigators among other walkers: giving way, and keeping clear of players.

use super::support::*;
use crate::support::{harness::*, scenes::*};

#[test]
fn of_those_that_meet_in_a_narrow_corridor_one_side_gives_way() {
    for count in [1_u8, 3] {
        for mut sim in yards() {
            sim.wall_with_doors(&[0.0], 12.0);
            sim.await_bake();
            let navigators = Vec::from_iter((0..2 * count).map(|index| {
                let (x, z) = (f32::from(index / 2) * 1.5, [2.0, -14.0][usize::from(index % 2)]);
                sim.navigator(vec3(x, 0.0, z), vec3(-3.0 - x, 0.0, -6.0 - 1.4 * (z + 6.0)))
            }));
            sim.arrive(6.0 + 8.0 * f32::from(count), &navigators);
            assert_eq!(sim.failures(), []);
        }
    }
}

#[test]
fn one_that_has_arrived_in_a_corridor_lets_another_pass_and_comes_back() {
    for mut sim in yards() {
        sim.wall_with_doors(&[0.0], 12.0);
        let (post, goal) = (Vec3::NEG_Z * 5.0, vec3(3.0, 0.0, -16.0));
        let guard = sim.navigator(Vec3::Z, post);
        sim.arrive(9.0, &[guard]);
        let runner = sim.navigator(Vec3::Z * 3.0, goal);
        sim.arrive(12.0, &[guard, runner]);
        assert!(sim.distance_to(guard, post) < 0.3 && sim.distance_to(runner, goal) < 0.3);
        assert_eq!(sim.failures(), []);
    }
}

#[test]
fn one_that_is_in_a_dead_end_is_let_out() {
    for mut sim in yards() {
        sim.wall_with_doors(&[0.0], 8.0);
        sim.block([-1.0, 0.0, -8.0], [1.0, 3.0, -9.0]);
        sim.await_bake();
        let leaving = sim.navigator(Vec3::NEG_Z * 7.5, Vec3::Z * 15.0);
        let entering = sim.navigator(Vec3::Z, Vec3::NEG_Z * 7.5);
        sim.arrive(14.0, &[leaving, entering]);
    }
}

#[test]
fn a_navigator_does_not_bump_a_player_who_crosses_its_path() {
    for (mut sim, runs) in yards().zip([false, true]) {
        sim.await_bake();
        sim.record::<Bumped>();
        let cases = pairs([-135.0_f32, -90.0, -45.0, 30.0, 90.0, 150.0, 180.0], [-0.6, 0.0, 0.4]);
        for (degrees, lead) in cases {
            let heading = Quat::from_rotation_y(degrees.to_radians()) * Vec3::NEG_Z;
            let start = -heading * (if runs { 16.0 } else { 10.0 } - lead);
            let player = sim.walker(start.x, 0.0, start.z);
            sim.walk(player, heading);
            sim.intent(player).run = runs;
            let navigator = sim.navigator(Vec3::Z * 10.0, Vec3::NEG_Z * 6.0);
            sim.run(3.2);
            assert_eq!(sim.recorded::<Bumped>().len(), 0, "{degrees} {lead} {runs}");
            sim.despawn(player);
            sim.arrive(2.5, &[navigator]);
            sim.despawn(navigator);
        }
    }
}

#[test]
fn everyone_in_a_crowd_arrives_among_moving_blockers_and_a_wandering_player() {
    (0..sweep(4, 60)).for_each(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let tilt = Quat::from_scaled_axis(2.0 * random_vector(&mut random));
        let (mut sim, _) = yard([30.0, 64.0, 100.0][random.usize(..3)], tilt);
        let doors = [-12.0, -1.0, 9.0].map(|x| x + 3.0 * random.f32());
        let thickness = 0.3 + 5.0 * random.f32();
        sim.wall_with_doors(&doors, thickness);
        let sliders = doors.map(|x| sim.platform([1.4, 2.0, 0.1], at(x, 1.0, 0.1), Vec3::X * 0.3));
        let place = |random: &mut fastrand::Rng, index: u8, is_far: bool| {
            let z = 2.5 + 9.0 * random.f32();
            vec3(f32::from(index) * 1.2 - 14.0, 0.0, if is_far { -thickness - z } else { z })
        };
        for index in [3, 11, 19] {
            let pose = Transform::from_translation(
                place(&mut random, index, false).with_z(1.3) + Vec3::Y * 0.4,
            );
            sim.prop(Collider::cuboid(0.7, 0.7, 0.7), 40.0, pose);
        }
        sim.await_bake();
        let player = sim.walker(doors[1], 0.0, -0.15 - thickness);
        let mut slots = Vec::from_iter(0..24);
        random.shuffle(&mut slots);
        let trips = Vec::from_iter((0..24).zip(slots).map(|(index, slot)| {
            let is_far = random.bool();
            let goal = place(&mut random, slot, !is_far);
            (sim.navigator(place(&mut random, index, is_far), goal), goal)
        }));
        let mut has_arrived = [false; 24];
        for second in 0..70 {
            for (slider, door) in sliders.into_iter().zip(doors) {
                let x = sim.place(slider).x - door;
                if x.abs() > 1.6 {
                    sim.set_velocity(slider, Vec3::NEG_X * 0.5 * x.signum());
                }
            }
            // The player lingers at the doors, and now and then stands still.
            let spot = vec3(doors[second / 7 % 3], 0.0, 0.0) + random_vector(&mut random) * 3.0;
            let heading = (spot - sim.place(player)).with_y(0.0);
            sim.walk(player, heading * f32::from(random.bool()));
            sim.watch(1.0, |sim| {
                for ((navigator, goal), has_arrived) in trips.iter().zip(&mut has_arrived) {
                    *has_arrived |= sim.status(*navigator) == NavStatus::Arrived
                        && sim.distance_to(*navigator, *goal) < 0.4;
                }
            });
            if has_arrived.iter().all(|it| *it) {
                return println!("seed {seed}: {second} s");
            }
        }
        let late = trips.iter().zip(has_arrived).filter(|(_, has_arrived)| !has_arrived);
        let late = late.map(|((it, goal), _)| (sim.status(*it), sim.place(*it), goal));
        panic!("seed {seed}: {:?}", Vec::from_iter(late));
    });
}

#[test]
fn giving_way_is_rolled_back_bit_for_bit() {
    let (mut sim, _) = yard(64.0, odd_tilt());
    sim.wall_with_doors(&[0.0], 6.0);
    sim.await_bake();
    let navigators = [(0.0, 2.0), (1.0, 3.0), (0.0, -8.0), (1.0, -9.0)]
        .map(|(x, z)| sim.navigator(vec3(x, 0.0, z), vec3(3.0 * x, 0.0, -9.0 - 2.0 * z)));
    for _ in 0..4 {
        sim.frames(50);
        let snapshot = TickSnapshot::capture(sim.world(), navigators);
        let play = |sim: &mut Sim| sim.watch(2.5, |sim| navigators.map(|it| sim.position(it)));
        let first = play(&mut sim);
        snapshot.restore(sim.world_mut());
        assert!(play(&mut sim) == first);
        snapshot.restore(sim.world_mut());
    }
}
