//! What lies round one body, kept from tick to tick so that it need not be searched for again.

use avian3d::prelude::*;
use bevy::prelude::*;
use smallvec::SmallVec;

use super::TriangleCache;
use crate::avian_compat::{Handle, Tree};

/// The box of static colliders reaches past the one that was asked for by a share of its longest side: the
/// larger one where there are few of them.
const MARGINS: [f32; 2] = [0.5, 1.0];
const FEW: usize = 3;

/// The static colliders and the triangles near a body. It is a cache: every answer has the same bits
/// without it, so it needs no saving.
#[derive(Component, Default)]
pub struct CollisionCache {
    /// Handles of the static colliders.
    pub statics: NearbyStatics,
    /// The triangles of the largest mesh among them.
    pub patch: TriangleCache,
}

impl CollisionCache {
    /// See [`TriangleCache::prefetch`].
    #[inline]
    pub fn prefetch(&self) {
        std::hint::black_box((
            self.statics.covered.is_some(),
            self.statics.handles.last().map(|it| it.1.max.z),
        ));
        self.patch.prefetch();
    }
}

/// Handles of the static colliders in a box round a body.
#[derive(Default)]
pub struct NearbyStatics {
    /// That box, and the revision of the static world when it was searched.
    covered: Option<(ColliderAabb, u32)>,
    handles: SmallVec<[(Handle, ColliderAabb); FEW]>,
}

impl NearbyStatics {
    /// The colliders that may reach into `bounds`.
    #[inline]
    pub(crate) fn within(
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
        let share = MARGINS[usize::from(self.handles.len() <= FEW)];
        let margin = share * bounds.size().max_element().min(4.0);
        // It reaches furthest the way that the body is going.
        let way = self.covered.map_or(Vec3::ZERO, |(old, _)| bounds.center() - old.center());
        let ahead = way.normalize_or_zero() * (0.5 * margin);
        let covered =
            ColliderAabb::from_min_max(bounds.min + ahead - margin, bounds.max + ahead + margin);
        self.covered = Some((covered, revision));
        self.handles.clear();
        tree.for_each_in(covered, |id| self.handles.extend(tree.bounds(id).map(|own| (id, own))));
    }
}
