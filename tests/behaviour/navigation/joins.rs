//! Several areas: those that touch, one that is empty, and a ferry.

use super::support::*;
use crate::support::{harness::*, scenes::*};

#[test]
fn areas_that_touch_or_overlap_are_joined_but_not_through_a_wall() {
    for (mut sim, width) in odd_floors().zip([20.0, 23.0]) {
        for (x, turn) in [(-20.0, 0.0), (0.0, 0.0), (20.0, width - 20.0)] {
            let area = sim.area(NavArea::cuboid(vec3(width, 8.0, 20.0)));
            let pose =
                sim.stage * at(x, 0.0, 0.0).with_rotation(Quat::from_rotation_y(0.05 * turn));
            sim.insert(area, pose);
        }
        sim.block([9.95, 0.0, -15.0], [10.05, 3.0, 5.0]);
        sim.await_bake();
        assert_near!(
            sim.path(vec3(-25.0, 0.0, -4.0), vec3(5.0, 0.0, 4.0)).unwrap().length,
            31.0,
            1.2
        );
        let path = sim.path(vec3(8.0, 0.0, 0.0), vec3(12.0, 0.0, 0.0)).unwrap();
        assert!((11.0..14.5).contains(&path.length) && path.links.is_empty(), "{}", path.length);
        let navigator = sim.navigator(Vec3::NEG_X * 25.0, Vec3::X * 25.0);
        assert!(sim.arrive(12.0, &[navigator]).1[0] < 54.0);
        assert_eq!(sim.failures(), []);
    }
}

#[test]
fn an_area_without_ground_blocks_nobody() {
    for mut sim in yards() {
        let empty = sim.area(NavArea { layers: CollisionLayers::NONE, ..NavArea::sphere(6.0) });
        sim.block([50.0, -1.0, -5.0], [60.0, 0.0, 5.0]);
        sim.spawn((sim.get::<NavArea>(empty).clone(), sim.stage * at(55.0, 0.0, 0.0)));
        let navigator = sim.navigator(Vec3::Z * 3.0, Vec3::NEG_Z * 3.0);
        let lost = sim.navigator(Vec3::X * 55.0, Vec3::ZERO);
        sim.arrive(9.0, &[navigator]);
        assert_eq!(sim.status(lost), NavStatus::Failed(NavFailure::OffGraph));
    }
}

#[test]
fn a_ferry_is_boarded_at_its_pier_and_leaves_a_goal_on_the_pier_behind() {
    for (mut sim, has_one_area) in odd_stages().zip([true, false]) {
        sim.block([-20.0, -1.0, -10.0], [0.0, 0.0, 10.0]);
        sim.block([18.1, -1.0, -10.0], [30.0, 0.0, 10.0]);
        // The ground has one area, which holds the ferry's too, or each pier has its own.
        for (x, width) in
            if has_one_area { &[(0.0, 70.0)][..] } else { &[(-10.0, 20.0), (24.0, 12.0)] }
        {
            let (area, pose) =
                (sim.area(NavArea::cuboid(vec3(*width, 8.0, 24.0))), sim.stage * at(*x, 0.0, 0.0));
            sim.insert(area, pose);
        }
        let ferry = sim.platform([6.0, 1.0, 6.0], at(3.05, -0.5, 0.0), Vec3::ZERO);
        sim.insert(ferry, NavArea::cuboid(vec3(if has_one_area { 12.0 } else { 6.0 }, 4.0, 7.0)));
        sim.await_bake();
        let (on_pier, far_shore) = (vec3(-1.0, 0.0, 2.0), Vec3::X * 25.0);
        let passenger = sim.navigator(vec3(-12.0, 0.0, -2.0), vec3(4.0, 0.0, -1.0));
        sim.arrive(9.0, &[passenger]);
        let waver = sim.navigator(vec3(-12.0, 0.0, 2.0), on_pier);
        sim.run(0.1);
        sim.set_velocity(ferry, Vec3::X * 3.0);
        sim.run(2.0);
        assert!(sim.distance_to(passenger, vec3(10.0, 0.0, -1.0)) < 0.5);
        sim.send(passenger, far_shore);
        sim.until(3.0, |sim| sim.place(ferry).x > 14.93);
        sim.set_velocity(ferry, Vec3::ZERO);
        assert!(sim.feet(passenger).abs() < 0.1);
        sim.arrive(5.0, &[waver, passenger]);
        assert!(
            sim.distance_to(waver, on_pier) < 0.3 && sim.distance_to(passenger, far_shore) < 0.3
        );
        assert_eq!(sim.recorded::<NavArrived>().len(), 3);
    }
}
