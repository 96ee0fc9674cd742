//! The extraction game's server, with full rooms of bots that play over loopback.

use std::{net::Ipv4Addr, time::Instant};

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use lightyear::{
    link::{LinkReceiveSystems, LinkSystems},
    prelude::*,
};
use planetwalk_extraction::{
    bot::Bot,
    headless,
    level::Level,
    net::{
        ROOM_SIZE,
        client::{self, Matchmaking, Ticket},
        server::{self, Settings},
    },
    rules::TICK,
};

use crate::{race::Timings, zombies::items};

const TIMED_TICKS: u32 = 20 * 64;
/// What UDP and IPv4 add to a packet.
const HEADER_BYTES: usize = 28;

/// What a server costs.
pub struct ServerLoad {
    /// Its ticks.
    pub ticks: Timings,
    /// The bytes a second that the busiest client gets.
    pub down: f64,
    /// The bytes a second that the busiest client sends.
    pub up: f64,
}

/// The bytes that have come in over a link.
#[derive(Component)]
struct Received(usize);

fn count_bytes(app: &mut App) {
    let count = |mut links: Query<(&mut Link, &mut Received)>| {
        for (mut link, mut received) in &mut links {
            for packet in link.recv.drain().collect::<Vec<_>>() {
                received.0 += packet.len() + HEADER_BYTES;
                link.recv.push_raw(packet);
            }
        }
    };
    app.add_systems(
        PreUpdate,
        count.after(LinkReceiveSystems::BufferToLink).in_set(LinkSystems::Receive),
    );
}

fn busiest(apps: &mut [App]) -> f64 {
    let most = |app: &mut App| {
        app.world_mut().query::<&Received>().iter(app.world()).map(|bytes| bytes.0).max()
    };
    apps.iter_mut().filter_map(most).max().unwrap_or(0) as f64 / (TICK * TIMED_TICKS).as_secs_f64()
}

/// Times a server over the first 20 s of this many rounds.
pub fn time_server(rooms: usize) -> Result<ServerLoad, String> {
    let settings = Settings { address: (Ipv4Addr::LOCALHOST, 0).into(), seed: 1, ..default() };
    let (server, address) =
        server::app(settings, items(), Level::ruins()).map_err(|error| error.to_string())?;
    let clients = (0..rooms * ROOM_SIZE).map(|index| {
        let mut app = headless::app(Level::ruins(), |app| _ = app.add_plugins(client::plugin));
        client::connect(app.world_mut(), Ticket::new(address, format!("Bot {index}")));
        app.insert_resource(Matchmaking::new(
            format!("Room {}", index / ROOM_SIZE),
            Some(ROOM_SIZE),
        ));
        app
    });
    let mut apps: Vec<App> = [server].into_iter().chain(clients).collect();
    apps.iter_mut().for_each(headless::tick_by_tick);
    apps.iter_mut().for_each(count_bytes);
    for _ in 0..3 * 64 {
        apps.iter_mut().for_each(App::update);
    }
    for (index, world) in apps.iter_mut().map(App::world_mut).enumerate() {
        for link in world.query_filtered::<Entity, With<Link>>().iter(world).collect::<Vec<_>>() {
            world.entity_mut(link).insert(Received(0));
        }
        if index > 0 {
            let player = world.query_filtered::<Entity, With<Walker>>().single(world);
            world.entity_mut(player.map_err(|_| "a client is not playing")?).insert(Bot::default());
        }
    }

    let (server, clients) = apps.split_at_mut(1);
    let tick = |_| {
        clients.iter_mut().for_each(App::update);
        let start = Instant::now();
        server[0].update();
        start.elapsed().as_secs_f64()
    };
    let ticks = Timings::new((0..TIMED_TICKS).map(tick).collect());
    Ok(ServerLoad { ticks, down: busiest(clients), up: busiest(server) })
}
