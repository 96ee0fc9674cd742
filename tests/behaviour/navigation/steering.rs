//! Steering: path following, local avoidance, off-mesh links, and changes to the level.

use std::f32::consts::TAU;

use super::support::*;
use crate::{
    app::bad_input::*,
    support::{harness::*, scenes::*},
};

#[test]
fn a_navigator_faces_along_its_path_counts_down_and_reports_arrival() {
    for (mut sim, facing) in yards().zip([Facing::View, Facing::Movement]) {
        sim.wall_with_door(5.0, 6.0, 0.3);
        sim.await_bake();
        let navigator = sim.navigator(Vec3::Z * 6.0, Vec3::NEG_Z * 6.0);
        sim.insert(
            navigator,
            Walker { facing, movement_turn_time: 0.3, walk_speed: 3.0, ..default() },
        );
        sim.run(1.8);
        assert!(
            degrees_between(sim.motion(navigator).forward, sim.motion(navigator).velocity) < 12.0
        );
        let left = sim.watch(6.5, |sim| sim.get::<NavigatorState>(navigator).remaining().unwrap());
        assert!(left[0] > 10.0 && left.windows(2).all(|it| it[1] < it[0] + 0.3), "{left:?}");
        assert_eq!(
            (sim.recorded::<NavArrived>().len(), sim.status(navigator)),
            (1, NavStatus::Arrived)
        );
        assert_near!(sim.on_stage(sim.soles(navigator)).distance(Vec3::NEG_Z * 6.0), 0.0, 0.25);

        let back = Navigator::to(sim.stage * Vec3::Z);
        sim.insert(navigator, back);
        sim.run(0.5);
        sim.remove::<Navigator>(navigator);
        sim.run(0.3);
        assert_eq!(sim.motion(navigator).velocity, Vec3::ZERO);
    }
}

#[test]
fn twenty_on_a_circle_swap_sides_in_under_three_times_the_time_of_one() {
    for (fps, radius) in [(30.0, 10.0), (100.0, 6.0)] {
        let [alone, together] = [1, 20_u8].map(|count| {
            let (mut sim, _) = yard(fps, odd_tilt());
            sim.await_bake();
            let places = (0..count)
                .map(|it| Quat::from_rotation_y(TAU * f32::from(it) / 20.0) * Vec3::X * radius);
            let navigators = Vec::from_iter(places.map(|place| sim.navigator(place, -place)));
            sim.arrive(20.0, &navigators).0
        });
        assert!(together < 3.0 * alone, "{together} s against {alone} s");
    }
}

#[test]
fn a_navigator_avoids_walkers_without_touching_them() {
    for mut sim in yards() {
        sim.await_bake();
        sim.record::<Bumped>();
        sim.walker(-8.0, 0.0, 0.0);
        let trips = [(-8.0, 1.0), (0.0, 1.0), (0.0, -1.0)].map(|(x, z)| vec3(x, 0.0, 8.0 * z));
        let navigators = trips.map(|from| sim.navigator(from, from.with_z(-from.z)));
        assert!(sim.arrive(5.0, &navigators).1.iter().all(|metres| *metres < 17.5));
        assert_eq!(sim.recorded::<Bumped>().len(), 0);
    }
}

#[test]
fn crowds_get_through_one_door_from_both_sides_and_gather_at_one_goal() {
    for mut sim in yards() {
        sim.wall_with_door(0.0, 1.0, 0.3);
        sim.await_bake();
        let places = (0..12_u8)
            .map(|it| vec3(f32::from(it / 2) - 3.0, 0.0, if it % 2 == 0 { 4.0 } else { -4.0 }));
        let navigators =
            Vec::from_iter(places.map(|from| sim.navigator(from, from.with_z(-2.0 * from.z))));
        sim.arrive(40.0, &navigators);
        let goal = Navigator::to(sim.stage * vec3(5.0, 0.0, 9.0));
        navigators.iter().for_each(|it| _ = sim.insert(*it, goal));
        sim.run(0.1);
        sim.arrive(30.0, &navigators);
        assert!(navigators.iter().all(|it| sim.place(*it).xz().distance(vec2(5.0, 9.0)) < 3.5));
    }
}

#[test]
fn a_navigator_follows_a_player_and_replans_when_knocked_off_its_path() {
    for mut sim in yards() {
        sim.wall_with_door(0.0, 1.0, 0.3);
        let (player, hound) = (sim.player(-10.0, 0.0, -3.0), sim.walker(-10.0, 0.0, 3.0));
        sim.insert(hound, Navigator::following(player));
        sim.arrive(12.0, &[hound]);
        assert_near!(sim.gap(player, hound), 0.75, 0.15);
        sim.press(KeyCode::KeyW);
        sim.run(2.0);
        sim.release(KeyCode::KeyW);
        assert!(sim.gap(player, hound) < 2.5);
        let behind_the_wall = sim.stage * vec3(8.0, 1.0, 6.0);
        sim.edit::<WalkerState>(hound).teleport(behind_the_wall);
        sim.run(1.0);
        let knock = sim.staged(vec3(-12.0, 4.0, 3.0));
        sim.edit::<WalkerState>(hound).knock_back(knock);
        sim.arrive(12.0, &[hound]);
        assert_near!(sim.gap(player, hound), 0.75, 0.15);
        sim.despawn(player);
        sim.run(0.2);
        assert_eq!(sim.status(hound), NavStatus::Failed(NavFailure::GoalOffGraph));
    }
}

#[test]
fn a_sealed_goal_is_reported_once_and_walked_to_when_the_door_opens() {
    for mut sim in yards() {
        sim.wall_with_door(0.0, 1.2, 0.1);
        let door = sim.platform([1.2, 2.0, 0.1], at(0.6, 1.0, -0.05), Vec3::ZERO);
        let navigator = sim.navigator(vec3(5.0, 0.0, 4.0), vec3(5.0, 0.0, -0.5));
        sim.await_bake();
        sim.run(2.0);
        assert_eq!(
            Vec::from_iter(sim.recorded::<NavFailed>().iter().map(|it| it.reason)),
            [NavFailure::Sealed]
        );
        sim.despawn(door);
        sim.arrive(8.0, &[navigator]);

        // When a wall appears across the path, the navigator finds a new path before it reaches the wall.
        let far = Navigator::to(sim.stage * vec3(5.0, 0.0, -19.0));
        sim.insert(navigator, far);
        sim.run(0.2);
        sim.block([1.0, 0.0, -14.0], [9.0, 3.0, -14.3]);
        sim.until(8.0, |sim| {
            assert!(
                sim.motion(navigator)
                    .wall
                    .is_none_or(|wall| (sim.on_stage(wall.point).x - 5.0).abs() > 3.5)
            );
            sim.status(navigator) == NavStatus::Arrived
        });
    }
}

#[test]
fn props_are_pushed_or_avoided_and_nobody_walks_into_a_wall_for_ever() {
    for mut sim in yards() {
        sim.await_bake();
        for (x, mass) in [(-15.0, 5.0), (-10.0, 75.0), (-5.0, 5000.0)] {
            let prop = sim.prop(Collider::cuboid(2.5, 1.0, 1.0), mass, at(x, 0.5, 0.0));
            sim.insert(prop, Friction::new(2.0));
        }
        let navigators =
            [-15.0, -10.0, -5.0].map(|x| sim.navigator(vec3(x, 0.0, 3.0), vec3(x, 0.0, -6.0)));
        sim.arrive(12.0, &navigators);

        // This wall's layers hide it from the bake, but it blocks the navigator.
        let wall = sim.block([-20.0, 0.0, 5.0], [20.0, 3.0, 6.0]);
        sim.insert(wall, CollisionLayers::new(4, 2));
        let navigator = sim.navigator(vec3(10.0, 0.0, 9.0), vec3(10.0, 0.0, 0.0));
        sim.insert(navigator, CollisionLayers::new(2, 5));
        sim.until(10.0, |sim| sim.status(navigator) == NavStatus::Failed(NavFailure::Stuck));
        sim.run(0.3);
        sim.watch(3.0, |sim| assert_eq!(sim.get::<WalkIntent>(navigator).movement, Vec2::ZERO));
    }
}

#[test]
fn costly_ground_is_avoided_and_a_road_is_taken() {
    let (mut sim, _) = yard(64.0, odd_tilt());
    let mud = sim.spawn((NavCost::sphere(2.0, 10.0), sim.stage * at(-10.0, 0.0, 0.0)));
    sim.spawn((NavCost::cuboid(vec3(1.5, 2.0, 34.0), 0.3), sim.stage * at(14.0, 0.0, 0.0)));
    sim.await_bake();
    let nearest_to = |sim: &mut Sim, x: f32, z: f32, middle: Vec3| {
        let path = sim.path(vec3(x, 0.0, z), vec3(x, 0.0, -z)).unwrap();
        let gap = |ends: &[Vec3]| {
            Segment3d::new(ends[0], ends[1])
                .closest_point(sim.stage * middle)
                .distance(sim.stage * middle)
        };
        smallest(path.points.windows(2).map(gap))
    };
    assert!((1.7..3.2).contains(&nearest_to(&mut sim, -10.0, 6.0, Vec3::NEG_X * 10.0)));
    assert!(nearest_to(&mut sim, 10.0, 16.0, Vec3::X * 14.0) < 0.8);
    sim.edit::<NavCost>(mud).factor = f32::NAN;
    sim.run(0.3);
    sim.await_bake();
    assert!(nearest_to(&mut sim, -10.0, 6.0, Vec3::NEG_X * 10.0) < 0.1);
    assert_one_warning(mud, "NavCost");
}

#[test]
fn links_lead_up_a_ladder_over_a_gap_and_to_another_planet() {
    for mut sim in yards() {
        sim.block([-2.0, 0.0, -2.0], [2.0, 4.0, -8.0]);
        let ladder = sim.block([-0.5, 0.0, -1.8], [0.5, 4.0, -2.0]);
        sim.insert(ladder, Climbable);
        sim.block([4.0, 0.0, -2.0], [12.0, 4.0, -8.0]);
        for (from, to, jump) in [
            (at(0.0, 0.0, -1.2), at(0.0, 4.0, -3.0), false),
            (at(1.7, 4.0, -5.0), at(5.5, 4.0, -5.0), true),
        ] {
            let end = sim.spawn(sim.stage * to);
            sim.spawn((NavLink { jump, ..NavLink::to(end) }, sim.stage * from));
        }
        let navigator = sim.navigator(vec3(-6.0, 0.0, 3.0), vec3(10.0, 4.0, -3.0));
        sim.insert(navigator, Climb::default());
        sim.record::<NavLinkReached>();
        sim.arrive(20.0, &[navigator]);
        assert_eq!(sim.recorded::<NavLinkReached>().len(), 2);
        // Both links are one-way, so the way back is a drop.
        assert_eq!(sim.path(vec3(10.0, 4.0, -3.0), Vec3::Z).unwrap().links, []);
    }

    let mut sim = Sim::at_fps(50.0);
    let [home, moon] = [(0.0, 10.0), (40.0, 6.0)].map(|(x, radius)| {
        let planet = sim.planet(Vec3::X * x, radius);
        sim.insert(
            planet,
            (
                GravityField::around(GravityShape::Point, radius, G, 13.0),
                NavArea::sphere(radius + 3.0),
            ),
        )
    });
    let landing = sim.spawn((at(-6.0, 0.0, 0.0), ChildOf(moon)));
    let pad = sim.spawn((NavLink::to(landing), at(10.0, 0.0, 0.0), ChildOf(home)));
    sim.add_observer(
        |reached: On<NavLinkReached>, mut walkers: Query<(&Position, &mut WalkerState)>| {
            let (position, mut state) = walkers.get_mut(reached.entity).unwrap();
            state.launch((reached.end - position.0).normalize() * 22.0);
        },
    );
    let goal = vec3(46.0, 0.0, 0.0);
    let navigator = sim.navigator(Vec3::Y * 10.0, goal);
    sim.arrive(20.0, &[navigator]);
    assert_near!(sim.soles(navigator).distance(goal), 0.0, 0.3);
    let path = sim.path(Vec3::Y * 10.0, goal).unwrap();
    assert_eq!(path.links.iter().map(|link| link.1).collect::<Vec<_>>(), [pad]);
    assert_near!(path.length, 15.7 + 24.0 + 18.8, 1.5);
}

#[test]
fn a_navigator_is_rolled_back_bit_for_bit_even_in_the_middle_of_a_search() {
    let (mut sim, _) = yard(64.0, odd_tilt());
    sim.wall_with_door(12.0, 13.0, 0.3);
    sim.await_bake();
    sim.insert_resource(NavBudget { search: 60, ..default() });
    let navigators =
        [-2.0, 0.0, 2.0].map(|x| sim.navigator(vec3(x, 0.0, 3.0), vec3(-x, 0.0, -3.0)));
    for ticks in [4, 120] {
        sim.frames(ticks);
        assert_eq!(sim.status(navigators[2]) == NavStatus::Planning, ticks == 4);
        let snapshot = TickSnapshot::capture(sim.world(), navigators);
        let play = |sim: &mut Sim| {
            sim.watch(2.5, |sim| navigators.map(|it| (sim.position(it), sim.status(it))))
        };
        let first = play(&mut sim);
        snapshot.restore(sim.world_mut());
        assert!(play(&mut sim) == first && first[0] != first[first.len() - 1]);
        snapshot.restore(sim.world_mut());
    }
}

#[test]
fn a_goal_that_is_nowhere_or_a_walker_off_the_map_is_reported() {
    let (mut sim, area) = yard(64.0, odd_tilt());
    sim.block([50.0, -1.0, -5.0], [60.0, 0.0, 5.0]);
    let lost = [Vec3::NAN, Vec3::Y * 15.0, Vec3::splat(1e30)]
        .map(|goal| sim.lone_navigator(Vec3::ZERO, Vec3::Y, goal));
    let outside = sim.navigator(Vec3::X * 55.0, Vec3::ZERO);
    let hovering = sim.lone_navigator(Vec3::ZERO, Vec3::Y, vec3(5.0, 1.5, 0.0));
    let sunken = sim.lone_navigator(Vec3::ZERO, Vec3::Y, vec3(5.0, -0.4, 0.0));
    sim.arrive(9.0, &[hovering, sunken]);
    assert_eq!(lost.map(|it| sim.status(it)), [NavStatus::Failed(NavFailure::GoalOffGraph); 3]);
    assert_eq!(sim.status(outside), NavStatus::Failed(NavFailure::OffGraph));
    assert_eq!(sim.recorded::<NavFailed>().len(), 4);
    let far = Navigator::to(sim.stage * vec3(-15.0, 0.0, 0.0));
    sim.insert(sunken, far);
    sim.run(0.5);
    sim.despawn(area);
    sim.run(0.5);
    assert_eq!(
        (sim.status(sunken), sim.motion(sunken).velocity),
        (NavStatus::Failed(NavFailure::OffGraph), Vec3::ZERO)
    );
    assert_all_finite(&mut sim);
}
