//! Turns named collision systems into avian's layers.

use avian3d::prelude::*;
use bevy::{platform::collections::HashSet, prelude::*};

use crate::plan::Filter;

/// Systems take layers from the top down, and leave the others to the game.
const MOST_SYSTEMS: usize = 16;

/// The systems that have a layer. Levels share them by name.
#[derive(Resource, Default)]
pub(crate) struct SystemLayers(Vec<String>);

impl SystemLayers {
    /// The layers of each filter, or `None` if there are too many systems.
    ///
    /// Exporters give every object a filter. If none keeps anything apart, all stay on avian's default layer.
    pub(super) fn of(&mut self, filters: &[Filter]) -> Option<Vec<CollisionLayers>> {
        let mut seen = HashSet::new();
        let systems = filters.iter().flat_map(|filter| &filter.collision_systems);
        let systems: Vec<_> =
            systems.filter(|system| seen.insert(*system)).take(MOST_SYSTEMS + 1).collect();
        if filters.iter().all(|filter| systems.iter().all(|system| filter.admits(system))) {
            return Some(vec![default(); filters.len()]);
        }
        let new: Vec<_> = systems.into_iter().filter(|it| !self.0.contains(it)).cloned().collect();
        if self.0.len() + new.len() > MOST_SYSTEMS {
            return None;
        }
        self.0.extend(new);
        let layers = |filter: &Filter| {
            let own = self.mask(|system| filter.collision_systems.contains(system));
            let memberships = if own == 0 { LayerMask::DEFAULT.0 } else { own };
            CollisionLayers::from_bits(memberships, !self.mask(|system| !filter.admits(system)))
        };
        Some(filters.iter().map(layers).collect())
    }

    fn mask(&self, counts: impl Fn(&String) -> bool) -> u32 {
        self.0
            .iter()
            .enumerate()
            .filter(|it| counts(it.1))
            .map(|(layer, _)| 1 << (31 - layer))
            .sum()
    }
}
