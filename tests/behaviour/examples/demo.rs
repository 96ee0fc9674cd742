//! The demo, played without a window.

#[path = "../../../examples/planet_walk/game/mod.rs"]
mod game;

use bevy::gizmos::GizmoPlugin;
use leafwing_input_manager::prelude::Buttonlike;

use crate::{app::bad_input::assert_all_finite, support::harness::*, tuning::files::Scratch};

fn demo(fps: f64, file: &Scratch) -> (Sim, Entity) {
    let assets =
        |app: &mut App| _ = app.init_asset::<StandardMaterial>().init_asset::<AudioSource>();
    let ours = (PlanetWalkPlugins::default(), TuningPlugin::new(&**file), InspectorPlugin);
    let mut sim = Sim::with(
        fps,
        (assets, AnimationPlugin, GizmoPlugin, PhysicsPlugins::default(), ours, game::plugin),
    );
    let player = sim
        .world_mut()
        .query_filtered::<Entity, With<InputSettings>>()
        .single(sim.world())
        .unwrap();
    sim.run(0.5);
    (sim, player)
}

fn count<C: Component>(sim: &mut Sim) -> usize {
    sim.world_mut().query::<&C>().iter(sim.world()).count()
}

#[test]
fn long_random_play_leaves_no_nan_and_no_extra_entities() {
    use KeyCode::*;
    let file = Scratch::new();
    let (mut sim, player) = demo(8.0, &file);
    let lasting = |sim: &mut Sim| {
        let mut sounds = sim.world_mut().query::<&AudioPlayer>();
        let chime = &sim.world().resource::<game::checklist::Chime>().0;
        let chimes = sounds.iter(sim.world()).filter(|sound| sound.0 == *chime).count();
        assert!(chimes <= 1 && count::<AudioPlayer>(sim) - chimes <= 4, "footsteps");
        assert!(
            count::<UiTargetCamera>(sim) <= 1,
            "the timestamp, which goes with the body camera"
        );
        sim.world_mut()
            .query_filtered::<(), (Without<BallLifetime>, Without<AudioPlayer>, Without<UiTargetCamera>)>()
            .iter(sim.world())
            .count()
    };
    sim.record::<RulingFieldChanged>();
    let before = lasting(&mut sim);
    let mut random = fastrand::Rng::with_seed(7);
    let keys = [
        KeyW,
        KeyW,
        KeyA,
        KeyS,
        KeyD,
        Space,
        ShiftLeft,
        ControlLeft,
        KeyQ,
        KeyE,
        KeyG,
        KeyB,
        KeyZ,
        KeyC,
        KeyR,
        KeyF,
        KeyV,
        KeyL,
        KeyH,
    ];
    let stations = {
        use game::map::*;
        [
            RUINS * 0.7,
            MOON_PAD,
            KICK_SPOT,
            CUBE_PAD,
            DUMMIES,
            TORUS_PAD,
            PASTURE,
            SPACE_PAD,
            CRATES * 0.8,
            YARD,
            SEA,
        ]
    };
    let mut most_balls = 0;
    for station in stations.repeat(sweep(1, 2)) {
        sim.edit::<WalkerState>(player)
            .teleport(game::map::terrain().site(station) * (Vec3::Y * 1.1));
        sim.watch(sweep(10.0, 30.0), |sim| {
            let key = keys[random.usize(..keys.len())];
            if random.bool() {
                sim.press(key)
            } else {
                sim.release(key)
            }
            MouseButton::Left.set_value(sim.world_mut(), f32::from(random.u8(..8) == 0));
            sim.turn_mouse(40.0 * random.f32() - 20.0, 10.0 * random.f32() - 5.0);
            assert_all_finite(sim);
            most_balls = most_balls.max(count::<BallLifetime>(sim));
        });
        assert_eq!(lasting(&mut sim), before);
    }
    assert!((5..40).contains(&most_balls), "{most_balls}");
    let changes = sim.recorded::<RulingFieldChanged>();
    let visited: Vec<_> = (changes.iter().filter(|change| change.entity == player))
        .map(|change| change.to.map_or("space", |field| sim.get::<Name>(field).as_str()))
        .collect();
    for place in ["home", "moon", "cube", "torus", "space"] {
        assert!(visited.contains(&place), "{place} is not in {visited:?}");
    }
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn a_gamepad_walks_sets_the_spin_throws_and_switches_the_camera() {
    let file = Scratch::new();
    let (mut sim, player) = demo(60.0, &file);
    let pad = crate::movement::devices::connect_gamepad(&mut sim);
    let start = sim.position(player);
    for button in [GamepadButton::DPadLeft, GamepadButton::RightThumb, GamepadButton::RightTrigger2]
    {
        button.press_as_gamepad(sim.world_mut(), Some(pad));
        sim.frames(3);
        button.release_as_gamepad(sim.world_mut(), Some(pad));
        sim.frames(3);
    }
    assert!(sim.position(player).distance(start) < 0.01 && count::<ChaseCam>(&mut sim) == 0);
    let mut thrown = sim.world_mut().query_filtered::<&AngularVelocity, With<BallLifetime>>();
    assert!(thrown.single(sim.world()).unwrap().y > 10.0);
}

#[test]
fn a_key_picks_up_a_crate_and_a_click_throws_that_and_no_ball() {
    let file = Scratch::new();
    let (mut sim, player) = demo(30.0, &file);
    let site = game::map::terrain().site(game::map::CRATES);
    sim.edit::<WalkerState>(player).teleport_facing(site * vec3(0.0, 1.0, 2.0), *site.forward());
    sim.run(0.3);
    for (is_click, held) in [(false, 1), (false, 0), (false, 1), (true, 0)] {
        let button: &dyn Buttonlike = if is_click { &MouseButton::Left } else { &KeyCode::KeyT };
        button.press(sim.world_mut());
        sim.frames(2);
        button.release(sim.world_mut());
        sim.run(0.8);
        assert_eq!(count::<HeldBy>(&mut sim), held);
    }
    assert_eq!(count::<BallLifetime>(&mut sim), 0);
}

#[test]
fn while_a_screen_has_the_devices_the_player_neither_moves_nor_looks_nor_throws() {
    let file = Scratch::new();
    let (mut sim, player) = demo(60.0, &file);
    let (start, look) = (sim.position(player), *sim.get::<Look>(player));
    sim.world_mut().resource_mut::<InputBlocks>().set("a screen", true);
    sim.press(KeyCode::KeyW);
    MouseButton::Left.press(sim.world_mut());
    sim.watch(0.3, |sim| sim.turn_mouse(3.0, 1.0));
    sim.update();
    assert!(sim.position(player).distance(start) < 1e-3 && *sim.get::<Look>(player) == look);
    sim.world_mut().resource_mut::<InputBlocks>().set("a screen", false);
    sim.run(0.3);
    assert!(sim.position(player).distance(start) > 0.5 && count::<BallLifetime>(&mut sim) == 0);
}

#[test]
fn of_random_trips_on_the_home_planet_99_percent_arrive() {
    let file = Scratch::new();
    let (mut sim, player) = demo(8.0, &file);
    sim.insert_resource(NavBudget { bake: 200_000, search: 20_000 });
    sim.area(NavArea::sphere(85.0));
    sim.await_bake();
    let (start, mut random) = (sim.position(player), fastrand::Rng::with_seed(1));
    let terrain = game::map::terrain();
    let mut places =
        Vec::from_iter((0..1100).map(|_| terrain.ground(random_vector(&mut random).normalize())));
    let graph = sim
        .ask(|graphs: Query<&NavGraph>| graphs.iter().max_by_key(|it| it.node_count()).cloned())
        .unwrap();
    // The area lies at the world's origin, so its frame is the world's.
    places =
        places.into_iter().filter_map(|place| graph.nearest_reachable(start, place, 2.0)).collect();
    let count = sweep(50, 500);
    let mut trips = Vec::from_iter(places.chunks(2).take(count).enumerate().map(|(trip, ends)| {
        let navigator = sim.lone_navigator(ends[0] * 1.002, ends[0], ends[1]);
        sim.intent(navigator).run = trip % 8 != 0;
        (navigator, ends[1])
    }));
    assert_eq!(trips.len(), count);
    for _ in 0..70 {
        sim.run(if trips.is_empty() { 0.0 } else { 1.0 });
        trips.retain(|&(navigator, goal)| {
            let is_there = sim.status(navigator) == NavStatus::Arrived
                && sim.soles(navigator).distance(goal) < 0.6;
            is_there.then(|| sim.despawn(navigator)).is_none()
        });
    }
    let late =
        Vec::from_iter(trips.iter().map(|(it, goal)| (sim.status(*it), sim.soles(*it), *goal)));
    assert!(late.len() <= count / 100, "{late:?}");
}

#[test]
fn the_deer_graze_their_way_round_the_pasture() {
    let file = Scratch::new();
    let (mut sim, _) = demo(8.0, &file);
    sim.record::<NavArrived>();
    sim.record::<NavFailed>();
    sim.run(45.0);
    assert!(sim.recorded::<NavArrived>().len() >= 14, "{}", sim.recorded::<NavArrived>().len());
    assert_eq!(sim.recorded::<NavFailed>(), []);
}

fn done(sim: &Sim) -> Vec<&'static str> {
    let tasks = sim.world().resource::<game::tasks::Tasks>().0.iter();
    tasks.filter(|task| task.is_done).map(|task| task.title).collect()
}

#[test]
fn a_task_is_ticked_by_doing_it_and_a_jump_crosses_from_the_moon_to_the_garden() {
    use game::{planetoids::*, worlds::*};
    for fps in [20.0, 144.0] {
        let file = Scratch::new();
        let (mut sim, player) = demo(fps, &file);
        let jump = |sim: &mut Sim, seconds| {
            sim.press(KeyCode::Space);
            sim.run(seconds);
            sim.release(KeyCode::Space);
            sim.update();
        };
        jump(&mut sim, 1.1);
        sim.press(KeyCode::KeyW);
        sim.run(0.8);
        sim.release(KeyCode::KeyW);
        assert_eq!(done(&sim), [""; 0], "a jump on the spot, and a walk without one");
        jump(&mut sim, 0.4);
        assert_eq!(done(&sim), ["Walk up the road, and jump"]);

        sim.edit::<WalkerState>(player).teleport(MOON_CENTER + along() * (MOON_RADIUS + 0.92));
        sim.run(0.4);
        assert_eq!(done(&sim).len(), 1, "the garden is only overhead");
        jump(&mut sim, 1.8);
        assert_eq!(done(&sim)[1..], ["Fly to the moon, hop to the garden"]);
        assert!(sim.get::<WalkerState>(player).up().dot(along()) < -0.8);
    }
}

#[test]
fn a_jump_from_the_garden_lands_on_the_dune_at_a_walk_and_at_a_run() {
    use game::planetoids::*;
    let file = Scratch::new();
    let (mut sim, player) = demo(32.0, &file);
    let start = GARDEN.center() + ACROSS.cross(along()) * (GARDEN.radius + 0.95);
    for pace in [KeyCode::KeyW, KeyCode::ShiftLeft] {
        sim.edit::<WalkerState>(player).teleport_facing(start, along());
        sim.run(0.5);
        let height = |sim: &Sim| sim.position(player).distance(DUNE.center()) - DUNE.radius;
        sim.press(pace);
        sim.press(KeyCode::KeyW);
        assert!((0..64).any(|_| {
            sim.update();
            height(&sim) < 2.6
        }));
        sim.press(KeyCode::Space);
        for key in [KeyCode::KeyW, pace] {
            sim.release(key);
        }
        sim.run(1.5);
        sim.release(KeyCode::Space);
        let is_down = sim.get::<WalkerMotion>(player).is_grounded() && height(&sim) < 1.0;
        assert!(is_down, "{pace:?}: {} m over the dune", height(&sim));
    }
}

#[test]
fn the_pastures_graph_and_paths_are_drawn_each_by_its_own_switch() {
    let file = Scratch::new();
    let (mut sim, _) = demo(8.0, &file);
    sim.await_bake();
    sim.run(1.0);
    let mut points_drawn = |graph, paths| {
        sim.insert_resource(NavGizmos { graph, paths });
        sim.frames(3);
        let drawn = sim.world().resource::<Assets<GizmoAsset>>().iter();
        drawn.map(|(_, it)| it.buffer()).fold((0, 0), |(lines, strips), it| {
            (lines + it.list_positions.len(), strips + it.strip_positions.len())
        })
    };
    assert_eq!(points_drawn(false, false), (0, 0));
    assert!(matches!(points_drawn(true, false), (100.., 0)));
    assert!(matches!(points_drawn(false, true), (0, 14..)));
}

#[test]
fn a_swimmer_boards_the_boat_from_any_side_stands_dry_and_leaves_over_the_stern() {
    use game::{boat::*, sea::surface};
    for from in [Vec2::ZERO, vec2(2.0, 4.0), vec2(5.0, -5.0)] {
        let file = Scratch::new();
        let (mut sim, player) = demo(20.0, &file);
        let boat = sim.ask(|boat: Single<Entity, With<Boat>>| *boat);
        let is_aboard = |sim: &Sim| sim.motion(player).ground.is_some_and(|it| it.body == boat);
        let head_for = |sim: &mut Sim, goal: Vec3, is_done: &dyn Fn(&Sim) -> bool| {
            sim.press(KeyCode::KeyW);
            sim.until(8.0, |sim| {
                let (place, frame) = (sim.position(player), sim.get::<WalkerState>(player).frame());
                let way = frame.inverse() * (goal - place);
                sim.edit::<Look>(player).yaw = f32::atan2(-way.x, -way.z);
                is_done(sim)
            });
            sim.release(KeyCode::KeyW);
        };
        sim.edit::<WalkerState>(player).teleport(surface(from) * 0.99);
        sim.run(1.0);
        let mooring = surface(MOORING);
        head_for(&mut sim, mooring, &is_aboard);
        head_for(&mut sim, mooring, &|sim| {
            (sim.position(player) - mooring).reject_from(mooring).length() < 0.5
        });
        sim.run(1.0);
        assert!(is_aboard(&sim) && sim.get::<Immersion>(player).share == 0.0);
        assert_eq!(sim.get::<Flooding>(boat).fraction(), 0.0);
        let is_swimming = |sim: &Sim| sim.get::<SwimState>(player).at_surface;
        head_for(&mut sim, surface(MOORING + Vec2::Y * 6.0), &is_swimming);
    }
}
