//! The dedicated server. All its rooms share one planet and one physics world.

mod gate;
mod lobby;
mod play;
mod requests;

use std::{
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    sync::mpsc,
    thread,
};

use bevy::prelude::*;
use lightyear::{
    input::server::InputValidationAppExt,
    prelude::{server::*, *},
};

use super::{DEFAULT_PORT, TIMEOUT, VERSION, protocol, secret};
use crate::{
    headless,
    interrupt::Interrupt,
    items::Items,
    level::{self, Level},
    rules::{RoundPlan, RuleSystems, TICK},
};

/// Clients get the world's state once in this many ticks.
const TICKS_PER_UPDATE: u32 = 4;

/// How a server is set up.
#[derive(Resource, Clone, Debug)]
pub struct Settings {
    /// The only address that it listens on. Default: loopback.
    pub address: SocketAddr,
    /// What a client must know. Without one, a server that others can reach makes one up. Default: none.
    pub secret: Option<String>,
    /// The version that clients must have.
    pub version: String,
    /// How many requests a client may make in a second, and twice that in a burst. Default: 10.
    pub requests_per_second: f32,
    /// How many zombies a round has.
    pub zombies: usize,
    /// The first round's seed. Each later one gets the next. Default: random.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(),
            secret: None,
            version: VERSION.into(),
            requests_per_second: 10.0,
            zombies: RoundPlan::solo(0).zombies,
            seed: fastrand::u64(..),
        }
    }
}

impl Settings {
    /// Makes up a secret if others can reach the server and it has none, and returns that one.
    pub fn secure(&mut self) -> Option<String> {
        self.secret.take_if(|secret| secret.trim().is_empty());
        let is_open = self.secret.is_none() && !self.address.ip().to_canonical().is_loopback();
        is_open.then(|| self.secret.insert(secret::made_up()).clone())
    }
}

/// The command with which a friend joins the server at `address`.
pub fn command_to_join(address: SocketAddr, secret: &str) -> String {
    let is_any = address.ip().is_unspecified();
    let address = if is_any { format!("HOST:{}", address.port()) } else { address.to_string() };
    // Some shells take brackets for a pattern.
    let quote = if address.contains('[') { "\"" } else { "" };
    format!("extraction --join {quote}{address}{quote} --secret {secret}")
}

/// A server could not open its port.
#[derive(Debug, thiserror::Error)]
#[error("The server can't listen on {address}: {cause}")]
pub struct ListenError {
    address: SocketAddr,
    cause: String,
}

/// A server that listens, and the address that it has got. Each update should take one [`TICK`].
pub fn app(
    mut settings: Settings,
    items: Items,
    level: Level,
) -> Result<(App, SocketAddr), ListenError> {
    settings.secure();
    let (address, private_key) =
        (settings.address, secret::key_of(settings.secret.as_deref().unwrap_or_default()));
    let fault = |cause: String| ListenError { address, cause };
    // Lightyear would only log why.
    UdpSocket::bind(address).map_err(|error| fault(error.to_string()))?;

    let mut app = headless::app(level, |app| {
        // What a client sends must not be able to stop the server.
        app.set_error_handler(bevy::ecs::error::warn)
            .add_plugins((ServerPlugins { tick_duration: TICK }, RoomPlugin))
            .add_plugins((protocol::plugin, protocol::keep_state_private))
            .insert_resource(ReplicationMetadata::new(TICK * TICKS_PER_UPDATE))
            .insert_resource(settings)
            .insert_resource(items)
            .init_resource::<lobby::Lobby>()
            .init_resource::<play::Audiences>()
            .add_observer(gate::open_link)
            .add_observer(gate::greet)
            .add_observer(requests::drop_guest)
            .add_input_validator(play::check_inputs())
            .add_systems(FixedUpdate, play::measure_view_lag.before(RuleSystems::Decide))
            .add_systems(FixedLast, (play::replicate_rounds, play::tell_effects))
            .add_systems(
                Update,
                (gate::check_greetings, gate::turn_away, requests::serve, requests::show_lobby)
                    .chain(),
            );
    });

    let world = app.world_mut();
    for part in level::spawn(world) {
        world.entity_mut(part).insert(Replicate::to_clients(NetworkTarget::All));
    }
    let netcode = NetcodeConfig {
        private_key,
        client_timeout_secs: TIMEOUT,
        server_addr_check: false,
        ..default()
    };
    let entity =
        world.spawn((NetcodeServer::new(netcode), ServerUdpIo::default(), LocalAddr(address))).id();
    world.trigger(Start { entity });
    world.flush();
    let bound = world.get::<Linked>(entity).and(world.get::<LocalAddr>(entity));
    let bound = bound.ok_or_else(|| fault("it is in use".into()))?.0;
    Ok((app, bound))
}

/// Serves in real time until `interrupt` is raised, and then says goodbye.
pub fn run(mut server: App, interrupt: &Interrupt) {
    headless::run_until(&mut server, |_| interrupt.is_raised().then_some(()));
    stop(&mut server);
}

/// Tells all clients that the server stops.
pub fn stop(server: &mut App) {
    info!("stopping");
    // Lightyear closes the port when it next receives, so this must come between that and sending.
    server.add_systems(
        Update,
        |server: Single<Entity, With<NetcodeServer>>, mut commands: Commands| {
            commands.trigger(Stop { entity: *server });
        },
    );
    server.update();
}

/// A server on a thread of its own, for a player who hosts. It stops when this is dropped.
#[derive(Resource)]
pub struct Host {
    /// Where it listens.
    pub address: SocketAddr,
    /// Its secret, if it made that up.
    pub made_up_secret: Option<String>,
    interrupt: Interrupt,
    thread: Option<thread::JoinHandle<()>>,
}

impl Host {
    /// Returns once the server listens.
    pub fn start(mut settings: Settings, items: Items, level: Level) -> Result<Self, ListenError> {
        let (address, made_up_secret) = (settings.address, settings.secure());
        let interrupt = Interrupt::default();
        let ((report, outcome), its_interrupt) = (mpsc::channel(), interrupt.clone());
        let thread = thread::spawn(move || match app(settings, items, level) {
            Ok((server, address)) => {
                report.send(Ok(address)).ok();
                run(server, &its_interrupt);
            }
            Err(error) => _ = report.send(Err(error)),
        });
        let address =
            outcome.recv().map_err(|_| ListenError { address, cause: "it stopped".into() });
        Ok(Self { address: address??, made_up_secret, interrupt, thread: Some(thread) })
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.interrupt.raise();
        // The port is free only once the thread has ended.
        self.thread.take().map(thread::JoinHandle::join);
    }
}
