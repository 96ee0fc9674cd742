//! A copy of some colliders that no later tick changes, for work that takes many.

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

use super::solids::cast_at;
use crate::{ConvexPart, QueryRegion, Solid, SurfaceHit};

/// One collider, in the frame of a [`StaticScene`].
#[derive(Clone)]
pub struct StaticSolid {
    /// The entity with the collider.
    pub entity: Entity,
    body: Entity,
    /// Its shape, with its scale.
    pub shape: SharedShape,
    /// Its pose.
    pub pose: Isometry3d,
    /// How much thicker it is than its shape.
    pub margin: f32,
    /// The part of its box that is wanted.
    pub bounds: ColliderAabb,
}

impl StaticSolid {
    /// A copy of `solid` at `pose`, if that may reach into `wanted`.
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

/// Colliders that stand still.
pub struct StaticScene {
    copies: Vec<StaticSolid>,
    tree: Bvh,
}

impl StaticScene {
    /// Makes them quick to search.
    pub fn new(copies: Vec<StaticSolid>) -> Self {
        let leaves =
            Vec::from_iter(copies.iter().map(|copy| Aabb::new(copy.bounds.min, copy.bounds.max)));
        Self { tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves), copies }
    }

    /// All of them.
    pub fn copies(&self) -> &[StaticSolid] {
        &self.copies
    }

    /// Visits those that may reach into `bounds`.
    pub fn for_each_solid<'a>(&'a self, bounds: ColliderAabb, visit: impl FnMut(Solid<'a>)) {
        let bounds = Aabb::new(bounds.min, bounds.max);
        self.tree
            .intersect_aabb(&bounds)
            .map(|index| self.copies[index as usize].solid())
            .for_each(visit);
    }

    /// Visits the convex parts that may reach into `region`.
    pub fn for_each_part<'a>(
        &'a self,
        region: &QueryRegion,
        mut visit: impl FnMut(ConvexPart<'a>),
    ) {
        self.for_each_solid(region.bounds(), |solid| solid.for_each_part(region, &mut visit));
    }

    /// The first surface along a short ray. One that starts inside a solid hits it at distance zero.
    pub fn cast_ray(&self, ray: Ray3d, mut reach: f32) -> Option<SurfaceHit> {
        let mut first = None;
        self.for_each_solid(
            QueryRegion::along(ray.origin, Vec3::ZERO, ray.direction * reach, 0.0).bounds(),
            |solid| {
                if let Some((distance, normal)) = cast_at(&solid, ray, reach) {
                    reach = distance;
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
