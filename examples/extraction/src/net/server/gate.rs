//! Lets in the clients that have the right version, the secret and a free name.

use bevy::prelude::*;
use lightyear::{
    connection::client::Disconnecting,
    netcode::generate_key,
    prelude::{server::*, *},
};

use super::Settings;
use crate::net::protocol::{Greeting, Refusal, Talk, ToClient, checked_name, proof};

/// The seconds that a link has to get in. That is time enough to hear a refusal too.
const DOORSTEP_TIME: f32 = 10.0;

/// A link that has not been let in. It is sent nothing of the game, and its requests are ignored.
#[derive(Component)]
pub(super) struct Stranger {
    /// It has one try for each connection.
    nonce: Option<[u8; 32]>,
    seconds_left: f32,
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
    commands.entity(added.entity).insert(Stranger { nonce: None, seconds_left: DOORSTEP_TIME });
}

pub(super) fn challenge(added: On<Add, Connected>, mut commands: Commands) {
    // Queued, because lightyear has yet to give the link its senders.
    commands.entity(added.entity).queue_silenced(|mut link: EntityWorldMut| {
        let (version, nonce) = (link.resource::<Settings>().version.clone(), generate_key());
        if let Some(mut stranger) = link.get_mut::<Stranger>() {
            stranger.nonce = Some(nonce);
        }
        if let Some(mut sender) = link.get_mut::<MessageSender<Greeting>>() {
            sender.send::<Talk>(Greeting::Challenge { version, nonce });
        }
    });
}

pub(super) fn check_answers(
    mut strangers: Query<
        (Entity, &mut Stranger, &mut MessageReceiver<Greeting>, &mut MessageSender<ToClient>),
        With<ClientOf>,
    >,
    guests: Query<&Guest>,
    settings: Res<Settings>,
    mut commands: Commands,
) {
    let mut newcomers: Vec<String> = Vec::new();
    for (link, mut stranger, mut receiver, mut sender) in &mut strangers {
        let Some(Greeting::Answer { version, name, proof: given }) = receiver.receive().next()
        else {
            continue;
        };
        let Some(nonce) = stranger.nonce.take() else {
            continue;
        };
        let admit = || {
            if version != settings.version {
                let client = version.chars().take(32).collect();
                return Err(Refusal::OtherVersion { server: settings.version.clone(), client });
            }
            // This comparison takes the same time wherever the two differ.
            if settings.secret.as_ref().is_some_and(|secret| proof(secret, &nonce) != given) {
                return Err(Refusal::WrongSecret);
            }
            let name = checked_name(&name)?;
            let mut taken = guests.iter().map(|guest| &guest.name).chain(&newcomers);
            if taken.any(|taken| taken.eq_ignore_ascii_case(&name)) {
                return Err(Refusal::PlayerNameTaken(name));
            }
            Ok(name)
        };
        match admit() {
            Ok(name) => {
                newcomers.push(name.clone());
                let guest = Guest { name, allowance: f32::INFINITY, is_warned: false };
                commands.entity(link).remove::<Stranger>().insert((guest, ReplicationSender));
            }
            Err(refusal) => sender.send::<Talk>(ToClient::Refused(refusal)),
        }
    }
}

pub(super) fn turn_away(
    mut strangers: Query<(Entity, &mut Stranger, Has<ClientOf>)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (link, mut stranger, is_client) in &mut strangers {
        stranger.seconds_left -= time.delta_secs();
        if stranger.seconds_left < 0.0 && is_client {
            commands.entity(link).insert(Disconnecting);
        } else if stranger.seconds_left < 0.0 {
            commands.entity(link).despawn();
        }
    }
}
