//! The result of a ray cast or a contact.

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocation};

use crate::{ConvexPart, Solid};

/// A point on a collider's surface that a ray hit or a body touches.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, bevy::ecs::entity::MapEntities)]
#[type_path = "planetwalk_core::surface"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[doc(alias("RayHit", "contact point"))]
pub struct SurfaceHit {
    /// The entity with the collider.
    #[entities]
    pub collider: Entity,
    /// The rigid body that the collider belongs to, which is often the same entity.
    #[entities]
    pub body: Entity,
    /// The point on the surface, in the world.
    pub point: Vec3,
    /// The surface's outward unit normal, in the world.
    pub normal: Vec3,
}

impl SurfaceHit {
    #[doc(hidden)]
    pub fn new(collider: Entity, body: Entity, point: Vec3, normal: Vec3) -> Self {
        Self { collider, body, point, normal }
    }
}

impl ConvexPart<'_> {
    /// A hit on this part.
    pub fn surface_at(&self, point: Vec3, normal: Vec3) -> SurfaceHit {
        SurfaceHit { collider: self.collider, body: self.body, point, normal }
    }
}

impl Solid<'_> {
    /// A hit on this collider.
    pub fn surface_at(&self, point: Vec3, normal: Vec3) -> SurfaceHit {
        SurfaceHit { collider: self.entity, body: self.body, point, normal }
    }
}

impl Relocate for SurfaceHit {
    fn relocate(&mut self, by: &Relocation) {
        (self.point, self.normal) = (by.point(self.point), by.direction(self.normal));
    }
}
