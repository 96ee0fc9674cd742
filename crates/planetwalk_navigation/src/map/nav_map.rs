//! The resource that holds each area's world pose in this tick, and the current [`GraphSet`].

use std::sync::Arc;

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocations};
use smallvec::SmallVec;

use super::{
    graph_set::GraphSet,
    joins::AreaPair,
    links::LinkSource,
    location::Location,
    placed_area::{AreaPoint, PlacedArea},
};
use crate::graph::Node;

/// A position on the graph of another area than a point's own counts as this many metres further from it.
const OTHER_AREA_DISTANCE: f32 = 0.05;

/// All areas, graphs and off-mesh links, as of the latest tick.
#[derive(Resource, Default)]
pub(crate) struct NavMap {
    pub graph_set: Arc<GraphSet>,
    /// The areas that have ground or are still being baked, smallest first.
    pub areas: Vec<PlacedArea>,
    /// The areas whose bake has found no ground.
    pub empty_areas: Vec<PlacedArea>,
    /// The links that `graph_set` was built from, sorted by entity and kept to detect changes.
    pub(super) link_sources: Vec<LinkSource>,
    pub(super) area_pairs: Vec<AreaPair>,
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

    /// The world pose of the graph with this index.
    pub fn pose_of(&self, graph: usize) -> Isometry3d {
        self.areas.iter().find(|it| it.graph == Some(graph)).map_or(default(), |it| it.pose)
    }

    /// The world pose of each graph.
    pub fn graph_poses(&self) -> Vec<Isometry3d> {
        (0..self.graph_set.graphs.len()).map(|graph| self.pose_of(graph)).collect()
    }

    /// The areas that contain a point in world space, smallest first.
    pub fn areas_at(&self, point: Vec3) -> impl Iterator<Item = &PlacedArea> {
        self.areas.iter().filter(move |area| area.contains(point))
    }

    /// Converts a point to world space. Returns `None` if its area is gone.
    pub fn to_world(&self, point: AreaPoint) -> Option<Vec3> {
        Some(self.area(point.area)?.pose * point.point)
    }

    /// Converts a point to the local space of `area`. Within one area, the result doesn't depend on its pose.
    pub fn to_area(&self, point: AreaPoint, area: Entity) -> Option<Vec3> {
        if point.area == area {
            return Some(point.point);
        }
        Some(self.area(area)?.to_local(self.to_world(point)?))
    }

    /// Whether the graph of any area has walkable ground at a point in world space.
    pub fn is_walkable_at(&self, point: Vec3, agent_radius: f32) -> bool {
        self.areas_for(point, agent_radius).any(|area| {
            area.graph
                .is_some_and(|it| self.graph_set.graph(it).is_walkable_at(area.to_local(point)))
        })
    }

    /// The areas at a point that serve an agent. Where areas for several agent sizes overlap, only one size is used:
    /// the smallest that is at least `agent_radius`, or the largest if none is.
    fn areas_for(&self, point: Vec3, agent_radius: f32) -> impl Iterator<Item = &PlacedArea> {
        let radii = || self.areas_at(point).map(|area| area.agent_radius);
        let fitting = radii().filter(|radius| *radius >= 0.99 * agent_radius).reduce(f32::min);
        let best = fitting.or_else(|| radii().reduce(f32::max));
        self.areas_at(point).filter(move |area| Some(area.agent_radius) == best)
    }

    /// The acceptable positions on the graphs for a point, nearest first. `allows` is given a graph's index and one of
    /// its nodes.
    pub fn locate(
        &self,
        point: AreaPoint,
        agent_radius: f32,
        allows: impl Fn(usize, &Node) -> bool,
    ) -> SmallVec<[Location; 2]> {
        let mut locations = SmallVec::<[Location; 2]>::new();
        for area in self.to_world(point).into_iter().flat_map(|it| self.areas_for(it, agent_radius))
        {
            let Some((graph, local)) = area.graph.zip(self.to_area(point, area.entity)) else {
                continue;
            };
            for mut location in self.graph_set.locate(graph, local, |node| allows(graph, node)) {
                location.at.distance += f32::from(area.entity != point.area) * OTHER_AREA_DISTANCE;
                locations.push(location);
            }
        }
        locations.sort_by(|a, b| a.at.distance.total_cmp(&b.at.distance));
        locations
    }
}
