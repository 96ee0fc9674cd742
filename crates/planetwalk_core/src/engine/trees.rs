//! Searches avian's trees of colliders.

use avian3d::{
    collider_tree::{ColliderTree, ColliderTreeProxyKey, ColliderTrees, ProxyId},
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};

/// Goes up whenever a static collider may have come to a new place.
#[derive(Resource, Default)]
pub(crate) struct StaticRevision(pub u32);

/// A query filter for colliders that have been added, or switched on again.
pub type EnteredLevel = Changed<ColliderTreeProxyKey>;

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

    /// The layers that its colliders are members of.
    pub fn memberships(self) -> u32 {
        self.0.proxies.iter().fold(0, |all, (_, proxy)| all | proxy.layers.memberships.0)
    }

    pub fn for_each_in(self, bounds: ColliderAabb, mut visit: impl FnMut(Handle)) {
        self.0.aabb_traverse(bounds.into(), |handle| {
            visit(handle);
            true
        });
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
