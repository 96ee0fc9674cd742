//! Zombies. Each tick they look, choose a target, choose a way and a clip, and play the clip.

mod memory;
mod moves;
mod senses;
mod ways;

use bevy::{ecs::schedule::ScheduleConfigs, ecs::system::ScheduleSystem, prelude::*};
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

pub use memory::{CHASE_TIME, Memory};
pub(super) use senses::hear;

use super::{Clip, Health, Playing, hits::Trail};

/// A zombie, living or dead.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zombie;

pub(super) fn body(mut random: fastrand::Rng) -> impl Bundle {
    let walker = Walker { facing: Facing::Movement, movement_turn_time: 0.1, ..default() };
    let lean = LeanSettings { obstacle_angle: 0.0, ..default() };
    let playing = Playing { clip: Clip::Idle, time: random.f32() * Clip::Idle.seconds() };
    let mind = (Memory::default(), ways::Errand::new(random), moves::root_motion(playing.clip));
    // Zombies jostle, and give way to nobody.
    let ways = NavigatorSettings { foresight: 0.0, ..default() };
    (Zombie, walker, lean, ways, playing, mind, Health::default(), Trail::default())
}

pub(super) fn think() -> ScheduleConfigs<ScheduleSystem> {
    (senses::look_round, ways::choose_ways, moves::play_clips).chain()
}
