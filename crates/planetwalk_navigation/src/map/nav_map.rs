//! The resource that holds each area's world pose in this tick, and the current [`GraphSet`].

use std::sync::Arc;

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocations};
use smallvec::SmallVec;

use super::graph_set::{AreaPoint, GraphSet, Location};
use crate::{NavLink, NavShape};

/// A point counts as in an area if it is at most this many agent radii outside the area's shape.
const AREA_MARGIN: f32 = 4.0;

/// All areas, graphs and off-mesh links, as of the latest tick.
#[derive(Resource, Default)]
pub(crate) struct NavMap {
    pub graph_set: Arc<GraphSet>,
    /// The usable areas, smallest first.
    pub areas: Vec<PlacedArea>,
    /// The links that `graph_set` was built from, kept to detect changes.
    pub(super) link_sources: Vec<LinkSource>,
}

/// An area with its world pose in this tick.
pub(crate) struct PlacedArea {
    pub entity: Entity,
    pub pose: Isometry3d,
    /// The area's shape, with its entity's scale applied.
    pub(super) shape: NavShape,
    /// The radius of the agent that the area is baked for.
    pub(super) agent_radius: f32,
    /// The index of the area's graph in [`GraphSet::graphs`], if it has one.
    pub graph: Option<usize>,
    /// Whether the area has no walkable ground yet. A bake may still give it some.
    pub is_pending: bool,
}

/// A [`NavLink`] as it was read from the world.
pub(super) struct LinkSource {
    pub entity: Entity,
    pub link: NavLink,
    /// The link's start and end. Each is `None` if its entity is missing or in no area.
    pub ends: [Option<AreaPoint>; 2],
}

impl PlacedArea {
    pub fn to_local(&self, world_point: Vec3) -> Vec3 {
        self.pose.inverse_transform_point(world_point).into()
    }

    fn contains(&self, world_point: Vec3) -> bool {
        self.shape.depth(self.to_local(world_point)) >= -AREA_MARGIN * self.agent_radius
    }
}

impl NavMap {
    /// Keeps the areas' poses right for queries before the next tick.
    pub fn relocate(world: &mut World, relocations: &Relocations) {
        for area in &mut world.resource_mut::<Self>().areas {
            relocations.of(area.entity).inspect(|by| area.pose.relocate(by));
        }
    }

    pub fn area(&self, entity: Entity) -> Option<&PlacedArea> {
        self.areas.iter().find(|area| area.entity == entity)
    }

    /// The areas that contain a point in world space, smallest first.
    pub fn areas_at(&self, point: Vec3) -> impl Iterator<Item = &PlacedArea> {
        self.areas.iter().filter(move |area| area.contains(point))
    }

    /// Converts a point in world space to the local space of the smallest area that contains it.
    pub fn to_area_point(&self, point: Vec3) -> Option<AreaPoint> {
        let area = self.areas_at(point).next()?;
        Some(AreaPoint { area: area.entity, point: area.to_local(point) })
    }

    /// Converts a point to world space. Returns `None` if its area is gone.
    pub fn to_world(&self, point: AreaPoint) -> Option<Vec3> {
        Some(self.area(point.area)?.pose * point.point)
    }

    /// The acceptable positions on the graphs for a point in world space, nearest first.
    ///
    /// Where areas for several agent sizes overlap, only one size is used: the smallest that is at least
    /// `agent_radius`, or the largest if none is.
    pub fn locate(&self, point: Vec3, agent_radius: f32) -> SmallVec<[Location; 2]> {
        let radii = || self.areas_at(point).map(|area| area.agent_radius);
        let fitting = radii().filter(|radius| *radius >= 0.99 * agent_radius).reduce(f32::min);
        let best = fitting.or_else(|| radii().reduce(f32::max));
        let mut locations: SmallVec<[Location; 2]> = self
            .areas_at(point)
            .filter(|area| Some(area.agent_radius) == best)
            .filter_map(|area| Some(self.graph_set.locate(area.graph?, area.to_local(point))))
            .flatten()
            .collect();
        locations.sort_by(|a, b| a.at.distance.total_cmp(&b.at.distance));
        locations
    }
}
