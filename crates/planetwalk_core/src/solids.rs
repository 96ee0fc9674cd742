//! Finds what a body can bump into.

use std::hash::BuildHasher;

use avian3d::{
    collider_tree::{ColliderTree, ColliderTreeProxy, ColliderTrees},
    prelude::*,
};
use bevy::{ecs::system::SystemParam, platform::hash::FixedHasher, prelude::*};

use crate::{Part, PatchLoan, Solid, SurfaceHit};

/// Says who is asking, and so which colliders count.
#[derive(Clone, Copy, Debug)]
pub struct SolidsFilter {
    /// The body whose own colliders are skipped.
    pub body: Option<Entity>,
    /// Colliders count only if their layers interact with these, both ways.
    pub layers: CollisionLayers,
    /// Whether to look among static, kinematic and dynamic colliders.
    kinds: [bool; 3],
}

impl SolidsFilter {
    /// A filter that skips `body`, if there is one.
    pub fn new(body: Option<Entity>, layers: CollisionLayers) -> Self {
        Self { body, layers, kinds: [true; 3] }
    }

    /// The filter for `body`, which has avian's default layers unless it has its own.
    pub fn of(body: Entity, layers: Option<&CollisionLayers>) -> Self {
        Self::new(Some(body), layers.copied().unwrap_or_default())
    }

    /// The same filter, quicker where the census rules out a whole kind of body.
    pub fn narrowed(self, census: &Census) -> Self {
        Self { kinds: census.0.map(|layers| layers & self.layers.filters.0 != 0), ..self }
    }

    fn accepts(&self, proxy: &ColliderTreeProxy) -> bool {
        !proxy.is_sensor() && proxy.body != self.body && self.layers.interacts_with(proxy.layers)
    }
}

/// What an asker knows from before.
#[derive(Default)]
pub struct Hints<'h> {
    /// A collider to look at wherever avian believes it is. Avian learns that one was moved by hand
    /// only when it next steps.
    pub also: Option<Entity>,
    /// How much larger the box is for colliders that are not static.
    pub movable_margin: f32,
    /// The asker's own cache.
    pub patch: Option<PatchLoan<'h>>,
    /// A line through the box's centre, and a distance from it beyond which no triangle matters.
    pub tube: Option<(Dir3, f32)>,
}

/// The layers that static, kinematic and dynamic colliders are on.
#[derive(Clone, Copy)]
pub struct Census([u32; 3]);

/// Tells whether any of the colliders in a box has come, gone, moved or changed.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Fingerprint {
    hash: u64,
    /// Whether any of them is not static.
    pub has_movable: bool,
}

/// Queries against the colliders of rigid bodies, sensors left out.
///
/// Avian's `SpatialQuery` tests layers one way only, and after a step sees a child collider where
/// it was before the step.
#[derive(SystemParam)]
pub struct Solids<'w, 's> {
    trees: Res<'w, ColliderTrees>,
    colliders: Query<'w, 's, (Ref<'static, Collider>, Option<&'static ColliderTransform>)>,
    keys: Query<'w, 's, &'static avian3d::collider_tree::ColliderTreeProxyKey>,
    bodies: Query<'w, 's, (&'static Position, &'static Rotation)>,
}

impl Solids<'_, '_> {
    /// Each tree that the filter looks in, and whether it is the static one.
    fn trees(&self, filter: &SolidsFilter) -> impl Iterator<Item = (&ColliderTree, bool)> {
        let trees = &self.trees;
        let all = [
            (&trees.static_tree, true),
            (&trees.kinematic_tree, false),
            (&trees.dynamic_tree, false),
        ];
        all.into_iter().zip(filter.kinds).filter_map(|(tree, counts)| counts.then_some(tree))
    }

    fn solid(
        &self,
        proxy: Option<&ColliderTreeProxy>,
        is_static: bool,
        filter: &SolidsFilter,
    ) -> Option<Solid<'_>> {
        let proxy = proxy.filter(|proxy| filter.accepts(proxy))?;
        let (entity, body) = (proxy.collider, proxy.body?);
        let (collider, offset) = self.colliders.get(entity).ok()?;
        let (&Position(mut position), &Rotation(mut rotation)) = self.bodies.get(body).ok()?;
        if let Some(offset) = offset.filter(|_| body != entity) {
            position += rotation * offset.translation;
            rotation *= offset.rotation.0;
        }
        Some(Solid { entity, body, is_static, collider, position, rotation })
    }

    /// Takes a census, which holds until the calling system ends. That pays only for a crowd of
    /// askers: for a few, this returns one that rules nothing out.
    pub fn census(&self, for_crowd: bool) -> Census {
        let layers_in = |tree: &ColliderTree| match for_crowd {
            true => tree.proxies.iter().fold(0, |all, (_, proxy)| all | proxy.layers.memberships.0),
            false => u32::MAX,
        };
        Census([
            u32::MAX,
            layers_in(&self.trees.kinematic_tree),
            layers_in(&self.trees.dynamic_tree),
        ])
    }

    /// The fingerprint of the colliders that may reach into a box.
    pub fn fingerprint(&self, bounds: ColliderAabb, filter: &SolidsFilter) -> Fingerprint {
        let mut print = Fingerprint::default();
        self.for_each_solid(bounds, bounds, filter, |solid| {
            let pose = (
                solid.position.to_array().map(f32::to_bits),
                solid.rotation.to_array().map(f32::to_bits),
            );
            let hash = FixedHasher.hash_one((
                solid.entity,
                solid.is_static,
                solid.collider.last_changed().get(),
                pose,
            ));
            print.hash = print.hash.wrapping_add(hash);
            print.has_movable |= !solid.is_static;
        });
        print
    }

    /// The first surface along a ray. A ray that starts inside a solid hits it at distance zero.
    pub fn cast_ray(
        &self,
        ray: Ray3d,
        mut reach: f32,
        filter: &SolidsFilter,
    ) -> Option<SurfaceHit> {
        let mut first: Option<SurfaceHit> = None;
        for (tree, is_static) in self.trees(filter) {
            tree.ray_traverse_closest(ray, reach, |id| {
                let Some(solid) = self.solid(tree.get_proxy(id), is_static, filter) else {
                    return f32::MAX;
                };
                let Some((distance, normal)) = solid.collider.cast_ray(
                    solid.position,
                    solid.rotation,
                    ray.origin,
                    *ray.direction,
                    reach,
                    true,
                ) else {
                    return f32::MAX;
                };
                reach = distance;
                first = Some(SurfaceHit {
                    collider: solid.entity,
                    body: solid.body,
                    point: ray.get_point(distance),
                    normal: normal.normalize_or(-*ray.direction),
                });
                distance
            });
        }
        first
    }

    /// How much of `travel` a sphere at `start` can cover before it touches something, from 0 to 1.
    pub fn free_share(&self, start: Vec3, radius: f32, travel: Vec3, filter: &SolidsFilter) -> f32 {
        let Ok((direction, length)) = Dir3::new_and_length(travel) else {
            return 1.0;
        };
        let mut free = length;
        let half_size = 0.5 * travel.abs() + radius;
        self.for_each_part(start, 0.5 * travel, half_size, filter, default(), |part| {
            if let Some(hit) = part.cast_sphere(Vec3::ZERO, radius, *direction, free) {
                free = hit.distance;
            }
        });
        free / length
    }

    /// Visits the static colliders that may reach into `fixed`, and the others that may reach
    /// into `movable`.
    pub fn for_each_solid<'a>(
        &'a self,
        fixed: ColliderAabb,
        movable: ColliderAabb,
        filter: &SolidsFilter,
        mut visit: impl FnMut(Solid<'a>),
    ) {
        for (tree, is_static) in self.trees(filter) {
            let bounds = if is_static { fixed } else { movable };
            tree.aabb_traverse(bounds.into(), |id| {
                self.solid(tree.get_proxy(id), is_static, filter).map(&mut visit);
                true
            });
        }
    }

    /// Visits the convex parts that may reach into a box, in the coordinates of `origin`.
    /// The box lies along the world's axes, and its `center` is relative to `origin` too.
    pub fn for_each_part<'a>(
        &'a self,
        origin: Vec3,
        center: Vec3,
        half_size: Vec3,
        filter: &SolidsFilter,
        mut hints: Hints,
        mut visit: impl FnMut(Part<'a>),
    ) {
        let Hints { also, movable_margin, .. } = hints;
        let half_size = |is_static| half_size + if is_static { 0.0 } else { movable_margin };
        let mut split = |solid: Solid<'a>| {
            solid.split(origin, center, half_size(solid.is_static), &mut hints, &mut visit);
        };
        for (tree, is_static) in self.trees(filter) {
            tree.aabb_traverse(
                ColliderAabb::new(origin + center, half_size(is_static)).into(),
                |id| {
                    let proxy = tree.get_proxy(id).filter(|proxy| Some(proxy.collider) != also);
                    self.solid(proxy, is_static, filter).map(&mut split);
                    true
                },
            );
        }
        let key = also.and_then(|collider| self.keys.get(collider).ok());
        let proxy = key.and_then(|&key| self.trees.get_proxy(key));
        self.solid(proxy, key.is_some_and(|key| key.tree_type().is_static()), filter).map(split);
    }
}
