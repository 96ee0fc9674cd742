//! The route of `--film`: once round the garden and over to the dune, as a bystander sees it.

use std::path::PathBuf;

use avian3d::prelude::*;
use bevy::{
    input::keyboard::KeyCode::{KeyH, KeyW, ShiftLeft, Space},
    prelude::*,
};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::{Tour, player};

use crate::{
    game::planetoids::{ACROSS, DUNE, GARDEN, along},
    route::{is_below, player_has, stands_on},
};

pub fn plan(folder: PathBuf) -> Tour {
    let mut tour = Tour::new(folder);
    let top = ACROSS.cross(along()).normalize();
    tour.wait(0.5).tap(KeyH).tap(KeyH).then(move |world| {
        if let Some(mut state) = player(world).and_then(|it| world.get_mut::<WalkerState>(it)) {
            state.teleport_facing(GARDEN.center() + top * (GARDEN.radius + 0.95), along());
        }
        if let Some(camera) = world.query::<(Entity, &CameraOf)>().iter(world).next() {
            world.despawn(camera.0);
        }
        let middle = GARDEN.center() + along() * 3.6;
        let pose = Transform::from_translation(middle + ACROSS * 17.0).looking_at(middle, top);
        world.spawn((Camera3d::default(), pose));
    });
    let is_under = player_has(move |it: &Position| (it.0 - GARDEN.center()).dot(top) < -4.0);
    tour.wait(1.0).film().hold(ShiftLeft).hold(KeyW).until("the underside", 5.0, is_under);
    tour.until("the dune overhead", 5.0, is_below(DUNE.center(), DUNE.radius)).hold(Space);
    tour.release(KeyW).until("the dune", 3.0, stands_on(DUNE.name)).release(Space);
    tour.hold(KeyW).wait(1.6).release(KeyW).wait(0.5).cut();
    tour
}
