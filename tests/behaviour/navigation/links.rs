//! A game's links and costs: ladders, jumps, links that move, and those for some navigators only.

use super::support::*;
use crate::support::{harness::*, scenes::*};

#[test]
fn several_queue_at_one_ladder_from_both_ends_and_nobody_falls() {
    for (mut sim, height) in yards().zip([4.0, 9.0]) {
        sim.tower_with_ladder(height);
        sim.link(vec3(0.0, 0.0, -1.3), vec3(0.0, height, -2.8), |it| {
            (it.is_two_way, it.cost) = (true, Some(0.5))
        });
        sim.await_bake();
        let navigators = Vec::from_iter((0..7_u8).map(|index| {
            let x = f32::from(index) - 3.0;
            let ends = [vec3(x, 0.0, 3.0), vec3(x, height, -7.0)];
            let navigator = match index % 3 == 1 {
                true => sim.navigator(ends[1], ends[0]),
                false => sim.navigator(ends[0], ends[1]),
            };
            sim.insert(navigator, Climb::default())
        }));
        sim.until(45.0, |sim| {
            for navigator in &navigators {
                assert!(sim.staged(Vec3::Y).dot(sim.motion(*navigator).velocity) > -4.0);
            }
            navigators.iter().all(|it| sim.status(*it) == NavStatus::Arrived)
        });
        assert_eq!(sim.failures(), []);
    }
}

#[test]
fn any_walker_jumps_from_pillar_to_pillar_and_drops_onto_one() {
    let turning = Walker { facing: Facing::Movement, ..default() };
    let walkers =
        [(Walker::default(), 3.5), (turning, 3.0), (Walker::nimble(), 4.0), (Walker::heavy(), 1.7)];
    for (walker, stride) in walkers {
        for mut sim in yards() {
            let tops = [(-1.0, 8.0, 0.0), (0.0, 8.0, 0.0), (0.0, 8.2, 1.0), (1.0, 8.0, 1.0)];
            let mut tops = Vec::from_iter(tops.map(|(x, y, z)| vec3(x * stride, y, z * stride)));
            tops.push(tops[3] + vec3(1.6, -3.0, 0.0));
            for top in &tops {
                sim.block([top.x - 0.5, 0.0, top.z - 0.5], [top.x + 0.5, top.y, top.z + 0.5]);
            }
            for (index, ends) in tops.windows(2).enumerate() {
                let start = ends[0].move_towards(ends[1].with_y(ends[0].y), 0.2);
                sim.link(start, ends[1], |it| (it.jump, it.cost) = (index < 3, Some(0.1)));
            }
            sim.await_bake();
            let navigator = sim.navigator(tops[0], tops[4]);
            sim.insert(navigator, walker.clone());
            sim.until(14.0, |sim| {
                assert!(sim.feet(navigator) > 4.5, "{stride} {}", sim.place(navigator));
                sim.status(navigator) == NavStatus::Arrived
            });
        }
    }
}

#[test]
fn a_moving_link_makes_only_its_users_plan_again() {
    for mut sim in yards() {
        sim.wall_with_doors(&[15.0], 0.3);
        sim.block([-18.0, 0.0, 8.0], [-2.0, 6.0, 12.0]);
        let [start, end] =
            sim.link(vec3(-17.0, 6.0, 11.5), vec3(-17.0, 0.0, 14.0), |it| it.cost = Some(0.1));
        sim.await_bake();
        let bystander = sim.navigator(vec3(-15.0, 0.0, 3.0), vec3(-15.0, 0.0, -3.0));
        let user = sim.navigator(vec3(-5.0, 6.0, 10.0), vec3(-8.0, 0.0, 17.0));
        sim.run(0.3);
        // A path that is planned again starts from where its navigator is, so its points change.
        let path = |sim: &mut Sim| {
            sim.ask(move |nav: NavQuery, all: Query<&NavigatorState>| {
                nav.path_of(all.get(bystander).unwrap()).points
            })
        };
        let planned = path(&mut sim);
        sim.move_by_hand(start, Vec3::X * 3.0);
        sim.move_by_hand(end, Vec3::X * 3.0);
        sim.run(3.0);
        assert!(planned.ends_with(&path(&mut sim)));
        sim.arrive(5.0, &[user]);
    }
}

#[test]
fn a_link_or_a_cost_is_for_its_layers_only_and_an_infinite_one_forbids() {
    for mut sim in yards() {
        sim.wall_with_doors(&[0.0, 8.0, 16.0], 0.3);
        // A thin plane closes the first door to layers 2 and 4, and the second door is costly for layer 4.
        let closed = NavCost::cuboid(vec3(3.0, 3.0, 0.05), f32::INFINITY);
        sim.spawn((NavCost { layers: 0b110.into(), ..closed }, sim.stage * at(0.0, 1.5, -0.15)));
        sim.spawn((
            NavCost { layers: 0b100.into(), ..NavCost::sphere(1.5, 50.0) },
            sim.stage * at(8.0, 0.0, 0.0),
        ));
        let [portal, _] = sim.link(vec3(-3.0, 0.0, 4.0), vec3(-3.0, 0.0, -4.0), |it| {
            (it.layers, it.cost) = (0b1000.into(), Some(0.0))
        });
        sim.add_observer(
            |reached: On<NavLinkReached>, mut walkers: Query<(&Rotation, &mut WalkerState)>| {
                let (rotation, mut state) = walkers.get_mut(reached.entity).unwrap();
                state.teleport(reached.end + rotation.0 * Vec3::Y * STANDING);
            },
        );
        sim.await_bake();
        let crossing = |sim: &mut Sim, layers: u32| {
            let navigator = sim.navigator(vec3(-2.0, 0.0, 4.0), vec3(-2.0, 0.0, -4.0));
            sim.insert(navigator, NavigatorSettings { layers: layers.into(), ..default() });
            sim.until(6.0, |sim| sim.place(navigator).z < -0.15);
            let x = sim.place(navigator).x;
            sim.arrive(6.0, &[navigator]);
            sim.despawn(navigator);
            x
        };
        for (layers, x) in [(0b1, 0.0), (0b10, 8.0), (0b100, 16.0), (0b1000, -3.0)] {
            assert_near!(crossing(&mut sim, layers), x, 0.5);
        }
        sim.edit::<NavLink>(portal).cost = Some(f32::INFINITY);
        assert_near!(crossing(&mut sim, 0b1000), 0.0, 0.5);

        sim.spawn((
            NavCost::cuboid(vec3(40.0, 4.0, 2.0), f32::INFINITY),
            sim.stage * at(0.0, 0.0, 10.0),
        ));
        sim.run(0.3);
        sim.await_bake();
        assert_eq!(sim.path(Vec3::Z * 5.0, Vec3::Z * 15.0), None);
        let [outside, inside] = [(0.0, 5.0), (5.0, 10.5)]
            .map(|(x, z)| sim.navigator(vec3(x, 0.0, z), vec3(x, 0.0, 15.0)));
        sim.watch(3.0, |sim| assert!(sim.place(outside).z < 9.0));
        assert!(sim.place(outside).z > 8.0);
        assert_eq!(
            [outside, inside].map(|it| sim.status(it)),
            [NavStatus::Failed(NavFailure::Sealed), NavStatus::Arrived]
        );
    }
}
