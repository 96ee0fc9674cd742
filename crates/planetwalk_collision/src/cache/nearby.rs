//! Caches the static colliders near one body.

use avian3d::prelude::*;
use bevy::prelude::*;
use smallvec::SmallVec;

use super::TriangleCache;
use crate::avian_compat::{Handle, Tree};

/// The margin by which the cached box exceeds the queried box, as a fraction of the queried box's longest side.
///
/// The first value is used in clutter, and the second if the cache last held at most `FEW_COLLIDERS`. With a larger
/// margin the cache is refilled less often, but each tick has more colliders to test.
const MARGINS: [f32; 2] = [0.5, 1.0];
const FEW_COLLIDERS: usize = 3;
/// For the margin, a side counts as at most this many metres long, so that one long query doesn't fill the cache.
const MAX_MARGIN_BASE: f32 = 4.0;

/// The static colliders and the mesh triangles near a body, kept from tick to tick.
#[derive(Component, Default)]
pub struct CollisionCache {
    /// Handles of the static colliders.
    pub statics: NearbyStatics,
    /// The nearby triangles of the largest mesh among those colliders.
    pub triangles: TriangleCache,
}

/// Handles of the static colliders in a box around a body.
#[derive(Default)]
pub struct NearbyStatics {
    /// The box that the cache covers, and the revision of the static colliders at which it was filled.
    covered: Option<(ColliderAabb, u32)>,
    handles: SmallVec<[(Handle, ColliderAabb); FEW_COLLIDERS]>,
}

impl NearbyStatics {
    /// The static colliders whose AABBs overlap `bounds`. Refills the cache first if it is stale or doesn't cover
    /// them.
    #[inline]
    pub(crate) fn overlapping(
        &mut self,
        bounds: ColliderAabb,
        tree: Tree,
        revision: u32,
    ) -> impl Iterator<Item = Handle> {
        if !self.covered.is_some_and(|(old, then)| then == revision && old.contains(&bounds)) {
            self.refill(bounds, tree, revision);
        }
        self.handles.iter().filter(move |(_, own)| own.intersects(&bounds)).map(|(id, _)| *id)
    }

    #[cold]
    fn refill(&mut self, bounds: ColliderAabb, tree: Tree, revision: u32) {
        let fraction = MARGINS[usize::from(self.handles.len() <= FEW_COLLIDERS)];
        let margin = fraction * bounds.size().max_element().min(MAX_MARGIN_BASE);
        // Shift the box along the body's travel, so that the body stays in it for longer.
        let travel = self.covered.map_or(Vec3::ZERO, |(old, _)| bounds.center() - old.center());
        let ahead = travel.normalize_or_zero() * (0.5 * margin);
        let covered =
            ColliderAabb::from_min_max(bounds.min + ahead - margin, bounds.max + ahead + margin);
        self.covered = Some((covered, revision));
        self.handles.clear();
        tree.for_each_in(covered, |id| self.handles.extend(tree.bounds(id).map(|own| (id, own))));
    }
}
