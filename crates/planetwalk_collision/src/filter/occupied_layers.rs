//! A summary of the moving colliders, by which most of a crowd's queries can skip avian's trees.

use avian3d::prelude::*;
use bevy::prelude::*;
use smallvec::SmallVec;

use crate::avian_compat::{Handle, Tree};

/// A layer with more colliders than this is searched through its tree, and not as a list.
const MAX_LISTED: usize = 8;
/// Summarising visits every collider of a tree. That costs about as much as one query for this many colliders.
const COLLIDERS_PER_QUERY: usize = 16;

/// What is in the kinematic and in the dynamic tree, in that order. Valid until the system that made it ends.
#[derive(Clone)]
pub struct OccupiedLayers(pub(crate) [TreeSummary; 2]);

/// The colliders of one tree. A typical one is a crowd on one layer, and a planet and a few lifts on another.
#[derive(Clone)]
pub(crate) struct TreeSummary {
    /// The layers that have too many colliders to list.
    crowded: u32,
    /// The layers that have any collider.
    occupied: u32,
    /// Every collider that is on some other layer.
    listed: SmallVec<[ListedCollider; MAX_LISTED + 1]>,
}

#[derive(Clone, Copy)]
struct ListedCollider {
    handle: Handle,
    memberships: u32,
    bounds: ColliderAabb,
}

impl TreeSummary {
    /// Summarises the colliders whose bodies pass the `counts` test, if that pays for `query_count` queries.
    pub fn new(tree: Tree, query_count: usize, counts: impl Fn(Entity) -> bool) -> Self {
        if tree.len() > COLLIDERS_PER_QUERY * query_count {
            return Self { crowded: u32::MAX, occupied: u32::MAX, listed: SmallVec::new() };
        }
        let mut summary = Self { crowded: 0, occupied: 0, listed: SmallVec::new() };
        for (handle, body, memberships) in tree.memberships() {
            if memberships & !summary.crowded != 0
                && body.is_none_or(&counts)
                && let Some(bounds) = tree.bounds(handle)
            {
                summary.list(ListedCollider { handle, memberships, bounds });
            }
        }
        summary
    }

    /// Adds a collider to the list. If that gets too long, the commonest layers in it become crowded.
    fn list(&mut self, collider: ListedCollider) {
        self.listed.push(collider);
        self.occupied |= collider.memberships;
        if self.listed.len() > MAX_LISTED {
            let all = || self.listed.iter().map(|it| it.memberships);
            let commonest = all().max_by_key(|own| all().filter(|other| other == own).count());
            self.crowded |= commonest.unwrap_or_default();
            self.listed.retain(|it| it.memberships & !self.crowded != 0);
        }
    }

    /// The colliders on any of `layers` whose AABBs overlap `bounds`, or `None` if the tree must be searched for them.
    #[inline]
    pub fn overlapping(
        &self,
        layers: LayerMask,
        bounds: ColliderAabb,
    ) -> Option<impl Iterator<Item = Handle>> {
        let is_wanted = move |it: &&ListedCollider| {
            it.memberships & layers.0 != 0 && it.bounds.intersects(&bounds)
        };
        (self.crowded & layers.0 == 0)
            .then(|| self.listed.iter().filter(is_wanted).map(|it| it.handle))
    }

    /// Whether any collider may be on one of `layers`.
    #[inline]
    pub fn has_any_on(&self, layers: LayerMask) -> bool {
        self.occupied & layers.0 != 0
    }
}
