//! What an agent remembers of its progress and its setbacks on the way to one goal.

use bevy::{ecs::entity::MapEntities, prelude::*};

use crate::{map::AreaPoint, search::Hindrance};

/// An agent has made progress once the rest of its path has become this many of its radii shorter.
pub(super) const MIN_PROGRESS_DISTANCE: f32 = 0.8;
/// An agent forgets a hindrance on the ground this many seconds after it last met it.
const GROUND_MEMORY: f32 = 30.0;
/// The same for a link, which is less likely to change.
const LINK_MEMORY: f32 = 120.0;
/// The extra cost of a new hindrance, and the most that it grows to, in metres.
const HINDRANCE_COSTS: [f32; 2] = [30.0, 480.0];
/// The factor by which that cost grows, and by which a link's starts higher: a path meets a link only once, but a
/// hindrance on the ground with several of its edges.
const HINDRANCE_GROWTH: f32 = 4.0;
const MAX_HINDRANCES: usize = 12;

/// What an agent has learned on the way to its present goal.
#[derive(Clone, Debug, Default, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Trip {
    /// The shortest remaining length of any path so far, in metres.
    pub best_remaining: Option<f32>,
    /// The seconds of patience that setbacks have used up since `best_remaining` improved.
    pub frustration: f32,
    /// Whether the agent has reported that it is stuck since then.
    pub is_stuck: bool,
    /// Latest first.
    #[entities]
    pub hindrances: Vec<Hindrance>,
    /// The navigator for which this one left its goal. It isn't asked to give way in return, or two whose goals are in
    /// one corridor would take turns for ever.
    #[entities]
    pub displaced_by: Option<Entity>,
}

impl Trip {
    /// Restores the agent's patience if it is nearer to its goal than ever before.
    pub fn note_remaining(&mut self, remaining: f32, radius: f32) {
        let best = self.best_remaining.get_or_insert(remaining);
        if remaining < *best - MIN_PROGRESS_DISTANCE * radius {
            (*best, self.frustration, self.is_stuck) = (remaining, 0.0, false);
        }
    }

    pub fn forget_old_hindrances(&mut self, delta_secs: f32) {
        self.hindrances.retain_mut(|it| {
            it.seconds_left -= delta_secs;
            it.seconds_left > 0.0
        });
    }

    /// Notes a hindrance on the ground or at a link, or raises the cost of one that is known.
    pub fn add_hindrance(&mut self, at: AreaPoint, radius: f32, is_link: bool) {
        let (cost, seconds_left) = match is_link {
            true => (HINDRANCE_GROWTH * HINDRANCE_COSTS[0], LINK_MEMORY),
            false => (HINDRANCE_COSTS[0], GROUND_MEMORY),
        };
        let mut new = Hindrance { at, radius, cost, is_link, seconds_left };
        self.hindrances.retain(|old| {
            let is_same = (old.at.area, old.is_link) == (new.at.area, new.is_link)
                && old.at.point.distance(new.at.point) < 0.5 * new.radius;
            // Once the highest cost has led to no way round, there is none to look for. Each further search would
            // cover much of the map, so the hindrance costs nothing until it is forgotten.
            (new.cost, new.seconds_left) = match old.cost {
                _ if !is_same => (new.cost, new.seconds_left),
                0.0 => (0.0, old.seconds_left),
                cost if cost >= HINDRANCE_COSTS[1] => (0.0, GROUND_MEMORY),
                cost => (HINDRANCE_GROWTH * cost, new.seconds_left),
            };
            !is_same
        });
        self.hindrances.truncate(MAX_HINDRANCES - 1);
        self.hindrances.insert(0, new);
    }
}
