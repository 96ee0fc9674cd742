//! Finds what a body can bump into.

use avian3d::{
    collider_tree::{ColliderTree, ColliderTreeProxy, ColliderTrees},
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{NearbyStatics, Part, Region, Solid, SurfaceHit, engine::StaticRevision};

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

    /// The same filter, quicker where `occupied` rules out a whole kind of body.
    pub fn narrowed(self, occupied: &OccupiedLayers) -> Self {
        Self { kinds: occupied.0.map(|layers| layers & self.layers.filters.0 != 0), ..self }
    }

    fn accepts(&self, proxy: &ColliderTreeProxy) -> bool {
        !proxy.is_sensor() && proxy.body != self.body && self.layers.interacts_with(proxy.layers)
    }
}

/// The layers that static, kinematic and dynamic colliders are on.
#[derive(Clone, Copy)]
pub struct OccupiedLayers([u32; 3]);

/// Queries against the colliders of rigid bodies, sensors left out.
///
/// Avian's `SpatialQuery` tests layers one way only, and after a step sees a child collider where
/// it was before the step.
#[derive(SystemParam)]
pub struct Solids<'w, 's> {
    trees: Res<'w, ColliderTrees>,
    colliders: Query<'w, 's, (Ref<'static, Collider>, Option<&'static ColliderTransform>)>,
    revision: Res<'w, StaticRevision>,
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
        let (changed, shape) =
            (collider.last_changed(), collider.into_inner().shape_scaled().as_ref());
        Some(Solid { entity, body, is_static, shape, changed, position, rotation })
    }

    /// The layers in use, until the calling system ends. Counting them pays only for a crowd of
    /// askers: for a few, this rules nothing out.
    pub fn occupied_layers(&self, for_crowd: bool) -> OccupiedLayers {
        let layers_in = |tree: &ColliderTree| match for_crowd {
            true => tree.proxies.iter().fold(0, |all, (_, proxy)| all | proxy.layers.memberships.0),
            false => u32::MAX,
        };
        OccupiedLayers([
            u32::MAX,
            layers_in(&self.trees.kinematic_tree),
            layers_in(&self.trees.dynamic_tree),
        ])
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
                let Some((distance, normal)) = cast_at(&solid, ray, reach) else {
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
        self.for_each_part(&Region::along(start, Vec3::ZERO, travel, radius), filter, |part| {
            if let Some(hit) = part.cast_sphere(Vec3::ZERO, radius, *direction, free) {
                free = hit.distance;
            }
        });
        free / length
    }

    /// Visits the static colliders that may reach into `fixed`, and the others that may reach
    /// into `movable`. Which others come too, and in what order, depends on the past.
    pub fn for_each_solid<'a>(
        &'a self,
        (fixed, movable): (ColliderAabb, ColliderAabb),
        filter: &SolidsFilter,
        mut known: Option<&mut NearbyStatics>,
        mut visit: impl FnMut(Solid<'a>),
    ) {
        for (tree, is_static) in self.trees(filter) {
            let mut visit = |id| self.solid(tree.get_proxy(id), is_static, filter).map(&mut visit);
            match known.as_deref_mut().filter(|_| is_static) {
                Some(known) => {
                    known.within(fixed, tree, self.revision.0).for_each(|id| _ = visit(id))
                }
                None => tree.aabb_traverse(if is_static { fixed } else { movable }.into(), |id| {
                    visit(id);
                    true
                }),
            }
        }
    }

    /// Visits the convex parts that may reach into `region`.
    pub fn for_each_part<'a>(
        &'a self,
        region: &Region,
        filter: &SolidsFilter,
        mut visit: impl FnMut(Part<'a>),
    ) {
        let bounds = region.bounds();
        self.for_each_solid((bounds, bounds), filter, None, |solid| {
            solid.for_each_part(region, &mut visit);
        });
    }
}

/// The distance along a ray to one solid, and the normal there.
fn cast_at(solid: &Solid, ray: Ray3d, reach: f32) -> Option<(f32, Vec3)> {
    if solid.shape.is_convex() && solid.shape.as_triangle().is_none() {
        let hit = solid.as_part(ray.origin, None).cast_ray(Vec3::ZERO, *ray.direction, reach)?;
        return Some((hit.distance, hit.normal));
    }
    let pose = avian3d::parry::math::Pose::from_parts(solid.position, solid.rotation);
    let ray = avian3d::parry::query::Ray::new(ray.origin, *ray.direction);
    let hit = solid.shape.cast_ray_and_get_normal(&pose, &ray, reach, true)?;
    Some((hit.time_of_impact, hit.normal))
}
