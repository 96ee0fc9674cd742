//! Searches avian's trees of colliders.

use avian3d::{
    collider_tree::{ColliderTree, ColliderTreeProxyKey, ColliderTrees, ProxyId},
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};
use smallvec::SmallVec;

/// Goes up whenever a static collider may have come to a new place.
#[derive(Resource, Default)]
pub(crate) struct StaticRevision(pub u32);

/// A query filter for colliders that have been added, or switched on again.
pub type ColliderActivated = Changed<ColliderTreeProxyKey>;

/// A collider's tree, and its place there.
pub type ColliderKey = ColliderTreeProxyKey;

/// A collider's place in its tree.
pub(crate) type Handle = ProxyId;

/// A collider of a rigid body that is no sensor.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub collider: Entity,
    pub body: Entity,
    pub layers: CollisionLayers,
}

#[derive(Clone, Copy)]
pub(crate) struct Tree<'a>(pub(super) &'a ColliderTree);

impl Tree<'_> {
    #[inline]
    pub fn entry(self, handle: Handle) -> Option<Entry> {
        let proxy = self.0.get_proxy(handle).filter(|proxy| !proxy.is_sensor())?;
        Some(Entry { collider: proxy.collider, body: proxy.body?, layers: proxy.layers })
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

    /// The layers that the colliders of the bodies that `count` are members of.
    pub fn memberships(self, counts: impl Fn(Entity) -> bool) -> u32 {
        self.0.proxies.iter().fold(0, |all, (_, proxy)| {
            let with_own = all | proxy.layers.memberships.0;
            if with_own != all && proxy.body.is_none_or(&counts) { with_own } else { all }
        })
    }

    pub fn for_each_in(self, bounds: ColliderAabb, mut visit: impl FnMut(Handle)) {
        self.0.aabb_traverse(bounds.into(), |handle| {
            visit(handle);
            true
        });
    }

    /// The same for a box round one of its own colliders. Climbing from there, nearly every branch is a miss,
    /// which the processor foresees as it can't on the way down.
    #[inline]
    pub fn for_each_round(self, own: Handle, bounds: ColliderAabb, mut visit: impl FnMut(Handle)) {
        let bvh = &self.0.bvh;
        // Avian doesn't always keep the links upward.
        let is_linked =
            |node: &usize| *node < bvh.parents.len() && bvh.parents.len() == bvh.nodes.len();
        let leaf = bvh.primitives_to_nodes.get(own.index()).map(|node| *node as usize);
        let Some(mut node) = leaf.filter(is_linked) else {
            return self.for_each_in(bounds, visit);
        };
        let bounds = bounds.into();
        let meets = |node: &usize| bvh.nodes[*node].aabb().intersect_aabb(&bounds);
        let mut open = SmallVec::<[usize; 16]>::new();
        open.extend(Some(node).filter(meets));
        while node != 0 {
            // After the root, siblings lie side by side.
            let sibling = ((node + 1) ^ 1) - 1;
            if meets(&sibling) {
                open.push(sibling);
            }
            node = bvh.parents[node] as usize;
        }
        while let Some(node) = open.pop().map(|node| &bvh.nodes[node]) {
            let first = node.first_index as usize;
            if node.is_leaf() {
                let handles = &bvh.primitive_indices[first..first + node.prim_count as usize];
                handles.iter().for_each(|handle| visit(Handle::new(*handle)));
            } else {
                [first, first + 1].into_iter().filter(meets).for_each(|child| open.push(child));
            }
        }
    }

    /// `cast` gives the distance to a collider, if the ray hits it. Those beyond that are skipped.
    pub fn along(self, ray: Ray3d, reach: f32, mut cast: impl FnMut(Handle) -> Option<f32>) {
        self.0.ray_traverse_closest(ray, reach, |handle| cast(handle).unwrap_or(f32::MAX));
    }
}

#[derive(SystemParam)]
pub(crate) struct Trees<'w> {
    trees: Res<'w, ColliderTrees>,
    revision: Res<'w, StaticRevision>,
}

impl Trees<'_> {
    /// Those of static, kinematic and dynamic bodies.
    #[inline]
    pub fn all(&self) -> [Tree<'_>; 3] {
        [&self.trees.static_tree, &self.trees.kinematic_tree, &self.trees.dynamic_tree].map(Tree)
    }

    /// That of colliders without a body.
    pub fn bodiless(&self) -> Tree<'_> {
        Tree(&self.trees.standalone_tree)
    }

    pub fn static_revision(&self) -> u32 {
        self.revision.0
    }
}
