//! What the buttons do.

use bevy::{prelude::*, ui_widgets::Activate};

use super::{Form, notice::Notice, page::Opened};
use crate::{
    net::{LobbyRequest, client::Connection},
    rules::{Asked, Request},
    window::{Own, session},
};

#[derive(Component, Clone)]
pub(super) enum Choice {
    Solo,
    Host,
    Join,
    Quit,
    ToMenu,
    Close,
    CreateRoom,
    JoinRoom,
    Lobby(LobbyRequest),
    Play(Request),
    Nothing,
}

pub(super) fn plugin(app: &mut App) {
    app.add_observer(|pressed: On<Activate>, choices: Query<&Choice>, mut commands: Commands| {
        if let Ok(choice) = choices.get(pressed.entity).cloned() {
            commands.queue(|world: &mut World| {
                let fault = choose(world, choice).err();
                world.resource_mut::<Notice>().show(fault.unwrap_or_default());
            });
        }
    });
}

fn choose(world: &mut World, choice: Choice) -> Result<(), String> {
    let room = world.resource::<Form>().room.clone();
    match choice {
        Choice::Solo => session::start_solo(world),
        Choice::Host => session::host(world)?,
        Choice::Join => session::join(world)?,
        Choice::Quit => _ = world.write_message(AppExit::Success),
        Choice::ToMenu => session::leave(world),
        Choice::Close => *world.resource_mut::<Opened>() = Opened::Nothing,
        Choice::CreateRoom => world.resource_mut::<Connection>().ask(LobbyRequest::Create(room)),
        Choice::JoinRoom => world.resource_mut::<Connection>().ask(LobbyRequest::Join(room)),
        Choice::Lobby(request) => world.resource_mut::<Connection>().ask(request),
        Choice::Play(request) => {
            if let Ok(player) = world.query_filtered::<Entity, With<Own>>().single(world) {
                world.write_message(Asked { player, request });
            }
        }
        Choice::Nothing => {}
    }
    Ok(())
}
