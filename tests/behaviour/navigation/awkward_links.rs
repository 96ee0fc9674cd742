//! Ladders, banks, hatches and stepping stones that are not the plainest of their kind.

use super::support::*;
use crate::support::{harness::*, scenes::*};

fn ladder(sim: &mut Sim, x: f32, top: f32) {
    let ladder = sim.block([x - 0.35, 0.0, 0.0], [x + 0.35, top, 0.08]);
    sim.insert(ladder, Climbable);
}

/// Sends a navigator with `moves` on each trip, and checks that each gets to its very end.
#[track_caller]
fn make_trips(sim: &mut Sim, seconds: f32, moves: impl Bundle + Clone, trips: &[[Vec3; 2]]) {
    let navigators = Vec::from_iter(trips.iter().map(|&[from, to]| {
        let navigator = sim.lone_navigator(from, Vec3::Y, to);
        sim.insert(navigator, moves.clone())
    }));
    sim.arrive(seconds, &navigators);
    for (navigator, [_, to]) in navigators.into_iter().zip(trips) {
        assert_near!(sim.on_stage(sim.soles(navigator)).distance(*to), 0.0, 0.4, "{to}");
        sim.despawn(navigator);
    }
}

#[test]
fn a_climber_goes_up_and_down_a_leaning_ladder() {
    for mut sim in yards() {
        let trips = lanes(5.0, [5.0_f32, 15.0, 30.0]).into_iter().map(|(x, degrees)| {
            let (lean, height) = (degrees.to_radians(), 7.0);
            sim.block([x - 1.5, 0.0, -2.0], [x + 1.5, height, -4.0]);
            let pose = at(x, 0.5 * height, 0.5 * height * lean.tan() - 1.97);
            let collider = Collider::cuboid(0.7, height / lean.cos(), 0.08);
            let ladder = sim.solid(collider, pose.with_rotation(Quat::from_rotation_x(-lean)));
            sim.insert(ladder, Climbable);
            [vec3(x + 0.8, height, -3.3), vec3(x + 1.0, 0.0, 4.0)]
        });
        let down = Vec::from_iter(trips);
        make_trips(&mut sim, 10.0, Climb::default(), &down);
        make_trips(
            &mut sim,
            10.0,
            Climb::default(),
            &Vec::from_iter(down.iter().map(|&[a, b]| [b, a])),
        );
    }
}

#[test]
fn a_climber_gets_off_at_a_hatch_a_balcony_and_a_one_way_floor() {
    for mut sim in yards() {
        sim.block([-15.0, 0.0, 0.0], [5.0, 12.0, -0.2]);
        sim.block([-14.0, 3.8, 0.0], [-10.55, 4.0, 4.0]);
        sim.block([-9.45, 3.8, 0.0], [-6.0, 4.0, 4.0]);
        sim.block([-10.55, 3.8, 1.1], [-9.45, 4.0, 4.0]);
        ladder(&mut sim, -10.0, 5.0);
        sim.block([0.5, 3.8, 0.0], [3.0, 4.0, 1.5]);
        ladder(&mut sim, 0.0, 12.0);
        let floor = sim.block([10.0, 3.9, -2.0], [14.0, 4.0, 2.0]);
        sim.insert(floor, OneWayPlatform);
        ladder(&mut sim, 12.0, 4.0);
        let trips = [-10.0, 0.0, 12.0].map(|x| [vec3(x - 1.0, 0.0, 2.0), vec3(x + 1.5, 4.0, 0.8)]);
        make_trips(&mut sim, 8.0, Climb::default(), &trips);
    }
}

#[test]
fn a_ladder_is_baked_for_walkers_of_any_size() {
    for scale in [0.2, 1.5, 3.0] {
        let (height, radius, step_height) = (1.8 * scale, 0.3 * scale, 0.35 * scale);
        let walker = Walker {
            height,
            radius,
            step_height,
            crouch_height: 0.6 * height,
            jump_height: 0.0,
            ..default()
        };
        let mut sim = Sim::new().tilted(odd_tilt());
        sim.area(NavArea { walker: walker.clone(), ..NavArea::sphere(8.0 * scale) });
        let mut block =
            |from: Vec3, to: Vec3| sim.block((from * scale).into(), (to * scale).into());
        block(vec3(-4.0, -1.0, -4.0), vec3(4.0, 0.0, 4.0));
        block(vec3(-1.0, 0.0, -2.0), vec3(1.0, 4.0, 0.0));
        let ladder = block(vec3(-0.35, 0.0, 0.0), vec3(0.35, 4.0, 0.1));
        sim.insert(ladder, Climbable);
        let navigator = Navigator::to(sim.stage * (vec3(0.0, 4.0, -1.0) * scale));
        let pose = sim.stage * at(0.0, 0.91 * scale, 1.5 * scale);
        let navigator = sim.spawn((walker, Climb::default(), navigator, pose));
        sim.arrive(10.0, &[navigator]);
    }
}

#[test]
fn a_swimmer_wades_up_a_bank_that_it_can_stand_on_and_tries_no_steeper_one() {
    for (degrees, is_walkable) in [(40.0_f32, true), (44.0, true), (55.0, false), (65.0, false)] {
        let mut sim = Sim::new().tilted(odd_tilt());
        sim.area(NavArea::sphere(14.0));
        let shore = 3.0 + 4.3 / degrees.to_radians().tan();
        sim.block([-5.0, -5.0, -3.0], [5.0, -4.0, 3.0]);
        let profile =
            [vec2(3.0, -4.0), vec2(shore, 0.3), vec2(shore + 3.0, 0.3), vec2(shore + 3.0, -4.0)];
        let corners = [-5.0, 5.0].into_iter().flat_map(|x| profile.map(|it| vec3(x, it.y, -it.x)));
        sim.solid(Collider::convex_hull(corners.collect()).unwrap(), Transform::IDENTITY);
        sim.pool([-5.0, -5.0, -shore], [5.0, 0.0, 3.0]);
        let navigator = sim.navigator(Vec3::Y * -1.4, vec3(0.0, 0.3, -shore - 1.5));
        sim.insert(navigator, Swim::default());
        sim.run(7.0);
        let expected =
            if is_walkable { NavStatus::Arrived } else { NavStatus::Failed(NavFailure::Sealed) };
        assert_eq!(sim.status(navigator), expected, "{degrees}");
    }
}

#[test]
fn a_navigator_crosses_small_stepping_stones_both_ways() {
    for mut sim in yards() {
        let mut trips = Vec::new();
        for (x, (size, gap)) in lanes(8.13, [(0.5, 0.6), (0.7, 0.8), (1.0, 0.6), (0.5, 0.8)]) {
            let stones = [0.0, 1.0].map(|it| vec3(x + 0.3 * it, 9.0, (size + gap) * it));
            for top in stones {
                sim.solid(
                    Collider::cuboid(size, 0.2, size),
                    Transform::from_translation(top - Vec3::Y * 0.1),
                );
            }
            trips.extend([stones, [stones[1], stones[0]]]);
        }
        make_trips(&mut sim, 5.0, (), &trips);
    }
}

#[test]
fn a_navigator_drops_through_a_hatch_of_any_width_and_walks_over_a_crack() {
    for mut sim in yards() {
        let mut trips = Vec::new();
        for (x, half) in lanes(4.13, [0.45, 0.55, 0.65, 0.75]) {
            // A closed room, with the hatch in its floor.
            for side in [-1.0, 1.0] {
                sim.block([x + side * half, 2.8, -2.0], [x + side * 2.0, 3.0, 2.0]);
                sim.block([x - half, 2.8, side * half], [x + half, 3.0, side * 2.0]);
                sim.block([x + side * 1.9, 3.0, -2.0], [x + side * 2.0, 6.0, 2.0]);
                sim.block([x - 2.0, 3.0, side * 1.9], [x + 2.0, 6.0, side * 2.0]);
            }
            trips.push([vec3(x + 1.3, 3.0, 1.3), vec3(x - 1.0, 0.0, 1.0)]);
            // The ceiling leaves no room to jump.
            let crack = 10.0 + 0.2 * half;
            sim.block([x - 0.6, 8.7, 7.0], [x + 0.6, 9.0, crack - 0.3]);
            sim.block([x - 0.6, 8.7, crack], [x + 0.6, 9.0, 13.0]);
            sim.block([x - 0.6, 10.95, 7.0], [x + 0.6, 11.2, 13.0]);
            trips.push([vec3(x, 9.0, 8.0), vec3(x, 9.0, 12.0)]);
        }
        make_trips(&mut sim, 6.0, (), &trips);
    }
}
