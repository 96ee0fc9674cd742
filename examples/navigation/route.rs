//! The route of `--tour`: the flock comes through the gate, and then up to the roof.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::{Tour, player};

use crate::planet::{ROOF, site};

/// Whether the first of the flock is within so many metres.
fn is_within(metres: f32) -> impl Fn(&mut World) -> bool {
    move |world| {
        world
            .query::<&NavigatorState>()
            .iter(world)
            .any(|it| it.remaining().is_some_and(|left| left < metres))
    }
}

pub fn plan(folder: PathBuf) -> Tour {
    let mut tour = Tour::new(folder);
    tour.wait(0.2).pitch_to(-0.9).until("come to the gate", 30.0, is_within(11.0)).picture("gate");
    tour.until("arrive", 10.0, is_within(2.0)).wait(2.0).picture("arrived");
    tour.then(|world| {
        let roof = site(ROOF.0.x, ROOF.0.y);
        if let Some(mut state) =
            player(world).and_then(|player| world.get_mut::<WalkerState>(player))
        {
            state.teleport_facing(roof * (Vec3::Y * (ROOF.1 + 1.0)), *roof.left());
        }
    });
    tour.wait(0.5).pitch_to(-0.7).until("climb the stairs", 15.0, is_within(5.0)).picture("stairs");
    tour.until("reach the roof", 10.0, is_within(2.0)).tap(KeyCode::KeyN).wait(1.5).picture("roof");
    tour
}
