//! Has the bot play a round without a window.

use std::net::SocketAddr;

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{
    bot::Bot,
    headless,
    interrupt::Interrupt,
    items::Items,
    level::Level,
    net::{
        Refusal, RoomView,
        client::{self, Connection, Matchmaking, Ticket},
    },
    rules::{Fate, Player, Roster, RoundPlan},
};

/// Why a round was not played to its end.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The bot could not get where it wanted.
    #[error("The bot is stuck at {0}.")]
    Stuck(Vec3),
    /// The server said no, or is gone.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The player asked to stop.
    #[error("Interrupted.")]
    Interrupted,
}

fn check_bots(world: &mut World) -> Result<(), Failure> {
    let stuck = world.query::<(&Bot, &Gaze)>().iter(world).find(|(bot, _)| bot.is_stuck());
    stuck.map_or(Ok(()), |(_, gaze)| Err(Failure::Stuck(gaze.eye)))
}

/// Plays alone, as fast as the computer can.
pub fn alone(items: &Items, seed: u64) -> Result<Fate, Failure> {
    let (mut app, players) = headless::round(items, &RoundPlan::solo(seed));
    let player = players[0];
    app.world_mut().entity_mut(player).insert(Bot::default());
    while app.world().get(player) == Some(&Fate::Alive) {
        app.update();
        check_bots(app.world_mut())?;
    }
    Ok(app.world().get(player).copied().unwrap_or(Fate::Left))
}

/// What a client without a window waits for, unless it is playing.
fn awaited(world: &mut World, server: SocketAddr, players: Option<usize>) -> Option<String> {
    if let Ok(fate) = world.query_filtered::<&Fate, With<Bot>>().single(world) {
        return (*fate != Fate::Alive).then(|| "the others to end the round".to_owned());
    }
    let Some(lobby) = &world.resource::<Connection>().lobby else {
        return Some(format!("the server at {server}"));
    };
    let RoomView { name, members, is_owner, .. } =
        lobby.room.as_ref().filter(|it| !it.is_playing)?;
    match players {
        _ if !is_owner => Some(format!("\"{}\" to start room \"{name}\"", members.first()?)),
        Some(players) => (members.len() < players)
            .then(|| format!("{players} players in room \"{name}\", which has {}", members.len())),
        None => Some(format!(
            "a start in room \"{name}\", which as its owner it only gives with --players"
        )),
    }
}

/// Plays on a server until the round is over for all, and logs what it waits for. `on_start` is called when
/// it starts.
pub fn online(
    ticket: Ticket,
    room: Matchmaking,
    interrupt: &Interrupt,
    on_start: fn(),
) -> Result<Roster, Failure> {
    let (server, players, mut said) = (ticket.address, room.players, None);
    let enlist = move |player: Single<Entity, (With<Player>, With<Walker>, Without<Bot>)>,
                       mut commands: Commands| {
        commands.entity(*player).insert(Bot::default());
        on_start();
    };
    let mut app = headless::app(Level::ruins(), |app| {
        app.add_plugins(client::plugin).insert_resource(room).add_systems(Update, enlist);
    });
    client::connect(app.world_mut(), ticket);
    let outcome = headless::run_until(&mut app, |world| {
        if interrupt.is_raised() {
            return Some(Err(Failure::Interrupted));
        }
        let is_settled = !world.contains_resource::<Matchmaking>();
        if let Some(refusal) = world.resource::<Connection>().refusal.clone().filter(|_| is_settled)
        {
            return Some(Err(refusal.into()));
        }
        let over = world.query::<&Roster>().iter(world).find(|roster| roster.is_over()).cloned();
        if let Some(awaited) =
            awaited(world, server, players).filter(|it| over.is_none() && Some(it) != said.as_ref())
        {
            info!("waiting for {}", said.insert(awaited));
        }
        check_bots(world).map(|()| over).transpose()
    });
    client::disconnect(app.world_mut());
    app.update();
    outcome
}
