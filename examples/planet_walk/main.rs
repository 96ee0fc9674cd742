//! A small planet to walk round, with all the plugins at work. F1 opens the inspector.

mod game;
mod route;

use std::path::PathBuf;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::Tour;

const USAGE: &str = "\
Usage: planet_walk [--tuning FILE] [--tour DIR]

  --tuning FILE  The tuning file to load and save (default: tuning.ron)
  --tour DIR     Play a scripted route, save its pictures in DIR, and exit";

#[derive(Default)]
struct Options {
    tuning: Option<PathBuf>,
    tour: Option<PathBuf>,
}

fn options() -> Result<Options, String> {
    let (mut options, mut arguments) = (Options::default(), std::env::args_os().skip(1));
    while let Some(flag) = arguments.next() {
        let option = match flag.to_str() {
            Some("--tuning") => &mut options.tuning,
            Some("--tour") => &mut options.tour,
            _ => return Err(format!("unknown argument {}", flag.display())),
        };
        *option = Some(arguments.next().ok_or(format!("{} needs a path", flag.display()))?.into());
    }
    if let Some(folder) = &options.tour {
        std::fs::create_dir_all(folder)
            .map_err(|error| format!("{}: {error}", folder.display()))?;
    }
    Ok(options)
}

fn main() -> AppExit {
    if std::env::args_os().any(|argument| argument == "--help" || argument == "-h") {
        println!("{USAGE}");
        return AppExit::Success;
    }
    let options = match options() {
        Ok(options) => options,
        Err(error) => {
            eprintln!("planet_walk: {error}\n\n{USAGE}");
            return AppExit::from_code(2);
        }
    };
    // The route is made for the game's own values, so a tour looks for a file among its pictures.
    let given = options.tuning.or(options.tour.as_ref().map(|folder| folder.join("tuning.ron")));
    // A path on the command line is from the working folder, even before there is such a file.
    let tuning =
        given.and_then(|path| std::path::absolute(path).ok()).unwrap_or("tuning.ron".into());

    let mut app = App::new();
    if let Some(folder) = options.tour {
        app.add_plugins(Tour::default_plugins());
        route::plan(folder).install(&mut app);
    } else {
        let window = Window { title: "planet_walk".into(), ..default() };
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
    ))
    .run()
}
