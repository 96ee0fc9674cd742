//! Lists the races and their contenders.

use bevy_planetwalk::prelude::*;

use crate::{
    Entry, Race, balls,
    controllers::Controller,
    door,
    ground::Ground,
    headless,
    moons::{self, OnChild},
    moves::{self, Move},
    navigation, one_way, props, rollback, samples, sleeping_balls,
    walkers::{self, Doing},
    water, zombies,
};

const COUNTS: [usize; 3] = [100, 1000, 10_000];

/// The contender that runs avian with nothing in the world. Its time is every app's overhead.
pub const EMPTY: &str = "empty";

/// What `--headline` calls each of its races, and their names.
pub const HEADLINES: [(&str, &str); 9] = [
    ("sphere", "1000 moving, sphere"),
    ("flat", "1000 moving, flat stairs"),
    ("colliding", "1000 colliding, hills"),
    ("heightfield", "1000 moving, heightfield"),
    ("spinning", "600 moving, spinning planet"),
    ("terrain", "600 moving, terrain"),
    ("town", "600 moving, town"),
    ("idle", "1000 idle, sphere"),
    ("ours/tnua", "1000 moving, hills"),
];

/// Every race.
pub fn races() -> Vec<Race> {
    [against_peers(), against_ourselves(), by_feature()].into_iter().flatten().collect()
}

fn on_hills(controller: Controller, count: usize, doing: Doing) -> impl Fn() -> Entry {
    move || walkers::entry(controller, Ground::Hills, count, doing)
}

/// Our walker against other character controllers.
fn against_peers() -> Vec<Race> {
    let mut races = Vec::new();
    for (ground, place) in
        [(Ground::Hills, "hills"), (Ground::Sphere, "sphere"), (Ground::Flat, "flat stairs")]
    {
        for (doing, state) in [(Doing::Moving, "moving"), (Doing::Idle, "idle")] {
            for count in COUNTS {
                let entry = |controller| move || walkers::entry(controller, ground, count, doing);
                let mut race = Race::new(format!("{count} {state}, {place}"))
                    .with("ours", entry(Controller::Ours))
                    .with("tnua ray", entry(Controller::TnuaRay))
                    .with("tnua shape", entry(Controller::TnuaShape))
                    .with("bare", entry(Controller::Bare));
                if ground == Ground::Flat {
                    race = race.with("ahoy", entry(Controller::Ahoy));
                }
                // In these races the overhead is much of the tick.
                if doing == Doing::Idle || count == 100 {
                    race = race.with(EMPTY, || Entry::unchecked(headless(|_| {})));
                }
                races.push(race);
            }
        }
    }
    for (ground, place, count) in [
        (Ground::Heightfield, "heightfield", 1000),
        (Ground::Spinning, "spinning planet", 600),
        (Ground::Orbiting, "orbiting planet", 600),
        (Ground::Terrain, "terrain", 600),
        (Ground::Town, "town", 600),
    ] {
        let entry = |controller| move || walkers::entry(controller, ground, count, Doing::Moving);
        races.push(
            Race::new(format!("{count} moving, {place}"))
                .with("ours", entry(Controller::Ours))
                .with("tnua ray", entry(Controller::TnuaRay)),
        );
    }
    races.extend(COUNTS.map(|count| {
        Race::new(format!("{count} colliding, hills"))
            .with("ours", on_hills(Controller::Ours, count, Doing::Colliding))
            // Tnua's characters throw each other into the air, so it runs without that work.
            .with("tnua ray", on_hills(Controller::TnuaRay, count, Doing::Moving))
    }));
    races
}

/// Our features against a smaller scene, or against the same scene without the feature.
fn against_ourselves() -> Vec<Race> {
    let mut races = vec![
        Race::new("tenfold, hills")
            .with("10000", on_hills(Controller::Ours, 10_000, Doing::Moving))
            .with("1000", on_hills(Controller::Ours, 1000, Doing::Moving)),
        Race::new("tenfold, door")
            .with("10000", || door::entry(10_000))
            .with("1000", || door::entry(1000)),
    ];
    for (awake, state) in [(true, "awake"), (false, "asleep")] {
        let entry = |fields| move || props::entry(10_000, fields, awake);
        let race = Race::new(format!("10000 props {state}"))
            .with("1 field", entry(1))
            .with("uniform", entry(0));
        races.push(race.with("100 fields", entry(100)).with("1000 fields", entry(1000)));
    }
    let samples = |side| move || samples::entry(5000, side);
    races.push(
        Race::new("5000 samples, heightfield")
            .with("257 × 257", samples(257))
            .with("17 × 17", samples(17)),
    );
    let moving = |controller, count| on_hills(controller, count, Doing::Moving);
    races.extend([
        Race::new("1000 balls")
            .with("balls", || balls::entry(1000, true))
            .with("spheres", || balls::entry(1000, false)),
        Race::new("1000 animals")
            .with("aligned", moving(Controller::Animal, 1000))
            .with("plain", moving(Controller::Ours, 1000)),
        Race::new("1000 rigs")
            .with("leg IK", moving(Controller::Legged, 1000))
            .with("skeleton", moving(Controller::Skeleton, 1000))
            .with("plain", moving(Controller::Ours, 1000)),
        Race::new("1000 navigators")
            .with("navigators", || navigation::navigators(1000))
            .with("plain", on_hills(Controller::Ours, 1000, Doing::Colliding)),
        Race::new("1 body camera")
            .with("camera", moving(Controller::Filmed, 1))
            .with("none", moving(Controller::Ours, 1)),
        Race::new("200 zombies")
            .with("zombies", || zombies::horde(200))
            .with("walkers", || zombies::plain_walkers(200)),
    ]);
    races
}

/// Each feature on a large and a small input, or with and without what is known to slow it.
fn by_feature() -> Vec<Race> {
    let with_plugins = || headless(|app| _ = app.add_plugins(PlanetWalkPlugins::default()));
    let mut races = vec![
        Race::new("unused plugins")
            .with("ours", move || Entry::unchecked(with_plugins()))
            .with("avian", || Entry::unchecked(headless(|_| {}))),
        Race::new("20 walkers, one-way mesh")
            .with("one-way", || one_way::entry(20, true))
            .with("solid", || one_way::entry(20, false)),
        Race::new("1000 sleeping balls")
            .with("one moving body", || sleeping_balls::entry(1000, true))
            .with("nothing moves", || sleeping_balls::entry(1000, false)),
        tenfold("moons, fields on children", 100, |count| moons::entry(count, OnChild::Field)),
        tenfold("moons, colliders on children", 100, |count| {
            moons::entry(count, OnChild::Collider)
        }),
        tenfold("moons, fields on bodies", 100, |count| moons::entry(count, OnChild::Nothing)),
        tenfold("floating crates", 100, water::entry),
        tenfold("ball predictions", 10, balls::predictions),
        tenfold("moons, one orbit prediction", 10, moons::with_prediction),
        tenfold("rollback of 8 ticks", 10, rollback::entry),
    ];
    races.extend(Move::ALL.map(|(kind, name)| {
        tenfold(&format!("move, {name}"), 50, move |count| moves::entry(kind, count))
    }));
    races
}

/// One scene at ten times `small` and at `small`, beside an empty tick.
fn tenfold(name: &str, small: usize, set_up: impl Fn(usize) -> Entry + Copy + 'static) -> Race {
    Race::new(format!("tenfold, {name} ({small} to {})", 10 * small))
        .with("large", move || set_up(10 * small))
        .with("small", move || set_up(small))
        .with(EMPTY, || Entry::unchecked(headless(|_| {})))
}

/// The scenes whose allocations are counted, for any number of bodies.
pub fn scalable_scenes() -> [(&'static str, fn(usize) -> Entry); 3] {
    [
        ("animals", |count| {
            walkers::entry(Controller::Animal, Ground::Hills, count, Doing::Moving)
        }),
        ("props", |count| props::entry(count, 100, true)),
        ("balls", |count| balls::entry(count, true)),
    ]
}
