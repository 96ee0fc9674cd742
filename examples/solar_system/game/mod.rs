//! The game itself: one plugin in each file.

pub mod chart;
pub mod pilot;
pub mod player;
pub mod quick_save;
pub mod ship;
#[allow(clippy::duplicate_mod, reason = "the tests also compile the recipe by itself")]
#[path = "../../../docs/recipes/vehicle_seat.rs"]
pub mod vehicle_seat;
pub mod worlds;

use bevy::prelude::*;

pub fn plugin(app: &mut App) {
    app.add_plugins((planetwalk_scenery::SceneryPlugin, chart::plugin, quick_save::plugin))
        .add_plugins(vehicle_seat::plugin)
        // The ship is placed on a planet, so that planet must be in its place first.
        .add_systems(
            Startup,
            (worlds::spawn, worlds::launch_satellite, ship::spawn, player::spawn).chain(),
        )
        .add_systems(FixedUpdate, ship::fly)
        .add_systems(Update, (player::switch_camera, worlds::aim_sunlight, worlds::skip_time));
}
