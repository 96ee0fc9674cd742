//! Maps glTF collision systems (named groups of colliders) to avian's collision layers.

use avian3d::prelude::*;
use bevy::{platform::collections::HashSet, prelude::*};

use crate::physics_description::CollisionFilter;

/// The most glTF collision systems (named groups) that all levels together may have. They take layers from 31 downward,
/// and leave the lower ones to the game.
const MAX_GROUPS: usize = 16;

/// The glTF collision systems (named groups) that have a layer, starting with layer 31. Levels share a layer if they
/// use the same name.
#[derive(Resource, Default)]
pub(crate) struct CollisionGroupLayers(Vec<String>);

impl CollisionGroupLayers {
    /// Assigns layers to new glTF collision systems (named groups), and returns the collision layers of each filter.
    /// Returns `None` if there would be too many groups.
    ///
    /// Exporters give every object a filter. So if no filter keeps anything apart, all colliders stay on avian's
    /// default layer.
    pub(super) fn assign(&mut self, filters: &[CollisionFilter]) -> Option<Vec<CollisionLayers>> {
        let mut seen = HashSet::new();
        let groups = filters.iter().flat_map(|filter| &filter.collision_systems);
        let groups: Vec<_> =
            groups.filter(|group| seen.insert(*group)).take(MAX_GROUPS + 1).collect();
        if filters.iter().all(|filter| groups.iter().all(|group| filter.collides_with(group))) {
            return Some(vec![default(); filters.len()]);
        }
        let new: Vec<_> = groups.into_iter().filter(|it| !self.0.contains(it)).cloned().collect();
        if self.0.len() + new.len() > MAX_GROUPS {
            return None;
        }
        self.0.extend(new);
        let layers = |filter: &CollisionFilter| {
            let member_mask = self.mask(|group| filter.collision_systems.contains(group));
            let memberships = if member_mask == 0 { LayerMask::DEFAULT.0 } else { member_mask };
            CollisionLayers::from_bits(
                memberships,
                !self.mask(|group| !filter.collides_with(group)),
            )
        };
        Some(filters.iter().map(layers).collect())
    }

    /// Builds a layer mask with one bit for each glTF collision system (named group) whose name passes `includes`.
    fn mask(&self, includes: impl Fn(&String) -> bool) -> u32 {
        self.0
            .iter()
            .enumerate()
            .filter(|(_, group)| includes(group))
            .map(|(layer, _)| 1 << (31 - layer))
            .sum()
    }
}
