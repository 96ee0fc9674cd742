//! Playing together.

use crate::network::*;

#[test]
fn controls_move_only_ones_own_player_whom_the_others_see_walk_look_and_lean() {
    let mut net = Network::new(quiet());
    let [mover, watcher] = net.round("Den");
    let starts = [mover, watcher].map(|client| net.decided::<Place>(client).position);
    let seen = |net: &mut Network| {
        let mut seat = net.seat(watcher);
        let mut others = seat.query_filtered::<(&Place, &Posture), Without<WalkerState>>();
        others.single(&seat).map(|(place, posture)| (*place, *posture)).unwrap()
    };
    net.seat(mover).control(|controls| (controls.movement, controls.look.pitch) = ([0, 127], 0.5));
    net.until(|net| seen(net).1.velocity.y > 3.0);
    // The server tells of it in every fourth tick only.
    let steps = (0..32).map(|_| {
        let before = seen(&mut net).0.position;
        net.step();
        seen(&mut net).0.position.distance(before)
    });
    assert!(steps.filter(|step| (0.03..0.07).contains(step)).count() >= 26);

    net.seat(mover).control(|controls| {
        (controls.movement, controls.lean, controls.look.yaw) = ([0, 0], 127, 2.0)
    });
    net.run(2.0);
    let ((place, posture), real) = (seen(&mut net), net.decided::<Place>(mover));
    assert!(
        place.position.distance(real.position) < 0.01
            && place.heading.angle_between(real.heading) < 0.03
    );
    assert!((posture.pitch - 0.5).abs() < 0.01 && posture.lean > 0.4, "{posture:?}");
    assert!(real.position.distance(starts[0]) > 1.5);
    assert!(net.decided::<Place>(watcher).position.distance(starts[1]) < 0.001);
    assert!(net.seat(mover).own::<Position>().distance(net.decided::<Position>(mover).0) < 0.003);
}

#[test]
fn of_two_who_take_the_last_item_exactly_one_gets_it() {
    let mut net = Network::new(quiet());
    let clients = net.round::<2>("Den");
    let container = net.gather_at_crate(&clients, vec![item(900, 5)]);
    for client in clients {
        net.seat(client).request(Request::Take { container, item: 900 });
    }
    net.until(|net| {
        clients.iter().all(|&client| net.seat(client).stock(container).unwrap().items.is_empty())
    });
    net.run(0.3);
    let winner = clients
        .into_iter()
        .position(|client| net.seat(client).own::<Stock>().value() == 5)
        .unwrap();
    let loser = 1 - winner;
    assert!(net.seat(loser).own::<Stock>().items.is_empty());
    assert_eq!(
        take_effects(&mut net.seat(loser)),
        [Effect::Denied { seat: loser as u8, denial: Denial::Gone }]
    );
    assert_eq!(take_effects(&mut net.seat(winner)), []);

    net.seat(winner).request(Request::Put { container, item: 900 });
    net.until(|net| net.seat(loser).stock(container).unwrap().value() == 5);
}

#[test]
fn a_player_who_falls_silent_leaves_a_bag_and_the_round_goes_on() {
    let mut net = Network::new(quiet());
    let clients @ [stayer, leaver] = net.round("Den");
    let container = net.gather_at_crate(&clients, vec![item(900, 77)]);
    net.seat(leaver).request(Request::Take { container, item: 900 });
    net.until(|net| net.decided::<Stock>(leaver).value() == 77);
    net.clients.pop();

    let bag = |net: &mut Network| {
        all::<Container, Stock>(&mut net.seat(stayer)).into_iter().find(|found| found.is_bag)
    };
    net.until(|net| bag(net).is_some());
    let container = bag(&mut net).unwrap().id;
    net.seat(stayer).request(Request::Take { container, item: 900 });
    net.until(|net| net.seat(stayer).own::<Stock>().value() == 77);
    net.extract(stayer);
    net.run(0.3);
    let roster = all::<Roster, Roster>(&mut net.seat(stayer)).remove(0);
    assert!(roster.0.iter().map(|score| score.fate).eq([Fate::Extracted(77), Fate::Left]));
    assert_eq!(net.seat(stayer).room().unwrap().members, ["P0"]);
}

#[test]
fn a_rollback_corrects_the_walker_under_the_replay_flag() {
    #[derive(Resource, Default)]
    struct Shots {
        live: usize,
        replayed: usize,
    }
    let mut net = Network::new(quiet());
    let [client] = net.round("Den");
    let count = |_: On<Fired>, replay: Option<Res<ReplayingTicks>>, mut shots: ResMut<Shots>| {
        match replay {
            None => shots.live += 1,
            Some(_) => shots.replayed += 1,
        }
    };
    net.clients[client].init_resource::<Shots>().add_observer(count);
    net.seat(client).control(|controls| controls.fire = true);
    let player = net.on_server(client).0;
    for _ in 0..200 {
        let mut position = net.server.world_mut().get_mut::<Position>(player).unwrap();
        position.0 = Quat::from_rotation_x(0.0002) * position.0;
        net.step();
    }
    net.seat(client).control(|controls| controls.fire = false);
    net.run(1.0);
    let fired = usize::from(24 - net.decided::<Gun>(client).ammo);
    assert!(net.seat(client).own::<Position>().distance(net.decided::<Position>(client).0) < 0.003);
    let mut seat = net.seat(client);
    let shots = seat.resource::<Shots>();
    assert!(shots.replayed > 0 && fired >= 9);
    assert_eq!(shots.live, fired);
    assert_eq!(
        take_effects(&mut seat)
            .iter()
            .filter(|effect| matches!(effect, Effect::Shot { .. }))
            .count(),
        fired
    );
}
