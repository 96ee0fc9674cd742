//! The tour's round with a team. The server and the other players are apps in this process, which
//! keep step with the tour's clock.

use std::net::Ipv4Addr;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::Tour;

use super::await_page;
use crate::{
    headless,
    items::Items,
    level::Level,
    net::{
        LobbyRequest,
        client::{self, Connection, Matchmaking, Ticket},
        server::{self, Settings},
    },
    rules::{Controls, Player, Posture},
    window::{Form, Page, session},
};

/// In the second ruin: behind the end of its screen wall, and outside that.
const HIDING_PLACE: Vec3 = vec3(2.62, 0.0, 4.3);
const VIEWPOINT: Vec3 = vec3(2.75, 0.0, 7.6);

/// The server, the teammate who owns the room, and a player in another room.
struct Others([App; 3]);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Last, keep_step);
}

fn keep_step(world: &mut World) {
    let frame = world.resource::<Time<Real>>().delta();
    for app in
        world.get_non_send_mut::<Others>().into_iter().flat_map(|others| &mut others.into_inner().0)
    {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(frame)).update();
    }
}

fn gather(world: &mut World) -> Result {
    let (items, level) = (world.resource::<Items>().clone(), world.resource::<Level>().clone());
    let settings =
        Settings { address: (Ipv4Addr::LOCALHOST, 0).into(), zombies: 0, seed: 1, ..default() };
    let (server, address) = server::app(settings, items, level.clone())?;
    let guest = |name: &str, room: &str| {
        let mut app = headless::app(level.clone(), |app| _ = app.add_plugins(client::plugin));
        client::connect(app.world_mut(), Ticket::new(address, name));
        app.insert_resource(Matchmaking::new(room, None));
        app
    };
    world.insert_non_send(Others([server, guest("민수", "東京"), guest("Scout 3", "Café 7")]));
    let room = "東京".into();
    world.insert_resource(Form {
        name: "O’Brien".into(),
        address: address.to_string(),
        secret: String::new(),
        room,
    });
    Ok(session::join(world)?)
}

fn stage(world: &mut World) -> Transform {
    world.resource::<Level>().layout.ruins[1]
}

fn take_places(world: &mut World) {
    let ruin = stage(world);
    let server = world.non_send_mut::<Others>().into_inner().0[0].world_mut();
    for (player, mut state) in server.query::<(&Player, &mut WalkerState)>().iter_mut(server) {
        let place = ruin * if player.seat == 0 { HIDING_PLACE } else { VIEWPOINT };
        state.teleport(place.normalize() * (ruin.translation.length() + 1.0));
    }
}

fn peek(world: &mut World) {
    let ruin = stage(world);
    let teammate = world.non_send_mut::<Others>().into_inner().0[1].world_mut();
    for (state, mut controls) in
        teammate.query::<(&WalkerState, &mut Controls)>().iter_mut(teammate)
    {
        controls.look.face(ruin.rotation * vec3(0.15, -0.25, 1.0), state);
        (controls.lean, controls.flashlight) = (-127, true);
    }
}

pub(super) fn plan(tour: &mut Tour) {
    tour.then(|world| _ = gather(world).inspect_err(|error| error!("{error}")));
    await_page(
        tour,
        "see the rooms",
        |page| matches!(page, Page::Lobby(rooms) if rooms.len() == 2),
    );
    tour.picture("lobby").tap(KeyCode::ArrowRight).tap(KeyCode::Enter);
    await_page(tour, "join a room", |page| matches!(page, Page::Room(_)));
    tour.picture("room").then(|world| {
        let mut others = world.non_send_mut::<Others>();
        others.0[1].world_mut().resource_mut::<Connection>().ask(LobbyRequest::Start);
    });
    await_page(tour, "start together", |page| *page == Page::Game);
    tour.wait(1.0).then(take_places).wait(2.0).then(peek);
    tour.look_for(|world| stage(world) * (HIDING_PLACE + vec3(0.3, 0.9, 0.0)));
    tour.until("see the teammate lean", 5.0, |world| {
        world.query::<&Posture>().iter(world).any(|posture| posture.lean < -0.4)
    });
    tour.wait(1.0).picture("teammate");
}
