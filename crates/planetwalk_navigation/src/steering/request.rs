//! What an agent keeps about its path searches from tick to tick.

use bevy::{ecs::entity::MapEntities, prelude::*};

use crate::{
    map::{Abilities, AreaPoint},
    search::Hindrance,
};

/// A path search that has started. This is enough to repeat the search up to the same node after a rollback.
#[derive(Clone, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct PathRequest {
    #[entities]
    pub from: AreaPoint,
    #[entities]
    pub to: AreaPoint,
    pub abilities: Abilities,
    #[entities]
    pub hindrances: Vec<Hindrance>,
    pub max_work: Option<u32>,
    /// The work that the search has done so far, in nodes.
    pub work_units: u32,
}

/// Keeps an agent whose goal moves about out of reach from searching the whole map each time.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct SearchLimit {
    pub max_work: u32,
    pub seconds_left: f32,
    /// Whether the limit has cut a search short.
    pub has_applied: bool,
}

impl SearchLimit {
    /// Returns whether the limit has expired.
    pub fn count_down(&mut self, seconds: f32) -> bool {
        self.seconds_left -= seconds;
        self.seconds_left <= 0.0
    }
}
