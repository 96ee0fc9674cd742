//! Where a zombie goes, and with which clip.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use fastrand::Rng;

use super::Memory;
use crate::{
    level::Level,
    rules::{Clip, Health, Place, Playing},
};

/// With at most this many metres of its way left, it attacks.
const ATTACK_DISTANCE: f32 = 1.2;
/// With at most the first it starts to run, and with more than the second it walks again.
const RUN_DISTANCES: [f32; 2] = [13.0, 16.0];
/// How far a stroll goes at most, in metres.
const STROLL: f32 = 10.0;

/// What a zombie does while it chases nobody.
#[derive(Component)]
#[require(Navigator)]
pub(crate) struct Errand {
    /// A noise to go and look at.
    pub(super) heard: Option<Vec3>,
    /// The seconds for which it still stands about.
    pause: f32,
    random: Rng,
}

impl Errand {
    pub(super) fn new(mut random: Rng) -> Self {
        Self { heard: None, pause: 2.0 + 5.0 * random.f32(), random }
    }

    fn next_goal(&mut self, level: &Level, from: Vec3) -> NavGoal {
        self.pause = 2.0 + 4.0 * self.random.f32();
        let noise = self.heard.take().and_then(|noise| level.free_place(noise));
        noise
            .or_else(|| level.nav().random_point(from, STROLL, self.random.u64(..)))
            .map_or(NavGoal::None, NavGoal::Point)
    }
}

fn clip_for(remaining: f32, current: Clip) -> Clip {
    if remaining <= ATTACK_DISTANCE {
        Clip::Attack
    } else if remaining <= RUN_DISTANCES[usize::from(current == Clip::Run)] {
        Clip::Run
    } else {
        Clip::Walk
    }
}

pub(super) fn choose_ways(
    mut zombies: Query<(
        (&Place, &Health, &Memory, &NavigatorState),
        (&mut Errand, &mut Playing, &mut Navigator),
    )>,
    level: Res<Level>,
    time: Res<Time>,
) {
    for ((place, health, memory, progress), (mut errand, mut playing, mut navigator)) in
        &mut zombies
    {
        let is_going = matches!(progress.status(), NavStatus::Moving | NavStatus::Planning);
        errand.pause -= if is_going { 0.0 } else { time.delta_secs() };
        let has_chased = matches!(navigator.goal, NavGoal::Entity(_));
        let goal = match memory.target() {
            _ if health.0 == 0 => NavGoal::None,
            Some(player) => {
                errand.heard = None;
                NavGoal::Entity(player)
            }
            None if has_chased || errand.heard.is_some() || errand.pause <= 0.0 => {
                errand.next_goal(&level, place.position)
            }
            None => navigator.goal,
        };
        // What it knows of its way is about the goal that it had.
        let is_known = std::mem::replace(&mut navigator.goal, goal) == goal;
        if health.0 > 0 && is_known && !playing.is_busy() {
            let strolling =
                if progress.status() == NavStatus::Moving { Clip::Walk } else { Clip::Idle };
            let chase = progress.remaining().filter(|_| has_chased);
            let clip = chase.map_or(strolling, |remaining| clip_for(remaining, playing.clip));
            playing.play(clip);
        }
    }
}
