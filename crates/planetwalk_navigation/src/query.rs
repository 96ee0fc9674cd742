//! Pathfinding queries for a game's own systems: paths, nearest points and random points.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, math::FloatPow, prelude::*};
use pathfinding::prelude::dijkstra_reach;
use planetwalk_collision::WorldPoses;
use smallvec::SmallVec;

use crate::{
    NavGraph, NavPath, NavigatorState,
    graph::{Graph, Node, NodeId},
    map::{Abilities, AreaGraph, AreaPoint, GraphSet, Location, NavMap},
    search::{
        PathSearch, PathSection, Terrain, Waypoint, connected_pair, is_forbidden_at, locate_for,
    },
};

/// The greatest range of a nearest-point query, in chunks. That is 64 m for a default walker.
const MAX_RANGE_CHUNKS: f32 = 8.0;

/// A system parameter for pathfinding queries on all [`NavGraph`]s and their off-mesh links.
///
/// Points are in world space as of the latest tick, and should be on or near the ground. Each query blocks until it has
/// its answer, regardless of the [`NavBudget`](crate::NavBudget). Where areas for several agent sizes overlap, paths
/// and random points use the one for the smallest agent. The answers are for a plain walker on the default
/// [layer](crate::NavigatorSettings::layers), which drops and jumps but has no extra moves.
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

/// Runs A* to completion between the best connected pair of a start and a goal. Returns `None` for a partial path.
fn find_path(
    graph_set: &Arc<GraphSet>,
    terrains: Vec<Terrain>,
    poses: Vec<Isometry3d>,
    starts: &[Location],
    goals: &[Location],
) -> Option<Vec<PathSection>> {
    let (from, to) = connected_pair(graph_set, &terrains, starts, goals)?;
    // These only rank the ends of partial paths.
    let goals = vec![to.at.point; poses.len()];
    let mut search = PathSearch::new(graph_set.clone(), terrains, poses, from, Some(to), goals);
    let found = search.advance(u32::MAX)?;
    found.gave_up_after.is_none().then_some(found.sections)
}

/// Moves a local point from its node's plane onto the real ground.
fn snap_to_ground(graph: &Graph, point: Vec3, up: Vec3) -> Vec3 {
    Dir3::new(up).map_or(point, |up| graph.snap_to_ground(point, up))
}

/// Whether a plain walker can stand at a node.
fn is_open_to_all(graph: &Graph, node: &Node) -> bool {
    let plain = Abilities::default();
    plain.can_enter(node.medium) && !is_forbidden_at(graph, plain, node.ground)
}

impl NavQuery<'_, '_> {
    fn pose(&self, area: Entity) -> Isometry3d {
        self.poses.get(area).0.to_isometry()
    }

    /// The world position of a waypoint of `area`, on the real ground.
    fn place(&self, area: Entity, waypoint: &Waypoint) -> Vec3 {
        // A section may lead on into other areas than its own.
        let own = AreaPoint { area, point: waypoint.ground };
        let placed = self.map.to_world(own).and_then(|point| {
            let up = self.map.area(area)?.pose.rotation * waypoint.up;
            let holder = self.map.area(area).filter(|it| it.contains(point));
            let holder = holder.or_else(|| self.map.areas_at(point).next())?;
            let (point, up) =
                (self.map.to_area(own, holder.entity)?, holder.pose.rotation.inverse() * up);
            let graph = self.map.graph_set.graph(holder.graph?);
            Some(self.pose(holder.entity) * snap_to_ground(graph, point, up))
        });
        placed.unwrap_or_else(|| self.pose(area) * waypoint.ground)
    }

    fn locate(&self, terrains: &[Terrain], point: Vec3) -> SmallVec<[Location; 2]> {
        let area = self.map.areas_at(point).next();
        area.map_or(default(), |it| locate_for(&self.map, terrains, &default(), it.point_at(point)))
    }

    /// Finds a path between two points. Returns `None` if either is off the graphs, or nothing connects them.
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<NavPath> {
        let terrains = Terrain::of_map(&self.map, default(), &[]);
        let [starts, goals] = [from, to].map(|point| self.locate(&terrains, point));
        let sections =
            find_path(&self.map.graph_set, terrains, self.map.graph_poses(), &starts, &goals)?;
        Some(NavPath::from_sections(&sections, |area, point| self.place(area, point)))
    }

    /// The nearest position where an agent can stand, within `range` metres of `point`. The range is capped in
    /// proportion to the agent's radius, at about 60 m for a default walker.
    pub fn nearest(&self, point: Vec3, range: f32) -> Option<Vec3> {
        let found =
            self.map.graph_set.graphs.iter().filter_map(|AreaGraph { area, graph, .. }| {
                let pose = self.pose(*area);
                Some(
                    pose * nearest_point(graph, pose.inverse_transform_point(point).into(), range)?,
                )
            });
        found.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
    }

    /// A random position within a walk of about `range` metres from a point, without using links. The same `seed` gives
    /// the same position.
    pub fn random_point(&self, from: Vec3, range: f32, seed: u64) -> Option<Vec3> {
        let start = *self.locate(&Terrain::of_map(&self.map, default(), &[]), from).first()?;
        let AreaGraph { area, graph, .. } = &self.map.graph_set.graphs[start.graph];
        Some(self.pose(*area) * random_point_near(graph, start.at.point, range, seed)?)
    }

    /// The part of a navigator's path that it has still to walk.
    pub fn path_of(&self, navigator: &NavigatorState) -> NavPath {
        let path = NavPath::from_sections(&navigator.remaining_sections(), |area, it| {
            self.place(area, it)
        });
        NavPath { length: navigator.remaining().unwrap_or(0.0), ..path }
    }
}

/// The queries of [`NavQuery`] for one graph alone. They work in the graph's local space, and ignore
/// [`NavLink`](crate::NavLink)s.
impl NavGraph {
    /// Finds a path between two local points. See [`NavQuery::path`].
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<NavPath> {
        let graph_set = Arc::new(GraphSet {
            graphs: vec![AreaGraph::new(Entity::PLACEHOLDER, self.0.clone())],
            ..default()
        });
        let terrain = Terrain::new(&self.0, default());
        let [starts, goals] = [from, to].map(|point| {
            Vec::from_iter(graph_set.locate(0, point, |node| terrain.allows_from(point, node)))
        });
        let sections = find_path(&graph_set, vec![terrain], vec![default()], &starts, &goals)?;
        Some(NavPath::from_sections(&sections, |_, it| snap_to_ground(&self.0, it.ground, it.up)))
    }

    /// The nearest local position where an agent can stand. See [`NavQuery::nearest`].
    pub fn nearest(&self, point: Vec3, range: f32) -> Option<Vec3> {
        nearest_point(&self.0, point, range)
    }

    /// The position nearest to `point`, within `range` metres of it, that an agent at `from` can walk to.
    pub fn nearest_reachable(&self, from: Vec3, point: Vec3, range: f32) -> Option<Vec3> {
        let (graph, range) = (&self.0, range.min(MAX_RANGE_CHUNKS * self.0.scene.chunk_size()));
        let allows = |node: &Node| is_open_to_all(graph, node);
        let island =
            graph.island(graph.locate(from, graph.scene.body.height(), allows).first()?.node);
        graph
            .locate(point, range, allows)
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
    graph.locate(point, range, |node| is_open_to_all(graph, node)).first().map(|found| found.point)
}

/// Picks a random node within a walk of `range` metres from `from`, and then a random point on that node's disc.
fn random_point_near(graph: &Arc<Graph>, from: Vec3, range: f32, seed: u64) -> Option<Vec3> {
    let mut random = fastrand::Rng::with_seed(seed);
    let terrain = &Terrain::new(graph, default());
    let start =
        *graph.locate(from, graph.scene.body.height(), |it| is_open_to_all(graph, it)).first()?;
    let millimetres = |metres: f32| (1000.0 * metres) as u64;
    let neighbours = |id: &NodeId| {
        let (from, edges) = (graph.chunks[*id].ground, graph.chunks.edges(*id).iter());
        let edges = edges.filter(move |edge| terrain.allows_from(from, &graph.chunks[edge.to]));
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
