//! Which page is open. That follows from the state of the game, so it can't fall out of step.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{
    level::Cover,
    net::{RoomSummary, RoomView, client::Connection},
    rules::*,
    window::{
        Own,
        hands::{BACK, Devices, MENU, PACK, USE},
    },
};

/// The page over the game, with all that it shows. Any page stops walking and looking, and frees the
/// cursor. The world goes on behind it.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub enum Page {
    /// Play alone, host or join.
    #[default]
    Menu,
    /// Waiting for a server.
    Connecting,
    /// A server's rooms.
    Lobby(Vec<RoomSummary>),
    /// The room that the player is in.
    Room(RoomView),
    /// No page: the player is playing.
    Game,
    /// The controls, and a way out of the round.
    Pause,
    /// The player's pack, and the container that is open beside it.
    Inventory(Stock, Option<(Container, Stock)>),
    /// How the round went for the player, and for all.
    Results(Fate, Roster),
}

/// What the player has opened during a round.
#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub(super) enum Opened {
    #[default]
    Nothing,
    Pause,
    Pack,
    Container(Entity),
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Page>().init_resource::<Opened>();
}

pub(super) fn open_and_close(
    player: Option<Single<(Entity, &Prompt, &Gaze, &Fate), With<Own>>>,
    usables: Query<(&Usable, Has<Exit>)>,
    (devices, cover): (Devices, Cover),
    mut opened: ResMut<Opened>,
    mut asked: MessageWriter<Asked>,
) {
    let Some((player, prompt, gaze, Fate::Alive)) = player.map(Single::into_inner) else {
        *opened = Opened::Nothing;
        return;
    };
    let is_near = |container| {
        usables.get(container).is_ok_and(|(usable, _)| usable.is_in_reach(gaze.eye, &cover))
    };
    let used = prompt.0.filter(|_| devices.just_pressed(USE));
    let is_closing = [USE, PACK, MENU, BACK].into_iter().any(|key| devices.just_pressed(key));
    *opened = match (*opened, used) {
        (Opened::Nothing, Some(exit)) if matches!(usables.get(exit), Ok((_, true))) => {
            asked.write(Asked { player, request: Request::Extract });
            Opened::Nothing
        }
        (Opened::Nothing, Some(container)) => Opened::Container(container),
        (Opened::Nothing, _) if devices.just_pressed(PACK) => Opened::Pack,
        (Opened::Nothing, _) if devices.just_pressed(MENU) => Opened::Pause,
        (Opened::Container(container), _) if !is_near(container) => Opened::Nothing,
        _ if is_closing => Opened::Nothing,
        (opened, _) => opened,
    };
}

pub(super) fn turn(
    player: Option<Single<(&Fate, &Stock), With<Own>>>,
    containers: Query<(&Container, &Stock)>,
    rosters: Query<&Roster>,
    (connection, opened): (Res<Connection>, Res<Opened>),
    mut page: ResMut<Page>,
    (mut blocks, mut cursor): (ResMut<InputBlocks>, ResMut<CursorCapture>),
) {
    let next = match (player.map(Single::into_inner), &connection.lobby) {
        (Some((Fate::Alive, pack)), _) => match *opened {
            Opened::Nothing => Page::Game,
            Opened::Pause => Page::Pause,
            Opened::Pack => Page::Inventory(pack.clone(), None),
            Opened::Container(open) => {
                let open = containers.get(open).ok();
                Page::Inventory(pack.clone(), open.map(|(open, stock)| (*open, stock.clone())))
            }
        },
        (Some((&fate, _)), _) => Page::Results(fate, rosters.single().cloned().unwrap_or_default()),
        (None, Some(lobby)) => {
            lobby.room.clone().map_or_else(|| Page::Lobby(lobby.rooms.clone()), Page::Room)
        }
        (None, None) if connection.is_open() => Page::Connecting,
        // A solo round's player is adopted a frame after it starts.
        (None, None) if !rosters.is_empty() => return,
        (None, None) => Page::Menu,
    };
    blocks.set("page", next != Page::Game);
    if page.set_if_neq(next) && *page == Page::Game {
        // The Esc that opened a page has released it.
        *cursor = CursorCapture::Captured;
    }
}
