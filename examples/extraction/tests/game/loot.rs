//! Looking at things, moving items, and carrying them out.

use crate::arena::*;

#[test]
fn the_gaze_finds_what_is_in_reach_and_not_behind_a_wall() {
    let mut arena = Arena::new(&[[-1.0, -0.5, 1.0, -0.5]]);
    let player = arena.player(0.0, 0.0);
    arena.world_mut().entity_mut(player).insert(Prompt::default());
    let (near, exit) = (arena.container(0.0, 1.6, vec![item(0, 1)]), arena.exit(2.0, 0.3));
    let far = arena.container(-4.0, 1.0, vec![item(1, 1)]);
    let hidden = arena.container(0.0, -1.3, vec![item(2, 1)]);
    arena.run(0.2);
    for (usable, is_found) in [(near, true), (far, false), (exit, true), (hidden, false)] {
        arena.aim(player, arena.get::<Usable>(usable).at);
        assert_eq!(arena.get::<Prompt>(player).0, is_found.then_some(usable));
    }
    for (usable, denial) in
        [(near, None), (far, Some(Denial::OutOfReach)), (hidden, Some(Denial::OutOfReach))]
    {
        let (container, item) =
            (arena.get::<Container>(usable).id, arena.get::<Stock>(usable).items[0].serial);
        assert_eq!(arena.ask(player, Request::Take { container, item }), denial);
    }
}

#[test]
fn a_full_pack_means_choosing_and_the_exit_totals_what_is_carried() {
    let mut arena = Arena::new(&[]);
    let player = arena.player(0.0, 0.0);
    let chest = arena.container(0.0, 1.2, (0..8).map(|serial| item(serial, 1 << serial)).collect());
    let container = arena.get::<Container>(chest).id;
    arena.exit(0.0, 20.0);
    arena.run(0.1);
    for item in 0..6 {
        assert_eq!(arena.ask(player, Request::Take { container, item }), None);
    }
    assert_eq!(arena.ask(player, Request::Take { container, item: 7 }), Some(Denial::Full));
    assert_eq!(arena.ask(player, Request::Put { container, item: 0 }), None);
    assert_eq!(arena.ask(player, Request::Put { container, item: 0 }), Some(Denial::Gone));
    assert_eq!(arena.ask(player, Request::Take { container, item: 7 }), None);
    assert_eq!(arena.ask(player, Request::Extract), Some(Denial::OutOfReach));

    arena.teleport(player, arena.stage.point(0.0, 0.0, 18.5));
    arena.run(0.1);
    assert!(!arena.get::<Roster>(arena.round).is_over());
    assert_eq!(arena.ask(player, Request::Extract), None);
    let roster = arena.get::<Roster>(arena.round);
    assert!(roster.is_over() && roster.total() == 2 + 4 + 8 + 16 + 32 + 128);
    assert_eq!(arena.ask(player, Request::Extract), Some(Denial::NotPlaying));
}

#[test]
fn random_transfers_never_create_or_lose_an_item() {
    let (mut arena, mut random) = (Arena::new(&[]), fastrand::Rng::with_seed(9));
    let mut players: Vec<_> = [-0.5, 0.0, 0.5].map(|x| arena.player(x, 0.0)).into();
    for (first, z) in [(0, 1.0), (8, -1.0), (16, 9.0)] {
        arena.container(0.0, z, (first..first + 8).map(|serial| item(serial, 1)).collect());
    }
    arena.run(0.1);
    let mut asked = 0;
    for tick in 0..600 {
        for _ in 0..12 {
            let (container, item) = (random.u32(0..6), random.u32(0..26));
            let request = if random.bool() {
                Request::Take { container, item }
            } else {
                Request::Put { container, item }
            };
            arena
                .world_mut()
                .write_message(Asked { player: players[random.usize(..players.len())], request });
            asked += 1;
        }
        if tick == 300 {
            drop_out(arena.world_mut(), players[0]);
            players.rotate_left(1);
        }
        arena.update();
        let mut stocks = arena.world_mut().query::<&Stock>();
        assert!(stocks.iter(arena.world()).all(|stock| stock.items.len() <= stock.capacity));
        let all = stocks.iter(arena.world()).flat_map(|stock| &stock.items);
        let mut serials: Vec<_> = all.map(|item| item.serial).collect();
        serials.sort_unstable();
        assert!(serials.into_iter().eq(0..24), "in tick {tick}");
    }
    assert!(asked - arena.effects().len() > 1000, "too few were granted");
}
