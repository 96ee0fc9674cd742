//! An immutable snapshot of all graphs and the off-mesh links among them.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{platform::collections::HashMap, prelude::*};
use pathfinding::prelude::bfs_reach;
use smallvec::SmallVec;

use crate::graph::{Graph, GraphPoint, NodeId};

/// A point counts as on a graph if it is within this many agent heights of it.
const MAX_LOCATE_DISTANCE: f32 = 1.1;
/// A point may be near several islands (disconnected parts of a graph). A position on another island is accepted for
/// it if that is at most this many agent heights further away than the nearest position.
const ALTERNATIVE_ISLAND_TOLERANCE: f32 = 0.55;

/// The graphs and links that searches run on. A set never changes, so a search can continue on it after a newer set has
/// replaced it.
#[derive(Default)]
pub(crate) struct GraphSet {
    pub graphs: Vec<AreaGraph>,
    pub links: Vec<ResolvedLink>,
    /// For each node at which links start, their indices in `links`.
    pub links_by_start: HashMap<NodeKey, SmallVec<[usize; 1]>>,
    /// Increases by one with each new set, and wraps around.
    pub revision: u32,
    /// The indices of the graphs that were rebaked since the previous revision, or `None` if areas or links changed.
    pub rebaked: Option<Vec<usize>>,
}

/// An area's entity and its graph.
#[derive(Clone)]
pub(crate) struct AreaGraph {
    pub area: Entity,
    pub graph: Arc<Graph>,
}

/// Identifies a node among all the graphs of a [`GraphSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeKey {
    /// An index into [`GraphSet::graphs`].
    pub graph: usize,
    pub node: NodeId,
}

/// A position on one of the graphs of a [`GraphSet`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Location {
    /// An index into [`GraphSet::graphs`].
    pub graph: usize,
    pub at: GraphPoint,
}

impl Location {
    pub fn key(self) -> NodeKey {
        NodeKey { graph: self.graph, node: self.at.node }
    }
}

/// One direction of a [`NavLink`](crate::NavLink), with both ends projected onto graphs.
pub(crate) struct ResolvedLink {
    pub entity: Entity,
    pub from: Location,
    pub to: Location,
    pub cost: f32,
    pub jump: bool,
}

/// A point in an area's local space, which therefore moves with the area.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, bevy::ecs::entity::MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct AreaPoint {
    #[entities]
    pub area: Entity,
    pub point: Vec3,
}

impl GraphSet {
    pub fn graph(&self, index: usize) -> &Graph {
        &self.graphs[index].graph
    }

    /// The links that start at a node.
    pub fn links_from(&self, key: NodeKey) -> impl Iterator<Item = &ResolvedLink> {
        self.links_by_start.get(&key).into_iter().flatten().map(|index| &self.links[*index])
    }

    /// Whether the ground may have changed at any of `points` since `revision`. Only the latest rebake is known in
    /// detail, so any other difference in revision counts as a change everywhere.
    pub fn has_changed_at(
        &self,
        revision: u32,
        mut points: impl Iterator<Item = AreaPoint>,
    ) -> bool {
        let Some(rebaked) =
            self.rebaked.as_ref().filter(|_| revision.wrapping_add(1) == self.revision)
        else {
            return revision != self.revision;
        };
        points.any(|AreaPoint { area, point }| {
            rebaked.iter().map(|index| &self.graphs[*index]).any(|rebaked| {
                rebaked.area == area
                    && rebaked.graph.has_changed_in(ColliderAabb::new(point, Vec3::ZERO))
            })
        })
    }

    /// The first pair of a start and a goal between which a path exists.
    pub fn first_connected_pair(
        &self,
        starts: &[Location],
        goals: &[Location],
    ) -> Option<(Location, Location)> {
        // An agent can't choose which island it starts on, so only the nearest start in each graph counts. It may
        // stand in several areas, though.
        let nearest = starts
            .iter()
            .filter(|start| starts.iter().find(|it| it.graph == start.graph) == Some(start));
        let mut pairs = nearest.flat_map(|from| goals.iter().map(move |to| (*from, *to)));
        pairs.find(|(from, to)| self.is_reachable(*from, *to))
    }

    /// Whether `to` is on the same island as `from`, or on one that a chain of links leads to.
    fn is_reachable(&self, from: Location, to: Location) -> bool {
        let island = |it: Location| (it.graph, self.graph(it.graph).island(it.at.node));
        let linked_islands = |from: &(usize, u32)| {
            Vec::from_iter(
                self.links.iter().filter(|it| island(it.from) == *from).map(|it| island(it.to)),
            )
        };
        island(from) == island(to)
            || bfs_reach(island(from), linked_islands).any(|reached| reached == island(to))
    }

    /// The acceptable positions on one graph for a point in that graph's local space, nearest first.
    pub fn locate(&self, graph: usize, point: Vec3) -> impl Iterator<Item = Location> {
        let height = self.graph(graph).scene.body.height();
        let found = self.graph(graph).locate(point, MAX_LOCATE_DISTANCE * height);
        let max_distance = found
            .first()
            .map_or(0.0, |nearest| nearest.distance + ALTERNATIVE_ISLAND_TOLERANCE * height);
        found
            .into_iter()
            .filter(move |at| at.distance <= max_distance)
            .map(move |at| Location { graph, at })
    }
}
