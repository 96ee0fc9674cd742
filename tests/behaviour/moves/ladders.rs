//! Every way on and off a ladder.

use crate::support::{harness::*, scenes::*};

/// A roof 4 m high that ends at z = 0, with a ladder on that side.
fn roof(sim: &mut Sim, x: f32, thickness: f32, top: f32, is_sensor: bool) {
    sim.block([x - 1.5, 0.0, 0.0], [x + 1.5, 4.0, 40.0]);
    let ladder = sim.block([x - 0.4, 0.0, 0.0], [x + 0.4, top, -thickness]);
    sim.insert(ladder, Climbable);
    if is_sensor {
        sim.insert(ladder, Sensor);
    }
}

#[test]
fn a_walker_climbs_down_from_a_roof_and_up_again() {
    for (mut sim, way) in ["forward", "running", "backward", "AI"]
        .into_iter()
        .flat_map(|way| odd_floors().map(move |sim| (sim, way)))
    {
        let kinds = [(0.2, false), (0.04, false), (0.2, true), (0.7, true)];
        let cases = lanes(5.0, pairs(kinds, [3.8, 4.0, 4.3, 5.0])).into_iter();
        let cases = Vec::from_iter(cases.map(|(x, ((thickness, is_sensor), top))| {
            roof(&mut sim, x, thickness, top, is_sensor);
            let walker = if way == "AI" { sim.hiker(x, 4.0, 2.0) } else { sim.player(x, 4.0, 2.0) };
            (sim.insert(walker, Climb::default()), format!("{way} {thickness} {is_sensor} {top}"))
        }));
        sim.record::<Landed>();
        sim.run(0.05);
        let key = if way == "backward" { KeyCode::KeyS } else { KeyCode::KeyW };
        if way == "backward" {
            sim.turn_mouse(180.0, 0.0);
        } else if way == "running" {
            sim.press(KeyCode::ShiftLeft);
        }
        sim.press(key);
        sim.run(4.0);
        for (walker, case) in &cases {
            let landings = sim.recorded::<Landed>().into_iter().filter(|it| it.entity == *walker);
            let hardest = landings.map(|it| it.impact_speed).fold(0.0, f32::max);
            assert!(
                hardest < 4.0 && sim.feet(*walker) < 0.01,
                "{case}: {hardest} m/s, {}",
                sim.place(*walker)
            );
        }
        if way == "running" {
            continue;
        }
        sim.release(key);
        if way == "forward" {
            sim.turn_mouse(180.0, 0.0);
        }
        sim.press(KeyCode::KeyW);
        for (walker, _) in cases.iter().filter(|_| way == "AI") {
            sim.walk(*walker, Vec3::Z);
        }
        sim.run(6.5);
        for (walker, case) in &cases {
            let place = sim.place(*walker);
            assert!((sim.feet(*walker) - 4.0).abs() < 0.01 && place.z > 1.0, "{case}: {place}");
        }
    }
}

#[test]
fn forward_climbs_up_again_once_it_has_been_released_and_a_jump_clears_the_ladder() {
    for mut sim in odd_floors() {
        let [climber, jumper] = [0.0, 5.0].map(|x| {
            roof(&mut sim, x, 0.2, 4.0, false);
            let walker = sim.walker(x, 4.0, 1.0);
            sim.intent(walker).movement = Vec2::Y;
            sim.insert(walker, Climb::default())
        });
        sim.run(0.2);
        sim.intent(jumper).jump = true;
        sim.until(2.0, |sim| sim.feet(climber) < 1.5);
        assert!(sim.place(jumper).z < -3.0);
        sim.intent(climber).movement = Vec2::ZERO;
        sim.run(0.1);
        sim.intent(climber).movement = Vec2::Y;
        sim.run(0.4);
        assert_near!(sim.feet(climber), 2.45, 0.15);
    }
}

/// A wall at z = −0.5 with a ladder up to `top`, and a floor at 4 m with a hatch of this `width`.
fn hatch(sim: &mut Sim, x: f32, width: f32, top: f32, is_sensor: bool) {
    sim.block([x - 5.0, 0.0, -0.5], [x + 5.0, 9.0, -1.0]);
    for side in [-1.0, 1.0] {
        sim.block([x + side * 0.5 * width, 3.8, -0.5], [x + side * 5.0, 4.0, 3.0]);
    }
    sim.block([x - 0.5 * width, 3.8, 0.7], [x + 0.5 * width, 4.0, 3.0]);
    let ladder =
        sim.block([x - 0.25, 0.0, -0.5], [x + 0.25, top, if is_sensor { -0.2 } else { -0.4 }]);
    sim.insert(ladder, Climbable);
    if is_sensor {
        sim.insert(ladder, Sensor);
    }
}

#[test]
fn a_climber_steps_sideways_out_of_a_hatch_and_back_in() {
    for (mut sim, (out, back)) in
        odd_floors().zip([(KeyCode::KeyA, KeyCode::KeyD), (KeyCode::KeyD, KeyCode::KeyA)])
    {
        let cases = lanes(11.0, pairs(pairs([0.9, 1.4], [4.0, 5.0]), [false, true])).into_iter();
        let cases = Vec::from_iter(cases.map(|(x, case @ ((width, top), is_sensor))| {
            hatch(&mut sim, x, width, top, is_sensor);
            (sim.player_with([x, 0.0, 0.3], Climb::default()), x, case)
        }));
        sim.press(KeyCode::KeyW);
        sim.run(2.6);
        sim.release(KeyCode::KeyW);
        cases.iter().for_each(|case| sim.edit::<Walker>(case.0).walk_speed = 2.0);
        sim.press(out);
        sim.run(1.1);
        sim.release(out);
        sim.run(0.3);
        for (walker, x, case) in &cases {
            let place = sim.place(*walker) - Vec3::X * x;
            assert!(sim.grounded(*walker) && place.x.abs() > 0.7, "{case:?}: {place}");
            assert_near!(sim.feet(*walker), 4.0, 0.01, "{case:?}");
        }
        // Right at the wall, a walker would cross the hatch on the ladder's top.
        sim.press(KeyCode::KeyS);
        sim.run(0.1);
        sim.release(KeyCode::KeyS);
        sim.record::<Landed>();
        sim.press(back);
        sim.run(4.5);
        for (walker, _, case) in &cases {
            assert_near!(sim.feet(*walker), 0.0, 0.01, "{case:?}");
        }
        for landed in sim.recorded::<Landed>() {
            let place = sim.on_stage(landed.ground.point);
            assert!(landed.impact_speed < 4.0, "{} m/s at {place}", landed.impact_speed);
        }
    }
}

#[test]
fn a_ladder_leads_up_and_down_through_one_way_floors() {
    for mut sim in odd_floors() {
        let [through, from_floor] = [(0.0, 0.0), (10.0, 2.0)].map(|(x, bottom)| {
            for height in [2.0, 4.5] {
                let floor = sim.block([x - 3.0, height - 0.1, -3.0], [x + 3.0, height, 3.0]);
                sim.insert(floor, OneWayPlatform);
            }
            let ladder = sim.block([x - 0.4, bottom, -0.5], [x + 0.4, 12.0, -0.6]);
            sim.insert(ladder, Climbable);
            sim.player_with([x, bottom, 0.0], Climb::default())
        });
        sim.press(KeyCode::KeyW);
        sim.until(4.0, |sim| sim.feet(through) > 5.0);
        sim.release(KeyCode::KeyW);
        sim.press(KeyCode::KeyS);
        sim.run(2.4);
        assert_near!(sim.feet(through), 0.0, 0.01);
        assert_near!(sim.feet(from_floor), 2.0, 0.01);
    }
}

#[test]
fn dropping_through_a_one_way_floor_takes_the_ladder_below_it() {
    for mut sim in odd_floors() {
        let floor = sim.block([-3.0, 3.9, -3.0], [3.0, 4.0, 3.0]);
        sim.insert(floor, OneWayPlatform);
        let ladder = sim.block([-0.4, 0.0, -0.32], [0.4, 4.0, -0.4]);
        sim.insert(ladder, Climbable);
        let climber = sim.player_with([0.0, 4.0, 0.0], Climb::default());
        sim.run(0.2);
        sim.press(KeyCode::ControlLeft);
        sim.tap(KeyCode::Space);
        sim.release(KeyCode::ControlLeft);
        sim.run(0.6);
        assert!(sim.is_in(climber, Climb::MODE) && sim.feet(climber) > 3.5);
        sim.press(KeyCode::KeyS);
        sim.run(1.0);
        assert!(sim.is_in(climber, Climb::MODE) && sim.feet(climber) < 1.7);
        sim.release(KeyCode::KeyS);
        sim.press(KeyCode::KeyW);
        sim.until(1.6, |sim| sim.grounded(climber));
        assert_near!(sim.feet(climber), 4.0, 0.01);
    }
}

#[test]
fn a_climber_gets_off_onto_a_one_way_floor_at_the_top_or_at_the_side() {
    for mut sim in odd_floors() {
        // The ladder's top, and the height of the feet at which the climber turns aside.
        let ways = [(4.0, 9.0), (9.0, 3.7), (9.0, 4.1), (9.0, 4.8)];
        let cases = lanes(12.0, pairs(ways, [false, true])).into_iter();
        let cases = Vec::from_iter(cases.map(|(x, case @ ((top, _), is_sensor))| {
            sim.block([x - 4.0, 0.0, -0.6], [x + 4.0, 10.0, -1.0]);
            let floor = sim.block([x - 4.0, 3.9, -0.6], [x + 8.0, 4.0, 4.0]);
            sim.insert(floor, OneWayPlatform);
            let ladder = sim.block([x - 0.4, 0.0, -0.5], [x + 0.4, top, -0.6]);
            sim.insert(ladder, Climbable);
            if is_sensor {
                sim.insert(ladder, Sensor);
            }
            let climber = sim.walker(x, 0.0, 0.0);
            sim.intent(climber).movement = Vec2::Y;
            (sim.insert(climber, Climb::default()), case)
        }));
        sim.track_with(3.0, |sim, _| {
            for (climber, ((_, turn_at), _)) in &cases {
                let is_off = sim.grounded(*climber) && sim.feet(*climber) > 3.0;
                if is_off || sim.feet(*climber) > *turn_at {
                    sim.intent(*climber).movement = if is_off { Vec2::ZERO } else { Vec2::X };
                }
            }
        });
        for (climber, case) in cases {
            assert!(sim.grounded(climber), "{case:?}: {}", sim.place(climber));
            assert_near!(sim.feet(climber), 4.0, 0.01, "{case:?}");
        }
    }
}

#[test]
fn walkers_of_any_size_get_down_a_ladder_that_stands_above_its_roof() {
    for mut sim in odd_floors() {
        let cases = lanes(6.0, pairs([0.3, 0.5, 1.5, 2.5], [false, true])).into_iter();
        let cases = Vec::from_iter(cases.map(|(x, case @ (size, is_sensor))| {
            roof(&mut sim, x, if is_sensor { 0.3 } else { 0.1 }, 5.0, is_sensor);
            let settings = Walker {
                height: 1.8 * size,
                radius: 0.3 * size,
                step_height: 0.35 * size,
                ..default()
            };
            let pose = sim.stage * at(x, 4.0 + 0.91 * size, 2.0);
            let walker = sim.spawn((settings, pose, Climb::default()));
            (sim.walk(walker, Vec3::NEG_Z), case)
        }));
        sim.run(0.2);
        sim.record::<Landed>();
        sim.run(4.0);
        for (walker, case @ (size, _)) in cases {
            assert_near!(sim.place(walker).y, 0.9 * size, 0.02, "{case:?}");
            assert!(
                sim.recorded::<Landed>()
                    .iter()
                    .all(|it| it.entity != walker || it.impact_speed < 4.0),
                "{case:?}"
            );
        }
    }
}
