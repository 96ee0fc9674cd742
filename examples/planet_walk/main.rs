//! A small planet to walk round, with all the plugins at work. F1 opens the inspector.

#[cfg(target_arch = "wasm32")]
mod browser;
mod film;
mod game;
mod route;

use std::path::PathBuf;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use clap::Parser;
use planetwalk_scenery::{explain_missing_screen, tour::Tour};

/// A small planet to walk round, with all the plugins at work. F1 opens the inspector.
#[derive(Default, Parser)]
#[command(name = "planet_walk", version)]
struct Options {
    /// The tuning file to load and save [default: tuning.ron]
    #[arg(long, value_name = "FILE")]
    tuning: Option<PathBuf>,
    /// Play a scripted route, save its pictures in DIR, and exit
    #[arg(long, value_name = "DIR")]
    tour: Option<PathBuf>,
    /// Save the frames of a short film in DIR, and exit
    #[arg(long, value_name = "DIR", conflicts_with = "tour")]
    film: Option<PathBuf>,
}

fn main() -> AppExit {
    let options = if cfg!(target_arch = "wasm32") { Options::default() } else { Options::parse() };
    let plan = if options.film.is_some() { film::plan } else { route::plan };
    let pictures = options.tour.or(options.film);
    if let Some(folder) = &pictures
        && let Err(error) = std::fs::create_dir_all(folder)
    {
        eprintln!("planet_walk: {}: {error}", folder.display());
        return AppExit::from_code(2);
    }
    explain_missing_screen("planet_walk");
    // The route is made for the game's own values, so a tour looks for a file among its pictures.
    let given = options.tuning.or(pictures.as_ref().map(|folder| folder.join("tuning.ron")));
    // A path on the command line is from the working folder, even before there is such a file.
    let tuning =
        given.and_then(|path| std::path::absolute(path).ok()).unwrap_or("tuning.ron".into());

    let mut app = App::new();
    if let Some(folder) = pictures {
        app.add_plugins(Tour::default_plugins());
        plan(folder).install(&mut app);
    } else {
        let window = Window {
            title: "planet_walk".into(),
            canvas: Some("#game".into()),
            fit_canvas_to_parent: true,
            ..default()
        };
        app.add_plugins(
            DefaultPlugins
                .set(WindowPlugin { primary_window: Some(window), ..default() })
                .set(AssetPlugin { watch_for_changes_override: Some(false), ..default() }),
        );
    }
    app.add_plugins((
        PhysicsPlugins::default(),
        PlanetWalkPlugins::default(),
        TuningPlugin::new(tuning),
        InspectorPlugin,
        game::plugin,
        #[cfg(target_arch = "wasm32")]
        browser::plugin,
    ))
    .run()
}
