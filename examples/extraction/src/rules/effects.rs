//! What the rules tell the players, and what zombies hear.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Denial;

/// Something to show or play once. Players are named by their seat.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants say what their fields are")]
pub enum Effect {
    /// A player fired from this muzzle.
    Shot { seat: u8, muzzle: Vec3 },
    /// A shot that flew along this direction hit a zombie.
    Blood { at: Vec3, direction: Vec3 },
    /// A shot hit a surface with this normal.
    Impact { at: Vec3, normal: Vec3 },
    /// A stone came down.
    Clatter { at: Vec3 },
    /// A zombie took up a chase.
    Growl { at: Vec3 },
    /// A zombie struck a player.
    Hurt { seat: u8 },
    /// A player's request was turned down.
    Denied { seat: u8, denial: Denial },
}

/// An [`Effect`] has happened.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct Happened {
    /// Its round, or `None` if a server told of it.
    pub round: Option<Entity>,
    /// What it was.
    pub effect: Effect,
}

impl Effect {
    pub(super) fn in_round(self, round: Entity) -> Happened {
        Happened { round: Some(round), effect: self }
    }
}

/// Draws the zombies of a round that are within `range` metres, and are not chasing anyone.
#[derive(Event)]
pub(super) struct Noise {
    pub round: Entity,
    pub at: Vec3,
    pub range: f32,
}
