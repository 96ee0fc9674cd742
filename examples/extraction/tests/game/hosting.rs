//! A server among strangers, and how it ends.

use std::net::{Ipv4Addr, UdpSocket};

use lightyear::prelude::{client::*, server::ClientOf, *};
use planetwalk_extraction::{
    headless,
    level::Level,
    net::server::{self, command_to_join},
};

use crate::network::{client, *};

fn guarded(secret: &str) -> Network {
    Network::new(Settings { secret: Some(secret.into()), ..quiet() })
}

fn lone_client() -> App {
    let mut app = headless::app(Level::ruins(), |app| _ = app.add_plugins(client::plugin));
    headless::tick_by_tick(&mut app);
    app
}

fn open_socket() -> UdpSocket {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

#[test]
fn a_stranger_gets_no_slot_and_no_answer() {
    let (mut net, mut stranger) = (guarded("sesame"), lone_client());
    let (server_addr, private_key) = (net.address, default());
    let by_hand = Authentication::Manual { server_addr, client_id: 1, private_key, protocol_id: 0 };
    let netcode = NetcodeClient::new(by_hand, default()).unwrap();
    let own = LocalAddr((Ipv4Addr::LOCALHOST, 0).into());
    let entity = stranger.world_mut().spawn((netcode, UdpIo::default(), own)).id();
    stranger.world_mut().trigger(Connect { entity });
    net.clients.push(stranger);
    let (socket, mut random) = (open_socket(), fastrand::Rng::with_seed(1));
    for _ in 0..50 {
        let noise = Vec::from_iter((0..random.usize(..1200)).map(|_| random.u8(..)));
        socket.send_to(&noise, net.address).unwrap();
        net.step();
        let world = net.server.world_mut();
        assert_eq!(world.query::<&ClientOf>().iter(world).count(), 0);
    }
    assert!(socket.recv(&mut [0; 1500]).is_err());
    assert_eq!(all::<PeerAddr, PeerAddr>(net.server.world_mut()).len(), 2);

    let friend =
        net.knock(Ticket { secret: "sesame".into(), ..Ticket::new(net.address, "Friend") });
    assert!(net.seat(friend).lobby().is_some());
    drop(net.clients.remove(0));
    net.run(1.2);
    assert_eq!(all::<PeerAddr, PeerAddr>(net.server.world_mut()).len(), 1);
}

/// The keys of a session travel in its first packet, so whoever can open that reads and forges the rest.
#[test]
fn only_the_secret_opens_the_packet_with_a_sessions_keys() {
    let (watcher, mut player, mut packet) = (open_socket(), lone_client(), [0; 1500]);
    let ticket = Ticket::new(watcher.local_addr().unwrap(), "Scout");
    client::connect(player.world_mut(), Ticket { secret: "Se\u{301}same ".into(), ..ticket });
    (0..20).for_each(|_| player.update());
    let length = watcher.recv(&mut packet).unwrap();
    for (secret, opens) in [("", false), ("sesame", false), ("Sésame", true)] {
        let (mut net, socket) = (guarded(secret), open_socket());
        socket.send_to(&packet[..length], net.address).unwrap();
        net.run(0.3);
        assert_eq!(socket.recv(&mut [0; 1500]).is_ok(), opens, "{secret}");
    }
}

#[test]
fn a_server_that_others_can_reach_always_has_a_secret() {
    let secret = |address: &str, given: Option<&str>| {
        let (address, secret) = (address.parse().unwrap(), given.map(String::from));
        let mut settings = Settings { address, secret, ..default() };
        let made_up = settings.secure();
        assert_eq!(made_up, settings.secret.clone().filter(|it| Some(it.as_str()) != given));
        settings.secret
    };
    for own in ["127.0.0.1:1", "127.1.2.3:1", "[::1]:1", "[::ffff:127.0.0.1]:1"] {
        assert_eq!(secret(own, None), None);
    }
    for open in ["0.0.0.0:1", "[::]:1", "192.0.2.7:1"] {
        let made_up = [None, Some(""), Some(" ")].map(|given| secret(open, given).unwrap());
        assert!(made_up[0] != made_up[1] && made_up.iter().all(|secret| secret.len() == 19));
        assert_eq!(secret(open, Some("sesame")).as_deref(), Some("sesame"));
    }
    for (address, shown) in [
        ("0.0.0.0:7", "HOST:7"),
        ("192.0.2.7:7", "192.0.2.7:7"),
        ("[2001:db8::5]:7", "\"[2001:db8::5]:7\""),
    ] {
        let command = command_to_join(address.parse().unwrap(), "x");
        assert_eq!(command, format!("extraction --join {shown} --secret x"));
    }
}

#[test]
fn a_server_that_stops_tells_those_in_a_round_and_those_in_the_lobby_at_once() {
    let mut net = Network::new(quiet());
    let ([playing], waiting) = (net.round("Den"), net.guest());
    server::stop(&mut net.server);
    for client in [playing, waiting] {
        (0..8).for_each(|_| net.clients[client].update());
        assert_eq!(net.seat(client).refusal(), Some(Refusal::ServerStopped));
    }
}

#[test]
fn names_are_in_any_script_and_equal_whatever_their_case_or_composition() {
    let mut net = Network::new(quiet());
    let [owner, other] = [(); 2].map(|()| net.guest());
    let twins = [
        ("Café 7", "CAFE\u{301}\u{a0}7"),
        ("東京", " 東京\u{3000}"),
        ("민수", "\u{1106}\u{1175}\u{11ab}\u{1109}\u{116e}"),
        ("O’Brien", "o’brien"),
        ("Straße", "STRASSE"),
        ("Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"),
        ("👩\u{200d}🚀 ❤\u{fe0f}", "👩🚀 ❤"),
    ];
    for (name, twin) in twins {
        net.ask(owner, LobbyRequest::Create(name.into())).unwrap();
        let again = net.ask(other, LobbyRequest::Create(twin.into()));
        assert!(matches!(again, Err(Refusal::RoomNameTaken(_))), "{twin}: {again:?}");
        net.ask(other, LobbyRequest::Join(twin.into())).unwrap();
        assert_eq!(net.seat(other).room().unwrap().name, name);
        [owner, other]
            .map(|client| net.ask(client, LobbyRequest::Leave))
            .into_iter()
            .for_each(Result::unwrap);
    }
    let [first, second] =
        <[&str; 2]>::from(twins[0]).map(|name| net.knock(Ticket::new(net.address, name)));
    assert_eq!(net.seat(first).refusal(), None);
    assert!(matches!(net.seat(second).refusal(), Some(Refusal::PlayerNameTaken(_))));

    assert_eq!(checked_name(&"e\u{301}".repeat(20)), Ok("é".repeat(20)));
    let heap = format!("a{}", "\u{301}".repeat(500));
    for name in [
        "a\tb",
        "a\u{85}",
        "a\u{2028}b",
        "a\u{200b}",
        "\u{200d}",
        "\u{3164}",
        "\u{2066}a",
        &"東".repeat(21),
        &heap,
    ] {
        assert_eq!(checked_name(name), Err(Refusal::BadName), "{name:?}");
    }
}
