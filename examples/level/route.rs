//! The route of `--tour`: the ramp, the pool, the ladder and the moon.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::{Tour, player};

/// A place above the planet, as `site` in `planet.py` counts them.
fn site(right: f32, ahead: f32, height: f32) -> Vec3 {
    const RADIUS: f32 = 20.0;
    let turn = Quat::from_rotation_z(-right / RADIUS) * Quat::from_rotation_x(-ahead / RADIUS);
    turn * Vec3::Y * (RADIUS + height)
}

fn motion(world: &mut World) -> Option<WalkerMotion> {
    player(world).and_then(|player| world.get(player)).copied()
}

fn stands_on(name: &'static str) -> impl Fn(&mut World) -> bool {
    move |world| {
        let ground = motion(world).and_then(|motion| motion.ground);
        ground.and_then(|it| world.get::<Name>(it.collider)).is_some_and(|it| it.as_str() == name)
    }
}

fn is_in(mode: WalkMode) -> impl Fn(&mut World) -> bool {
    move |world| motion(world).is_some_and(|motion| motion.mode == Some(mode))
}

fn put_at(place: Vec3) -> impl Fn(&mut World) {
    move |world| {
        world.query::<&mut WalkerState>().iter_mut(world).for_each(|mut it| it.teleport(place))
    }
}

pub fn plan(folder: PathBuf) -> Tour {
    let mut tour = Tour::new(folder);
    tour.until("load the level", 600.0, stands_on("Planet"))
        .pitch_to(0.1)
        .wait(0.5)
        .picture("start");
    tour.walk_to("reach the ramp", site(8.0, 1.0, 0.0));
    tour.head_for("step on the ramp", site(8.0, 12.0, 0.0), stands_on("Ramp"));
    tour.hold(KeyCode::KeyW).wait(1.0).release(KeyCode::KeyW).wait(1.0);
    tour.until("stay on the ramp", 0.1, stands_on("Ramp")).pitch_to(-0.5).picture("ramp");

    tour.then(put_at(site(-8.0, 0.0, 1.0))).wait(0.5);
    tour.head_for("swim", site(-8.0, 9.0, 0.0), is_in(Swim::MODE));
    tour.wait(1.5).pitch_to(-0.5).picture("pool");

    tour.then(put_at(site(0.0, 7.0, 1.0))).wait(0.5);
    tour.head_for("take the ladder", site(0.0, 12.0, 0.0), is_in(Climb::MODE));
    tour.hold(KeyCode::KeyW).wait(0.8).picture("ladder");
    tour.until("reach the top", 6.0, stands_on("Tower")).wait(0.2).release(KeyCode::KeyW).wait(0.3);
    tour.hold(KeyCode::Space).wait(0.45).release(KeyCode::Space);
    tour.until("land on the moon", 8.0, stands_on("Moon")).wait(1.5).pitch_to(0.3).picture("moon");
    tour
}
