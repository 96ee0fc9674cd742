//! Rooms.

use LobbyRequest::*;
use planetwalk_extraction::{
    level::Level,
    net::{client::Matchmaking, server::Host},
};

use crate::network::*;

#[test]
fn a_room_holds_four_whose_list_is_live_and_only_its_owner_starts() {
    let mut net = Network::new(quiet());
    let outsider = net.guest();
    let members = net.room::<4>("Den");
    net.run(0.2);
    let summary = RoomSummary { name: "Den".into(), members: 4, is_playing: false };
    assert_eq!(net.seat(outsider).lobby().unwrap(), LobbyView { rooms: vec![summary], room: None });
    for member in members {
        let room = net.seat(member).room().unwrap();
        assert!(room.members == ["P1", "P2", "P3", "P4"] && room.is_owner == (member == 1));
    }
    for (client, request, refusal) in [
        (outsider, Join("Den".into()), Refusal::RoomFull("Den".into())),
        (outsider, Join("Lair".into()), Refusal::UnknownRoom("Lair".into())),
        (outsider, Create(" den ".into()), Refusal::RoomNameTaken("den".into())),
        (outsider, Start, Refusal::NotInRoom),
        (members[1], Start, Refusal::NotOwner),
        (members[1], Create("Lair".into()), Refusal::AlreadyInRoom),
    ] {
        assert_eq!(net.ask(client, request), Err(refusal));
    }
    assert!(all::<Roster, Round>(net.server.world_mut()).is_empty());

    net.ask(members[0], Leave).unwrap();
    client::disconnect(&mut net.seat(members[1]));
    net.until(|net| net.seat(members[2]).room().unwrap().is_owner);
    net.ask(members[2], Start).unwrap();
    assert_eq!(net.seat(members[2]).room().unwrap().members, ["P3", "P4"]);
    assert_eq!(net.ask(outsider, Join("Den".into())), Err(Refusal::RoomStarted("Den".into())));
    assert_eq!(net.ask(members[2], Start), Err(Refusal::RoomStarted("Den".into())));
    for member in [members[2], members[3]] {
        net.until(|net| all::<Player, Place>(&mut net.seat(member)).len() == 2);
        net.ask(member, Leave).unwrap();
    }
    net.until(|net| net.seat(outsider).lobby().unwrap().rooms.is_empty());
    assert!(all::<InRound, InRound>(net.server.world_mut()).is_empty());
}

#[test]
fn the_results_lead_back_to_the_room_and_to_another_round() {
    let mut net = Network::new(quiet());
    let clients = net.round::<2>("Den");
    for _ in 0..2 {
        let container = net.gather_at_crate(&clients, vec![item(900, 30), item(901, 12)]);
        for client in clients {
            net.seat(client).request(Request::Take { container, item: 900 + client as u32 });
            net.until(|net| net.seat(client).own::<Stock>().items.len() == 1);
            net.extract(client);
        }
        for client in clients {
            net.until(|net| all::<Roster, Roster>(&mut net.seat(client))[0].is_over());
            assert_eq!(all::<Roster, Roster>(&mut net.seat(client))[0].total(), 42);
        }
        // The other is still at the results when the next round starts.
        net.seat(0).resource_mut::<Connection>().ask(Return);
        net.until(|net| all::<Usable, Usable>(&mut net.seat(0)).is_empty());
        assert!(net.seat(0).player().is_none() && !net.seat(0).room().unwrap().is_playing);
        net.ask(0, Start).unwrap();
        net.run(1.0);
        for client in clients {
            assert_eq!(net.seat(client).own::<Fate>(), Fate::Alive);
            assert_eq!(all::<Exit, Exit>(&mut net.seat(client)).len(), 1);
        }
    }
}

#[test]
fn eight_rooms_run_at_once_and_none_sees_another() {
    let mut net = Network::new(Settings { zombies: 2, ..quiet() });
    let owners: Vec<_> = (0..8).map(|room| net.room::<1>(&format!("Room {room}"))[0]).collect();
    for &owner in &owners {
        net.seat(owner).resource_mut::<Connection>().ask(Start);
    }
    net.until(|net| owners.iter().all(|&owner| net.seat(owner).player().is_some()));
    net.run(0.5);
    net.seat(0).control(|controls| controls.fire = true);
    net.until(|net| net.decided::<Gun>(0).ammo < 23);
    assert_eq!(all::<Zombie, Zombie>(net.server.world_mut()).len(), 16);
    for owner in owners {
        let mut seat = net.seat(owner);
        assert_eq!(all::<Player, Player>(&mut seat).len(), 1);
        assert_eq!(all::<Zombie, Zombie>(&mut seat).len(), 2);
        assert_eq!(all::<Container, Stock>(&mut seat).len(), 18);
        assert_eq!(all::<Roster, Roster>(&mut seat)[0].0[0].name, format!("P{owner}"));
        assert_eq!(take_effects(&mut seat).is_empty(), owner != 0);
    }
}

#[test]
fn clients_that_ask_for_a_room_at_once_end_up_in_one_round() {
    let mut net = Network::new(quiet());
    let clients = [(); 3].map(|()| net.guest());
    for client in clients {
        net.seat(client).insert_resource(Matchmaking::new("Den", Some(3)));
    }
    net.until(|net| {
        clients.iter().all(|&client| all::<Player, Place>(&mut net.seat(client)).len() == 3)
    });
}

#[test]
fn a_host_holds_its_port_until_it_is_dropped() {
    let _share = share_processor();
    let start = |address| Host::start(Settings { address, ..quiet() }, items(), Level::ruins());
    let host = start(quiet().address).unwrap();
    let address = host.address;
    assert!(start(address).err().unwrap().to_string().contains(&address.to_string()));
    drop(host);
    assert_eq!(start(address).unwrap().address, address);
}
