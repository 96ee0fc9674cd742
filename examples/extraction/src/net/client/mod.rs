//! A client. It opens no port until [`connect`] is called.

mod matchmaking;
mod prediction;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use bevy::prelude::*;
use lightyear::{
    connection::client::DisconnectedReason,
    prelude::{client::*, *},
};

pub use matchmaking::Matchmaking;

use super::{
    TIMEOUT, VERSION,
    protocol::{self, Greeting, LobbyRequest, LobbyView, Refusal, Talk, ToClient, ToServer},
    secret,
};
use crate::rules::{Asked, Happened, TICK};

/// All that a client needs to get into a server.
#[derive(Clone, Debug)]
pub struct Ticket {
    /// Where the server is.
    pub address: SocketAddr,
    /// The player's name.
    pub name: String,
    /// The server's secret, if it has one.
    pub secret: String,
    /// The version that the client claims.
    pub version: String,
}

impl Ticket {
    /// A ticket of this version, with no secret.
    pub fn new(address: SocketAddr, name: impl Into<String>) -> Self {
        Self { address, name: name.into(), secret: String::new(), version: VERSION.into() }
    }
}

/// A name that nobody else is likely to have.
pub fn random_name() -> String {
    format!("Scout {}", fastrand::u32(10_000..100_000))
}

/// How the client stands with its server.
#[derive(Resource, Default)]
pub struct Connection {
    /// The link, and the ticket that it was opened with.
    link: Option<(Entity, Ticket)>,
    has_answered: bool,
    outbox: Vec<LobbyRequest>,
    /// The lobby, from when the server lets the client in.
    pub lobby: Option<LobbyView>,
    /// The latest thing that went wrong. The next request clears it.
    pub refusal: Option<Refusal>,
}

impl Connection {
    /// Whether the client is with a server, or on its way there.
    pub fn is_open(&self) -> bool {
        self.link.is_some()
    }

    /// Sends a request.
    pub fn ask(&mut self, request: LobbyRequest) {
        self.refusal = None;
        self.outbox.push(request);
    }
}

/// Makes an app that has the rules a client too.
pub fn plugin(app: &mut App) {
    // Lightyear reports a server of another version as an error, which would be a panic.
    app.set_error_handler(bevy::ecs::error::warn)
        .add_plugins((ClientPlugins { tick_duration: TICK }, protocol::plugin, prediction::plugin))
        .init_resource::<Connection>()
        .add_systems(Update, (listen, matchmaking::find_room, speak, notice_loss).chain())
        .add_systems(Last, close_links);
}

/// Starts to connect. [`Connection`] tells how that goes.
pub fn connect(world: &mut World, ticket: Ticket) {
    disconnect(world);
    let server_addr = ticket.address;
    let authentication = Authentication::Manual {
        server_addr,
        client_id: fastrand::u64(..),
        private_key: secret::key_of(&ticket.secret),
        protocol_id: 0,
    };
    // A token that expires would shut out a player whose clock is wrong.
    let netcode =
        NetcodeConfig { client_timeout_secs: TIMEOUT, token_expire_secs: -1, ..default() };
    let Ok(netcode) = NetcodeClient::new(authentication, netcode) else {
        world.resource_mut::<Connection>().refusal =
            Some(Refusal::NoServer(server_addr.to_string()));
        return;
    };
    let own = match server_addr.ip() {
        own if own.is_loopback() => own,
        server if server.is_ipv4() => Ipv4Addr::UNSPECIFIED.into(),
        _ => Ipv6Addr::UNSPECIFIED.into(),
    };
    let own = LocalAddr(SocketAddr::new(own, 0));
    let entity = world.spawn((netcode, UdpIo::default(), own, ReplicationReceiver)).id();
    world.trigger(Connect { entity });
    world.flush();
    world.insert_resource(Connection { link: Some((entity, ticket)), ..default() });
}

/// A link that gets one more frame to say goodbye in.
#[derive(Component)]
struct Closing;

/// Leaves the server, and despawns all that came from it.
pub fn disconnect(world: &mut World) {
    let connection = std::mem::take(&mut *world.resource_mut::<Connection>());
    if let Some((entity, _)) = connection.link {
        world.trigger(Disconnect { entity });
        world.entity_mut(entity).insert(Closing);
    }
    // Lightyear runs the clock a little fast or slow to keep in step.
    world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
}

fn close_links(links: Query<Entity, With<Closing>>, mut commands: Commands) {
    links.iter().for_each(|link| commands.entity(link).despawn());
}

fn give_up(commands: &mut Commands, refusal: Refusal) {
    commands.queue(|world: &mut World| {
        disconnect(world);
        world.remove_resource::<Matchmaking>();
        world.resource_mut::<Connection>().refusal = Some(refusal);
    });
}

fn listen(
    link: Single<
        (
            Option<&mut MessageReceiver<Greeting>>,
            Option<&mut MessageReceiver<ToClient>>,
            &mut MessageSender<Greeting>,
        ),
        Without<Closing>,
    >,
    mut connection: ResMut<Connection>,
    mut effects: MessageWriter<Happened>,
    mut commands: Commands,
) {
    // A link gets each receiver with the first message for it.
    let (greetings, mut news, mut answers) = link.into_inner();
    if let Some(Greeting::Server { version: server }) =
        greetings.and_then(|mut greetings| greetings.receive().next())
        && let Some((_, Ticket { name, version, .. })) = connection.link.clone()
    {
        if server != version {
            let server = protocol::shown_version(&server);
            return give_up(&mut commands, Refusal::OtherVersion { server, client: version });
        }
        answers.send::<Talk>(Greeting::Client { version, name });
        connection.has_answered = true;
    }
    for message in news.iter_mut().flat_map(|news| news.receive()) {
        match message {
            ToClient::Lobby(lobby) => connection.lobby = Some(lobby),
            ToClient::Refused(refusal) if connection.lobby.is_none() => {
                give_up(&mut commands, refusal);
            }
            ToClient::Refused(refusal) => connection.refusal = Some(refusal),
            ToClient::Effect(effect) => _ = effects.write(Happened { round: None, effect }),
        }
    }
}

fn speak(
    mut link: Single<&mut MessageSender<ToServer>, (With<Connected>, Without<Closing>)>,
    mut connection: ResMut<Connection>,
    mut asked: MessageReader<Asked>,
) {
    if connection.lobby.is_none() {
        return asked.clear();
    }
    let lobby = connection.bypass_change_detection().outbox.drain(..).map(ToServer::Lobby);
    for message in lobby.chain(asked.read().map(|asked| ToServer::Play(asked.request))) {
        link.send::<Talk>(message);
    }
}

fn notice_loss(
    connection: Res<Connection>,
    links: Query<(Has<Linked>, Option<&Disconnected>)>,
    mut commands: Commands,
) {
    let Some((link, ticket)) = &connection.link else {
        return;
    };
    let refusal = match links.get(*link) {
        Ok((true, None)) => return,
        _ if !connection.has_answered => Refusal::NoServer(ticket.address.to_string()),
        Ok((_, Some(Disconnected { reason: DisconnectedReason::ByPeer(_) }))) => {
            Refusal::ServerStopped
        }
        _ => Refusal::ServerLost,
    };
    give_up(&mut commands, refusal);
}
