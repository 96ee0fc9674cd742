//! Finds what a body can bump into.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use smallvec::SmallVec;

use crate::{
    ConvexPart, NearbyStatics, OccupiedLayers, QueryRegion, Solid, SolidsFilter, SurfaceHit,
    avian_compat::{ColliderKey, Entry, Handle, Tree, Trees},
    filter::{PairRules, thickness},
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
    /// Each tree that the filter looks in, and whether it is the static one.
    #[inline]
    fn trees(&self, filter: &SolidsFilter) -> impl Iterator<Item = (Tree<'_>, bool)> {
        let all = self.trees.all().into_iter().zip([true, false, false]);
        all.zip(filter.kinds).filter_map(|(tree, counts)| counts.then_some(tree))
    }

    #[inline]
    fn solid(
        &self,
        entry: Option<Entry>,
        is_static: bool,
        filter: &SolidsFilter,
    ) -> Option<Solid<'_>> {
        let Entry { collider, body, .. } = entry.filter(|it| self.rules.allow(filter, it))?;
        self.placed(collider, body, is_static, filter.margin)
    }

    /// Any collider, whether or not it is solid to anybody.
    pub fn collider(&self, collider: Entity, body: Option<Entity>) -> Option<Solid<'_>> {
        self.placed(collider, body.unwrap_or(collider), body.is_none(), 0.0)
    }

    /// Visits the sensors on the filter's layers that may reach into one of two boxes, as
    /// [`for_each_solid`](Self::for_each_solid) does.
    pub fn for_each_sensor<'a>(
        &'a self,
        bounds: impl Into<SearchBounds>,
        filter: &SolidsFilter,
        mut visit: impl FnMut(Solid<'a>),
    ) {
        let SearchBounds { statics: fixed, moving: movable } = bounds.into();
        for (tree, is_static) in self.trees(filter).chain([(self.trees.bodiless(), true)]) {
            tree.for_each_in(if is_static { fixed } else { movable }, |id| {
                let sensor = tree.sensor(id).filter(|(_, body, layers)| {
                    filter.layers.interacts_with(*layers)
                        && (body.is_none() || *body != filter.body)
                });
                sensor
                    .and_then(|(collider, body, _)| self.collider(collider, body))
                    .map(&mut visit);
            });
        }
    }

    #[inline]
    fn placed(
        &self,
        entity: Entity,
        body: Entity,
        is_static: bool,
        margin: f32,
    ) -> Option<Solid<'_>> {
        let (collider, offset, own_margin) = self.colliders.get(entity).ok()?;
        let (&Position(mut position), &Rotation(mut rotation), of_body) =
            self.bodies.get(body).ok()?;
        if let Some(offset) = offset.filter(|_| body != entity) {
            position += rotation * offset.translation;
            rotation *= offset.rotation.0;
        }
        // A scale of zero leaves avian with no rotation to give.
        let is_usable = (position.length_squared() + collider.scale().length_squared()).is_finite()
            && (rotation.length_squared() - 1.0).abs() < 0.01;
        let margin = margin + thickness(own_margin.or(of_body));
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

    /// Whether a joint holds `body`.
    pub fn is_jointed(&self, body: Entity) -> bool {
        self.rules.is_jointed(body)
    }

    /// The layers in use, until the calling system ends. Counting them pays only for a crowd of
    /// askers: for a few, this rules nothing out.
    pub fn occupied_layers(&self, for_crowd: bool) -> OccupiedLayers {
        self.layers_occupied_by(for_crowd, |_| true)
    }

    /// The same for the bodies that `count`.
    pub fn layers_occupied_by(
        &self,
        for_crowd: bool,
        counts: impl Fn(Entity) -> bool,
    ) -> OccupiedLayers {
        let layers_in = |tree: Tree| if for_crowd { tree.memberships(&counts) } else { u32::MAX };
        let [_, kinematic, dynamic] = self.trees.all();
        OccupiedLayers([u32::MAX, layers_in(kinematic), layers_in(dynamic)])
    }

    /// The first surface along a ray. A ray that starts inside a solid hits it at distance zero.
    /// As in avian, it sees no margins.
    pub fn cast_ray(&self, ray: Ray3d, reach: f32, filter: &SolidsFilter) -> Option<SurfaceHit> {
        self.cast_ray_among(ray, reach, filter, |_| true)
    }

    /// The same among the solids that `count`.
    pub fn cast_ray_among(
        &self,
        ray: Ray3d,
        mut reach: f32,
        filter: &SolidsFilter,
        counts: impl Fn(&Solid) -> bool,
    ) -> Option<SurfaceHit> {
        let mut first: Option<SurfaceHit> = None;
        for (tree, is_static) in self.trees(filter) {
            tree.along(ray, reach, |id| {
                let solid = Solid { margin: 0.0, ..self.solid(tree.entry(id), is_static, filter)? };
                let (distance, normal) = counts(&solid).then(|| cast_at(&solid, ray, reach))??;
                reach = distance;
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

    /// How much of `travel` a sphere at `start` can cover before it touches something, from 0 to 1.
    pub fn free_fraction(
        &self,
        start: Vec3,
        radius: f32,
        travel: Vec3,
        filter: &SolidsFilter,
    ) -> f32 {
        let Ok((direction, length)) = Dir3::new_and_length(travel) else {
            return 1.0;
        };
        let mut free = length;
        self.for_each_part(
            &QueryRegion::along(start, Vec3::ZERO, travel, radius),
            filter,
            |part| {
                if let Some(hit) = part.cast_sphere(Vec3::ZERO, radius, *direction, free) {
                    free = hit.distance;
                }
            },
        );
        free / length
    }

    /// Visits the static colliders that may reach into `fixed`, and the others that may reach
    /// into `movable`. Which others come too, and in what order, depends on the past.
    pub fn for_each_solid<'a>(
        &'a self,
        bounds: impl Into<SearchBounds>,
        filter: &SolidsFilter,
        known: Option<&mut NearbyStatics>,
        mut visit: impl FnMut(Solid<'a>),
    ) {
        let SearchBounds { statics: fixed, moving: movable } = bounds.into();
        let [statics, kinematic, dynamic] = self.trees.all();
        let mut found = SmallVec::<[(Tree, Handle, bool); 24]>::new();
        let (fixed, movable) =
            [fixed, movable].map(|it| it.grow(Vec3::splat(filter.margin))).into();
        if filter.kinds[0] {
            let mut note = |id| found.push((statics, id, true));
            match known {
                Some(known) => {
                    known.within(fixed, statics, self.trees.static_revision()).for_each(&mut note)
                }
                None => statics.for_each_in(fixed, note),
            }
        }
        for (tree, counts, is_dynamic) in
            [(kinematic, filter.kinds[1], false), (dynamic, filter.kinds[2], true)]
        {
            let note = |id| found.push((tree, id, false));
            let is_in_it =
                |it: &ColliderKey| if is_dynamic { it.is_dynamic() } else { it.is_kinematic() };
            match filter.near.filter(is_in_it) {
                _ if !counts => {}
                Some(near) => tree.for_each_round(near.id(), movable, note),
                None => tree.for_each_in(movable, note),
            }
        }
        for &(tree, id, is_static) in &found {
            if let Some(solid) = self.solid(tree.entry(id), is_static, filter) {
                visit(solid);
            }
        }
    }

    /// Visits the convex parts that may reach into `region`.
    pub fn for_each_part<'a>(
        &'a self,
        region: &QueryRegion,
        filter: &SolidsFilter,
        mut visit: impl FnMut(ConvexPart<'a>),
    ) {
        let bounds = region.bounds();
        self.for_each_solid(bounds, filter, None, |solid| {
            solid.for_each_part(region, &mut visit);
        });
    }
}

/// The distance along a ray to one solid, and the normal there.
pub(crate) fn cast_at(solid: &Solid, ray: Ray3d, reach: f32) -> Option<(f32, Vec3)> {
    if solid.shape.is_convex() && solid.shape.as_triangle().is_none() {
        let hit = solid.as_part(ray.origin, None).cast_ray(Vec3::ZERO, *ray.direction, reach)?;
        return Some((hit.distance, hit.normal));
    }
    let pose = avian3d::parry::math::Pose::from_parts(solid.position, solid.rotation);
    let ray = avian3d::parry::query::Ray::new(ray.origin, *ray.direction);
    let hit = solid.shape.cast_ray_and_get_normal(&pose, &ray, reach, true)?;
    Some((hit.time_of_impact, hit.normal))
}
