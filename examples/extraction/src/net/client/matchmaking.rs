//! Gets a client into a room, and the room started, without a menu.

use bevy::prelude::*;

use super::Connection;
use crate::net::{LobbyRequest, Refusal};

/// While this is there, the client creates or joins the room. It is removed when that is done or
/// refused.
#[derive(Resource, Clone, Debug)]
pub struct Matchmaking {
    room: String,
    pub(crate) players: Option<usize>,
    has_asked: bool,
}

impl Matchmaking {
    /// If `players` is given, the room's owner starts as soon as it has that many.
    pub fn new(room: impl Into<String>, players: Option<usize>) -> Self {
        Self { room: room.into(), players, has_asked: false }
    }
}

pub(super) fn find_room(
    mut plan: If<ResMut<Matchmaking>>,
    mut connection: ResMut<Connection>,
    mut commands: Commands,
) {
    let Some(lobby) = &connection.lobby else {
        return;
    };
    let (request, is_done) = match (&lobby.room, &connection.refusal) {
        // Someone else was quicker to create the room, or to leave it.
        (None, Some(Refusal::RoomNameTaken(_))) => {
            (Some(LobbyRequest::Join(plan.room.clone())), false)
        }
        (None, Some(Refusal::UnknownRoom(_))) => {
            (Some(LobbyRequest::Create(plan.room.clone())), false)
        }
        (None, Some(_)) => (None, true),
        (None, None) => ((!plan.has_asked).then(|| LobbyRequest::Join(plan.room.clone())), false),
        (Some(room), _) => match plan.players {
            Some(players) if !room.is_playing => {
                let is_due = room.is_owner && room.members.len() >= players;
                (is_due.then_some(LobbyRequest::Start), is_due)
            }
            _ => (None, true),
        },
    };
    if let Some(request) = request {
        plan.has_asked = true;
        connection.ask(request);
    }
    if is_done {
        commands.remove_resource::<Matchmaking>();
    }
}
