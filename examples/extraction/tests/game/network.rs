//! A server and its clients in one process, on a loopback port that the system picks.

use std::{
    net::{Ipv4Addr, SocketAddr},
    ops::{Deref, DerefMut},
    time::{Duration, Instant},
};

pub use planetwalk_extraction::net::{
    client::{Connection, Ticket},
    server::Settings,
    *,
};
use planetwalk_extraction::{headless, level::Level};

pub use crate::arena::*;

pub struct Network {
    pub server: App,
    pub clients: Vec<App>,
    pub address: SocketAddr,
    /// Otherwise each step is one tick, however long it takes.
    is_real_time: bool,
    due: Instant,
    _processor: Box<dyn Held>,
}

trait Held {}
impl<T> Held for T {}

/// A client's world.
pub struct Seat<'a>(&'a mut World);

impl Deref for Seat<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.0
    }
}

impl DerefMut for Seat<'_> {
    fn deref_mut(&mut self) -> &mut World {
        self.0
    }
}

impl Seat<'_> {
    pub fn lobby(&self) -> Option<LobbyView> {
        self.resource::<Connection>().lobby.clone()
    }

    pub fn room(&self) -> Option<RoomView> {
        self.lobby()?.room
    }

    pub fn refusal(&self) -> Option<Refusal> {
        self.resource::<Connection>().refusal.clone()
    }

    pub fn player(&mut self) -> Option<Entity> {
        self.0.query_filtered::<Entity, With<Walker>>().single(self.0).ok()
    }

    pub fn own<C: Component + Clone>(&mut self) -> C {
        let player = self.player().unwrap();
        self.get::<C>(player).unwrap().clone()
    }

    pub fn control(&mut self, change: impl FnOnce(&mut Controls)) {
        let player = self.player().unwrap();
        change(&mut self.get_mut(player).unwrap());
    }

    pub fn request(&mut self, request: Request) {
        let player = self.player().unwrap_or(Entity::PLACEHOLDER);
        self.write_message(Asked { player, request });
    }

    pub fn stock(&mut self, id: u32) -> Option<Stock> {
        let mut containers = self.0.query::<(&Container, &Stock)>();
        containers.iter(self.0).find(|found| found.0.id == id).map(|found| found.1.clone())
    }
}

pub fn all<C: Component + Clone, With: Component>(world: &mut World) -> Vec<C> {
    world.query_filtered::<&C, bevy::prelude::With<With>>().iter(world).cloned().collect()
}

pub fn quiet() -> Settings {
    Settings { address: (Ipv4Addr::LOCALHOST, 0).into(), zombies: 0, seed: 1, ..default() }
}

impl Network {
    pub fn new(settings: Settings) -> Self {
        Self::with(settings, false, Box::new(share_processor()))
    }

    /// Lightyear's link conditioner and pings go by the wall clock.
    pub fn in_real_time(settings: Settings) -> Self {
        Self::with(settings, true, Box::new(PROCESSOR.write()))
    }

    fn with(settings: Settings, is_real_time: bool, _processor: Box<dyn Held>) -> Self {
        let (mut server, address) = server::app(settings, items(), Level::ruins()).unwrap();
        if !is_real_time {
            headless::tick_by_tick(&mut server);
        }
        Self { server, clients: Vec::new(), address, is_real_time, due: Instant::now(), _processor }
    }

    pub fn step(&mut self) {
        self.server.update();
        self.clients.iter_mut().for_each(App::update);
        if self.is_real_time {
            self.due = (self.due + TICK).max(Instant::now());
            std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
        }
    }

    fn now(&self) -> Duration {
        self.server.world().resource::<Time<Real>>().elapsed()
    }

    pub fn run(&mut self, seconds: f32) {
        let end = self.now() + Duration::from_secs_f32(seconds);
        while self.now() < end {
            self.step();
        }
    }

    #[track_caller]
    pub fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let end = self.now() + Duration::from_secs(20);
        while !is_done(self) {
            assert!(self.now() < end, "it did not happen");
            self.step();
        }
    }

    pub fn seat(&mut self, client: usize) -> Seat<'_> {
        Seat(self.clients[client].world_mut())
    }

    /// Adds a client, and waits until it is let in or refused.
    pub fn knock(&mut self, ticket: Ticket) -> usize {
        let mut app =
            headless::app(Level::ruins(), |app| _ = app.add_plugins((client::plugin, log_effects)));
        if !self.is_real_time {
            headless::tick_by_tick(&mut app);
        }
        client::connect(app.world_mut(), ticket);
        self.clients.push(app);
        let client = self.clients.len() - 1;
        self.until(|net| {
            net.seat(client).lobby().is_some() || net.seat(client).refusal().is_some()
        });
        client
    }

    pub fn guest(&mut self) -> usize {
        let client = self.knock(Ticket::new(self.address, format!("P{}", self.clients.len())));
        assert_eq!(self.seat(client).refusal(), None);
        client
    }

    /// Waits until the request is refused, or the client's room has changed.
    #[track_caller]
    pub fn ask(&mut self, client: usize, request: LobbyRequest) -> Result<(), Refusal> {
        self.run(0.1);
        let before = self.seat(client).room();
        self.seat(client).resource_mut::<Connection>().ask(request);
        self.until(|net| net.seat(client).refusal().is_some() || net.seat(client).room() != before);
        self.seat(client).refusal().map_or(Ok(()), Err)
    }

    /// New clients in a new room.
    pub fn room<const SIZE: usize>(&mut self, name: &str) -> [usize; SIZE] {
        std::array::from_fn(|index| {
            let (client, request) =
                (self.guest(), if index == 0 { LobbyRequest::Create } else { LobbyRequest::Join });
            self.ask(client, request(name.into())).unwrap();
            client
        })
    }

    /// New clients in a round that has started.
    pub fn round<const SIZE: usize>(&mut self, name: &str) -> [usize; SIZE] {
        let clients = self.room::<SIZE>(name);
        self.ask(clients[0], LobbyRequest::Start).unwrap();
        self.until(|net| clients.iter().all(|&client| net.seat(client).player().is_some()));
        self.run(1.0);
        clients
    }

    /// A client's player on the server, and its round.
    pub fn on_server(&mut self, client: usize) -> (Entity, Entity) {
        let (name, world) = (format!("P{client}"), self.server.world_mut());
        let is_it = |player: &Player, round: Entity, world: &World| {
            world.get::<Roster>(round).unwrap().0[usize::from(player.seat)].name == name
        };
        let mut players = world.query::<(Entity, &Player, &InRound)>();
        let (player, _, round) =
            players.iter(world).find(|found| is_it(found.1, found.2.0, world)).unwrap();
        (player, round.0)
    }

    pub fn decided<C: Component + Clone>(&mut self, client: usize) -> C {
        let player = self.on_server(client).0;
        self.server.world().get::<C>(player).unwrap().clone()
    }

    /// Puts the clients' players at one place, with a container in reach. Returns its id.
    pub fn gather_at_crate(&mut self, clients: &[usize], items: Vec<Item>) -> u32 {
        let (place, round) = (self.decided::<Place>(clients[0]), self.on_server(clients[0]).1);
        for &client in clients {
            let player = self.on_server(client).0;
            teleport(self.server.world_mut(), player, place.position);
        }
        let usable = Usable { at: place.pose() * vec3(0.0, 0.6, -0.8), radius: 0.5 };
        let container = spawn_container(self.server.world_mut(), round, usable, items, false);
        let id = self.server.world().get::<Container>(container).unwrap().id;
        self.until(|net| clients.iter().all(|&client| net.seat(client).stock(id).is_some()));
        id
    }

    pub fn extract(&mut self, client: usize) {
        let ((player, round), world) = (self.on_server(client), self.server.world_mut());
        let mut exits = world.query_filtered::<(&Usable, &InRound), With<Exit>>();
        let exit = exits.iter(world).find(|exit| exit.1.0 == round).unwrap().0.at;
        teleport(world, player, Level::ruins().free_place(exit).unwrap());
        self.run(0.2);
        self.seat(client).request(Request::Extract);
        self.until(|net| net.seat(client).own::<Fate>() != Fate::Alive);
    }
}
