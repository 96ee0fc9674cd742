//! All that is sent.

use std::any::Any;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use bevy_replicon::prelude::{AppVisibilityExt, VisibilityFilter};
use lightyear::prelude::{
    input::{
        InputConfig,
        native::{ActionState, InputPlugin},
    },
    *,
};
use serde::{Deserialize, Serialize};

use super::ROOM_SIZE;
use crate::{level::LevelPart, names, rules::*};

const LONGEST_NAME: usize = 20;

/// Carries every message, reliably and in order.
pub(super) struct Talk;

/// The first messages. They are registered first and never change, so that any two versions of the
/// game can tell each other that they differ.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Greeting {
    /// From the server.
    Server { version: String },
    /// From the client.
    Client { version: String, name: String },
}

/// The other side's version, fit for a terminal.
pub(super) fn shown_version(version: &str) -> String {
    version.chars().filter(char::is_ascii_graphic).take(32).collect()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum ToServer {
    Lobby(LobbyRequest),
    Play(Request),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum ToClient {
    Lobby(LobbyView),
    Refused(Refusal),
    Effect(Effect),
}

/// What a player can ask of the lobby.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LobbyRequest {
    /// Make a room of this name, and enter it.
    Create(String),
    /// Enter the room of this name.
    Join(String),
    /// Leave the room, and its round.
    Leave,
    /// Start a round for everyone in the room.
    Start,
    /// Go from the round back to the room.
    Return,
}

/// The lobby as one player sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LobbyView {
    /// Every room.
    pub rooms: Vec<RoomSummary>,
    /// The room that they are in.
    pub room: Option<RoomView>,
}

/// A room from outside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoomSummary {
    /// Its name.
    pub name: String,
    /// How many are in it.
    pub members: usize,
    /// Whether its round is under way.
    pub is_playing: bool,
}

/// A room from inside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoomView {
    /// Its name.
    pub name: String,
    /// Everyone in it, in the order in which they came. The first is its owner.
    pub members: Vec<String>,
    /// Whether the one who sees this is its owner.
    pub is_owner: bool,
    /// Whether its round is under way.
    pub is_playing: bool,
}

/// Why a player can't have what they asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum Refusal {
    #[error("The server runs version {server} of the game, and this is version {client}.")]
    OtherVersion { server: String, client: String },
    #[error("A name is 1 to {LONGEST_NAME} printable characters, in any script.")]
    BadName,
    #[error("A player called {0} is here already. Choose another name.")]
    PlayerNameTaken(String),
    #[error("There is a room called {0} already.")]
    RoomNameTaken(String),
    #[error("There is no room called {0}.")]
    UnknownRoom(String),
    #[error("The room {0} is full: it holds {ROOM_SIZE} players.")]
    RoomFull(String),
    #[error("The room {0} has started its round. Try again when that is over.")]
    RoomStarted(String),
    #[error("The server has no space for another room.")]
    TooManyRooms,
    #[error("Leave your room first.")]
    AlreadyInRoom,
    #[error("You are not in a room.")]
    NotInRoom,
    #[error("Only the room's owner can start.")]
    NotOwner,
    #[error("Too many requests. Wait a moment.")]
    TooFast,
    #[error("No server answers, or the secret is wrong. The address was {0}.")]
    NoServer(String),
    #[error("The connection to the server was lost.")]
    ServerLost,
    #[error("The server has stopped.")]
    ServerStopped,
}

/// The name of a player or a room as it is shown, if it can be one.
pub fn checked_name(name: &str) -> Result<String, Refusal> {
    names::tidied(name, LONGEST_NAME).ok_or(Refusal::BadName)
}

/// Put on a player, this names the one client that gets their walker's state, in order to predict
/// it. The others see only a [`Place`] and a [`Posture`].
#[derive(Component, Clone, Copy)]
#[component(immutable)]
pub(super) struct PrivateTo(pub Entity);

impl VisibilityFilter for PrivateTo {
    type ClientComponent = RemoteId;
    type Scope = (WalkerState, Position, Rotation, LinearVelocity, Gun, Stock);

    fn is_visible(&self, client: Entity, _: Option<&RemoteId>) -> bool {
        client == self.0
    }
}

pub(super) fn plugin(app: &mut App) {
    let reliable = ReliableSettings::default();
    app.add_channel::<Talk>(ChannelSettings {
        mode: ChannelMode::OrderedReliable(reliable),
        ..default()
    })
    .add_direction(NetworkDirection::Bidirectional);
    app.register_message::<Greeting>().add_direction(NetworkDirection::Bidirectional);
    app.register_message::<ToServer>().add_direction(NetworkDirection::ClientToServer);
    app.register_message::<ToClient>().add_direction(NetworkDirection::ServerToClient);
    let config = InputConfig { lag_compensation: true, send_interval: TICK, ..default() };
    app.add_plugins(InputPlugin::<Controls> { config })
        .add_systems(FixedUpdate, take_controls.before(RuleSystems::Decide));

    app.component::<LevelPart>().replicate();
    app.component::<Roster>().replicate();
    app.component::<Player>().replicate();
    app.component::<Fate>().replicate();
    app.component::<Health>().replicate();
    app.component::<Stock>().replicate();
    app.component::<Container>().replicate();
    app.component::<Usable>().replicate();
    app.component::<Exit>().replicate();
    app.component::<Zombie>().replicate();
    app.component::<Stone>().replicate();

    app.component::<Place>().replicate().add_interpolation_with(Place::between);
    app.component::<Posture>().replicate().add_interpolation_with(Posture::between);
    app.component::<Playing>().replicate().add_interpolation_with(Playing::between);

    list_rollback_state(&mut SharedState(app));
    app.component::<Gun>().replicate().predict();
}

/// Replicates and predicts what the library says that a player's client needs.
struct SharedState<'a>(&'a mut App);

impl RollbackList for SharedState<'_> {
    fn roll_back<T: RollbackState>(&mut self, _: RollbackRole) {}

    fn replicate<T: ReplicatedState>(&mut self, role: RollbackRole) {
        if role == RollbackRole::Shared {
            self.0
                .component::<T>()
                .replicate_filtered::<With<Player>>()
                .predict()
                .with_rollback_condition(|a, b| is_mispredicted(a, b));
        }
    }
}

/// All state is restored together, but a difference counts only once it shows in the pose or the
/// velocity: two kinds of computer may round differently.
fn is_mispredicted(a: &dyn Any, b: &dyn Any) -> bool {
    fn differ<T: Any>(a: &dyn Any, b: &dyn Any, by: fn(&T, &T) -> bool) -> bool {
        a.downcast_ref().zip(b.downcast_ref()).is_some_and(|(a, b)| by(a, b))
    }
    differ::<Position>(a, b, |a, b| a.distance(b.0) > 0.002)
        || differ::<Rotation>(a, b, |a, b| a.0.angle_between(b.0) > 0.005)
        || differ::<LinearVelocity>(a, b, |a, b| a.distance(b.0) > 0.05)
}

/// Only a server has this filter.
pub(super) fn keep_state_private(app: &mut App) {
    app.add_visibility_filter::<PrivateTo>();
}

/// Lightyear has put this tick's controls there: from a client, or in a rollback from the past.
fn take_controls(mut players: Query<(&ActionState<Controls>, &mut Controls)>) {
    for (input, mut controls) in &mut players {
        *controls = input.0;
    }
}
