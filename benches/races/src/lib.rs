//! Headless benchmarks of `bevy_planetwalk` beside its peers. `scripts/bench` runs them.

mod bake_levels;
mod bake_race;
mod balls;
mod catalog;
mod controllers;
mod course;
mod door;
mod ground;
mod legs;
mod moons;
mod moves;
mod navigation;
mod one_way;
mod planet_motion;
mod props;
pub mod race;
mod referee;
mod rollback;
mod rooms;
mod route;
mod samples;
mod sleeping_balls;
mod stages;
mod walkers;
mod water;
mod zombies;

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{input::InputPlugin, mesh::MeshPlugin, prelude::*, time::TimeUpdateStrategy};

pub use bake_race::{BakeRace, race_bakes};
pub use balls::time_predictor;
pub use catalog::{EMPTY, HEADLINES, races, scalable_scenes};
pub use navigation::{Bake, planet_to_bake, time_bake};
pub use rooms::{ServerLoad, time_server};
pub use stages::time_stages;

const G: f32 = 9.81;
const TICK: Duration = Duration::from_micros(15_625);

/// One app, ready to run.
pub struct Entry {
    /// Each update is one tick.
    pub app: App,
    /// Called after each tick, outside the timing. A run that fails it doesn't count.
    pub inspect: Box<dyn FnMut(&mut World, u32) -> Result<(), String>>,
}

impl Entry {
    /// An app whose run always counts.
    fn unchecked(app: App) -> Self {
        Self { app, inspect: Box::new(|_, _| Ok(())) }
    }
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
