//! A frozen copy of some colliders, for work that is spread over many frames, such as a navigation bake.

use avian3d::{
    parry::{
        bounding_volume::Aabb,
        math::Pose,
        partitioning::{Bvh, BvhBuildStrategy},
        shape::SharedShape,
    },
    prelude::*,
};
use bevy::{ecs::change_detection::Tick, prelude::*};

use super::solids::cast_ray_at;
use crate::{ConvexPart, QueryRegion, Solid, SurfaceHit};

/// Marks an entity whose descendants' colliders are still to come, such as a level that is loading.
#[derive(Component, Default)]
pub struct CollidersPending;

/// A copy of one collider, in the coordinates of a [`StaticScene`].
#[derive(Clone)]
pub struct StaticSolid {
    /// The entity with the collider.
    pub entity: Entity,
    body: Entity,
    /// The collider's shape, already scaled.
    pub shape: SharedShape,
    /// The collider's pose.
    pub pose: Isometry3d,
    /// The collision margin around the shape, in metres.
    pub margin: f32,
    /// The collider's AABB, clipped to the region that was copied.
    pub bounds: ColliderAabb,
}

impl StaticSolid {
    /// Copies `solid` at `pose`. `None` if it lies outside `wanted`.
    pub fn new(
        solid: &Solid,
        shape: SharedShape,
        pose: Isometry3d,
        wanted: ColliderAabb,
    ) -> Option<Self> {
        let own = shape.compute_aabb(&Pose::from_parts(pose.translation.into(), pose.rotation));
        let (min, max) =
            ((own.mins - solid.margin).max(wanted.min), (own.maxs + solid.margin).min(wanted.max));
        let Solid { entity, body, margin, .. } = *solid;
        min.cmple(max).all().then(|| Self {
            entity,
            body,
            shape,
            pose,
            margin,
            bounds: ColliderAabb::from_min_max(min, max),
        })
    }

    /// The copy as a collider that can be queried.
    fn solid(&self) -> Solid<'_> {
        Solid {
            entity: self.entity,
            body: self.body,
            is_static: true,
            shape: self.shape.as_ref(),
            changed: Tick::new(0),
            position: self.pose.translation.into(),
            rotation: self.pose.rotation,
            margin: self.margin,
        }
    }
}

/// Copies of colliders that never move, with a bounding volume hierarchy of their own.
pub struct StaticScene {
    copies: Vec<StaticSolid>,
    tree: Bvh,
}

impl StaticScene {
    /// Builds the hierarchy.
    pub fn new(copies: Vec<StaticSolid>) -> Self {
        let leaves =
            Vec::from_iter(copies.iter().map(|copy| Aabb::new(copy.bounds.min, copy.bounds.max)));
        Self { tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves), copies }
    }

    /// All the colliders in the scene.
    pub fn copies(&self) -> &[StaticSolid] {
        &self.copies
    }

    /// Visits the colliders that may overlap `bounds`.
    pub fn for_each_solid<'a>(&'a self, bounds: ColliderAabb, visit: impl FnMut(Solid<'a>)) {
        let bounds = Aabb::new(bounds.min, bounds.max);
        self.tree
            .intersect_aabb(&bounds)
            .map(|index| self.copies[index as usize].solid())
            .for_each(visit);
    }

    /// Visits the convex parts that may overlap `region`.
    pub fn for_each_part<'a>(
        &'a self,
        region: &QueryRegion,
        mut visit: impl FnMut(ConvexPart<'a>),
    ) {
        self.for_each_solid(region.bounds(), |solid| solid.for_each_part(region, &mut visit));
    }

    /// The first hit along a ray, which should be short, since all that is in its AABB is tested. A ray that starts
    /// inside a solid hits it at distance zero.
    pub fn cast_ray(&self, ray: Ray3d, mut max_distance: f32) -> Option<SurfaceHit> {
        let mut first = None;
        self.for_each_solid(
            QueryRegion::along(ray.origin, Vec3::ZERO, ray.direction * max_distance, 0.0).bounds(),
            |solid| {
                if let Some((distance, normal)) = cast_ray_at(&solid, ray, max_distance) {
                    max_distance = distance;
                    first =
                        Some(solid.surface_at(
                            ray.get_point(distance),
                            normal.normalize_or(-*ray.direction),
                        ));
                }
            },
        );
        first
    }
}
