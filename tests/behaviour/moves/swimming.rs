//! Walkers in water.

use crate::support::{harness::*, scenes::*};

fn eye_height(sim: &Sim, walker: Entity) -> f32 {
    sim.on_stage(sim.get::<Gaze>(walker).eye).y
}

#[test]
fn a_swimmer_laps_an_ocean_planet_at_the_surface() {
    for (fps, travel) in [(30.0, Vec3::ZERO), (50.0, vec3(30.0, -10.0, 5.0))] {
        let mut sim = Sim::at_fps(fps);
        sim.stage.rotation = odd_tilt();
        let planet = sim.planet(Vec3::ZERO, 5.0);
        let spin = AngularVelocity(travel.zxy() * 0.004);
        sim.insert(planet, (RigidBody::Kinematic, LinearVelocity(travel), spin));
        sim.spawn((WaterVolume::ocean(8.0), ChildOf(planet)));
        let swimmer = sim.player_with([0.0, 8.5, 0.0], Swim::default());
        sim.run(3.0);
        sim.press(KeyCode::KeyW);
        let start = sim.position_on(planet, swimmer);
        let (mut last, mut turned) = (start, 0.0);
        // At 2 m/s a lap would take 25 s.
        sim.until(20.0, |sim| {
            let now = sim.position_on(planet, swimmer);
            let eye = sim.get::<Gaze>(swimmer).eye.distance(sim.position(planet));
            assert!(now.length() > 7.3 && (8.05..8.5).contains(&eye), "{now} {eye}");
            turned += degrees_between(std::mem::replace(&mut last, now), now);
            turned >= 360.0
        });
        assert_near!(last.distance(start), 0.0, 0.3);
    }
}

#[test]
fn a_walker_wades_in_swims_across_and_gets_out_where_the_bank_is_low() {
    for mut sim in odd_floors() {
        sim.pool([-40.0, 0.0, -30.0], [40.0, 3.0, 30.0]);
        sim.record::<EnteredWater>();
        sim.record::<LeftWater>();
        sim.record::<WentUnder>();
        // What lies beyond: a bank of this height above the water, a beach or stairs.
        let cases = lanes(5.0, [0.0, 0.3, 0.55, 1.2, -1.0, -2.0]).into_iter().map(|(x, bank)| {
            let rotation = Quat::from_rotation_x(-25.0_f32.to_radians());
            let shore = at(x, 1.5, 6.0).with_rotation(rotation);
            sim.solid(Collider::cuboid(3.0, 0.2, 14.0), shore);
            match bank {
                -1.0 => {
                    sim.ramp(vec3(x, 0.0, -3.0), 30.0, 7.0);
                    sim.block([x - 2.0, 0.0, -9.06], [x + 2.0, 3.5, -60.0]);
                }
                -2.0 => sim.stairs(vec3(x, 0.0, -3.0), 16, 0.22, 0.3, 50.0),
                _ => _ = sim.block([x - 2.0, 0.0, -6.0], [x + 2.0, 3.0 + bank, -60.0]),
            }
            (sim.player_with([x, 4.0, 10.5], Swim::default()), bank)
        });
        let cases = Vec::from_iter(cases);
        sim.press(KeyCode::KeyW);
        let first = cases[0].0;
        sim.until(3.0, |sim| sim.get::<Immersion>(first).share > 0.65);
        assert!(sim.grounded(first) && sim.motion(first).velocity.length() < 4.2);
        sim.until(4.0, |sim| sim.place(first).z < 0.0);
        assert!(sim.is_in(first, Swim::MODE) && sim.get::<SwimState>(first).at_surface);
        assert_near!(sim.motion(first).velocity.length(), 3.0, 0.05);
        assert_near!(eye_height(&sim, first), 3.25, 0.06);
        sim.run(5.5);
        for (walker, bank) in cases {
            let is_out = sim.grounded(walker) && sim.feet(walker) > 2.99;
            assert_eq!(is_out, bank < 1.0, "{bank} {}", sim.place(walker));
            assert_eq!(
                sim.recorded::<EnteredWater>().iter().filter(|it| it.entity == walker).count(),
                1
            );
            let left = sim.recorded::<LeftWater>().iter().filter(|it| it.entity == walker).count();
            assert_eq!(left, usize::from(is_out), "{bank}");
        }
        assert_eq!(sim.recorded::<WentUnder>(), []);
    }
}

#[test]
fn a_swimmer_dives_where_it_looks_and_floats_back_up() {
    for mut sim in odd_floors() {
        let water = sim.pool([-40.0, 0.0, -30.0], [40.0, 8.0, 30.0]);
        let swimmer = sim.player_with([0.0, 6.6, 0.0], Swim::default());
        let plain = sim.player(5.0, 6.6, 0.0);
        sim.record::<WentUnder>();
        sim.record::<Surfaced>();
        sim.press(KeyCode::KeyW);
        sim.turn_mouse(0.0, -15.0);
        sim.run(1.5);
        assert!(eye_height(&sim, swimmer) > 8.1 && sim.grounded(plain));
        sim.turn_mouse(0.0, -35.0);
        sim.run(1.5);
        let look = sim.get::<Gaze>(swimmer).ray().direction;
        assert_near!(degrees_between(sim.motion(swimmer).velocity, *look), 0.0, 5.0);
        assert_eq!(
            Vec::from_iter(sim.recorded::<WentUnder>().iter().map(|it| (it.entity, it.water))),
            [(swimmer, water)]
        );
        sim.release(KeyCode::KeyW);
        sim.run(6.0);
        assert_near!(eye_height(&sim, swimmer), 8.25, 0.02);
        assert_eq!(sim.recorded::<Surfaced>().len(), 1);

        sim.press(KeyCode::ControlLeft);
        sim.run(3.0);
        assert!(sim.feet(swimmer) < 0.05 && !sim.motion(swimmer).crouching);
        sim.release(KeyCode::ControlLeft);
        sim.press(KeyCode::Space);
        let eyes = sim.watch(3.5, |sim| eye_height(sim, swimmer));
        assert_near!(largest(eyes), 8.28, 0.08);

        sim.record::<LeftWater>();
        sim.despawn(water);
        sim.run(2.0);
        assert!(sim.grounded(swimmer) && sim.recorded::<LeftWater>().len() == 1);
    }
}

#[test]
fn swimmers_and_props_go_with_a_current_and_with_the_waters_parent() {
    for mut sim in odd_stages() {
        let velocity = vec3(0.0, 0.0, -4.0);
        let riders = lanes(40.0, 0..3).into_iter().map(|(x, case)| {
            let parent = sim.platform([1.0; 3], at(x, -10.0, 0.0), velocity * f32::from(case == 1));
            let current = velocity * f32::from(case == 0);
            let water = WaterVolume { current, ..WaterVolume::pool(vec3(20.0, 6.0, 80.0)) };
            sim.spawn((water, at(0.0, 7.0, 0.0), ChildOf(parent)));
            if case == 2 {
                sim.move_by_hand(parent, velocity);
            }
            let prop = sim.prop(Collider::cuboid(1.0, 0.4, 1.0), 200.0, at(x + 4.0, 0.0, 0.0));
            [sim.player_with([x, -1.0, 0.0], Swim::default()), prop]
        });
        let riders = Vec::from_iter(riders.flatten());
        sim.run(5.0);
        let tracks = sim.track(1.0);
        for (index, rider) in riders.iter().enumerate() {
            let last = tracks[rider].moves().last().unwrap() / sim.tick_length();
            assert_near!(last.distance(velocity), 0.0, 0.06, "{index}");
        }
    }
}
