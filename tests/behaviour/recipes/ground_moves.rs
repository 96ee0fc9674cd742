//! Dash, slide and prone.

use super::{
    code::{
        dash::{self, DASH, Dash},
        prone::{self, Prone},
        slide::{self, SLIDE, Slide},
    },
    stage::*,
};
use crate::support::harness::*;

#[test]
fn a_dash_covers_four_metres_on_the_ground_and_in_the_air_unless_a_wall_stops_it() {
    for mut sim in floors_with(dash::plugin) {
        let [runner, flier, blocked] = [[0.0; 3], [3.0, 20.0, 0.0], [6.0, 0.0, 0.0]]
            .map(|place| sim.player_with(place, Dash::default()));
        let bystander = sim.walker(9.0, 0.0, 0.0);
        sim.insert(bystander, Dash::default());
        sim.block([5.0, 0.0, -2.0], [7.0, 3.0, -2.05]);
        sim.run(0.2);
        sim.tap(KeyCode::KeyF);
        let height = sim.feet(flier);
        sim.run(0.1);
        assert!(sim.is_in(flier, DASH));
        assert_near!(sim.feet(flier), height, 0.001);
        sim.run(0.3);
        // This one is within the cooldown.
        sim.tap(KeyCode::KeyF);
        sim.run(0.5);
        for (walker, z) in [(runner, -4.0), (flier, -4.0), (blocked, -1.7), (bystander, 0.0)] {
            assert_near!(sim.place(walker).z, z, 0.01);
        }

        sim.press(KeyCode::KeyA);
        sim.tap(KeyCode::KeyF);
        sim.release(KeyCode::KeyA);
        sim.run(0.4);
        assert_near!(sim.place(runner).x, -4.0, 0.01, "it goes where the keys point");
    }
}

#[test]
fn a_dash_follows_a_small_planet_and_replays_exactly() {
    for (mut sim, planet) in planets_with(dash::plugin, 4.0) {
        let player = sim.player_with([0.0, 2.0, 0.0], Dash::default());
        sim.tick();
        sim.tap(KeyCode::KeyF);
        let (radius, snapshot) =
            (sim.gap(player, planet), TickSnapshot::capture(sim.world(), [player]));
        sim.until(0.3, |sim| !sim.is_in(player, DASH));
        assert_near!(sim.gap(player, planet), radius, 0.25, "a straight line would end 1 m higher");
        sim.run(1.5);
        let end = sim.position(player);
        assert!(sim.grounded(player) && sim.place(player).z < -2.0);
        snapshot.replay(sim.world_mut(), 100);
        assert_near!(sim.position(player).distance(end), 0.0, 1e-4);
    }
}

#[test]
fn a_run_slides_seven_metres_under_a_bar_and_a_walk_only_crouches() {
    for mut sim in floors_with(slide::plugin) {
        let player = sim.player_with([0.0; 3], Slide);
        sim.press(KeyCode::KeyW);
        sim.run(0.4);
        sim.press(KeyCode::ControlLeft);
        sim.watch(0.3, |sim| assert!(!sim.is_in(player, SLIDE)));
        sim.release(KeyCode::ControlLeft);
        sim.press(KeyCode::ShiftLeft);
        sim.run(0.6);

        let start = sim.place(player).z;
        sim.block([-2.0, 0.8, start - 3.0], [2.0, 3.0, start - 4.0]);
        sim.press(KeyCode::ControlLeft);
        sim.until(0.1, |sim| sim.is_in(player, SLIDE));
        sim.record::<Footstep>();
        sim.until(1.5, |sim| !sim.is_in(player, SLIDE));
        assert_near!(start - sim.place(player).z, 7.0, 0.4);
        assert!(sim.recorded::<Footstep>().is_empty());
    }
}

#[test]
fn a_slide_downhill_speeds_up() {
    for mut sim in stages_with(slide::plugin) {
        sim.ramp(Vec3::ZERO, 30.0, 60.0);
        let player = sim.player_with([0.0, 26.1, -45.0], Slide);
        sim.run(0.3);
        sim.press(KeyCode::KeyS);
        sim.press(KeyCode::ShiftLeft);
        sim.run(0.5);
        let running = sim.motion(player).velocity.length();
        sim.press(KeyCode::ControlLeft);
        sim.run(3.0);
        assert!(sim.is_in(player, SLIDE));
        assert!(sim.motion(player).velocity.length() > running + 0.5);
    }
}

#[test]
fn a_prone_player_crawls_through_a_gap_and_gets_up_only_beyond_it() {
    for mut sim in floors_with(prone::plugin) {
        sim.block([-2.0, 0.7, -1.0], [2.0, 3.0, -3.0]);
        let player = sim.player_with([0.0; 3], Prone::default());
        let eye = |sim: &Sim| sim.on_stage(sim.get::<Gaze>(player).eye).y;
        sim.record::<Jumped>();
        // Long enough for the walker to rest.
        sim.run(2.0);
        sim.tap(KeyCode::KeyZ);
        for key in [KeyCode::KeyW, KeyCode::ShiftLeft, KeyCode::Space] {
            sim.press(key);
        }
        sim.run(1.5);
        sim.tap(KeyCode::KeyZ);
        sim.run(0.2);
        assert_near!(sim.motion(player).velocity.length(), 1.25, 0.01);
        assert!(eye(&sim) < 0.6 && sim.recorded::<Jumped>().is_empty());

        sim.until(2.0, |sim| sim.place(player).z < -3.5);
        sim.tap(KeyCode::KeyZ);
        sim.run(1.0);
        assert_near!(sim.motion(player).velocity.length(), 8.0, 0.01);
        assert_near!(eye(&sim), 1.65, 0.1);
    }
}
