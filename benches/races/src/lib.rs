//! Headless benchmarks of `bevy_planetwalk` beside its peers. `scripts/bench` runs them.

mod balls;
mod controllers;
mod course;
mod door;
mod legs;
mod navigation;
mod props;
pub mod race;
mod rooms;
mod samples;
mod stages;
mod walkers;
mod zombies;

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{input::InputPlugin, mesh::MeshPlugin, prelude::*, time::TimeUpdateStrategy};

pub use balls::time_predictor;
use controllers::Controller;
use course::Ground;
pub use navigation::{Bake, planet_to_bake, time_bake};
pub use rooms::{ServerLoad, time_server};
pub use stages::time_stages;
use walkers::Doing;

const G: f32 = 9.81;
const COUNTS: [usize; 3] = [100, 1000, 10_000];
const TICK: Duration = Duration::from_micros(15_625);

/// What `--headline` calls each of its races, and their names.
pub const HEADLINES: [(&str, &str); 5] = [
    ("sphere", "1000 moving, sphere"),
    ("flat", "1000 moving, flat stairs"),
    ("colliding", "1000 colliding, hills"),
    ("animals", "1000 animals"),
    ("ours/tnua", "1000 moving, hills"),
];

/// One app, ready to run.
pub struct Entry {
    /// Each update is one tick.
    pub app: App,
    /// Called after each tick, outside the timing. A run that fails it doesn't count.
    pub inspect: Box<dyn FnMut(&mut World, u32) -> Result<(), String>>,
}

/// Contenders that take turns on the same scene. The first is the one under test.
pub struct Race {
    /// What is raced.
    pub name: String,
    /// Each one's name, and how to set it up.
    pub contenders: Vec<(&'static str, Box<dyn Fn() -> Entry>)>,
}

impl Race {
    fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), contenders: Vec::new() }
    }

    fn with(mut self, name: &'static str, set_up: impl Fn() -> Entry + 'static) -> Self {
        self.contenders.push((name, Box::new(set_up)));
        self
    }
}

/// Every race.
pub fn races() -> Vec<Race> {
    let mut races = Vec::new();
    for (ground, place) in
        [(Ground::Hills, "hills"), (Ground::Sphere, "sphere"), (Ground::Flat, "flat stairs")]
    {
        for (doing, state) in [(Doing::Moving, "moving"), (Doing::Idle, "idle")] {
            for count in COUNTS {
                let entry = |controller| move || walkers::entry(controller, ground, count, doing);
                let race = Race::new(format!("{count} {state}, {place}"))
                    .with("ours", entry(Controller::Ours))
                    .with("tnua ray", entry(Controller::TnuaRay))
                    .with("tnua shape", entry(Controller::TnuaShape))
                    .with("bare", entry(Controller::Bare));
                races.push(if ground == Ground::Flat {
                    race.with("ahoy", entry(Controller::Ahoy))
                } else {
                    race
                });
            }
        }
    }
    let on_hills =
        |controller, count, doing| move || walkers::entry(controller, Ground::Hills, count, doing);
    races.extend(COUNTS.map(|count| {
        Race::new(format!("{count} colliding, hills"))
            .with("ours", on_hills(Controller::Ours, count, Doing::Colliding))
            // Tnua's characters throw each other into the air, so it runs without that work.
            .with("tnua ray", on_hills(Controller::TnuaRay, count, Doing::Moving))
    }));
    races.extend([
        Race::new("tenfold, hills")
            .with("10000", on_hills(Controller::Ours, 10_000, Doing::Moving))
            .with("1000", on_hills(Controller::Ours, 1000, Doing::Moving)),
        Race::new("tenfold, door")
            .with("10000", || door::entry(10_000))
            .with("1000", || door::entry(1000)),
    ]);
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

/// A headless app with physics and whatever `add` adds.
fn headless(add: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        InputPlugin,
        AssetPlugin::default(),
        MeshPlugin,
        PhysicsPlugins::default(),
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
    add(&mut app);
    app.finish();
    app.cleanup();
    // The first update has no length.
    app.update();
    app
}

fn random_vector(random: &mut fastrand::Rng) -> Vec3 {
    vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}
