//! Loot the ruins of a dark planet and get out past the zombies, alone or with up to three others.

use std::{error::Error, io::IsTerminal, net::SocketAddr, path::PathBuf};

use bevy::{log::tracing_subscriber, prelude::*};
use clap::Parser;
use planetwalk_extraction::{
    autoplay::{self, Failure},
    interrupt::{INTERRUPTED, Interrupt},
    items::{Items, find_assets},
    level::Level,
    net::{
        ROOM_SIZE, checked_name,
        client::{Matchmaking, Ticket, random_name},
        parse_address,
        server::{self, Settings},
    },
    rules::Fate,
};

/// Loot the ruins of a dark planet and get out past the zombies. With no options it opens the menu.
#[derive(Parser)]
#[command(name = "extraction", version)]
struct Options {
    /// Run a dedicated server that listens on HOST:PORT [default: 127.0.0.1:5888]
    #[arg(long, value_name = "ADDR", value_parser = parse_address, num_args = 0..=1, default_missing_value = "")]
    #[arg(conflicts_with_all = ["join", "autoplay", "name"])]
    server: Option<SocketAddr>,
    /// Connect to the server at HOST:PORT
    #[arg(long, value_name = "ADDR", value_parser = parse_address, conflicts_with = "seed")]
    join: Option<SocketAddr>,
    /// Join this room, or create it
    #[arg(long, value_name = "NAME", value_parser = checked_name, requires = "join")]
    room: Option<String>,
    /// As the room's owner, start when it has this many players
    #[arg(long, value_name = "N", requires = "room")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=ROOM_SIZE as i64))]
    players: Option<u8>,
    /// Your name on a server
    #[arg(long, value_parser = checked_name)]
    name: Option<String>,
    /// The secret that a server and its players share. Off loopback, a server without one makes one up
    #[arg(long, env = "EXTRACTION_SECRET", hide_env_values = true)]
    secret: Option<String>,
    /// Open no window. Needs --autoplay or --server
    #[arg(long)]
    headless: bool,
    /// Let the bot play
    #[arg(long)]
    autoplay: bool,
    /// Skip the menu and play this round. On a server: its first round
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The folder with items.ron and its images
    #[arg(long, value_name = "DIR")]
    assets: Option<PathBuf>,
    /// Play a scripted game, save its pictures in DIR, and exit
    #[arg(long, value_name = "DIR")]
    #[arg(conflicts_with_all = ["server", "join", "headless", "autoplay", "seed"])]
    tour: Option<PathBuf>,
}

impl Options {
    fn ticket(&self) -> Option<Ticket> {
        let ticket = Ticket::new(self.join?, self.name.clone().unwrap_or_else(random_name));
        Some(Ticket { secret: self.secret.clone().unwrap_or_default(), ..ticket })
    }

    fn matchmaking(&self) -> Option<Matchmaking> {
        Some(Matchmaking::new(self.room.clone()?, self.players.map(usize::from)))
    }

    fn check(&self) -> Result<(), &'static str> {
        if self.headless && !self.autoplay && self.server.is_none() {
            Err("--headless needs --autoplay or --server.")
        } else if self.headless && self.join.is_some() && self.room.is_none() {
            Err("--join with --headless needs --room.")
        } else {
            Ok(())
        }
    }
}

type Outcome = Result<AppExit, Box<dyn Error>>;

fn main() -> AppExit {
    let options = Options::parse();
    let fail = |code: u8, error: &dyn std::fmt::Display| {
        eprintln!("extraction: {error}");
        AppExit::from_code(code)
    };
    if let Err(error) = options.check() {
        return fail(2, &error);
    }
    let assets = options.assets.clone().unwrap_or_else(find_assets);
    let items = match Items::load(&assets) {
        Ok(items) => items,
        Err(error) => return fail(2, &error),
    };
    if options.server.is_some() || options.headless {
        let log = tracing_subscriber::fmt().with_writer(std::io::stderr);
        // Lightyear would let any stranger's packets fill the log.
        let filter = "warn,planetwalk_extraction=info,lightyear_netcode=off,lightyear_udp=off";
        log.with_ansi(std::io::stderr().is_terminal())
            .with_target(false)
            .with_env_filter(filter)
            .init();
    }
    if options.server.is_some() || (options.headless && options.autoplay) {
        // Baked later, it would hold up a connection.
        Level::ruins().nav();
    }
    let outcome = match options.server {
        Some(address) => serve(address, &options, items),
        None if options.headless => play_headless(&options, &items),
        None => play(options, &assets, items),
    };
    outcome.unwrap_or_else(|error| match error.downcast_ref() {
        Some(Failure::Interrupted) => AppExit::from_code(INTERRUPTED),
        _ => fail(1, &error),
    })
}

fn serve(address: SocketAddr, options: &Options, items: Items) -> Outcome {
    let (secret, interrupt) = (options.secret.clone(), Interrupt::by_signals()?);
    let seed = options.seed.unwrap_or_else(|| fastrand::u64(..));
    let mut settings = Settings { address, secret, seed, ..default() };
    let made_up = settings.secure();
    let (app, address) = server::app(settings, items, Level::ruins())?;
    println!("listening on {address}");
    if let Some(secret) = made_up {
        println!("No secret was given, so it is {secret}. Players join with:");
        println!("  {}", server::command_to_join(address, &secret));
        if address.ip().is_unspecified() {
            println!("HOST is this computer's address, or its router's.");
        }
    }
    server::run(app, &interrupt);
    Ok(AppExit::Success)
}

fn play_headless(options: &Options, items: &Items) -> Outcome {
    if let (Some(ticket), Some(room)) = (options.ticket(), options.matchmaking()) {
        let roster = autoplay::online(ticket, room, &Interrupt::by_signals()?, || {
            println!("round started")
        })?;
        for score in &roster.0 {
            println!("{}: {}", score.name, verdict(score.fate));
        }
        println!("team total {}", roster.total());
    } else {
        let seed = options.seed.unwrap_or_else(|| fastrand::u64(..));
        println!("{}", verdict(autoplay::alone(items, seed)?));
    }
    Ok(AppExit::Success)
}

fn verdict(fate: Fate) -> String {
    match fate {
        Fate::Extracted(value) => format!("extracted {value}"),
        Fate::Dead => "died".into(),
        Fate::Alive | Fate::Left => "left".into(),
    }
}

#[cfg(feature = "window")]
fn play(options: Options, assets: &std::path::Path, items: Items) -> Outcome {
    use planetwalk_extraction::{net::client, window};

    planetwalk_scenery::explain_missing_screen("extraction");
    if let Some(folder) = options.tour {
        std::fs::create_dir_all(&folder)
            .map_err(|error| format!("{}: {error}", folder.display()))?;
        let mut app = window::app(planetwalk_scenery::tour::Tour::default_plugins(), assets, items);
        window::tour::install(&mut app, folder);
        return Ok(app.run());
    }
    let primary_window = Some(Window { title: "Extraction".into(), ..default() });
    let mut app = window::app(
        DefaultPlugins
            .set(WindowPlugin { primary_window, ..default() })
            .disable::<bevy::app::TerminalCtrlCHandlerPlugin>(),
        assets,
        items,
    );
    app.insert_resource(Interrupt::by_signals()?);
    app.insert_resource(window::SoloSettings { seed: options.seed, autoplay: options.autoplay });
    let mut form = app.world_mut().resource_mut::<window::Form>();
    form.name = options.name.clone().unwrap_or_else(random_name);
    form.secret = options.secret.clone().unwrap_or_default();
    if let Some(ticket) = options.ticket() {
        form.address = ticket.address.to_string();
        if let Some(room) = options.matchmaking() {
            app.insert_resource(room);
        }
        app.add_systems(PostStartup, move |world: &mut World| {
            client::connect(world, ticket.clone())
        });
    } else if options.autoplay || options.seed.is_some() {
        app.add_systems(PostStartup, window::start_solo);
    }
    Ok(app.run())
}

#[cfg(not(feature = "window"))]
fn play(_: Options, _: &std::path::Path, _: Items) -> Outcome {
    Err("This build has no window. Use --server, or --headless --autoplay.".into())
}
