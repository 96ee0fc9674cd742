//! Plays one step of the tutorial in a window and takes its picture, for `scripts/tutorial`.

use std::{env, fs};

use bevy::winit::WinitPlugin;
use planetwalk_scenery::tour::Tour;

use super::steps::*;
use crate::support::harness::*;

#[test]
#[ignore = "scripts/tutorial runs it, once for each step"]
fn take_picture() {
    let (Ok(step), Some(folder)) =
        (env::var("PLANETWALK_TUTORIAL_STEP"), env::var_os("PLANETWALK_TUTORIAL_FOLDER"))
    else {
        return;
    };
    let step = step.parse().unwrap();
    // The game reads and writes files in its working folder.
    env::set_current_dir(&folder).unwrap();
    fs::write("tuning.ron", if step == 7 { TUNING } else { "" }).unwrap();

    let mut app = App::new();
    app.add_plugins(Tour::default_plugins().set(WinitPlugin { run_on_any_thread: true }))
        .add_plugins((PhysicsPlugins::default(), PlanetWalkPlugins::default(), game_after(step)));
    let mut tour = Tour::new(folder.into());
    tour.wait(0.1).until("load", 300.0, is_loaded);
    play(&mut tour, step);
    tour.picture(&step.to_string());
    tour.install(&mut app);
    assert_eq!(app.run(), AppExit::Success);
}

fn play(tour: &mut Tour, step: usize) {
    match step {
        1 => tour.wait(3.0),
        2 => tour.wait(2.0).pitch_to(-0.4).wait(1.0),
        3 => tour.wait(2.0).pitch_to(-0.45).hold(KeyCode::KeyW).hold(KeyCode::KeyD).wait(0.7),
        4 => tour.wait(1.0).pitch_to(-0.15).wait(1.0),
        5 => await_enemy(tour.pitch_to(-0.25), 4.0),
        6 => throw(tour, 8.5).wait(0.15),
        7 => tour.pitch_to(-0.2).hold(KeyCode::Space).wait(0.6).tap(KeyCode::F1),
        _ => {
            knock_out(tour, "2 to go").wait(0.5).tap(KeyCode::F5);
            tour.until("be caught", 30.0, |world| score(world) == "3 to go").tap(KeyCode::F9);
            knock_out(knock_out(tour, "1 to go"), "You win!");
            tour.hold(KeyCode::KeyW).wait(0.8).release(KeyCode::KeyW).pitch_to(-0.4).wait(1.5)
        }
    };
}

fn await_enemy(tour: &mut Tour, metres: f32) -> &mut Tour {
    tour.until("meet an enemy", 120.0, move |world| {
        nearest_enemy(world).is_some_and(|(_, distance)| distance < metres)
    })
}

fn throw(tour: &mut Tour, metres: f32) -> &mut Tour {
    tour.until("aim", 120.0, move |world| {
        nearest_enemy(world).is_some_and(|(enemy, distance)| {
            distance < 10.0 && aim_at(world, enemy) < 0.03 && distance < metres
        })
    })
    .tap(MouseButton::Left)
}

fn knock_out<'a>(tour: &'a mut Tour, expected: &'static str) -> &'a mut Tour {
    throw(tour, 6.0).until(expected, 3.0, move |world| score(world) == expected)
}
