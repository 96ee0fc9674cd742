//! A sun, two planets and a moon on rails, and a ship to fly between them with its path drawn.
//!
//! `--tour DIR` flies to the moon by itself, and saves its pictures in DIR.

mod game;
mod route;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::Tour;

fn main() -> AppExit {
    let mut app = App::new();
    match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => _ = app.add_plugins(DefaultPlugins),
        [flag, folder] if flag == "--tour" => {
            if let Err(error) = std::fs::create_dir_all(folder) {
                eprintln!("solar_system: {}: {error}", folder.display());
                return AppExit::from_code(2);
            }
            app.add_plugins(Tour::default_plugins());
            route::plan(folder.into()).install(&mut app);
        }
        _ => {
            eprintln!("Usage: solar_system [--tour DIR]");
            return AppExit::from_code(2);
        }
    }
    app.add_plugins((PhysicsPlugins::default(), PlanetWalkPlugins::default(), game::plugin)).run()
}
