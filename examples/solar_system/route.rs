//! The route of `--tour`: into the ship, to the moon, and out again.

use std::path::PathBuf;

use avian3d::prelude::*;
use bevy::{
    input::{
        ButtonState,
        keyboard::KeyCode::{KeyF, KeyM, KeyT, KeyW, Space},
    },
    prelude::*,
};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::{Control, Tour, player};

use crate::game::{
    pilot::keys_to_land,
    player::SEAT,
    ship::{Ship, THRUST_KEYS},
    worlds::{MOON_RADIUS, Worlds},
};

pub fn plan(folder: PathBuf) -> Tour {
    let mut tour = Tour::new(folder);
    tour.wait(1.0).look_for(in_ship(vec3(0.0, 1.5, 0.0))).picture("pad");
    walk(&mut tour, "walk to the seat", SEAT);
    tour.picture("hold").tap(KeyF).hold(Space).wait(0.8).hold(KeyW).wait(1.7).release(Space);
    tour.release(KeyW).wait(0.7).picture("lift_off").tap(KeyM).picture("map").tap(KeyM);
    approach(&mut tour, 22.0);
    tour.picture("approach");
    approach(&mut tour, 0.25);
    tour.wait(3.0).picture("landed").tap(KeyF).wait(0.5);
    walk(&mut tour, "walk out", vec3(-0.5, 0.0, 9.0));
    tour.until("stand on the moon", 8.0, |world| {
        let ground = player(world).and_then(|player| world.get::<WalkerMotion>(player)?.ground);
        ground.is_some_and(|ground| ground.body == world.resource::<Worlds>().moon)
    });
    tour.look_for(in_ship(vec3(0.0, 1.5, 0.0)))
        .picture("moon")
        .tap(KeyT)
        .wait(1.0)
        .picture("later");
    tour
}

fn in_ship(point: Vec3) -> impl Fn(&mut World) -> Vec3 + Copy {
    move |world| {
        let ship = world.query_filtered::<&Transform, With<Ship>>().single(world);
        ship.map_or(point, |ship| *ship * point)
    }
}

fn walk(tour: &mut Tour, name: &str, to: Vec3) {
    let goal = in_ship(to);
    tour.look_for(in_ship(to.with_y(1.5))).hold(KeyW).until(name, 12.0, move |world| {
        let goal = goal(world);
        let pose = player(world).and_then(|player| world.get::<Transform>(player));
        pose.is_some_and(|pose| (goal - pose.translation).dot(*pose.forward()) < 0.6)
    });
    tour.release(KeyW).wait(0.3);
}

fn approach(tour: &mut Tour, height: f32) {
    tour.until("reach the moon", 90.0, move |world| {
        let moon = world.resource::<Worlds>().moon;
        for (key, is_held) in keys_to_land(world, moon, MOON_RADIUS) {
            let state = if is_held { ButtonState::Pressed } else { ButtonState::Released };
            key.send(world, state, Entity::PLACEHOLDER);
        }
        let center = world.get::<Position>(moon).map_or(Vec3::ZERO, |center| center.0);
        in_ship(Vec3::ZERO)(world).distance(center) < MOON_RADIUS + height
    });
    THRUST_KEYS.as_flattened().iter().for_each(|key| _ = tour.release(*key));
}
