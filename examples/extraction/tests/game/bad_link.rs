//! A round trip of 150 ms, with jitter, that loses 5 % of the packets each way.

use std::time::Duration;

use lightyear::{
    link::RecvLinkConditioner,
    prelude::{Link, LinkConditionerConfig},
};
use planetwalk_extraction::level::{Level, ground_distance};

use crate::network::*;
use crate::sweep::sweep;

fn spoil_links(net: &mut Network) {
    let config = LinkConditionerConfig::default()
        .with_incoming_latency(Duration::from_millis(75))
        .with_incoming_jitter(Duration::from_millis(15))
        .with_fixed_loss(0.05);
    for world in net.clients.iter_mut().chain([&mut net.server]).map(App::world_mut) {
        for mut link in world.query::<&mut Link>().iter_mut(world) {
            link.recv.conditioner = Some(RecvLinkConditioner::new(config.clone()));
        }
    }
    // The clocks have to settle on the new delay.
    net.run(4.0);
}

/// Runs through points, the last first, weaving, leaning and jumping, so that no two ticks have the same controls.
#[derive(Resource)]
struct Lap(Vec<Vec<Vec3>>);

fn run_lap(
    player: Single<(&Position, &WalkerState, &mut Controls)>,
    mut lap: ResMut<Lap>,
    time: Res<Time>,
) {
    let ((position, state, mut controls), time) = (player.into_inner(), time.elapsed_secs());
    let is_passed = |point: &mut Vec3| ground_distance(position.0, *point) < 0.4;
    while lap.0.last_mut().is_some_and(|route| route.pop_if(is_passed).is_some()) {}
    lap.0.pop_if(|route| route.is_empty());
    let Some(way) =
        lap.0.last().and_then(|route| route.last()).map(|point| point.reject_from(position.0))
    else {
        return;
    };
    let (mut look, glance) = (Look::default(), 0.5 * (2.0 * time).sin());
    look.face(way, state);
    look.turn(glance, 0.0);
    let (movement, jump) = (Vec2::from_angle(glance).yx(), time % 4.0 < TICK.as_secs_f32());
    let intent = WalkIntent { movement, run: true, jump, lean: time.sin(), ..default() };
    *controls = Controls::walking(&intent, look);
}

/// By how much a rollback moved the walker, for each frame.
#[derive(Resource, Default)]
struct Corrections {
    before: Vec3,
    metres: Vec<f32>,
}

#[test]
fn ones_own_walker_answers_at_once_and_is_hardly_corrected_over_a_lap() {
    let mut net = Network::in_real_time(quiet());
    let [client] = net.round("Den");
    spoil_links(&mut net);

    let start = net.seat(client).own::<Position>().0;
    net.seat(client).control(|controls| controls.movement = [0, 127]);
    let clock = |net: &mut Network| net.seat(client).resource::<Time<Fixed>>().elapsed();
    let before = clock(&mut net);
    net.until(|net| clock(net) > before);
    assert!(net.seat(client).own::<Position>().distance(start) > 0.001);
    assert!(net.decided::<Position>(client).distance(start) < 0.001);

    let (level, axis) = (Level::ruins(), start.normalize().any_orthonormal_vector());
    let post = |quarter: f32| {
        let place = Quat::from_axis_angle(axis, quarter * std::f32::consts::FRAC_PI_2) * start;
        level.free_place(place).unwrap()
    };
    let routes = [3.0, 2.0, 1.0, 0.0]
        .map(|quarter| level.nav().path(post(quarter + 1.0), post(quarter)).unwrap().points);
    type Own<'w, 's> = Single<'w, 's, &'static Position, With<Walker>>;
    let note = |position: Own, mut log: ResMut<Corrections>| log.before = position.0;
    let compare = |position: Own, mut log: ResMut<Corrections>| {
        let metres = position.distance(log.before);
        log.metres.push(metres);
    };
    net.clients[client]
        .insert_resource(Lap(routes.into()))
        .init_resource::<Corrections>()
        .add_systems(FixedPreUpdate, run_lap.in_set(RuleSystems::Gather))
        .add_systems(First, note)
        .add_systems(
            RunFixedMainLoop,
            compare.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
        );
    for left in (sweep(2, 0)..4).rev() {
        net.until(|net| net.seat(client).resource::<Lap>().0.len() == left);
    }

    let mut metres = net.seat(client).resource::<Corrections>().metres.clone();
    metres.sort_by(f32::total_cmp);
    let (percentile, corrected) =
        (metres[metres.len() * 99 / 100], metres.iter().filter(|metres| **metres > 0.0));
    println!(
        "{} of {} frames corrected, 99 % by at most {percentile} m, all by {:?}",
        corrected.count(),
        metres.len(),
        metres.last()
    );
    assert!(percentile < 0.05);

    // A correction would have shown.
    let player = net.on_server(client).0;
    net.server.world_mut().get_mut::<Position>(player).unwrap().0 *= 1.1;
    net.until(|net| net.seat(client).resource::<Corrections>().metres.last() > Some(&1.0));
}

#[test]
fn a_shot_hits_a_running_zombie_where_the_shooter_saw_it() {
    let mut net = Network::in_real_time(quiet());
    let [shooter, bait] = net.round("Den");
    spoil_links(&mut net);
    let pad = net.decided::<Place>(shooter).pose();
    let ground = |x: f32, z: f32| Level::ruins().free_place(pad * vec3(x, 0.0, z)).unwrap();
    let ((player, round), world) = (net.on_server(bait), net.server.world_mut());
    // It faces away from the shooter, sees the bait, and runs across the line of fire.
    teleport(world, player, ground(7.0, -4.0));
    let zombie = spawn_zombie(
        world,
        round,
        Place { position: ground(-5.0, -4.0), heading: pad.rotation * vec3(1.0, 0.0, -0.6) },
    );

    let track = |zombie: Single<(&Place, &Playing), With<Zombie>>,
                 player: Single<(&Gaze, &WalkerState, &Gun, &mut Controls)>| {
        let ((place, playing), (gaze, state, gun, mut controls)) = (*zombie, player.into_inner());
        let way = place.position + place.up() - gaze.eye;
        controls.look.face(way, state);
        controls.fire = gun.ammo == 24 && playing.clip == Clip::Run && way.length() < 4.6;
    };
    net.clients[shooter].add_systems(FixedPreUpdate, track.in_set(RuleSystems::Gather));
    net.until(|net| net.decided::<Gun>(shooter).ammo < 24);
    assert_eq!(net.server.world().get(zombie), Some(&Health(60)));
    let now =
        net.server.world().get::<Place>(zombie).map(|place| place.position + place.up()).unwrap();
    net.run(1.5);
    let wounds = take_effects(&mut net.seat(bait)).into_iter().filter_map(|effect| match effect {
        Effect::Blood { at, .. } => Some(at.distance(now)),
        _ => None,
    });
    assert!(
        matches!(wounds.collect::<Vec<_>>()[..], [moved] if moved > 0.7),
        "the zombie had not moved on"
    );
}

#[test]
fn contested_takes_never_duplicate_or_lose_an_item() {
    let mut net = Network::in_real_time(Settings { requests_per_second: 1000.0, ..quiet() });
    let clients = net.round::<2>("Den");
    spoil_links(&mut net);
    let serials = 1000..1050;
    let container =
        net.gather_at_crate(&clients, serials.clone().map(|serial| item(serial, 1)).collect());
    for client in clients {
        let player = net.on_server(client).0;
        net.server.world_mut().get_mut::<Stock>(player).unwrap().capacity = 50;
    }
    let mut taken = 0;
    let rounds = sweep(4, 20);
    for _ in 0..rounds {
        for item in serials.clone() {
            clients
                .into_iter()
                .for_each(|client| net.seat(client).request(Request::Take { container, item }));
        }
        // Of each two takes, one must be denied.
        let mut pending = 50;
        net.until(|net| {
            let on_server = all::<Stock, Stock>(net.server.world_mut())
                .into_iter()
                .flat_map(|stock| stock.items);
            let mut held: Vec<_> =
                on_server.map(|item| item.serial).filter(|serial| *serial >= 1000).collect();
            held.sort_unstable();
            assert!(held.into_iter().eq(serials.clone()));
            pending -= clients
                .map(|client| take_effects(&mut net.seat(client)).len())
                .iter()
                .sum::<usize>();
            let carried = clients.map(|client| net.seat(client).own::<Stock>().items.len());
            pending == 0
                && carried.iter().sum::<usize>() == 50
                && clients
                    .iter()
                    .all(|&client| net.seat(client).stock(container).unwrap().items.is_empty())
        });
        for client in clients {
            let pack = net.seat(client).own::<Stock>();
            assert_eq!(pack, net.decided(client));
            taken += pack.items.len();
            pack.items.iter().for_each(|item| {
                net.seat(client).request(Request::Put { container, item: item.serial })
            });
        }
        net.until(|net| {
            clients.iter().all(|&client| {
                net.seat(client).stock(container).unwrap().items.len() == 50
                    && net.seat(client).own::<Stock>().items.is_empty()
            })
        });
    }
    assert_eq!(taken, 50 * rounds);
}
