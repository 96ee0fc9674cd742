//! What a server refuses, and how a player hears of it.

use crate::network::*;

#[test]
fn an_address_without_a_host_means_loopback() {
    assert!(Settings::default().address.ip().is_loopback());
    for (text, address) in [
        ("", "127.0.0.1:5888"),
        ("7000", "127.0.0.1:7000"),
        (":7000", "127.0.0.1:7000"),
        ("127.0.0.1", "127.0.0.1:5888"),
        (" [::1]:9 ", "[::1]:9"),
        ("[::1]", "[::1]:5888"),
        ("::1", "[::1]:5888"),
        ("2001:db8::5:1", "[2001:db8::5:1]:5888"),
        ("[2001:db8::5]:1", "[2001:db8::5]:1"),
    ] {
        assert_eq!(parse_address(text).unwrap().to_string(), address);
    }
    for text in ["70000", "192.168.1", "127.0.0.1:x", "[::1", "[::1]9", "[]:9"] {
        assert!(parse_address(text).unwrap_err().contains("HOST:PORT"), "{text}");
    }
}

#[test]
fn only_a_client_with_the_secret_the_version_and_a_free_plain_name_gets_in() {
    let mut net = Network::new(Settings { secret: Some("sesame".into()), ..quiet() });
    let good = Ticket { secret: "sesame".into(), ..Ticket::new(net.address, "Scout") };
    let first = net.knock(good.clone());
    assert!(net.seat(first).lobby().is_some());
    let named = |name: &str| Ticket { name: name.into(), ..good.clone() };
    let other_version = Refusal::OtherVersion { server: VERSION.into(), client: "9.9".into() };
    let unanswered = Refusal::NoServer(net.address.to_string());
    assert!(unanswered.to_string().starts_with("No server answers, or the secret is wrong"));
    for (ticket, refusal) in [
        (Ticket { secret: String::new(), ..named("A") }, unanswered.clone()),
        (Ticket { secret: "Sesame".into(), ..named("A") }, unanswered.clone()),
        (Ticket { version: "9.9".into(), ..named("A") }, other_version),
        (named("SCOUT"), Refusal::PlayerNameTaken("SCOUT".into())),
        (named(" "), Refusal::BadName),
        (named("two\nlines"), Refusal::BadName),
        (named(&"x".repeat(3000)), Refusal::BadName),
    ] {
        let client = net.knock(ticket);
        net.run(0.1);
        let mut seat = net.seat(client);
        assert_eq!(seat.refusal(), Some(refusal));
        assert!(
            !seat.resource::<Connection>().is_open()
                && all::<RigidBody, Collider>(&mut seat).is_empty()
        );
        net.clients.pop();
    }
    for name in ["", "\u{1b}[2J", "\u{202e}moor", &"x".repeat(21)] {
        assert_eq!(net.ask(first, LobbyRequest::Create(name.into())), Err(Refusal::BadName));
    }
}

#[test]
fn a_server_that_is_lost_or_never_answers_is_reported_and_one_can_connect_again() {
    let mut net = Network::new(Settings { zombies: 2, ..quiet() });
    let [client] = net.round("Den");
    let ticket = Ticket::new(net.address, "Again");
    for refusal in [Refusal::ServerLost, Refusal::NoServer(net.address.to_string())] {
        (0..64 * 7).for_each(|_| net.clients[client].update());
        let mut seat = net.seat(client);
        assert_eq!(seat.refusal(), Some(refusal));
        assert!(
            all::<Place, Place>(&mut seat).is_empty()
                && all::<RigidBody, Collider>(&mut seat).is_empty()
        );
        client::connect(&mut seat, ticket.clone());
    }
    net.until(|net| net.seat(client).lobby().is_some());
    net.ask(client, LobbyRequest::Create("Second".into())).unwrap();
    net.ask(client, LobbyRequest::Start).unwrap();
    net.until(|net| net.seat(client).player().is_some());
    net.run(1.0);
    let start = net.seat(client).own::<Position>();
    net.seat(client).control(|controls| controls.movement = [0, 127]);
    net.run(1.5);
    net.seat(client).control(|controls| controls.movement = [0, 0]);
    net.run(1.5);
    assert!(net.seat(client).own::<Position>().distance(start.0) > 1.0);
}

#[test]
fn requests_are_checked_for_membership_reach_and_rate() {
    let mut net = Network::new(quiet());
    let ([player], outsider) = (net.round("Den"), net.guest());
    let container = net.gather_at_crate(&[player], vec![item(900, 1)]);
    net.seat(outsider).request(Request::Take { container, item: 900 });
    net.until(|net| net.seat(outsider).refusal() == Some(Refusal::NotInRoom));

    let item = net.seat(player).stock(1).unwrap().items[0].serial;
    net.seat(player).request(Request::Take { container: 1, item });
    net.seat(player).request(Request::Extract);
    net.run(2.0);
    let denied = Effect::Denied { seat: 0, denial: Denial::OutOfReach };
    assert_eq!(take_effects(&mut net.seat(player)), [denied; 2]);
    assert!(net.decided::<Stock>(player).items.is_empty());

    (0..200).for_each(|_| net.seat(player).request(Request::Extract));
    net.run(1.0);
    assert_eq!(net.seat(player).refusal(), Some(Refusal::TooFast));
    assert!((20..30).contains(&take_effects(&mut net.seat(player)).len()));
    net.seat(player).request(Request::Take { container, item: 900 });
    net.until(|net| net.decided::<Stock>(player).items.len() == 1);
}

#[test]
fn no_controls_are_faster_than_a_run_or_break_the_walker() {
    let mut net = Network::new(quiet());
    let [client] = net.round("Den");
    let mut fastest = 0.0_f32;
    for angle in [f32::NAN, f32::INFINITY, -1e30] {
        let look = Look { yaw: angle, pitch: angle };
        let wild = Controls {
            movement: [-128; 2],
            lean: -128,
            run: true,
            throw: Some(-128),
            fire: true,
            look,
            ..default()
        };
        net.seat(client).control(|controls| *controls = wild);
        for _ in 0..64 {
            net.step();
            fastest = fastest.max(net.decided::<WalkerMotion>(client).velocity.length());
            assert!(net.decided::<Gaze>(client).rotation.is_finite());
        }
    }
    assert!((5.0..5.7).contains(&fastest), "{fastest} m/s");
    assert!(
        all::<Place, Place>(net.server.world_mut()).iter().all(|place| place.position.is_finite())
    );
}

#[test]
fn a_client_cannot_drive_another_player() {
    use lightyear::prelude::input::native::{ActionState, InputMarker};
    let mut net = Network::new(quiet());
    let [cheat, victim] = net.round("Den");
    // With the victim silent, no controls of their own hide the cheat's.
    let _silent = net.clients.pop();
    let start = net.decided::<Place>(victim).position;
    let mut seat = net.seat(cheat);
    let other =
        seat.query_filtered::<Entity, (With<Player>, Without<Walker>)>().single(&seat).unwrap();
    let controls = Controls { movement: [0, 127], fire: true, ..default() };
    seat.entity_mut(other).insert((InputMarker::<Controls>::default(), ActionState(controls)));
    seat.control(|own| *own = controls);
    net.run(2.0);
    assert!(net.decided::<Gun>(cheat).ammo < 24);
    assert_eq!(net.decided::<Gun>(victim).ammo, 24);
    assert!(net.decided::<Place>(victim).position.distance(start) < 0.001);
}
