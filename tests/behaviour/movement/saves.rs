//! Saved games: by `Transform` and `Look`, through `DynamicWorld`, and as a `WalkerSave`.

use bevy::{ecs::entity::EntityHashMap, world_serialization::DynamicWorldBuilder};

use crate::support::{harness::*, scenes::*};

const HOVER: WalkMode = WalkMode::new("hover", 1);

fn view(sim: &Sim, walker: Entity) -> Quat {
    sim.get::<Gaze>(walker).rotation
}

#[test]
fn spawned_from_its_transform_and_look_it_has_its_view_and_its_crouch() {
    for (mut sim, mut loaded) in floors().zip(floors()) {
        for sim in [&mut sim, &mut loaded] {
            sim.block([-2.0, 1.2, -1.0], [2.0, 1.4, -9.0]);
        }
        let (walker, look) = (sim.hiker(0.0, 0.0, 0.0), Look { yaw: 2.0, pitch: -0.4 });
        sim.intent(walker).crouch = true;
        sim.update();
        sim.insert(walker, look);
        sim.run(1.5);
        sim.intent(walker).movement = Vec2::ZERO;
        sim.run(3.0);
        let saved = (*sim.get::<Transform>(walker), look);
        let together = loaded.spawn((Walker::default(), Sensor, saved));
        let later = loaded.spawn((Walker::default(), Sensor));
        loaded.insert(later, saved);
        loaded.run(1.0);
        for copy in [together, later] {
            assert_near!(degrees_apart(view(&loaded, copy), view(&sim, walker)), 0.0, 0.05);
            assert_near!(loaded.position(copy).distance(sim.position(walker)), 0.0, 0.002);
            assert!(loaded.motion(copy).crouching);
        }
    }
}

#[test]
fn a_look_still_turns_a_walker_whose_transform_does_not() {
    let mut sim = Sim::flat(64.0, Quat::IDENTITY);
    let walker = sim.spawn((Walker::default(), at(0.0, 1.0, 0.0), Look { yaw: 1.0, pitch: 0.0 }));
    sim.run(0.2);
    assert_near!(degrees_apart(view(&sim, walker), Quat::from_rotation_y(1.0)), 0.0, 0.01);
}

#[test]
fn through_a_dynamic_world_a_seated_walker_is_in_its_seat_and_can_get_up() {
    let mut sim = Sim::new();
    let pose = at(100.0, 0.0, 0.0).with_rotation(odd_tilt());
    let ship = sim.spawn((RigidBody::Kinematic, LinearVelocity(Vec3::Y), pose));
    let walker = sim.walker(0.0, 0.0, 0.0);
    sim.run(0.1);
    sim.insert(walker, (Suspended, ChildOf(ship), at(1.0, 0.9, 2.0)));
    sim.run(0.5);
    let mut random = fastrand::Rng::with_seed(1);
    for order in [[ship, walker], [walker, ship]].repeat(6) {
        let types = sim.world().resource::<AppTypeRegistry>().read();
        let builder = DynamicWorldBuilder::from_world(sim.world(), &types);
        let mut saved = builder.extract_entities(order.into_iter()).build();
        // Their order depends on the game's build.
        saved.entities.iter_mut().for_each(|entity| random.shuffle(&mut entity.components));
        let (mut loaded, mut map) = (Sim::at_fps(90.0), EntityHashMap::new());
        saved.write_to_world(loaded.world_mut(), &mut map).unwrap();
        loaded.run(0.5);
        let (ship, walker) = (map[&ship], map[&walker]);
        assert_near!(loaded.position(ship).x, 100.0, 0.001);
        assert_near!(loaded.position_on(ship, walker).distance(vec3(1.0, 0.9, 2.0)), 0.0, 0.001);
        loaded.remove::<Suspended>(walker);
        loaded.run(0.2);
        assert!(!loaded.has::<RigidBodyDisabled>(walker) && !loaded.has::<Sensor>(walker));
        assert_near!(loaded.position_on(ship, walker).distance(vec3(1.0, 0.9, 2.0)), 0.0, 0.01);
    }
}

/// What moves, in the order in which `level` makes it.
struct Level([Entity; 4]);

/// A moving, spinning planet, a ship with a seat, a platform, one that is moved by hand, and a duct.
fn level(sim: &mut Sim, is_named: bool) -> Level {
    sim.floor();
    sim.block([-22.0, 1.2, -1.0], [-18.0, 1.4, -19.0]);
    let planet = sim.planet(sim.staged(Vec3::Y * 500.0), 20.0);
    sim.insert(planet, (RigidBody::Kinematic, AngularVelocity(vec3(0.1, 0.2, 0.0))));
    sim.set_velocity(planet, Vec3::X * 50.0);
    let ship = sim.ship(RigidBody::Kinematic, 1e4, at(100.0, 100.0, 0.0));
    sim.insert(ship, (LinearVelocity(Vec3::Z * 30.0), AngularVelocity(Vec3::X * 0.5)));
    let platform = sim.platform([30.0, 0.2, 30.0], at(30.0, 1.0, 0.0), Vec3::X * 9.0);
    let by_hand = sim.platform([30.0, 0.2, 30.0], at(30.0, 1.0, 50.0), Vec3::ZERO);
    sim.move_by_hand(by_hand, Vec3::X * 4.0);
    sim.spawn((Name::new("seat"), ChildOf(ship), at(1.0, 0.5, 1.0)));
    let all = [planet, ship, platform, by_hand];
    for (body, name) in all.into_iter().zip(["planet", "ship", "platform", "cart"]) {
        is_named.then(|| sim.insert(body, Name::new(name)));
    }
    let hover = |mut walkers: Query<(&mut WalkPlan, &WalkIntent, &WalkerMotion)>| {
        for (mut plan, intent, motion) in &mut walkers {
            if (intent.lean > 0.0 || motion.mode == Some(HOVER)) && plan.claim(HOVER) {
                (plan.travel, plan.gravity) = (WalkTravel::Free, false);
            }
        }
    };
    sim.add_systems(FixedPostUpdate, hover.in_set(WalkerSystems::Modes));
    Level(all)
}

fn through_ron(sim: &Sim, walker: Entity) -> WalkerSave {
    ron::from_str(&ron::to_string(&WalkerSave::capture(sim.world(), walker).unwrap()).unwrap())
        .unwrap()
}

fn named(sim: &mut Sim, name: &str) -> Entity {
    let mut names = sim.world_mut().query::<(Entity, &Name)>();
    names.iter(sim.world()).find(|(_, own)| own.as_str() == name).unwrap().0
}

#[test]
fn a_second_after_a_restore_in_another_app_it_is_where_the_original_is() {
    for (is_named, fps) in [(true, 64.0), (false, 32.0)] {
        let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
        let Level(bodies) = level(&mut sim, is_named);
        let on_planet = [0.0, 1.0, 2.0, 3.0].map(|turn| {
            let place = Vec3::Y * 500.0 + Quat::from_rotation_z(turn) * Vec3::Y * 20.91;
            (format!("planet {turn}"), place - Vec3::Y * STANDING)
        });
        let others = [
            ("jump", vec3(-10.0, 0.0, 0.0)),
            ("duct", vec3(-20.0, 0.0, 0.0)),
            ("hover", vec3(-30.0, 0.0, 0.0)),
            ("seat", vec3(-40.0, 0.0, 0.0)),
            ("deck", vec3(100.0, 100.0, 0.0)),
            ("platform jump", vec3(30.0, 1.1, 8.0)),
            ("cart jump", vec3(30.0, 1.1, 58.0)),
        ];
        let cases = Vec::from_iter(
            others.map(|(name, at)| (name.to_owned(), at)).into_iter().chain(on_planet),
        );
        let walkers = Vec::from_iter(cases.iter().map(|(name, at)| {
            let walker = sim.walker(at.x, at.y, at.z);
            let movement = Vec2::Y * f32::from(!["deck", "planet 0"].contains(&&**name));
            sim.insert(walker, WalkIntent { movement, crouch: name == "duct", ..default() })
        }));
        sim.run(0.75);
        let seat = named(&mut sim, "seat");
        sim.insert(walkers[3], (Suspended, ChildOf(seat), at(0.0, 0.4, 0.0)));
        sim.intent(walkers[1]).crouch = false;
        for (&walker, (name, _)) in walkers.iter().zip(&cases) {
            sim.insert(walker, Look { yaw: 0.15, pitch: -0.3 });
            sim.intent(walker).jump = name.ends_with("jump") || name == "planet 2";
            sim.intent(walker).lean = f32::from(name == "hover");
        }
        let up = sim.up(walkers[10]);
        sim.edit::<WalkerState>(walkers[10]).launch(up * 15.0 + Vec3::Z * 4.0);
        sim.run(0.125);
        sim.intent(walkers[2]).lean = 0.0;
        sim.run(0.125);

        let mut loaded = Sim::at_fps(fps).tilted(odd_tilt());
        loaded.spawn(());
        let Level(copies) = level(&mut loaded, is_named);
        for (copy, body) in copies.into_iter().zip(bodies) {
            let (position, rotation) = (*sim.get::<Position>(body), *sim.get::<Rotation>(body));
            loaded.insert(copy, Transform::from_translation(position.0).with_rotation(rotation.0));
            loaded.insert(copy, (position, rotation));
        }
        let copies = Vec::from_iter(walkers.iter().map(|&walker| {
            let copy = loaded.spawn(Walker::default());
            through_ron(&sim, walker).restore(loaded.world_mut(), copy).unwrap();
            // A game that is loaded into its pause menu can be saved again at once.
            through_ron(&loaded, copy).restore(loaded.world_mut(), copy).unwrap();
            assert_near!(loaded.position(copy).distance(sim.position(walker)), 0.0, 0.001);
            copy
        }));
        for sim in [&mut sim, &mut loaded] {
            sim.record::<Landed>();
            sim.run(1.0);
        }
        for ((walker, copy), (name, _)) in walkers.into_iter().zip(copies).zip(&cases) {
            let case = format!("{name}, named: {is_named}");
            assert_near!(
                loaded.position(copy).distance(sim.position(walker)),
                0.0,
                0.005,
                "{case}"
            );
            assert_near!(
                degrees_apart(view(&loaded, copy), view(&sim, walker)),
                0.0,
                0.1,
                "{case}"
            );
            let told = |it: WalkerMotion| (it.is_grounded(), it.crouching, it.mode);
            assert_eq!(told(loaded.motion(copy)), told(sim.motion(walker)), "{case}");
        }
        assert_eq!(loaded.recorded::<Landed>().len(), sim.recorded::<Landed>().len());
    }
}

#[test]
fn ground_and_seat_are_found_by_name_or_by_map_wherever_they_now_are() {
    let mut sim = Sim::new();
    let fleet = |sim: &mut Sim, names: [&'static str; 2], x: f32| {
        [0_u8, 1].map(|index| {
            let pose = at(x, 0.0, 50.0 * f32::from(index)).with_rotation(Quat::from_rotation_x(x));
            let ship = sim.ship(RigidBody::Kinematic, 1e4, pose);
            sim.insert(ship, Name::new(names[usize::from(index)]));
            (ship, sim.spawn((Name::new("seat"), ChildOf(ship), at(1.0, 1.0, 0.0))))
        })
    };
    let [_, (ship, seat)] = fleet(&mut sim, ["Ada", "Bea"], 0.0);
    let (standing, seated) =
        (sim.walker(-2.0, 0.0, 50.0), sim.spawn((Walker::default(), Suspended, ChildOf(seat))));
    sim.run(0.3);
    let saves = [standing, seated].map(|walker| through_ron(&sim, walker));
    let places = [vec3(-2.0, STANDING, 0.0), vec3(1.0, 1.0, 0.0)];

    for (names, x, is_mapped) in
        [(["Ada", "Bea"], 80.0, false), (["Cy", "Cy"], 80.0, true), (["Bea", "Bea"], 0.0, false)]
    {
        let mut loaded = Sim::at_fps(90.0);
        let [_, new] = fleet(&mut loaded, names, x);
        let map = [(ship, new.0), (seat, new.1)].into_iter().filter(|_| is_mapped).collect();
        // These have played for a while, and the first in a seat.
        let walkers = [
            loaded.spawn((Walker::default(), Suspended, ChildOf(new.1))),
            loaded.walker(9.0, 9.0, 9.0),
        ];
        loaded.run(0.2);
        for (save, walker) in saves.iter().zip(walkers) {
            save.restore_mapped(loaded.world_mut(), walker, &map).unwrap();
        }
        loaded.run(0.5);
        for (walker, place) in walkers.into_iter().zip(places) {
            assert_near!(
                loaded.position_on(new.0, walker).distance(place),
                0.0,
                0.002,
                "{names:?}"
            );
            let drawn = loaded.drawn(walker).translation;
            assert_near!(drawn.distance(loaded.position(walker)), 0.0, 0.002, "{names:?}");
        }
        assert!(loaded.grounded(walkers[0]) && loaded.has::<Suspended>(walkers[1]));
    }

    let mut loaded = Sim::new();
    let walker = loaded.walker(0.0, 0.0, 0.0);
    let unknown = saves[1].restore(loaded.world_mut(), walker);
    assert_eq!(unknown, Err(WalkerSaveError::UnknownSeat(Some("seat".into()))));
    fleet(&mut loaded, ["Cy", "Di"], 80.0);
    let several = saves[1].restore(loaded.world_mut(), walker);
    assert_eq!(several, Err(WalkerSaveError::AmbiguousSeat("seat".into())));
    saves[0].restore(loaded.world_mut(), walker).unwrap();
    loaded.run(0.2);
    assert_near!(loaded.position(walker).distance(sim.position(standing)), 0.0, 0.001);
}

const VERSION_ONE: &str = include_str!("../../files/walker_saves_v1.ron");

#[test]
fn saves_of_version_one_open_whole() {
    let saves: Vec<WalkerSave> = ron::from_str(VERSION_ONE).unwrap();
    let mut sim = Sim::new();
    let ship = sim.spawn((Name::new("ship"), RigidBody::Kinematic, at(0.0, 0.0, 70.0)));
    let seat = sim.spawn((Name::new("seat"), ChildOf(ship), at(1.0, 0.0, 0.0)));
    let walkers = Vec::from_iter(saves.iter().map(|save| {
        let walker = sim.spawn((Walker::default(), Sensor));
        save.restore(sim.world_mut(), walker).unwrap();
        walker
    }));
    let places = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0], [1.0, 0.5, 70.0]];
    let places = places.into_iter().chain([[0.0, 1.0, 72.0]; 5]);
    assert_eq!(
        Vec::from_iter(walkers.iter().map(|it| sim.position(*it).to_array())),
        Vec::from_iter(places)
    );
    let (motion, intent) = (sim.motion(walkers[0]), *sim.get::<WalkIntent>(walkers[0]));
    assert_eq!(
        (motion.crouching, motion.mode, motion.air_time),
        (true, Some(WalkMode::new("glide", 10)), 0.5)
    );
    assert_near!(motion.velocity.distance(vec3(-3.0, 2.0, 0.0)), 0.0, 1e-5);
    assert_eq!((intent.movement, intent.frame), (vec2(0.5, 0.25), MovementFrame::Toward(Vec3::X)));
    assert_eq!(*sim.get::<Look>(walkers[0]), Look { yaw: 0.5, pitch: -0.25 });
    assert!(sim.has::<Suspended>(walkers[2]) && sim.get::<ChildOf>(walkers[3]).parent() == seat);
    sim.run(0.1);
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn a_damaged_or_newer_save_is_an_error_and_changes_nothing() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let walker = sim.hiker(0.0, 0.0, 0.0);
    sim.run(0.3);
    let before = through_ron(&sim, walker);
    for (old, new, cause) in [
        ("version: 1,", "version: 3, wings: 2,", "version 3"),
        ("position: (1, 2, 3)", "position: (1, NaN, 3)", "NaN"),
        ("position: (1, 2, 3)", "position: (1, 2e30, 3)", "2e30"),
        ("0.70710677, 0, 0.70710677", "0, 0, 0", "rotation"),
        ("curl: 0.25", "curl: 7", "7"),
        ("mode: Some((\"glide\", 10)),", "", "mode"),
        ("air_time", "air_tmie", "air_tmie"),
        ("support: World", "support: Wor", "Wor"),
    ] {
        let parsed = ron::from_str::<Vec<WalkerSave>>(&VERSION_ONE.replacen(old, new, 1));
        let error = match parsed {
            Ok(saves) => saves[0].restore(sim.world_mut(), walker).unwrap_err().to_string(),
            Err(error) => error.to_string(),
        };
        assert!(error.contains(cause), "{error}");
        assert_eq!(through_ron(&sim, walker), before);
    }
    let other = sim.spawn(Transform::default());
    assert_eq!(before.restore(sim.world_mut(), other), Err(WalkerSaveError::NotAWalker(other)));
    assert_eq!(WalkerSave::capture(sim.world(), other), Err(WalkerSaveError::NotAWalker(other)));
}
