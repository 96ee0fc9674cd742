//! The demo itself: one plugin in each file.

pub mod animals;
pub mod boat;
pub mod checklist;
pub mod controls;
pub mod crates;
pub mod dummies;
mod hud;
pub mod hull;
pub mod map;
pub mod pads;
pub mod pitch;
pub mod planetoids;
mod player;
pub mod pond;
pub mod ruins;
pub mod sea;
pub mod tasks;
mod throwing;
pub mod tower;
pub mod worlds;
pub mod yard;

use bevy::prelude::*;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        planetwalk_scenery::SceneryPlugin,
        map::plugin,
        (worlds::plugin, planetoids::plugin),
        controls::plugin,
        player::plugin,
        ruins::plugin,
        (crates::plugin, pond::plugin),
        yard::plugin,
        throwing::plugin,
        pitch::plugin,
        animals::plugin,
        dummies::plugin,
        pads::plugin,
        (sea::plugin, boat::plugin, tower::plugin, hull::plugin),
        (hud::plugin, tasks::plugin, checklist::plugin),
    ));
}
