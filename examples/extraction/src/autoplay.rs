//! Has the bot play a round without a window.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{
    bot::Bot,
    headless,
    items::Items,
    level::Level,
    net::{
        Refusal,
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

/// Plays on a server until the round is over for all. `on_start` is called when it starts.
pub fn online(ticket: Ticket, room: Matchmaking, on_start: fn()) -> Result<Roster, Failure> {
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
        let is_settled = !world.contains_resource::<Matchmaking>();
        if let Some(refusal) = world.resource::<Connection>().refusal.clone().filter(|_| is_settled)
        {
            return Some(Err(refusal.into()));
        }
        let over = world.query::<&Roster>().iter(world).find(|roster| roster.is_over()).cloned();
        check_bots(world).map(|()| over).transpose()
    });
    client::disconnect(app.world_mut());
    app.update();
    outcome
}
