//! Items, and the requests that move them and carry them out.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Effect, Fate, Happened, InRound, Player, Usable};
use crate::level::Cover;

/// One item. It carries its name and value, since a client's database may differ from the server's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Unique in its round.
    pub serial: u32,
    /// The id of its kind.
    pub kind: String,
    /// What the player reads.
    pub name: String,
    /// What it adds to the total.
    pub value: u32,
}

/// What a player or a container holds.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stock {
    /// The items, in the order in which they came.
    pub items: Vec<Item>,
    /// How many there is room for.
    pub capacity: usize,
}

impl Stock {
    /// What all its items are worth.
    pub fn value(&self) -> u32 {
        self.items.iter().map(|item| item.value).sum()
    }

    /// Whether there is no room for another.
    pub fn is_full(&self) -> bool {
        self.items.len() >= self.capacity
    }

    fn hand_over(&mut self, serial: u32, to: &mut Self) -> Result<(), Denial> {
        let index = self.items.iter().position(|item| item.serial == serial).ok_or(Denial::Gone)?;
        if to.is_full() {
            return Err(Denial::Full);
        }
        to.items.push(self.items.remove(index));
        Ok(())
    }
}

/// Something that holds a [`Stock`] for any player.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Container {
    /// Unique in its round. Requests name this, so they can't reach into another round.
    pub id: u32,
    /// It is the bag of a player who left, rather than a crate.
    pub is_bag: bool,
}

/// The way off the planet.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exit;

/// What a player can ask for, apart from their controls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are a container's id and an item's serial")]
pub enum Request {
    /// Move an item from a container to the player.
    Take { container: u32, item: u32 },
    /// Move an item from the player to a container.
    Put { container: u32, item: u32 },
    /// Leave by the exit.
    Extract,
}

/// A player makes a [`Request`].
#[derive(Message, Clone, Copy, Debug)]
pub struct Asked {
    /// Who asks.
    pub player: Entity,
    /// For what.
    pub request: Request,
}

/// Why a request was turned down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum Denial {
    #[error("That is out of reach.")]
    OutOfReach,
    #[error("That item is gone.")]
    Gone,
    #[error("There is no room. Move something out first.")]
    Full,
    #[error("You are out of this round.")]
    NotPlaying,
}

#[derive(SystemParam)]
pub(super) struct Targets<'w, 's> {
    containers: Query<
        'w,
        's,
        (&'static Container, &'static Usable, &'static InRound, &'static mut Stock),
        Without<Player>,
    >,
    exits: Query<'w, 's, (&'static Usable, &'static InRound), With<Exit>>,
    cover: Cover<'w, 's>,
}

impl Targets<'_, '_> {
    fn container(&mut self, id: u32, round: &InRound, eye: Vec3) -> Result<Mut<'_, Stock>, Denial> {
        let found = self.containers.iter_mut().find(|found| found.0.id == id && found.2 == round);
        let in_reach = found.filter(|found| found.1.is_in_reach(eye, &self.cover));
        in_reach.map(|found| found.3).ok_or(Denial::OutOfReach)
    }

    fn exit(&self, round: &InRound, eye: Vec3) -> Result<(), Denial> {
        let mut exits = self.exits.iter();
        let is_in_reach = exits.any(|exit| exit.1 == round && exit.0.is_in_reach(eye, &self.cover));
        is_in_reach.then_some(()).ok_or(Denial::OutOfReach)
    }
}

pub(super) fn answer_requests(
    mut asked: MessageReader<Asked>,
    mut players: Query<(&Player, &Gaze, &InRound, &mut Fate, &mut Stock)>,
    mut targets: Targets,
    mut effects: MessageWriter<Happened>,
) {
    for &Asked { player, request } in asked.read() {
        let Ok((&Player { seat }, gaze, round, mut fate, mut own)) = players.get_mut(player) else {
            continue;
        };
        let outcome = match request {
            _ if *fate != Fate::Alive => Err(Denial::NotPlaying),
            Request::Take { container, item } => targets
                .container(container, round, gaze.eye)
                .and_then(|mut stock| stock.hand_over(item, &mut own)),
            Request::Put { container, item } => targets
                .container(container, round, gaze.eye)
                .and_then(|mut stock| own.hand_over(item, &mut stock)),
            Request::Extract => {
                targets.exit(round, gaze.eye).map(|()| *fate = Fate::Extracted(own.value()))
            }
        };
        if let Err(denial) = outcome {
            effects.write(Effect::Denied { seat, denial }.in_round(round.0));
        }
    }
}
