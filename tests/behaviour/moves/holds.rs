//! What a walker can hold on to, and what speed a hold may give or take.

use crate::support::{harness::*, scenes::*};

#[test]
fn a_light_crate_that_is_struck_fires_no_climber_off() {
    for mut sim in odd_floors().chain(floors().take(1)) {
        let crates = pairs([(2.0, 1.0), (2.0, 1.9), (20.0, 1.5)], [true, false]);
        // A box's mass, and the side that it comes from.
        let boxes = pairs([0.5, 10.0, 200.0], [Vec3::X, Vec3::Y, Vec3::NEG_Z]);
        let cases = lanes(3.6, pairs(crates, boxes)).into_iter().map(|(x, case)| {
            let (((mass, height), climbs), (box_mass, side)) = case;
            let held =
                sim.prop(Collider::cuboid(0.8, height, 0.8), mass, at(x, 0.5 * height, -0.72));
            let moves = (Climb { speed: 1.0, ..default() }, Mantle { speed: 1.0, ..default() });
            let walker = sim.player_with([x, 0.0, 0.0], moves);
            if climbs {
                sim.insert(held, Climbable);
            }
            let start = vec3(x, height - 0.3, -0.65) + side * 0.9;
            let hitter = sim.prop(
                Collider::cuboid(0.5, 0.5, 0.5),
                box_mass,
                Transform::from_translation(start),
            );
            sim.insert(hitter, GravityScale(0.0));
            (walker, hitter, side, format!("{case:?}"))
        });
        let cases = Vec::from_iter(cases);
        sim.run(0.1);
        sim.press(KeyCode::KeyW);
        sim.press(KeyCode::Space);
        let mut has_held = vec![false; cases.len()];
        let tracks = sim.track_with(2.0, |sim, _| {
            for ((walker, hitter, side, _), has_held) in cases.iter().zip(&mut has_held) {
                if sim.motion(*walker).mode.is_some() && !std::mem::replace(has_held, true) {
                    sim.set_velocity(*hitter, side * -3.0);
                    sim.remove::<GravityScale>(*hitter);
                }
            }
        });
        assert!(has_held.iter().filter(|it| **it).count() > 45);
        for (walker, .., case) in &cases {
            // The fastest are those who walk off the top of a crate as it topples.
            assert!(
                tracks[walker].top_speed() < 11.0,
                "{case}: {} m/s",
                tracks[walker].top_speed()
            );
        }
    }
}

#[test]
fn a_crate_of_any_mass_is_mantled() {
    for mut sim in odd_floors() {
        let cases = lanes(8.0, [20.0, 60.0, 150.0, 900.0]).into_iter().map(|(x, mass)| {
            sim.prop(Collider::cuboid(2.0, 1.7, 6.0), mass, at(x, 0.85, -3.32));
            (sim.player_with([x, 0.0, 0.0], Mantle::default()), mass)
        });
        let cases = Vec::from_iter(cases);
        sim.run(0.2);
        sim.press(KeyCode::KeyW);
        sim.press(KeyCode::Space);
        sim.run(1.2);
        for (walker, mass) in cases {
            assert_near!(sim.feet(walker), 1.7, 0.03, "{mass}");
        }
    }
}

#[test]
fn a_climber_weighs_on_what_it_holds() {
    for mut sim in odd_stages() {
        let cases = lanes(8.0, [20.0, 160.0, 2000.0]).into_iter().map(|(x, mass)| {
            let balloon = sim.prop(Collider::cuboid(1.0, 30.0, 0.2), mass, at(x, 0.0, -0.41));
            sim.insert(balloon, (Climbable, GravityScale(0.0), LockedAxes::ROTATION_LOCKED));
            (sim.player_with([x, 0.0, 0.0], Climb::default()), balloon, mass)
        });
        let cases = Vec::from_iter(cases);
        sim.press(KeyCode::KeyW);
        sim.run(0.1);
        sim.release(KeyCode::KeyW);
        sim.run(0.2);
        let before = Vec::from_iter(cases.iter().map(|it| sim.world_velocity(it.1)));
        sim.run(1.0);
        for (before, (walker, balloon, mass)) in before.into_iter().zip(cases) {
            let gain = (sim.world_velocity(balloon) - before).dot(sim.staged(Vec3::NEG_Y));
            let expected = G * 80.0 / (80.0 + mass);
            assert_near!(gain, expected, 0.05 * expected);
            assert!(sim.is_in(walker, Climb::MODE), "{mass}");
        }
    }
}

#[test]
fn a_light_ladder_on_a_hinge_is_climbed() {
    for mut sim in odd_floors() {
        let roof = sim.block([-2.0, 5.0, -1.3], [2.0, 5.5, -40.0]);
        let ladder = sim.prop(Collider::cuboid(0.6, 5.0, 0.1), 8.0, at(0.0, 2.9, -1.0));
        sim.insert(ladder, Climbable);
        let hook = sim.stage * vec3(0.0, 5.4, -1.0);
        sim.spawn(RevoluteJoint::new(roof, ladder).with_anchor(hook).with_hinge_axis(Vec3::X));
        let climber = sim.player_with([0.0, 0.0, -0.6], Climb::default());
        sim.run(0.2);
        sim.press(KeyCode::KeyW);
        assert!(sim.track(3.0)[&climber].top_speed() < 6.0);
        assert_near!(sim.feet(climber), 5.5, 0.01);
    }
}

#[test]
fn taking_a_ladder_is_as_slow_at_any_tick_rate() {
    for hertz in [30.0, 64.0, 240.0] {
        let mut sim = Sim::flat(hertz, odd_tilt());
        sim.set_tick_rate(hertz);
        let climbers = [(0.0, false), (5.0, true)].map(|(x, is_sensor)| {
            let ladder = sim.block([x - 0.5, 0.0, -0.5], [x + 0.5, 9.0, -1.0]);
            sim.insert(ladder, Climbable);
            if is_sensor {
                sim.insert(ladder, Sensor);
            }
            sim.player_with([x, 0.0, 0.0], Climb::default())
        });
        sim.press(KeyCode::KeyW);
        let tracks = sim.track(0.6);
        for climber in climbers {
            let fastest = largest(tracks[&climber].moves().map(Vec3::length)) * hertz as f32;
            assert!(sim.is_in(climber, Climb::MODE) && fastest < 4.5, "{hertz}: {fastest}");
        }
    }
}

#[test]
fn only_a_slow_fall_is_caught() {
    for mut sim in odd_floors() {
        sim.record::<Landed>();
        let cases = lanes(6.0, pairs(["ledge", "ladder", "wall"], [6.0, 28.0]));
        let cases = Vec::from_iter(cases.into_iter().map(|(x, (hold, speed))| {
            let wall = sim.block([x - 2.0, 0.0, -0.31], [x + 2.0, 10.0, -30.0]);
            let walker = sim.hiker(x, if hold == "ledge" { 9.6 } else { 8.0 }, 0.0);
            match hold {
                "ledge" => sim.insert(walker, Mantle::default()),
                "wall" => sim.insert(walker, WallJump::default()),
                _ => {
                    sim.insert(wall, Climbable);
                    sim.insert(walker, Climb::default())
                }
            };
            sim.intent(walker).jump = hold == "wall";
            (sim.set_velocity(walker, Vec3::NEG_Y * speed), hold, speed)
        }));
        sim.run(0.6);
        for (walker, hold, speed) in cases {
            let landed = sim.recorded::<Landed>().into_iter().find(|it| it.entity == walker);
            let impact = landed.map_or(0.0, |it| it.impact_speed);
            assert!(
                if speed > 20.0 { impact > speed } else { sim.feet(walker) > 7.5 },
                "{hold} {speed}: {impact}"
            );
        }
    }
}

#[test]
fn a_climber_hangs_on_to_a_rope_ladder() {
    for mut sim in odd_floors() {
        let climbers =
            Vec::from_iter(lanes(6.0, [6.0, 30.0, 120.0, 600.0]).into_iter().map(|(x, mass)| {
                let mut above = sim.solid(Collider::sphere(0.01), at(x, 6.8, -1.0));
                for height in [5.8, 4.8, 3.8, 2.8, 1.8, 0.8] {
                    let link =
                        sim.prop(Collider::cuboid(0.6, 0.96, 0.1), mass / 6.0, at(x, height, -1.0));
                    let hinge = RevoluteJoint::new(above, link).with_hinge_axis(Vec3::X);
                    let hinge = hinge
                        .with_local_anchor1(Vec3::NEG_Y * 0.5)
                        .with_local_anchor2(Vec3::Y * 0.5);
                    sim.spawn((hinge, JointCollisionDisabled));
                    above = sim.insert(link, Climbable);
                }
                (sim.player_with([x, 0.0, 0.0], Climb::default()), mass)
            }));
        sim.press(KeyCode::KeyW);
        sim.run(1.3);
        sim.release(KeyCode::KeyW);
        let tracks = sim.track(3.0);
        for (climber, mass) in climbers {
            assert!(
                sim.is_in(climber, Climb::MODE) && sim.feet(climber) > 1.5,
                "{mass}: {}",
                sim.place(climber)
            );
            assert!(tracks[&climber].top_speed() < 5.0, "{mass}: {}", tracks[&climber].top_speed());
        }
    }
}
