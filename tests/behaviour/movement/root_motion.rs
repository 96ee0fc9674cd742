//! A walker that follows a clip's travel.

use std::f32::consts::FRAC_PI_2;

use crate::{app::bad_input::*, support::harness::*};

const ACTING: WalkMode = WalkMode::new("acting", 10);

/// A quarter circle to the left in a second, with a radius of 2 m.
fn bend() -> RootCurve {
    let key = |turn: f32| RootKey { travel: 2.0 * vec2(turn.cos() - 1.0, turn.sin()), turn };
    RootCurve::new(1.0, (0..=32_u8).map(|index| key(FRAC_PI_2 * f32::from(index) / 32.0)))
}

#[test]
fn it_goes_and_turns_as_the_curve_does_and_then_walks_again() {
    for (fps, facing) in [(30.0, Facing::View), (240.0, Facing::Movement)] {
        let mut sim = Sim::flat(fps, odd_tilt());
        let walker = sim.player(0.0, 0.0, 0.0);
        sim.edit::<Walker>(walker).facing = facing;
        sim.run(0.2);
        sim.insert(walker, RootMotion::new(ACTING, bend()));
        sim.run(0.5);
        assert_eq!(sim.motion(walker).mode, Some(ACTING));
        sim.until(1.0, |sim| sim.get::<RootMotion>(walker).is_finished());
        assert_near!(sim.place(walker).distance(vec3(-2.0, STANDING, -2.0)), 0.0, 0.05);
        assert_near!(
            degrees_between(sim.motion(walker).forward, odd_tilt() * Vec3::NEG_X),
            0.0,
            0.1
        );
        sim.press(KeyCode::KeyW);
        sim.run(1.0);
        assert_near!(sim.motion(walker).velocity.length(), 5.0, 0.01);
    }
}

#[test]
fn it_laps_a_planet_at_the_curves_speed_and_still_collides_jumps_and_is_knocked() {
    let mut sim = Sim::at_fps(50.0);
    sim.stage.rotation = odd_tilt();
    sim.planet(Vec3::ZERO, 4.0);
    let walker = sim.walker(0.0, 4.0, 0.0);
    let mut lurch = RootMotion::new(ACTING, RootCurve::forward(0.5, [0.0, 0.2, 1.5]).looped());
    lurch.speed = 2.0;
    sim.run(0.2);
    sim.insert(walker, lurch.clone());
    let places = sim.watch(6.0, |sim| sim.position(walker));
    assert_near!(places.windows(2).map(|it| it[0].distance(it[1])).sum(), 36.0, 0.3);
    assert!(sim.grounded(walker));

    let mut sim = Sim::flat(50.0, odd_tilt());
    sim.block([-9.0, 0.0, -3.0], [9.0, 3.0, -4.0]);
    let walker = sim.walker(0.0, 0.0, 0.0);
    sim.insert(walker, lurch);
    sim.run(1.0);
    assert_near!(sim.place(walker).z, -2.7, 0.01);
    sim.edit::<WalkerState>(walker).knock_back(odd_tilt() * Vec3::X * 8.0);
    sim.run(0.5);
    assert_near!(sim.place(walker).x, 0.8, 0.1);
    sim.intent(walker).jump = true;
    sim.run(0.5);
    assert_near!(sim.place(walker).y, STANDING + 1.2, 0.02);
}

#[test]
fn it_is_rolled_back_bit_for_bit_and_saved() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.stairs(Vec3::NEG_Z, 3, 0.15, 0.3, 2.0);
    let walker = sim.walker(0.0, 0.0, 0.0);
    sim.insert(walker, RootMotion::new(ACTING, bend().looped()));
    sim.run(0.4);
    let snapshot = TickSnapshot::capture(sim.world(), [walker]);
    let save = ron::to_string(&WalkerSave::capture(sim.world(), walker).unwrap()).unwrap();
    let motion = sim.get::<RootMotion>(walker).clone();
    let path = sim.watch(2.0, |sim| sim.position(walker));
    snapshot.restore(sim.world_mut());
    assert_eq!(sim.watch(2.0, |sim| sim.position(walker)), path);

    sim.despawn(walker);
    let loaded = sim.spawn(Walker::default());
    ron::from_str::<WalkerSave>(&save).unwrap().restore(sim.world_mut(), loaded).unwrap();
    assert_eq!(*sim.get::<RootMotion>(loaded), motion);
    sim.run(2.0);
    assert_near!(sim.position(loaded).distance(path[path.len() - 1]), 0.0, 0.06);
}

#[test]
fn a_bad_curve_is_named_and_ignored() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let curves =
        [RootCurve::forward(0.0, [0.0, 1.0]), RootCurve::forward(1.0, [0.0, f32::NAN]), default()];
    for (curve, x) in curves.into_iter().zip([0.0, 2.0, 4.0]) {
        let walker = sim.walker(x, 0.0, 0.0);
        sim.insert(walker, RootMotion::new(ACTING, curve));
        sim.run(0.2);
        assert_one_warning(walker, "RootMotion");
        assert_near!(sim.place(walker).distance(vec3(x, STANDING, 0.0)), 0.0, 1e-3);
    }
}
