//! An area at its present pose, and points that move with an area.

use bevy::{ecs::entity::MapEntities, prelude::*};

use crate::NavShape;

/// A point counts as in an area if it is at most this many agent radii outside the area's shape.
const AREA_MARGIN: f32 = 4.0;

/// An area with its world pose in this tick.
pub(crate) struct PlacedArea {
    pub entity: Entity,
    pub pose: Isometry3d,
    /// The rigid body that the area is on.
    pub(super) body: Option<Entity>,
    /// The area's shape, with its entity's scale applied.
    pub(super) shape: NavShape,
    /// The radius of the agent that the area is baked for.
    pub(super) agent_radius: f32,
    /// The index of the area's graph in `GraphSet::graphs`, or `None` while it has no ground.
    pub graph: Option<usize>,
}

/// A point in an area's local space, which therefore moves with the area.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct AreaPoint {
    #[entities]
    pub area: Entity,
    pub point: Vec3,
}

impl PlacedArea {
    pub fn to_local(&self, world_point: Vec3) -> Vec3 {
        self.pose.inverse_transform_point(world_point).into()
    }

    /// Fixes a point in world space to this area.
    pub fn point_at(&self, world_point: Vec3) -> AreaPoint {
        AreaPoint { area: self.entity, point: self.to_local(world_point) }
    }

    /// The distance from a local point to the area's boundary: positive inside, and negative outside.
    pub(super) fn depth(&self, point: Vec3) -> f32 {
        self.shape.depth(point)
    }

    pub fn contains(&self, world_point: Vec3) -> bool {
        self.holds(self.to_local(world_point))
    }

    /// Whether the area contains a point in its local space.
    pub fn holds(&self, point: Vec3) -> bool {
        self.depth(point) >= -AREA_MARGIN * self.agent_radius
    }
}
