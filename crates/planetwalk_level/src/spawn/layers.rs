//! Maps the named collision systems of glTF collision filters to avian's collision layers.

use avian3d::prelude::*;
use bevy::{platform::collections::HashSet, prelude::*};

use crate::plan::CollisionFilter;

/// The most systems that all levels together may have. They take layers from 31 downward, and leave the lower ones to
/// the game.
const MAX_SYSTEMS: usize = 16;

/// The names of the systems that have a layer, starting with layer 31. Levels share a layer if they use the same name.
#[derive(Resource, Default)]
pub(crate) struct SystemLayers(Vec<String>);

impl SystemLayers {
    /// Assigns layers to new systems, and returns the collision layers of each filter. Returns `None` if there would be
    /// too many systems.
    ///
    /// Exporters give every object a filter. So if no filter keeps anything apart, all stay on avian's default layer.
    pub(super) fn assign(&mut self, filters: &[CollisionFilter]) -> Option<Vec<CollisionLayers>> {
        let mut seen = HashSet::new();
        let systems = filters.iter().flat_map(|filter| &filter.collision_systems);
        let systems: Vec<_> =
            systems.filter(|system| seen.insert(*system)).take(MAX_SYSTEMS + 1).collect();
        if filters.iter().all(|filter| systems.iter().all(|system| filter.collides_with(system))) {
            return Some(vec![default(); filters.len()]);
        }
        let new: Vec<_> = systems.into_iter().filter(|it| !self.0.contains(it)).cloned().collect();
        if self.0.len() + new.len() > MAX_SYSTEMS {
            return None;
        }
        self.0.extend(new);
        let layers = |filter: &CollisionFilter| {
            let member_mask = self.mask(|system| filter.collision_systems.contains(system));
            let memberships = if member_mask == 0 { LayerMask::DEFAULT.0 } else { member_mask };
            CollisionLayers::from_bits(
                memberships,
                !self.mask(|system| !filter.collides_with(system)),
            )
        };
        Some(filters.iter().map(layers).collect())
    }

    /// The layer mask of the systems for which `includes` is true.
    fn mask(&self, includes: impl Fn(&String) -> bool) -> u32 {
        self.0
            .iter()
            .enumerate()
            .filter(|(_, system)| includes(system))
            .map(|(layer, _)| 1 << (31 - layer))
            .sum()
    }
}
