//! Answers what guests ask.

use bevy::prelude::*;
use lightyear::prelude::*;

use super::{
    Settings,
    gate::Guest,
    lobby::{Lobby, Member},
    play,
};
use crate::{
    net::protocol::{LobbyRequest, Refusal, Talk, ToClient, ToServer},
    rules::{Asked, Roster},
};

pub(super) fn serve(
    mut guests: Query<(
        Entity,
        &mut Guest,
        &mut MessageReceiver<ToServer>,
        &mut MessageSender<ToClient>,
    )>,
    settings: Res<Settings>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let rate = settings.requests_per_second;
    for (link, mut guest, mut receiver, mut sender) in &mut guests {
        guest.allowance = (guest.allowance + rate * time.delta_secs()).min(2.0 * rate);
        for request in receiver.receive() {
            let is_allowed = guest.allowance >= 1.0;
            if is_allowed {
                guest.allowance -= 1.0;
                let member = Member { link, name: guest.name.clone(), player: None };
                commands.queue(move |world: &mut World| {
                    if let Err(refusal) = answer(world, member, request)
                        && let Some(mut sender) = world.get_mut::<MessageSender<ToClient>>(link)
                    {
                        sender.send::<Talk>(ToClient::Refused(refusal));
                    }
                });
            } else if !guest.is_warned {
                sender.send::<Talk>(ToClient::Refused(Refusal::TooFast));
            }
            guest.is_warned = !is_allowed;
        }
    }
}

fn answer(world: &mut World, asker: Member, request: ToServer) -> Result<(), Refusal> {
    let link = asker.link;
    let request = match request {
        ToServer::Lobby(request) => request,
        ToServer::Play(request) => {
            let member = world.resource::<Lobby>().members().find(|member| member.link == link);
            if let Some(player) = member.ok_or(Refusal::NotInRoom)?.player {
                world.write_message(Asked { player, request });
            }
            return Ok(());
        }
    };
    world.resource_scope(|world, mut lobby: Mut<Lobby>| {
        match request {
            LobbyRequest::Create(name) => lobby.create(&name, asker)?,
            LobbyRequest::Join(name) => lobby.join(&name, asker)?,
            LobbyRequest::Start => play::start(world, lobby.room_to_start(link)?),
            LobbyRequest::Return => play::withdraw(world, lobby.room_of(link)?, link),
            LobbyRequest::Leave => {
                play::withdraw(world, lobby.room_of(link)?, link);
                lobby.leave(link);
            }
        }
        Ok(())
    })
}

pub(super) fn drop_guest(
    removed: On<Remove, Guest>,
    guests: Query<&Guest>,
    mut commands: Commands,
) {
    if let Ok(guest) = guests.get(removed.entity) {
        info!("\"{}\" left the server", guest.name);
    }
    let asker = Member { link: removed.entity, name: String::new(), player: None };
    // It is no fault if they were in no room.
    commands
        .queue(|world: &mut World| _ = answer(world, asker, ToServer::Lobby(LobbyRequest::Leave)));
}

pub(super) fn show_lobby(
    mut lobby: ResMut<Lobby>,
    mut guests: Query<(Entity, Ref<Guest>, &mut MessageSender<ToClient>)>,
    rosters: Query<&Roster>,
) {
    let mut is_changed = lobby.is_changed();
    for room in &mut lobby.bypass_change_detection().rooms {
        let roster = room.round.and_then(|round| rosters.get(round).ok());
        let is_playing = roster.is_some_and(|roster| !roster.is_over());
        if let Some(roster) = roster.filter(|_| room.is_playing && !is_playing) {
            info!("room \"{}\" ended its round with a total of {}", room.name, roster.total());
        }
        is_changed |= std::mem::replace(&mut room.is_playing, is_playing) != is_playing;
    }
    for (link, guest, mut sender) in &mut guests {
        if is_changed || guest.is_added() {
            sender.send::<Talk>(ToClient::Lobby(lobby.view(link)));
        }
    }
}
