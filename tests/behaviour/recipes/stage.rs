//! Scenes with a recipe's plugin.

use crate::support::{harness::*, scenes::*};

/// Empty stages under an odd gravity: frames with several ticks, and long ticks with several frames.
pub fn stages_with(recipe: fn(&mut App)) -> impl Iterator<Item = Sim> {
    odd_stages().map(move |mut sim| {
        recipe(&mut sim);
        sim
    })
}

/// The same, each with a floor.
pub fn floors_with(recipe: fn(&mut App)) -> impl Iterator<Item = Sim> {
    stages_with(recipe).map(|mut sim| {
        sim.floor();
        sim
    })
}

/// The same with a planet in place of the floor. Its top is at the stage's origin.
pub fn planets_with(recipe: fn(&mut App), radius: f32) -> impl Iterator<Item = (Sim, Entity)> {
    stages_with(recipe).map(move |mut sim| {
        sim.insert_resource(Gravity::ZERO);
        let center = sim.staged(Vec3::NEG_Y * radius);
        let planet = sim.planet(center, radius);
        (sim, planet)
    })
}

/// Presses a key afresh, and holds it.
pub fn press_again(sim: &mut Sim, key: KeyCode) {
    sim.release(key);
    sim.update();
    sim.press(key);
}
