//! What is particular to a `SimulationSave`, and moves that are saved by reflection.

use std::{collections::BTreeMap, time::Duration};

use super::scene::*;
use crate::support::{harness::*, scenes::*};

#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
struct Grapple {
    hook: Vec3,
    on: Option<Entity>,
    phase: Phase,
    label: String,
    cooldown: Duration,
    uses: BTreeMap<String, u64>,
    nested: Option<Option<[i8; 2]>>,
    #[reflect(default)]
    added_later: f32,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Pulling {
        speed: f64,
        mode: WalkMode,
    },
}

impl SavedMove for Grapple {
    const NAME: &str = "grapple";

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        Some(Self { hook: Vec3::from_array(save.numbers[..].try_into().ok()?), ..default() })
    }
}

impl Relocate for Grapple {
    fn relocate(&mut self, by: &Relocation) {
        self.hook = by.point(self.hook);
    }
}

/// A walker on a deck at this distance from the origin.
fn deck_at(x: f32) -> (Sim, Entity, Entity) {
    let mut sim = Sim::new().tilted(Quat::IDENTITY);
    sim.save_with_walkers::<Grapple>().relocate_with_bodies::<Grapple>();
    let deck = sim.platform([9.0, 1.0, 9.0], at(x, -0.5, 0.0), Vec3::ZERO);
    let walker = sim.walker(x, 0.0, 0.0);
    sim.insert(deck, Name::new("deck"));
    sim.run(0.2);
    (sim, deck, walker)
}

#[test]
fn a_games_move_is_saved_by_its_fields_in_any_format() {
    let (mut sim, deck, walker) = deck_at(0.0);
    let grapple = Grapple {
        hook: Vec3::Y,
        on: Some(deck),
        phase: Phase::Pulling { speed: 0.1, mode: WalkMode::new("grapple", 3) },
        label: "鉤 \"hook\"".into(),
        cooldown: Duration::from_nanos(1_000_000_007),
        uses: [("left".into(), u64::MAX)].into(),
        nested: Some(None),
        added_later: 2.0,
    };
    sim.insert(walker, grapple.clone());
    let save = WalkerSave::capture(sim.world(), walker).unwrap();
    let text = ron::to_string(&save).unwrap();
    assert!(text.contains(r#""name":Text("grapple")"#), "{text}");
    let bytes = postcard::to_allocvec(&save).unwrap();
    assert_eq!(postcard::from_bytes::<WalkerSave>(&bytes).unwrap(), save);
    assert_eq!(
        serde_json::from_value::<WalkerSave>(serde_json::to_value(&save).unwrap()).unwrap(),
        save
    );

    let (mut other, deck, walker) = deck_at(50.0);
    let older: WalkerSave = ron::from_str(&text.replace("added_later", "removed_since")).unwrap();
    older.restore(other.world_mut(), walker).unwrap();
    let expected =
        Grapple { hook: vec3(50.0, 1.0, 0.0), on: Some(deck), added_later: 0.0, ..grapple };
    assert_eq!(*other.get::<Grapple>(walker), expected);
    for (old, new) in
        [("Pulling", "Pushing"), ("Double(0.1)", "Double(NaN)"), ("\"hook\":", "\"hock\":")]
    {
        let damaged: WalkerSave = ron::from_str(&text.replace(old, new)).unwrap();
        let error = damaged.restore(other.world_mut(), walker).unwrap_err().to_string();
        assert!(error.contains("\"grapple\""), "{error}");
    }
}

#[test]
fn a_games_move_opens_from_version_one_as_text_and_as_bytes() {
    let text = include_str!("../../files/walker_saves_v1_moves.ron");
    let text = text.replacen(
        "moves: [",
        r#"moves: [(name: "grapple", numbers: [1, 2, 3], entity: None),"#,
        1,
    );
    let save: WalkerSave = ron::from_str(&text).unwrap();
    // Version 1 ended before the five fields that this save has empty: two lists, three `f64` and two options.
    let mut bytes = postcard::to_allocvec(&save).unwrap();
    bytes.truncate(bytes.len() - 28);
    bytes[0] = 1;
    bytes.push(77);
    assert_eq!(postcard::from_bytes::<(WalkerSave, u8)>(&bytes).unwrap(), (save.clone(), 77));
    let (mut sim, _, walker) = deck_at(0.0);
    save.restore(sim.world_mut(), walker).unwrap();
    assert_eq!(sim.get::<Grapple>(walker).hook, vec3(1.0, 2.0, 3.0));
}

#[test]
fn a_walker_finds_a_planet_without_a_name_by_its_orbit() {
    let build = |radii: &[f32]| {
        let mut sim = spaces().next().unwrap();
        let sun = sim.globe(RigidBody::Static, 50.0, G, Vec3::ZERO);
        let planets = Vec::from_iter(
            radii.iter().map(|it| sim.orbiting(KeplerOrbit::new(sun, *it), it / 20.0, G)),
        );
        (sim, planets)
    };
    let (mut sim, planets) = build(&[400.0, 700.0]);
    sim.crate_on(planets[0], 20.0, Vec3::X);
    let walkers = [(20.0, Vec3::Y), (21.0, Vec3::X)]
        .map(|(height, up)| sim.player_on(planets[0], height, up));
    sim.run(20.0);
    let mut saves =
        Vec::from_iter(walkers.map(|it| (WalkerSave::capture(sim.world(), it).unwrap(), it)));
    let mut older = serde_json::to_value(&saves[0].0).unwrap();
    older
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["state", "entities", "origin", "anchor"].contains(&key.as_str()));
    older["version"] = 1.into();
    saves.push((serde_json::from_value(older).unwrap(), walkers[0]));
    for (save, original) in &saves {
        let (mut other, others) = build(&[700.0, 400.0]);
        other.crate_on(others[1], 20.0, Vec3::X);
        let walker = other.spawn(Walker::default());
        save.restore(other.world_mut(), walker).unwrap();
        other.run(1.0);
        assert_near!(
            other.position_on(others[1], walker).distance(sim.position_on(planets[0], *original)),
            0.0,
            0.05
        );
    }
    let (mut other, _) = build(&[]);
    let walker = other.spawn(Walker::default());
    assert!(matches!(
        saves[0].0.restore(other.world_mut(), walker),
        Err(WalkerSaveError::UnknownPlanet(_))
    ));
}

#[test]
fn a_missing_or_doubled_body_is_an_error_that_changes_nothing_and_a_ball_comes_back() {
    let mut sim = Setting::Yard.build(64.0, 0);
    sim.run(0.5);
    let (save, saved) = (SimulationSave::capture(sim.world()).unwrap(), sim.see_bodies());
    sim.run(0.5);
    for name in ["crate", "ball"] {
        let body = sim.named(name);
        sim.despawn(body);
    }
    let before = sim.see_bodies();
    assert_eq!(
        save.restore(sim.world_mut()),
        Err(SimulationSaveError::Missing(vec!["\"crate\"".into()]))
    );
    let twins =
        [0; 2].map(|_| sim.spawn((Name::new("crate"), RigidBody::Dynamic, Collider::sphere(1.0))));
    assert_eq!(
        save.restore(sim.world_mut()),
        Err(SimulationSaveError::Ambiguous("\"crate\"".into()))
    );
    twins.into_iter().for_each(|twin| sim.despawn(twin));
    assert_eq!(sim.see_bodies(), before);
    save.restore_existing(sim.world_mut()).unwrap();
    let ball = sim.named("ball");
    assert_eq!(
        (sim.see_bodies()["ball"], sim.get::<Ball>(ball)),
        (saved["ball"], &Ball::football())
    );
}

#[test]
fn what_a_save_does_not_have_stays_on_its_planet() {
    let mut sim = Setting::Orbit.build(50.0, 0);
    let (planet, up) = (sim.named("planet"), sim.staged(vec3(1.0, 1.0, -1.0)));
    let save = SimulationSave::capture(sim.world()).unwrap();
    sim.run(5.0);
    let others = [sim.crate_on(planet, RADIUS, up), sim.player_on(planet, RADIUS, -up)];
    sim.run(1.0);
    let before = others.map(|it| sim.position_on(planet, it));
    save.restore(sim.world_mut()).unwrap();
    sim.run(1.0);
    for (other, before) in others.into_iter().zip(before) {
        assert_near!(sim.position_on(planet, other).distance(before), 0.0, 0.01);
    }
}

#[test]
fn a_prop_on_a_crate_that_is_not_saved_is_restored_with_it() {
    let build = || {
        let mut sim = Setting::Orbit.build(64.0, 0);
        let (planet, up) = (sim.named("planet"), sim.staged(vec3(1.0, 1.0, -1.0)));
        let stack = [0.0, 1.0].map(|height| sim.crate_on(planet, RADIUS + height, up));
        sim.insert(stack[1], Name::new("top"));
        (sim, stack)
    };
    let (mut sim, stack) = build();
    sim.run(2.0);
    let (save, expected) =
        (SimulationSave::capture(sim.world()).unwrap(), stack.map(|it| sim.position(it)));
    sim.run(4.0);
    for (mut sim, stack) in [(sim, stack), build()] {
        save.restore(sim.world_mut()).unwrap();
        for (body, expected) in stack.into_iter().zip(expected) {
            assert_near!(sim.position(body).distance(expected), 0.0, 0.03);
        }
    }
}

#[test]
fn a_body_that_has_fallen_asleep_since_the_save_falls_at_once() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let cargo = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 20.0, at(0.0, 12.0, 0.0));
    sim.insert(cargo, Name::new("crate"));
    sim.run(0.5);
    let save = SimulationSave::capture(sim.world()).unwrap();
    sim.run(0.5);
    let expected = sim.position(cargo);
    sim.until(6.0, |sim| sim.has::<Sleeping>(cargo));
    save.restore(sim.world_mut()).unwrap();
    sim.run(0.5);
    assert_near!(sim.position(cargo).distance(expected), 0.0, 1e-4);
}

#[test]
fn a_huge_number_in_a_save_is_an_error() {
    let text = FROZEN[1].1.replacen(
        r#""velocity": Vector(("#,
        r#""velocity": Vector((3e38, 0, 0)), "was": Vector(("#,
        1,
    );
    let mut sim = Setting::Orbit.build(64.0, 0);
    let error =
        ron::from_str::<SimulationSave>(&text).unwrap().restore(sim.world_mut()).unwrap_err();
    assert!(error.to_string().contains("field motion"), "{error}");
}

const FROZEN: [(Setting, &str); 2] = [
    (Setting::Yard, include_str!("../../files/simulation_save_v1_yard.ron")),
    (Setting::Orbit, include_str!("../../files/simulation_save_v1_orbit.ron")),
];

#[test]
fn saves_of_version_one_open_whole() {
    for (scene, text) in FROZEN {
        let mut played = scene.build(64.0, 0);
        played.run(1.25);
        let save: SimulationSave = ron::from_str(text).unwrap();
        assert_eq!(
            postcard::from_bytes::<SimulationSave>(&postcard::to_allocvec(&save).unwrap()).unwrap(),
            save
        );
        let mut sim = scene.build(64.0, 3);
        save.restore(sim.world_mut()).unwrap();
        assert_eq!(sim.physics_tick(), 80);
        // The margin leaves room for the simulation itself to change a little between releases.
        [&mut played, &mut sim].into_iter().for_each(|sim| sim.run(0.25));
        // A navigator's route depends on the bake, which may change more. It only has to get there.
        let [expected, loaded] = [&mut played, &mut sim].map(|sim| {
            let mut bodies = sim.see_bodies();
            bodies.remove("navigator");
            bodies
        });
        assert_alike(&expected, &loaded, 0.1, scene);
        let all_have = |sim: &mut Sim, status| {
            sim.ask(move |all: Query<&NavigatorState>| all.iter().all(|it| it.status() == status))
        };
        assert!(all_have(&mut sim, NavStatus::Moving));
        sim.until(6.0, |sim| all_have(sim, NavStatus::Arrived));
        assert_eq!(take_warnings(), [""; 0]);
        let newer = ron::from_str::<SimulationSave>(&text.replacen(
            "version: 1,",
            "version: 2, wings: 2,",
            1,
        ));
        assert!(newer.unwrap_err().to_string().contains("version 2"));
    }
}
