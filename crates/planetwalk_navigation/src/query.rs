//! Pathfinding queries for a game's own systems: paths, nearest points and random points.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, math::FloatPow, prelude::*};
use pathfinding::prelude::dijkstra_reach;
use planetwalk_collision::WorldPoses;

use crate::{
    NavGraph, NavPath, NavigatorState,
    graph::{Graph, NodeId},
    map::{AreaGraph, GraphSet, Location, NavMap},
    search::{PathSearch, PathSection, SearchResult, Waypoint},
};

/// The greatest range of a nearest-point query, in chunks. That is 64 m for a default walker.
const MAX_RANGE_CHUNKS: f32 = 8.0;

/// A system parameter for pathfinding queries on all [`NavGraph`]s and their off-mesh links.
///
/// Points are in world space as of the latest tick, and should be on or near the ground. Each query blocks until it has
/// its answer, regardless of the [`NavBudget`](crate::NavBudget). Where areas for several agent sizes overlap, paths
/// and random points use the one for the smallest agent.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_navigation::*};
/// fn wander(nav: NavQuery, mut herd: Query<(&Transform, &mut Navigator, &NavigatorState)>, time: Res<Time>) {
///     for (pose, mut navigator, state) in &mut herd {
///         let seed = time.elapsed().as_micros() as u64;
///         if state.status() != NavStatus::Moving
///             && let Some(goal) = nav.random_point(pose.translation, 20.0, seed)
///         {
///             navigator.goal = NavGoal::Point(goal);
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(wander);
/// ```
#[derive(SystemParam)]
#[doc(alias("pathfinding", "navmesh query"))]
pub struct NavQuery<'w, 's> {
    map: Res<'w, NavMap>,
    poses: WorldPoses<'w, 's>,
}

/// Picks the first connected start–goal pair, and runs A* to completion.
fn find_path(
    graph_set: &Arc<GraphSet>,
    starts: &[Location],
    goals: &[Location],
) -> Option<Vec<PathSection>> {
    let (from, to) = graph_set.first_connected_pair(starts, goals)?;
    match PathSearch::new(graph_set.clone(), from, to, Vec::new()).advance(u32::MAX) {
        SearchResult::Found(sections) => Some(sections),
        _ => None,
    }
}

/// Moves a waypoint of `area` from its node's plane onto the real ground, in local space.
fn snap_to_ground(graph_set: &GraphSet, area: Entity, point: &Waypoint) -> Vec3 {
    let graph = graph_set.graphs.iter().find(|it| it.area == area);
    graph
        .zip(Dir3::new(point.up).ok())
        .map_or(point.ground, |(it, up)| it.graph.snap_to_ground(point.ground, up))
}

impl NavQuery<'_, '_> {
    fn pose(&self, area: Entity) -> Isometry3d {
        self.poses.get(area).0.to_isometry()
    }

    /// Finds a path between two points. Returns `None` if either is off the graphs, or nothing connects them.
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<NavPath> {
        let [starts, goals] = [from, to].map(|point| self.map.locate(point, 0.0));
        let sections = find_path(&self.map.graph_set, &starts, &goals)?;
        Some(NavPath::from_sections(&sections, |area, point| {
            self.pose(area) * snap_to_ground(&self.map.graph_set, area, point)
        }))
    }

    /// The nearest position where an agent can stand, within `range` metres of `point`. The range is capped in
    /// proportion to the agent's radius, at about 60 m for a default walker.
    pub fn nearest(&self, point: Vec3, range: f32) -> Option<Vec3> {
        let found = self.map.graph_set.graphs.iter().filter_map(|AreaGraph { area, graph }| {
            let pose = self.pose(*area);
            Some(pose * nearest_point(graph, pose.inverse_transform_point(point).into(), range)?)
        });
        found.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
    }

    /// A random position within a walk of about `range` metres from a point, without using links. The same `seed` gives
    /// the same position.
    pub fn random_point(&self, from: Vec3, range: f32, seed: u64) -> Option<Vec3> {
        let start = *self.map.locate(from, 0.0).first()?;
        let AreaGraph { area, graph } = &self.map.graph_set.graphs[start.graph];
        Some(self.pose(*area) * random_point_near(graph, start.at.point, range, seed)?)
    }

    /// The part of a navigator's path that it has still to walk.
    pub fn path_of(&self, navigator: &NavigatorState) -> NavPath {
        let path = NavPath::from_sections(&navigator.remaining_sections(), |area, it| {
            self.pose(area) * snap_to_ground(&self.map.graph_set, area, it)
        });
        NavPath { length: navigator.remaining().unwrap_or(0.0), ..path }
    }
}

/// The queries of [`NavQuery`] for one graph alone. They work in the graph's local space, and ignore off-mesh links.
impl NavGraph {
    /// Finds a path between two local points. See [`NavQuery::path`].
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<NavPath> {
        let graph_set = Arc::new(GraphSet {
            graphs: vec![AreaGraph { area: Entity::PLACEHOLDER, graph: self.0.clone() }],
            ..default()
        });
        let [starts, goals] = [from, to].map(|point| Vec::from_iter(graph_set.locate(0, point)));
        Some(NavPath::from_sections(&find_path(&graph_set, &starts, &goals)?, |area, point| {
            snap_to_ground(&graph_set, area, point)
        }))
    }

    /// The nearest local position where an agent can stand. See [`NavQuery::nearest`].
    pub fn nearest(&self, point: Vec3, range: f32) -> Option<Vec3> {
        nearest_point(&self.0, point, range)
    }

    /// The position nearest to `point`, within `range` metres of it, that an agent at `from` can walk to.
    pub fn nearest_reachable(&self, from: Vec3, point: Vec3, range: f32) -> Option<Vec3> {
        let (graph, range) = (&self.0, range.min(MAX_RANGE_CHUNKS * self.0.scene.chunk_size()));
        let island = graph.island(graph.locate(from, graph.scene.body.height()).first()?.node);
        graph
            .locate(point, range)
            .iter()
            .find(|found| graph.island(found.node) == island)
            .map(|found| found.point)
    }

    /// A random local position within a walk of about `range` metres. See [`NavQuery::random_point`].
    pub fn random_point(&self, from: Vec3, range: f32, seed: u64) -> Option<Vec3> {
        random_point_near(&self.0, from, range, seed)
    }
}

fn nearest_point(graph: &Graph, point: Vec3, range: f32) -> Option<Vec3> {
    let range = range.min(MAX_RANGE_CHUNKS * graph.scene.chunk_size());
    graph.locate(point, range).first().map(|found| found.point)
}

/// Picks a random node within a walk of `range` metres from `from`, and then a random point on that node's disc.
fn random_point_near(graph: &Graph, from: Vec3, range: f32, seed: u64) -> Option<Vec3> {
    let mut random = fastrand::Rng::with_seed(seed);
    let start = *graph.locate(from, graph.scene.body.height()).first()?;
    let millimetres = |metres: f32| (1000.0 * metres) as u64;
    let neighbours = |id: &NodeId| {
        let (from, edges) = (graph.chunks[*id].ground, graph.chunks.edges(*id).iter());
        edges.map(move |edge| (edge.to, millimetres(from.distance(graph.chunks[edge.to].ground))))
    };
    // Reservoir sampling, with each node weighted by the area of its disc.
    let (mut total_weight, mut chosen) = (0.0, start.node);
    for reached in
        dijkstra_reach(&start.node, neighbours).take_while(|it| it.total_cost <= millimetres(range))
    {
        let weight = graph.chunks[reached.node].disc_radius.max(graph.scene.cell_size()).squared();
        total_weight += weight;
        chosen = if random.f32() * total_weight <= weight { reached.node } else { chosen };
    }
    let node = &graph.chunks[chosen];
    let (right, forward) = node.up.any_orthonormal_pair();
    let offset = Vec2::from_angle(std::f32::consts::TAU * random.f32())
        * random.f32().sqrt()
        * 0.5
        * node.disc_radius;
    let mut point = node.ground + right * offset.x + forward * offset.y;
    // The disc of the start node may extend beyond `range`, so keep the point within `range` of the start.
    if chosen == start.node {
        let displacement = (point - start.point).reject_from_normalized(*node.up);
        point = start.point + displacement.clamp_length_max(range.max(0.0));
    }
    Some(graph.snap_to_ground(node.project_to_plane(point), node.up))
}
