//! Where a zombie goes, and with which clip.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use fastrand::Rng;

use super::Memory;
use crate::{
    level::{Level, NavGraph, Route},
    rules::{Clip, Health, Place, Playing},
};

/// With at most this many metres of its route left, it attacks.
const ATTACK_DISTANCE: f32 = 1.2;
/// With at most the first it starts to run, and with more than the second it walks again.
const RUN_DISTANCES: [f32; 2] = [13.0, 16.0];
/// The seconds between two searches in a chase.
const REPLAN_TIME: f32 = 0.5;
/// About how far a stroll goes, in metres.
const STROLL: f32 = 9.0;

/// The route that a zombie follows.
#[derive(Component)]
pub(crate) struct Errand {
    /// A noise to go and look at.
    pub(super) heard: Option<Vec3>,
    route: Route,
    /// Whom the route leads to.
    quarry: Option<Entity>,
    /// The seconds until it makes a new plan.
    patience: f32,
    random: Rng,
}

impl Errand {
    pub(super) fn new(mut random: Rng) -> Self {
        let patience = 2.0 + 5.0 * random.f32();
        Self { heard: None, route: default(), quarry: None, patience, random }
    }

    fn chase(&mut self, nav: &NavGraph, from: Vec3, player: Entity, to: Vec3) -> Option<f32> {
        self.heard = None;
        // An old route may not know of a wall between the two.
        let seems_in_reach =
            from.distance(to) <= ATTACK_DISTANCE && self.route.corners().count() < 2;
        if self.quarry.replace(player) != Some(player) || self.patience <= 0.0 || seems_in_reach {
            // Unequal, so that a horde doesn't search all in one tick.
            self.patience = REPLAN_TIME * (0.75 + 0.5 * self.random.f32());
            self.route = nav.route(from, to).unwrap_or_default();
        }
        if self.route.corners().next().is_none() && from.distance(to) > ATTACK_DISTANCE {
            return None;
        }
        self.route.end_at(to);
        Some(self.route.remaining(from))
    }

    fn wander(&mut self, nav: &NavGraph, from: Vec3) {
        let has_lost_quarry = self.quarry.take().is_some();
        if !has_lost_quarry && self.heard.is_none() && self.patience > 0.0 {
            return;
        }
        let random = &mut self.random;
        let goal = self.heard.take().or_else(|| {
            let offset = vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
            nav.free_place(from + offset.reject_from(from) * STROLL)
        });
        self.route = goal.and_then(|goal| nav.route(from, goal)).unwrap_or_default();
        // Time to get there and to stand for a while. One that is held up gives up.
        self.patience = self.route.remaining(from) + 2.0 + 4.0 * random.f32();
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
    mut zombies: Query<(&Place, &Health, &Memory, &mut Errand, &mut Playing, &mut WalkIntent)>,
    places: Query<&Place>,
    level: Res<Level>,
    time: Res<Time>,
) {
    for (&Place { position, .. }, health, memory, mut errand, mut playing, mut intent) in
        &mut zombies
    {
        if health.0 == 0 {
            intent.set_if_neq(default());
            continue;
        }
        errand.patience -= time.delta_secs();
        let quarry = memory.target().and_then(|player| Some((player, places.get(player).ok()?)));
        let remaining = match quarry {
            Some((player, place)) => errand.chase(&level.nav, position, player, place.position),
            None => {
                errand.wander(&level.nav, position);
                None
            }
        };
        let way = errand.route.steer(position);
        intent.walk_toward(way.unwrap_or_default());
        if !playing.is_busy() {
            let strolling = if way.is_some() { Clip::Walk } else { Clip::Idle };
            let clip = remaining.map_or(strolling, |remaining| clip_for(remaining, playing.clip));
            playing.play(clip);
        }
    }
}
