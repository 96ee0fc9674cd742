//! The broad phase for a crowd: finds the colliders around many bodies in turn, mostly without searching a tree.
//!
//! - Static colliders come from each body's own [`NearbyStatics`].
//! - Moving colliders come from a short list, unless the body collides with a layer that has many ([`OccupiedLayers`]).
//! - A collider's shape and pose are looked up once for the whole batch, because most bodies stand on the same one.
//!
//! None of this changes a result.

use bevy::prelude::*;

use super::solids::{SearchBounds, Solids, free_fraction};
use crate::{CacheAccess, CollisionCache, NearbyStatics, OccupiedLayers, Solid, SolidsFilter};

/// Searches for the colliders around one body after another. Each thread needs a batch of its own.
pub struct SolidBatch<'a, 'w, 's> {
    solids: &'a Solids<'w, 's>,
    occupied: &'a OccupiedLayers,
    /// Colliders that were looked up already, each in the slot that its entity index picks.
    recent: [Option<Solid<'a>>; 8],
}

impl<'a, 'w, 's> SolidBatch<'a, 'w, 's> {
    /// A batch that may skip the moving colliders that `occupied` leaves out.
    pub fn new(solids: &'a Solids<'w, 's>, occupied: &'a OccupiedLayers) -> Self {
        Self { solids, occupied, recent: [None; 8] }
    }

    /// The world that the batch searches.
    pub fn solids(&self) -> &'a Solids<'w, 's> {
        self.solids
    }

    /// Makes `filter` skip the trees in which this batch would find nothing, for a query outside the batch.
    pub(crate) fn narrowed(&self, filter: SolidsFilter) -> SolidsFilter {
        if filter.trusts_summary { filter.narrowed(self.occupied) } else { filter }
    }

    /// Like [`Solids::for_each_solid`].
    #[inline]
    pub fn for_each_solid(
        &mut self,
        bounds: impl Into<SearchBounds>,
        filter: &SolidsFilter,
        statics: Option<&mut NearbyStatics>,
        mut visit: impl FnMut(&Solid<'a>),
    ) {
        let Self { solids, occupied, recent } = self;
        let occupied = filter.trusts_summary.then_some(*occupied);
        solids.for_each_entry(bounds.into(), filter, statics, occupied, |entry, is_static| {
            let slot = &mut recent[entry.collider.index_u32() as usize % 8];
            if slot.as_ref().is_none_or(|known| known.entity != entry.collider) {
                *slot = solids.posed_solid(entry.collider, entry.body, is_static, 0.0);
            }
            match slot {
                Some(solid) if filter.margin == 0.0 => visit(solid),
                Some(solid) => visit(&Solid { margin: filter.margin + solid.margin, ..*solid }),
                None => {}
            }
        });
    }

    /// Like [`Solids::free_fraction`], for a short cast near the body that owns `cache`.
    pub fn free_fraction(
        &mut self,
        start: Vec3,
        radius: f32,
        travel: Vec3,
        filter: &SolidsFilter,
        cache: &mut CollisionCache,
    ) -> f32 {
        free_fraction(start, radius, travel, |region, mut visit| {
            self.for_each_solid(region.bounds(), filter, Some(&mut cache.statics), |solid| {
                let triangles = CacheAccess::Secondary(&mut cache.triangles);
                solid.split(region, None, Some(triangles), &mut visit);
            });
        })
    }
}
