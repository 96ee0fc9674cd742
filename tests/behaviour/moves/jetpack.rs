//! The jetpack.

use crate::support::{harness::*, scenes::*};

fn in_space(mut sim: Sim) -> (Sim, Entity) {
    sim.insert_resource(Gravity::ZERO);
    let flier = sim.player_with([0.0, 0.0, 0.0], Jetpack::default());
    sim.run(0.2);
    (sim, flier)
}

fn velocity(sim: &Sim, flier: Entity) -> Vec3 {
    sim.stage.rotation.inverse() * sim.motion(flier).world_velocity
}

#[test]
fn thrust_adds_up_along_three_axes_and_turning_changes_no_velocity() {
    for (mut sim, flier) in odd_stages().map(in_space) {
        for (key, seconds) in [
            (KeyCode::KeyW, 2.0),
            (KeyCode::KeyD, 1.0),
            (KeyCode::Space, 1.0),
            (KeyCode::ControlLeft, 2.0),
        ] {
            sim.press(key);
            sim.run(seconds);
            sim.release(key);
        }
        sim.run(0.1);
        let before = velocity(&sim, flier);
        assert_near!(before.distance(vec3(8.0, -8.0, -16.0)), 0.0, 0.4);
        sim.press(KeyCode::KeyE);
        sim.watch(2.0, |sim| sim.turn_mouse(1.0, 2.0));
        assert_near!(velocity(&sim, flier).distance(before), 0.0, 1e-3);
        assert_eq!(sim.get::<Lean>(flier).total(), 0.0);
    }
}

#[test]
fn pitch_and_roll_are_free_under_gravity_and_even_in_every_frame() {
    for fps in [50.0, 144.0] {
        let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
        let flier = sim.player_with([0.0, 0.0, 0.0], Jetpack::default());
        let camera = sim.camera(flier);
        sim.insert(camera, Comfort { bob: 0.0, ..default() });
        sim.turn_mouse(30.0, 0.0);
        sim.press(KeyCode::KeyX);
        sim.run(1.0);
        for (pitch, key, axis) in
            [(120.0, KeyCode::KeyP, Vec3::X), (0.0, KeyCode::KeyE, Vec3::NEG_Z)]
        {
            sim.press(key);
            let frame = |sim: &mut Sim| {
                sim.turn_mouse(0.0, pitch / fps as f32);
                sim.drawn(camera).rotation
            };
            sim.watch(1.0, frame);
            let rate = if pitch == 0.0 { 100.0_f32 } else { pitch };
            for pair in sim.watch(3.0, frame).windows(2) {
                let turn = pair[0].inverse() * pair[1];
                let turn = turn.xyz() * 2.0 * turn.w.signum() * fps as f32;
                assert_near!(turn.distance(axis * rate.to_radians()), 0.0, 0.05, "{fps} {pitch}");
            }
            sim.run(0.2);
        }
        assert_near!(velocity(&sim, flier).length(), 0.0, 0.01);
    }
}

#[test]
fn the_brake_matches_a_chosen_body_or_else_the_world() {
    for (mut sim, flier) in odd_stages().map(in_space) {
        let ship = sim.platform([2.0; 3], at(0.0, 0.0, -90.0), vec3(6.0, -3.0, 2.0));
        sim.insert(ship, AngularVelocity(Vec3::X));
        sim.insert(flier, BrakeTarget(ship));
        sim.press(KeyCode::KeyX);
        sim.run(0.5);
        assert_near!(velocity(&sim, flier).length(), 4.0, 0.3);
        sim.run(0.6);
        assert_near!(velocity(&sim, flier).distance(vec3(6.0, -3.0, 2.0)), 0.0, 1e-3);

        sim.remove::<BrakeTarget>(flier);
        let planet = sim.planet(sim.position(flier) + Vec3::X * 30.0, 20.0);
        sim.insert(
            planet,
            (RigidBody::Kinematic, LinearVelocity(Vec3::Z * 3.0), AngularVelocity(Vec3::Y * 0.05)),
        );
        sim.run(3.0);
        let before = sim.position_on(planet, flier);
        sim.run(1.0);
        assert_near!(sim.position_on(planet, flier).distance(before), 0.0, 0.03);
    }
}

#[test]
fn holding_jump_takes_off_and_a_tumbling_flier_comes_upright_before_it_lands() {
    for mut sim in odd_floors() {
        let flier = sim.player_with([0.0, 0.0, 0.0], Jetpack::default());
        sim.run(0.2);
        sim.tap(KeyCode::Space);
        sim.watch(1.0, |sim| assert!(!sim.is_in(flier, Jetpack::MODE)));
        sim.press(KeyCode::Space);
        sim.until(3.0, |sim| sim.feet(flier) > 12.0);
        assert_near!(sim.get::<JetpackState>(flier).thrust.length(), 8.0 + G, 0.01);
        sim.release(KeyCode::Space);
        sim.turn_mouse(40.0, 170.0);
        sim.run(0.3);
        let down = sim.staged(Vec3::NEG_Y);
        assert_near!(degrees_between(sim.up(flier), down), 10.0, 1.0);
        let mut ups = Vec::new();
        sim.until(6.0, |sim| {
            ups.push(sim.get::<GlobalTransform>(flier).up());
            sim.grounded(flier)
        });
        assert_near!(degrees_between(sim.up(flier), -down), 0.0, 1.0);
        let frame = sim.world().resource::<Time>().delta_secs();
        let rates =
            Vec::from_iter(ups.windows(2).map(|it| degrees_between(*it[0], *it[1]) / frame));
        assert_near!(largest(rates.windows(2).map(|it| (it[1] - it[0]).abs())), 0.0, 60.0);
        sim.run(0.2);
        assert_eq!(sim.motion(flier).mode, None);
    }
}

#[test]
fn a_flier_orbits_a_spinning_planet_as_a_stone_does() {
    let mut sim = Sim::at_fps(30.0);
    let planet = sim.planet(Vec3::ZERO, 10.0);
    sim.insert(planet, (RigidBody::Kinematic, AngularVelocity(Vec3::X * 0.3)));
    let flier = sim.player_with([0.0, 19.0, 0.0], Jetpack::default());
    sim.press(KeyCode::KeyX);
    sim.run(0.3);
    sim.release(KeyCode::KeyX);
    sim.run(0.1);
    let (place, motion) = (sim.position(flier), sim.motion(flier));
    let speed = (sim.sample(place).gravity.length() * place.length()).sqrt();
    let wanted = Vec3::Z.cross(place).normalize() * speed;
    sim.edit::<WalkerState>(flier).knock_back(wanted - motion.world_velocity);
    sim.watch(10.0, |sim| {
        assert_near!(sim.position(flier).length(), place.length(), 0.2);
        assert_near!(sim.position(flier).z, place.z, 2.0 * place.z.abs() + 0.1);
    });
}
