//! What lies round one body, kept from tick to tick so that it need not be searched for again.

use avian3d::prelude::*;
use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    engine::{Handle, Tree},
    patch::MeshPatch,
};

/// The static colliders and the triangles near a body. It is a cache: every answer has the same bits
/// without it, so it needs no saving.
#[derive(Component, Default)]
pub struct Neighbourhood {
    /// Handles of the static colliders.
    pub statics: NearbyStatics,
    /// The triangles of the largest mesh among them.
    pub patch: MeshPatch,
}

/// Handles of the static colliders in a box round a body.
#[derive(Default)]
pub struct NearbyStatics {
    /// That box, and the revision of the static world when it was searched.
    covered: Option<(ColliderAabb, u32)>,
    handles: SmallVec<[(Handle, ColliderAabb); 2]>,
}

impl NearbyStatics {
    /// The colliders that may reach into `bounds`.
    pub(crate) fn within(
        &mut self,
        bounds: ColliderAabb,
        tree: Tree,
        revision: u32,
    ) -> impl Iterator<Item = Handle> {
        if !self.covered.is_some_and(|(old, then)| then == revision && old.contains(&bounds)) {
            let covered = bounds.grow(Vec3::splat(0.5 * bounds.size().max_element().min(4.0)));
            self.covered = Some((covered, revision));
            self.handles.clear();
            tree.for_each_in(covered, |id| {
                self.handles.extend(tree.bounds(id).map(|own| (id, own)))
            });
        }
        self.handles.iter().filter(move |(_, own)| own.intersects(&bounds)).map(|(id, _)| *id)
    }
}
