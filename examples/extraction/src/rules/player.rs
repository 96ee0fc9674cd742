//! A player, and the controls by which a person, a bot or a client drives one.

use avian3d::prelude::*;
use bevy::{
    ecs::entity::{EntityMapper, MapEntities},
    prelude::*,
};
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Health, InRound, Stock, effects::Noise};
use crate::level;

/// Players, stones and the dead touch only the level. A client could not predict a bump into
/// something that it sees in the past.
pub(super) const GHOST: CollisionLayers = CollisionLayers::from_bits(1 << 1, level::LAYER.0);
/// How far a running player's steps are heard, in metres.
const STEP_NOISE: f32 = 7.0;

/// A player.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    /// Their place in the round's [`Roster`](super::Roster).
    pub seat: u8,
}

/// How a player's round is going.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    /// Still on the planet.
    #[default]
    Alive,
    /// Killed, with all that they carried lost.
    Dead,
    /// Out, with items of this value.
    Extracted(u32),
    /// Gone from the game.
    Left,
}

/// All that a player asks for in one tick. Any value is safe: the numbers are bounded by their
/// types, and a look that is not finite counts as zero.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub struct Controls {
    /// To the right and forward, where 127 is full speed.
    pub movement: [i8; 2],
    /// Where they look. It is no change, so a lost packet loses no turn.
    pub look: Look,
    /// To the right, where 127 is the full lean.
    pub lean: i8,
    /// Run.
    pub run: bool,
    /// Crouch.
    pub crouch: bool,
    /// A press of jump.
    pub jump: bool,
    /// The trigger is held.
    pub fire: bool,
    /// Throw a stone with this many notches of curl to the right.
    pub throw: Option<i8>,
    /// The flashlight is on.
    pub flashlight: bool,
}

impl MapEntities for Controls {
    fn map_entities<E: EntityMapper>(&mut self, _: &mut E) {}
}

impl Controls {
    /// Controls that walk and look as a walker is asked to, and do nothing else.
    pub fn walking(intent: &WalkIntent, look: Look) -> Self {
        let [right, forward, lean] =
            (intent.movement.extend(intent.lean) * 127.0).round().as_i8vec3().to_array();
        let WalkIntent { run, crouch, jump, .. } = *intent;
        Self { movement: [right, forward], look, lean, run, crouch, jump, ..default() }
    }

    fn intent(&self) -> WalkIntent {
        let share = |steps: i8| f32::from(steps) / 127.0;
        let Self { run, crouch, jump, .. } = *self;
        let (movement, lean) = (self.movement.map(share).into(), share(self.lean));
        WalkIntent { movement, lean, run, crouch, jump, ..default() }
    }
}

/// What moves a player. A client gives it to its own player too, in order to predict it.
pub fn player_body() -> impl Bundle {
    let walker = Walker {
        walk_speed: 3.2,
        run_speed: 5.4,
        crouch_speed: 1.7,
        jump_height: 0.55,
        ..default()
    };
    // A wall at the shoulder would otherwise tilt the aim.
    let lean =
        LeanSettings { manual_angle: 25.0_f32.to_radians(), obstacle_angle: 0.0, ..default() };
    (walker, lean, GaitSettings { run_factor: 1.7, ..default() }, GHOST, Controls::default())
}

pub(super) fn obey_controls(mut players: Query<(&Controls, &Fate, &mut WalkIntent, &mut Look)>) {
    for (controls, fate, mut intent, mut look) in &mut players {
        if *fate == Fate::Alive {
            (*intent, *look) = (controls.intent(), controls.look.normalized());
        } else {
            *intent = WalkIntent { crouch: *fate == Fate::Dead, ..default() };
        }
    }
}

pub(super) fn kill_players(mut players: Query<(&Health, &mut Fate, &mut Stock), With<InRound>>) {
    for (health, mut fate, mut stock) in &mut players {
        if health.0 == 0 && *fate == Fate::Alive {
            *fate = Fate::Dead;
            stock.items.clear();
        }
    }
}

pub(super) fn stamp(
    step: On<Footstep>,
    players: Query<(&Gait, &InRound), With<Player>>,
    mut commands: Commands,
) {
    if let Ok((gait, &InRound(round))) = players.get(step.entity)
        && gait.pace > 1.5
    {
        commands.trigger(Noise { round, at: step.ground.point, range: STEP_NOISE });
    }
}
