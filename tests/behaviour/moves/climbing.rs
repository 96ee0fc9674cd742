//! Ladders and climbable walls.

use crate::support::{harness::*, scenes::*};

/// A ladder in front of a deck that is 4 m high and begins at z = −2.
fn ladder(sim: &mut Sim, x: f32, top: f32) -> Entity {
    sim.block([x - 2.0, 0.0, -2.0], [x + 2.0, 4.0, -40.0]);
    let ladder = sim.block([x - 0.5, 0.0, -1.8], [x + 0.5, top, -2.0]);
    sim.insert(ladder, Climbable)
}

#[test]
fn walking_into_any_ladder_leads_to_its_top() {
    for mut sim in odd_floors() {
        let climbers = Vec::from_iter(lanes(8.0, 0..9).into_iter().map(|(x, case)| {
            let ladder = ladder(&mut sim, x, [4.0, 5.0, 3.5].get(case).copied().unwrap_or(4.0));
            let walker = sim.player_with([x, 0.0, 0.0], Climb::default());
            let mesh = Collider::trimesh_from_mesh(&Cuboid::new(1.0, 4.0, 0.2).into()).unwrap();
            let rung = |it| {
                (
                    Vec3::Y * (1.98 - 0.3 * it as f32),
                    Quat::IDENTITY,
                    Collider::cuboid(0.6, 0.04, 0.04),
                )
            };
            match case {
                3 => _ = sim.insert(ladder, mesh),
                4 => _ = sim.insert(ladder, Collider::compound((0..13).map(rung).collect())),
                5 => _ = sim.insert(ladder, (Sensor, Collider::cuboid(1.0, 4.0, 1.0))),
                6 => {
                    sim.remove::<Collider>(ladder);
                    sim.spawn((
                        Collider::cuboid(1.0, 4.0, 0.2),
                        Transform::default(),
                        ChildOf(ladder),
                    ));
                }
                7 => {
                    sim.remove::<leafwing_input_manager::prelude::InputMap<WalkAction>>(walker);
                    sim.walk(walker, vec3(0.1, 0.0, -1.0));
                }
                8 => sim.remove::<Climbable>(ladder),
                _ => {}
            }
            walker
        }));
        sim.press(KeyCode::KeyW);
        sim.run(1.0);
        for (case, climber) in climbers[..8].iter().enumerate() {
            assert!(sim.is_in(*climber, Climb::MODE), "{case}");
            assert_near!(
                sim.motion(*climber).velocity.dot(sim.staged(Vec3::Y)),
                2.5,
                0.1,
                "{case}"
            );
        }
        let tracks = sim.track(3.0);
        for (case, climber) in climbers[..8].iter().enumerate() {
            assert_near!(sim.feet(*climber), 4.0, 0.01, "{case}");
            assert!(sim.grounded(*climber) && sim.place(*climber).z < -4.0, "{case}");
            assert!(tracks[climber].highest() < if case == 1 { 6.0 } else { 5.0 }, "{case}");
        }
        assert_near!(sim.feet(climbers[8]), 0.0, 0.01);
    }
}

#[test]
fn a_climber_hangs_goes_down_backs_over_the_top_and_jumps_off() {
    for mut sim in odd_floors() {
        let ladder = ladder(&mut sim, 0.0, 4.0);
        let climber = sim.player_with([0.0, 4.0, -3.0], Climb::default());
        sim.press(KeyCode::KeyS);
        sim.run(1.2);
        sim.release(KeyCode::KeyS);
        sim.run(0.1);
        let hanging = sim.place(climber);
        sim.turn_mouse(70.0, 0.0);
        sim.run(1.0);
        assert_near!(sim.place(climber).distance(hanging), 0.0, 1e-3);
        assert_near!(hanging.z, -1.496, 0.01);
        assert_eq!(sim.get::<ClimbState>(climber).on, Some(ladder));
        assert_near!(
            degrees_between(sim.motion(climber).forward, sim.staged(Vec3::NEG_Z)),
            0.0,
            1.0
        );
        sim.turn_mouse(-70.0, 0.0);

        sim.record::<Landed>();
        sim.press(KeyCode::KeyS);
        sim.run(2.0);
        assert!(sim.grounded(climber) && sim.place(climber).z > 0.0);
        assert!(sim.recorded::<Landed>().iter().all(|it| it.impact_speed < 3.5));
        sim.release(KeyCode::KeyS);
        sim.press(KeyCode::KeyW);
        sim.until(4.0, |sim| sim.feet(climber) > 2.0);
        sim.release(KeyCode::KeyW);
        sim.record::<Jumped>();
        sim.tap(KeyCode::Space);
        sim.run(1.5);
        assert!(
            sim.grounded(climber)
                && sim.place(climber).z > 1.0
                && sim.recorded::<Jumped>().len() == 1
        );
    }
}

#[test]
fn a_ladder_on_a_ship_that_travels_and_turns_is_climbed_along_its_line() {
    for (mut sim, has_field) in
        odd_stages().zip([false, true]).chain(odd_stages().zip([true, false]))
    {
        let ship = sim.platform([20.0, 1.0, 30.0], at(0.0, -0.5, 0.0), vec3(20.0, 0.0, 0.0));
        let spin = sim.staged(if has_field { vec3(0.3, 0.4, 0.2) } else { Vec3::Y * 0.5 });
        sim.insert(ship, AngularVelocity(spin));
        if has_field {
            sim.insert(ship, GravityField::directional(Vec3::NEG_Y * G));
        }
        sim.spawn((Collider::cuboid(4.0, 6.0, 10.0), at(0.0, 3.5, -7.1), ChildOf(ship)));
        sim.spawn((Collider::cuboid(1.0, 6.0, 0.2), Climbable, at(0.0, 3.5, -2.0), ChildOf(ship)));
        let player = (Walker::default(), WalkAction::default_input_map(), Climb::default());
        let climber = sim.spawn((player, at(0.0, 0.5 + STANDING, 0.0), ChildOf(ship)));
        sim.run(0.3);
        sim.press(KeyCode::KeyW);
        sim.until(4.0, |sim| {
            assert_near!(sim.position_on(ship, climber).x, 0.0, 0.05);
            sim.grounded(climber) && sim.position_on(ship, climber).y > 7.0
        });
        sim.release(KeyCode::KeyW);
        sim.run(1.0);
        assert_near!(sim.position_on(ship, climber).y, 6.5 + STANDING, 0.01);
    }
}

#[test]
fn a_climber_follows_round_walls_and_corners() {
    for mut sim in odd_floors() {
        let tower = sim.solid(Collider::cylinder(1.0, 12.0), at(0.0, 6.0, -2.0));
        let dome = sim.solid(Collider::sphere(4.0), at(20.0, 0.5, -5.0));
        let walls = [
            sim.block([37.0, 0.0, -1.0], [41.0, 9.0, -2.0]),
            sim.block([41.0, 0.0, -2.0], [42.0, 9.0, 9.0]),
        ];
        for climbable in walls.into_iter().chain([tower, dome]) {
            sim.insert(climbable, Climbable);
        }
        let [round, over, cornered] =
            [0.0, 20.0, 40.0].map(|x| sim.player_with([x, 0.0, 0.0], Climb::default()));
        sim.press(KeyCode::KeyW);
        let heights = sim.watch(2.6, |sim| sim.feet(over));
        assert_near!(largest(heights), 4.5, 0.05);
        sim.release(KeyCode::KeyW);
        sim.press(KeyCode::KeyD);
        sim.run(0.1);
        let height = sim.feet(round);
        // Half way round, at 1.5 m/s and 1.3 m from the axis.
        sim.run(2.62);
        assert_near!(sim.place(round).distance(vec3(0.0, height + STANDING, -3.304)), 0.0, 0.1);
        assert!(sim.is_in(cornered, Climb::MODE));
        assert_near!(sim.place(cornered).xz().distance(vec2(40.696, 2.65)), 0.0, 0.2);
    }
}

#[test]
fn a_knock_back_a_teleport_or_a_lost_ladder_ends_a_climb() {
    for mut sim in odd_floors() {
        let cases = [-8.0, 0.0, 8.0]
            .map(|x| (ladder(&mut sim, x, 4.0), sim.player_with([x, 0.0, -1.0], Climb::default())));
        sim.press(KeyCode::KeyW);
        sim.run(1.0);
        sim.release(KeyCode::KeyW);
        sim.run(0.1);
        let (knock, beside) = (sim.staged(Vec3::Z * 6.0), sim.stage * vec3(0.0, 3.0, -1.4));
        sim.edit::<WalkerState>(cases[0].1).knock_back(knock);
        sim.edit::<WalkerState>(cases[1].1).teleport(beside);
        sim.despawn(cases[2].0);
        sim.run(1.2);
        assert!(cases.iter().all(|(_, climber)| sim.grounded(*climber)));
        assert!(sim.place(cases[0].1).z > 2.0);
    }
}
