//! Searches avian's bounding volume hierarchies (its collider trees) directly.
//!
//! **Works around:** `SpatialQuery` tests collision layers in one direction only, always searches every tree from the
//! root, and returns nothing that a cache could keep.
//!
//! **Can go when** avian has a public broad-phase query with stable handles. `for_each_near` also relies on how the
//! tree's nodes are laid out.

use avian3d::{
    collider_tree::{ColliderTree, ColliderTreeProxyKey, ColliderTrees, ProxyId},
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};
use smallvec::SmallVec;

/// A counter that rises whenever a static collider may have appeared or moved. Caches of static colliders are valid
/// while it stays the same.
#[derive(Resource, Default)]
pub(crate) struct StaticRevision(pub u32);

/// A query filter for colliders that have been added or enabled again.
pub type ColliderActivated = Changed<ColliderTreeProxyKey>;

/// The component that says which tree a collider is in, and where.
pub type ColliderKey = ColliderTreeProxyKey;

/// A collider's index within its tree.
pub(crate) type Handle = ProxyId;

/// What a tree knows about a collider that is on a rigid body and is not a sensor.
#[derive(Clone, Copy)]
pub(crate) struct TreeEntry {
    pub collider: Entity,
    pub body: Entity,
    pub layers: CollisionLayers,
}

#[derive(Clone, Copy)]
pub(crate) struct Tree<'a>(pub(super) &'a ColliderTree);

impl Tree<'_> {
    #[inline]
    pub fn entry(self, handle: Handle) -> Option<TreeEntry> {
        let proxy = self.0.get_proxy(handle).filter(|proxy| !proxy.is_sensor())?;
        Some(TreeEntry { collider: proxy.collider, body: proxy.body?, layers: proxy.layers })
    }

    /// A sensor's collider, its body if it has one, and its layers.
    pub fn sensor(self, handle: Handle) -> Option<(Entity, Option<Entity>, CollisionLayers)> {
        let proxy = self.0.get_proxy(handle).filter(|proxy| proxy.is_sensor())?;
        Some((proxy.collider, proxy.body, proxy.layers))
    }

    pub fn bounds(self, handle: Handle) -> Option<ColliderAabb> {
        let own = self.0.get_proxy_aabb(handle)?;
        Some(ColliderAabb::from_min_max(own.min.to_array().into(), own.max.to_array().into()))
    }

    /// The number of colliders.
    pub fn len(self) -> usize {
        self.0.proxies.len()
    }

    /// Each collider, with its body and the layers that it is on.
    pub fn memberships(self) -> impl Iterator<Item = (Handle, Option<Entity>, u32)> {
        let proxies = self.0.proxies.iter();
        proxies.map(|(index, it)| (Handle::new(index as u32), it.body, it.layers.memberships.0))
    }

    pub fn for_each_in(self, bounds: ColliderAabb, mut visit: impl FnMut(Handle)) {
        self.0.aabb_traverse(bounds.into(), |handle| {
            visit(handle);
            true
        });
    }

    /// Like `for_each_in`, but faster when `bounds` surround the tree's own collider `own`.
    ///
    /// It climbs from that collider's leaf instead of descending from the root. On the way up, nearly every sibling
    /// node lies outside `bounds`, so the CPU's branch predictor guesses the overlap tests correctly.
    #[inline]
    pub fn for_each_near(self, own: Handle, bounds: ColliderAabb, mut visit: impl FnMut(Handle)) {
        let bvh = &self.0.bvh;
        // Avian doesn't always keep the tree's parent links. Without them we search from the root.
        let is_linked =
            |node: &usize| *node < bvh.parents.len() && bvh.parents.len() == bvh.nodes.len();
        let leaf = bvh.primitives_to_nodes.get(own.index()).map(|node| *node as usize);
        let Some(mut node) = leaf.filter(is_linked) else {
            return self.for_each_in(bounds, visit);
        };
        let bounds = bounds.into();
        let overlaps = |node: &usize| bvh.nodes[*node].aabb().intersect_aabb(&bounds);
        let mut stack = SmallVec::<[usize; 16]>::new();
        stack.extend(Some(node).filter(overlaps));
        while node != 0 {
            // Siblings are stored in pairs after the root: (1, 2), (3, 4) and so on.
            let sibling = ((node + 1) ^ 1) - 1;
            if overlaps(&sibling) {
                stack.push(sibling);
            }
            node = bvh.parents[node] as usize;
        }
        while let Some(node) = stack.pop().map(|node| &bvh.nodes[node]) {
            let first = node.first_index as usize;
            if node.is_leaf() {
                let handles = &bvh.primitive_indices[first..first + node.prim_count as usize];
                handles.iter().for_each(|handle| visit(Handle::new(*handle)));
            } else {
                [first, first + 1].into_iter().filter(overlaps).for_each(|child| stack.push(child));
            }
        }
    }

    /// Visits the colliders along a ray. `cast` returns the distance to a collider if the ray hits it, and colliders
    /// beyond the nearest hit are skipped.
    pub fn cast_ray(
        self,
        ray: Ray3d,
        max_distance: f32,
        mut cast: impl FnMut(Handle) -> Option<f32>,
    ) {
        self.0.ray_traverse_closest(ray, max_distance, |handle| cast(handle).unwrap_or(f32::MAX));
    }
}

#[derive(SystemParam)]
pub(crate) struct Trees<'w> {
    trees: Res<'w, ColliderTrees>,
    revision: Res<'w, StaticRevision>,
}

impl Trees<'_> {
    /// The trees of static, kinematic and dynamic bodies, in that order.
    #[inline]
    pub fn all(&self) -> [Tree<'_>; 3] {
        [&self.trees.static_tree, &self.trees.kinematic_tree, &self.trees.dynamic_tree].map(Tree)
    }

    /// The tree of colliders that have no rigid body.
    pub fn bodiless(&self) -> Tree<'_> {
        Tree(&self.trees.standalone_tree)
    }

    pub fn static_revision(&self) -> u32 {
        self.revision.0
    }
}
