//! Queries the colliders of the live world.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use smallvec::SmallVec;

use crate::{
    ConvexPart, NearbyStatics, OccupiedLayers, QueryRegion, Solid, SolidsFilter, SurfaceHit,
    avian_compat::{ColliderKey, Handle, Tree, TreeEntry, Trees},
    filter::{PairRules, TreeSummary, valid_margin},
};

/// The boxes in which a query looks for colliders. One `ColliderAabb` converts into the same box for both.
#[derive(Clone, Copy, Debug)]
pub struct SearchBounds {
    /// The box for static colliders.
    pub statics: ColliderAabb,
    /// The box for kinematic and dynamic colliders. It differs when the querying body travels with a moving platform.
    pub moving: ColliderAabb,
}

impl From<ColliderAabb> for SearchBounds {
    #[inline]
    fn from(bounds: ColliderAabb) -> Self {
        Self { statics: bounds, moving: bounds }
    }
}

/// Queries against the colliders that a [`SolidsFilter`] lets through.
///
/// Avian's `SpatialQuery` tests layers one way only, and after a step sees a child collider where
/// it was before the step.
#[derive(SystemParam)]
pub struct Solids<'w, 's> {
    trees: Trees<'w>,
    rules: PairRules<'w>,
    colliders: Query<'w, 's, (Ref<'static, Collider>, Option<&'static ColliderTransform>, Margin)>,
    bodies:
        Query<'w, 's, (&'static Position, &'static Rotation, Margin), Without<RigidBodyDisabled>>,
}

type Margin = Option<&'static CollisionMargin>;

impl Solids<'_, '_> {
    /// Each tree that the filter searches, and whether it is the static one.
    #[inline]
    fn trees(&self, filter: &SolidsFilter) -> impl Iterator<Item = (Tree<'_>, bool)> {
        let all = self.trees.all().into_iter().zip([true, false, false]);
        all.zip(filter.body_types).filter_map(|(tree, counts)| counts.then_some(tree))
    }

    #[inline]
    fn solid(
        &self,
        entry: Option<TreeEntry>,
        is_static: bool,
        filter: &SolidsFilter,
    ) -> Option<Solid<'_>> {
        let TreeEntry { collider, body, .. } = entry.filter(|it| self.rules.allow(filter, it))?;
        self.posed_solid(collider, body, is_static, filter.margin)
    }

    /// Looks up one collider at its physics pose, without applying any filter.
    pub fn collider(&self, collider: Entity, body: Option<Entity>) -> Option<Solid<'_>> {
        self.posed_solid(collider, body.unwrap_or(collider), body.is_none(), 0.0)
    }

    /// Visits the sensors on the filter's layers that may overlap `bounds`.
    pub fn for_each_sensor<'a>(
        &'a self,
        bounds: impl Into<SearchBounds>,
        filter: &SolidsFilter,
        mut visit: impl FnMut(Solid<'a>),
    ) {
        let SearchBounds { statics: static_bounds, moving: moving_bounds } = bounds.into();
        for (tree, is_static) in self.trees(filter).chain([(self.trees.bodiless(), true)]) {
            tree.for_each_in(if is_static { static_bounds } else { moving_bounds }, |id| {
                let sensor = tree.sensor(id).filter(|(_, body, layers)| {
                    filter.layers.interacts_with(*layers)
                        && (body.is_none() || ![filter.body, filter.ignored].contains(body))
                });
                sensor
                    .and_then(|(collider, body, _)| self.collider(collider, body))
                    .map(&mut visit);
            });
        }
    }

    #[inline]
    pub(super) fn posed_solid(
        &self,
        entity: Entity,
        body: Entity,
        is_static: bool,
        margin: f32,
    ) -> Option<Solid<'_>> {
        let (collider, offset, own_margin) = self.colliders.get(entity).ok()?;
        let (&Position(mut position), &Rotation(mut rotation), body_margin) =
            self.bodies.get(body).ok()?;
        if let Some(offset) = offset.filter(|_| body != entity) {
            position += rotation * offset.translation;
            rotation *= offset.rotation.0;
        }
        // Skip a collider whose pose isn't finite. A scale of zero also gives avian an invalid rotation.
        let is_usable = (position.length_squared() + collider.scale().length_squared()).is_finite()
            && (rotation.length_squared() - 1.0).abs() < 0.01;
        let margin = margin + valid_margin(own_margin.or(body_margin));
        let (changed, shape) =
            (collider.last_changed(), collider.into_inner().shape_scaled().as_ref());
        is_usable.then_some(Solid {
            entity,
            body,
            is_static,
            shape,
            changed,
            position,
            rotation,
            margin,
        })
    }

    /// Whether any joint is attached to `body`.
    pub fn is_jointed(&self, body: Entity) -> bool {
        self.rules.is_jointed(body)
    }

    /// Summarises the moving colliders, to speed up about `query_count` queries.
    pub fn occupied_layers(&self, query_count: usize) -> OccupiedLayers {
        self.layers_occupied_by(query_count, |_| true)
    }

    /// Like [`occupied_layers`](Self::occupied_layers), but only of the bodies for which `counts` holds. A query that
    /// uses the result may or may not find the other bodies.
    pub fn layers_occupied_by(
        &self,
        query_count: usize,
        counts: impl Fn(Entity) -> bool,
    ) -> OccupiedLayers {
        let [_, moving @ ..] = self.trees.all();
        OccupiedLayers(moving.map(|tree| TreeSummary::new(tree, query_count, &counts)))
    }

    /// The first hit along a ray. A ray that starts inside a solid hits it at distance zero. As in avian, rays ignore
    /// collision margins.
    pub fn cast_ray(
        &self,
        ray: Ray3d,
        max_distance: f32,
        filter: &SolidsFilter,
    ) -> Option<SurfaceHit> {
        self.cast_ray_among(ray, max_distance, filter, |_| true)
    }

    /// Like [`cast_ray`](Self::cast_ray), but only against the solids for which `counts` holds.
    pub fn cast_ray_among(
        &self,
        ray: Ray3d,
        mut max_distance: f32,
        filter: &SolidsFilter,
        counts: impl Fn(&Solid) -> bool,
    ) -> Option<SurfaceHit> {
        let mut first: Option<SurfaceHit> = None;
        for (tree, is_static) in self.trees(filter) {
            tree.cast_ray(ray, max_distance, |id| {
                let solid = Solid { margin: 0.0, ..self.solid(tree.entry(id), is_static, filter)? };
                let (distance, normal) =
                    counts(&solid).then(|| cast_ray_at(&solid, ray, max_distance))??;
                max_distance = distance;
                first = Some(SurfaceHit {
                    collider: solid.entity,
                    body: solid.body,
                    point: ray.get_point(distance),
                    normal: normal.normalize_or(-*ray.direction),
                });
                Some(distance)
            });
        }
        first
    }

    /// Casts a sphere from `start`, and returns the fraction of `travel` that it covers before it hits something,
    /// from 0 to 1.
    pub fn free_fraction(
        &self,
        start: Vec3,
        radius: f32,
        travel: Vec3,
        filter: &SolidsFilter,
    ) -> f32 {
        self.free_fraction_among(start, radius, travel, filter, |_| true)
    }

    /// Like [`free_fraction`](Self::free_fraction), but only against the bodies for which `counts` holds.
    pub fn free_fraction_among(
        &self,
        start: Vec3,
        radius: f32,
        travel: Vec3,
        filter: &SolidsFilter,
        counts: impl Fn(Entity) -> bool,
    ) -> f32 {
        free_fraction(start, radius, travel, |region, visit| {
            self.for_each_part(region, filter, |part| {
                if counts(part.body) {
                    visit(part)
                }
            })
        })
    }

    /// Visits the colliders that may overlap `bounds`.
    ///
    /// It may visit others too. Which others, and in what order, depends on the history of avian's trees, so a
    /// deterministic caller must not depend on either.
    pub fn for_each_solid<'a>(
        &'a self,
        bounds: impl Into<SearchBounds>,
        filter: &SolidsFilter,
        mut visit: impl FnMut(Solid<'a>),
    ) {
        let mut found = SmallVec::<[(TreeEntry, bool); 16]>::new();
        self.for_each_entry(bounds.into(), filter, None, None, |entry, is_static| {
            found.push((entry, is_static))
        });
        for &(TreeEntry { collider, body, .. }, is_static) in &found {
            if let Some(solid) = self.posed_solid(collider, body, is_static, filter.margin) {
                visit(solid);
            }
        }
    }

    /// The broad phase: visits each collider that passes `filter` and whose AABB overlaps `bounds`, and says whether it
    /// is static.
    #[inline]
    pub(super) fn for_each_entry(
        &self,
        bounds: SearchBounds,
        filter: &SolidsFilter,
        cache: Option<&mut NearbyStatics>,
        occupied: Option<&OccupiedLayers>,
        mut visit: impl FnMut(TreeEntry, bool),
    ) {
        let [statics, kinematic, dynamic] = self.trees.all();
        let margin = Vec3::splat(filter.margin);
        let static_bounds = bounds.statics.grow(margin);
        let mut offer = |tree: Tree, handle: Handle, is_static| {
            if let Some(entry) = tree.entry(handle).filter(|entry| self.rules.allow(filter, entry))
            {
                visit(entry, is_static);
            }
        };
        if filter.body_types[0] {
            let offer = |handle| offer(statics, handle, true);
            match cache {
                Some(cache) => cache
                    .overlapping(static_bounds, statics, self.trees.static_revision())
                    .for_each(offer),
                None => statics.for_each_in(static_bounds, offer),
            }
        }
        for (index, tree) in [kinematic, dynamic].into_iter().enumerate() {
            let is_empty =
                occupied.is_some_and(|it| !it.0[index].has_any_on(filter.layers.filters));
            if is_empty || !filter.body_types[index + 1] {
                continue;
            }
            let moving_bounds = bounds.moving.grow(margin);
            let offer = |handle| offer(tree, handle, false);
            let listed = occupied
                .and_then(|it| it.0[index].overlapping(filter.layers.filters, moving_bounds));
            let is_in_tree = |it: &ColliderKey| [it.is_kinematic(), it.is_dynamic()][index];
            match (listed, filter.near.filter(is_in_tree)) {
                (Some(listed), _) => listed.for_each(offer),
                (None, Some(near)) => tree.for_each_near(near.id(), moving_bounds, offer),
                (None, None) => tree.for_each_in(moving_bounds, offer),
            }
        }
    }

    /// Visits the convex parts that may overlap `region`.
    pub fn for_each_part<'a>(
        &'a self,
        region: &QueryRegion,
        filter: &SolidsFilter,
        mut visit: impl FnMut(ConvexPart<'a>),
    ) {
        let bounds = region.bounds();
        self.for_each_solid(bounds, filter, |solid| {
            solid.for_each_part(region, &mut visit);
        });
    }
}

/// Casts a sphere against the parts that `find_parts` visits in a region. See [`Solids::free_fraction`].
pub(super) fn free_fraction(
    start: Vec3,
    radius: f32,
    travel: Vec3,
    find_parts: impl FnOnce(&QueryRegion, &mut dyn FnMut(ConvexPart)),
) -> f32 {
    let Ok((direction, length)) = Dir3::new_and_length(travel) else {
        return 1.0;
    };
    let mut free = length;
    find_parts(&QueryRegion::along(start, Vec3::ZERO, travel, radius), &mut |part| {
        if let Some(hit) = part.cast_sphere(Vec3::ZERO, radius, *direction, free) {
            free = hit.distance;
        }
    });
    free / length
}

/// Casts a ray at one solid, and returns the distance and the normal of the hit.
pub(crate) fn cast_ray_at(solid: &Solid, ray: Ray3d, max_distance: f32) -> Option<(f32, Vec3)> {
    if solid.shape.is_convex() && solid.shape.as_triangle().is_none() {
        let hit =
            solid.as_part(ray.origin, None).cast_ray(Vec3::ZERO, *ray.direction, max_distance)?;
        return Some((hit.distance, hit.normal));
    }
    let pose = avian3d::parry::math::Pose::from_parts(solid.position, solid.rotation);
    let ray = avian3d::parry::query::Ray::new(ray.origin, *ray.direction);
    let hit = solid.shape.cast_ray_and_get_normal(&pose, &ray, max_distance, true)?;
    Some((hit.time_of_impact, hit.normal))
}
