//! Lets in the clients that have the right version and a free name. Netcode has seen to the secret.

use bevy::prelude::*;
use lightyear::{
    connection::client::Disconnecting,
    prelude::{server::*, *},
};

use super::Settings;
use crate::{
    names::folded,
    net::protocol::{Greeting, Refusal, Talk, ToClient, checked_name, shown_version},
};

/// The seconds that a link has to get in. That is time enough to hear a refusal too.
const DOORSTEP_TIME: f32 = 10.0;
/// Any packet at all opens a link. Unless one has shown the secret in this many seconds, it is closed again.
const KNOCKING_TIME: f32 = 1.0;

/// A link that has not been let in. It is sent nothing of the game, and its requests are ignored.
#[derive(Component)]
pub(super) struct Stranger {
    /// It has one try for each connection.
    has_tried: bool,
    age: f32,
}

/// A link that has been let in.
#[derive(Component)]
pub(super) struct Guest {
    pub name: String,
    /// How many requests it may make now.
    pub allowance: f32,
    /// It has been told that it asks too fast.
    pub is_warned: bool,
}

pub(super) fn open_link(added: On<Add, LinkOf>, mut commands: Commands) {
    commands.entity(added.entity).insert(Stranger { has_tried: false, age: 0.0 });
}

pub(super) fn greet(added: On<Add, Connected>, mut commands: Commands) {
    // Queued, because lightyear has yet to give the link its senders.
    commands.entity(added.entity).queue_silenced(|mut link: EntityWorldMut| {
        let version = link.resource::<Settings>().version.clone();
        if let Some(mut sender) = link.get_mut::<MessageSender<Greeting>>() {
            sender.send::<Talk>(Greeting::Server { version });
        }
    });
}

pub(super) fn check_greetings(
    mut strangers: Query<
        (
            (Entity, &PeerAddr),
            &mut Stranger,
            &mut MessageReceiver<Greeting>,
            &mut MessageSender<ToClient>,
        ),
        With<ClientOf>,
    >,
    guests: Query<&Guest>,
    settings: Res<Settings>,
    mut commands: Commands,
) {
    let mut newcomers: Vec<String> = Vec::new();
    for ((link, from), mut stranger, mut receiver, mut sender) in &mut strangers {
        let Some(Greeting::Client { version, name }) = receiver.receive().next() else {
            continue;
        };
        if std::mem::replace(&mut stranger.has_tried, true) {
            continue;
        }
        let admit = || {
            if version != settings.version {
                let client = shown_version(&version);
                return Err(Refusal::OtherVersion { server: settings.version.clone(), client });
            }
            let name = checked_name(&name)?;
            let mut taken = guests.iter().map(|guest| &guest.name).chain(&newcomers);
            if taken.any(|taken| folded(taken) == folded(&name)) {
                return Err(Refusal::PlayerNameTaken(name));
            }
            Ok(name)
        };
        match admit() {
            Ok(name) => {
                info!("\"{name}\" joined from {}", from.0);
                newcomers.push(name.clone());
                let guest = Guest { name, allowance: f32::INFINITY, is_warned: false };
                commands.entity(link).remove::<Stranger>().insert((guest, ReplicationSender));
            }
            Err(refusal) => {
                info!("{} was turned away: {refusal}", from.0);
                sender.send::<Talk>(ToClient::Refused(refusal));
            }
        }
    }
}

pub(super) fn turn_away(
    mut strangers: Query<(Entity, &mut Stranger, Has<Connecting>, Has<ClientOf>)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (link, mut stranger, has_secret, is_client) in &mut strangers {
        stranger.age += time.delta_secs();
        if stranger.age < if has_secret || is_client { DOORSTEP_TIME } else { KNOCKING_TIME } {
            continue;
        }
        if is_client {
            commands.entity(link).insert(Disconnecting);
        } else {
            commands.entity(link).despawn();
        }
    }
}
