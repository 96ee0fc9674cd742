//! Time-sliced weighted A* between two positions that are known to be connected.
//!
//! 1. Try the straight line. If it is free and no link or cheap ground could beat it, it is the path.
//! 2. Run A* over the edges and off-mesh links, a few nodes at a time. The `pathfinding` crate's A* can't be paused
//!    but its Dijkstra iterator can, so each edge's cost includes the change in the heuristic, which is equivalent.
//! 3. Follow the parents back from the goal, and split that chain of nodes into sections at each link.
//! 4. Smooth each section (see `smoothing`).
//! 5. Store at each waypoint the distance that remains to the goal.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use pathfinding::{directed::dijkstra::DijkstraReachableItem, prelude::dijkstra_reach};
use smallvec::SmallVec;

use super::{
    path::{PathSection, Waypoint},
    smoothing::{NodeWaypoint, smooth_path, trace_straight},
};
use crate::{
    graph::NodeId,
    map::{GraphSet, Location, NodeKey, ResolvedLink},
};

/// The factor by which the heuristic overestimates. That saves most of the search, and smoothing recovers most of the
/// lost path quality.
const HEURISTIC_WEIGHT: f32 = 1.15;
/// A straight path follows the ground's curvature, and may be at most this many times as long as the direct distance
/// between its ends. For half of a great circle, that ratio is π/2.
const MAX_ARC_TO_CHORD: f32 = 1.6;
/// The extra cost, in metres, of an edge that passes a point where the agent was stuck.
const STUCK_POINT_PENALTY: f32 = 30.0;
/// The search needs integer costs, so it counts in millimetres.
const COST_UNITS_PER_METRE: f32 = 1000.0;

/// A node that A* has expanded, with its parent.
type ExpandedNode = DijkstraReachableItem<NodeKey, i64>;

/// A point where the agent was stuck, which its next path should avoid.
#[derive(Clone, Copy)]
pub(crate) struct StuckPoint {
    /// An index into [`GraphSet::graphs`].
    pub graph: usize,
    pub point: Vec3,
}

/// A path search in progress.
pub(crate) struct PathSearch {
    graph_set: Arc<GraphSet>,
    start: Location,
    goal: Location,
    stuck_points: Vec<StuckPoint>,
    /// The paused A*, which yields one node for each expansion. `None` until the straight line has been tried.
    expansions: Option<Box<dyn Iterator<Item = ExpandedNode> + Send + Sync>>,
    parents: HashMap<NodeKey, Option<NodeKey>>,
    /// The work done so far: the nodes that A* has expanded, plus the discs that straight lines have crossed.
    pub work_units: u32,
}

pub(crate) enum SearchResult {
    Pending,
    Found(Vec<PathSection>),
    NoPath,
}

/// A point that the heuristic measures the distance to: the goal, or the start of a link that may be a shortcut.
struct HeuristicTarget {
    graph: usize,
    point: Vec3,
    /// An estimate of the cost from `point` to the goal.
    cost_to_goal: f32,
}

/// The lowest cost factor of any cost region in any graph, or 1 if none is lower.
fn min_cost_factor(graph_set: &GraphSet) -> f32 {
    let regions = graph_set.graphs.iter().flat_map(|it| &it.graph.scene.cost_regions);
    regions.map(|region| region.factor).fold(1.0, f32::min)
}

/// Whether a link leads to another graph, or costs less than the straight distance between its ends.
fn is_shortcut(link: &ResolvedLink) -> bool {
    link.from.graph != link.to.graph
        || link.cost < 0.99 * link.from.at.point.distance(link.to.at.point)
}

/// Whether a segment in the graph with this index passes within one agent radius of a stuck point.
fn passes_stuck_point(
    graph_set: &GraphSet,
    stuck_points: &[StuckPoint],
    graph: usize,
    from: Vec3,
    to: Vec3,
) -> bool {
    let radius = graph_set.graph(graph).scene.body.radius();
    stuck_points.iter().any(|stuck| {
        stuck.graph == graph
            && Segment3d::new(from, to).closest_point(stuck.point).distance(stuck.point) < radius
    })
}

impl PathSearch {
    pub fn new(
        graph_set: Arc<GraphSet>,
        start: Location,
        goal: Location,
        stuck_points: Vec<StuckPoint>,
    ) -> Self {
        let parents = default();
        Self { graph_set, start, goal, stuck_points, expansions: None, parents, work_units: 0 }
    }

    /// The revision of the graph set that is being searched.
    pub fn revision(&self) -> u32 {
        self.graph_set.revision
    }

    /// Continues the search until it ends, or its total work reaches `work_limit`.
    pub fn advance(&mut self, work_limit: u32) -> SearchResult {
        if self.expansions.is_none()
            && let Some(section) = self.try_straight_line()
        {
            return SearchResult::Found(with_remaining_distances(vec![(section, 0.0)]));
        }
        let expansions = self.expansions.get_or_insert_with(|| {
            let (graph_set, stuck_points) = (self.graph_set.clone(), self.stuck_points.clone());
            Box::new(start_a_star(graph_set, self.start, self.goal, stuck_points))
        });
        while self.work_units < work_limit {
            self.work_units += 1;
            let Some(expanded) = expansions.next() else {
                return SearchResult::NoPath;
            };
            self.parents.insert(expanded.node, expanded.parent);
            if expanded.node == self.goal.key() {
                return SearchResult::Found(self.build_sections());
            }
        }
        SearchResult::Pending
    }

    /// The straight path to the goal, if it is free, crosses no costly ground, and no other path could be cheaper.
    fn try_straight_line(&mut self) -> Option<PathSection> {
        let (start, goal, graph_set) = (self.start, self.goal, &self.graph_set);
        let (graph, chord) = (graph_set.graph(start.graph), start.at.point.distance(goal.at.point));
        let max_length = MAX_ARC_TO_CHORD * chord;
        let could_be_beaten = min_cost_factor(graph_set) < 1.0
            || graph_set.links.iter().any(|link| is_shortcut(link) && link.cost < max_length);
        if start.graph != goal.graph || could_be_beaten || !self.stuck_points.is_empty() {
            return None;
        }
        let first = NodeWaypoint::new(graph, start.at.node, start.at.point);
        let (mut points, max_cost) = (vec![first], max_length + 0.01);
        trace_straight(graph, first, goal.at.point, max_cost, &mut points, &mut self.work_units)?;
        let is_cheap = points.iter().all(|it| graph.chunks[it.node].cost_factor <= 1.0);
        let points = points.into_iter().map(|it| it.waypoint).collect();
        let area = graph_set.graphs[start.graph].area;
        is_cheap.then_some(PathSection { area, points, link: None, jump: false })
    }

    /// Turns the chain of parents that ends at the goal into smoothed sections.
    fn build_sections(&mut self) -> Vec<PathSection> {
        let (mut section_start, goal, graph_set) = (self.start, self.goal, self.graph_set.clone());
        let mut keys =
            Vec::from_iter(std::iter::successors(Some(goal.key()), |it| *self.parents.get(it)?));
        keys.reverse();
        let (mut sections, mut nodes) = (Vec::new(), Vec::new());
        for (index, &key) in keys.iter().enumerate() {
            nodes.push(key.node);
            let next = keys.get(index + 1).copied();
            let link = next.and_then(|next| link_taken(&graph_set, key, next));
            if link.is_some() || next.is_none() {
                let section_end = link.map_or(goal, |link| link.from);
                let section = PathSection {
                    area: graph_set.graphs[key.graph].area,
                    points: self.smooth_section(section_start, section_end, &nodes),
                    link: link.map(|link| link.entity),
                    jump: link.is_some_and(|link| link.jump),
                };
                sections.push((section, link.map_or(0.0, |link| link.cost)));
                section_start = link.map_or(goal, |link| link.to);
                nodes.clear();
            }
        }
        with_remaining_distances(sections)
    }

    /// The smoothed waypoints of a section through `nodes`, whose ends are both in one graph.
    fn smooth_section(
        &mut self,
        start: Location,
        end: Location,
        nodes: &[NodeId],
    ) -> Vec<Waypoint> {
        let (graph_set, stuck_points) = (&self.graph_set, &self.stuck_points);
        let graph = graph_set.graph(start.graph);
        // In a tight spot near a stuck point, keep to the graph's edges, which the bake has tested by walking them.
        let allows_shortcut = |from: Vec3, to: &Waypoint| {
            let is_near = |stuck: &StuckPoint| {
                stuck.graph == start.graph
                    && stuck.point.distance(to.ground) < graph.scene.chunk_size()
            };
            !(to.is_tight && stuck_points.iter().any(is_near)
                || passes_stuck_point(graph_set, stuck_points, start.graph, from, to.ground))
        };
        smooth_path(graph, start.at, end.at, nodes, &allows_shortcut, &mut self.work_units)
    }
}

/// The link by which A* went from one node to the next, or `None` if walking there is at least as cheap.
fn link_taken(graph_set: &GraphSet, from: NodeKey, to: NodeKey) -> Option<&ResolvedLink> {
    let edges = graph_set.graph(from.graph).chunks.edges(from.node).iter();
    let walking_cost = edges
        .filter(|edge| NodeKey { graph: from.graph, node: edge.to } == to)
        .map(|edge| edge.cost)
        .fold(f32::MAX, f32::min);
    graph_set
        .links_from(from)
        .filter(|link| link.to.key() == to && link.cost < walking_cost)
        .min_by(|a, b| a.cost.total_cmp(&b.cost))
}

/// Returns a lazy A*, which yields the nodes in the order in which it expands them.
///
/// The heuristic is the weighted straight-line distance to the goal. Where a link may be a shortcut, the distance by
/// way of that link is used if it is lower.
fn start_a_star(
    graph_set: Arc<GraphSet>,
    start: Location,
    goal: Location,
    stuck_points: Vec<StuckPoint>,
) -> impl Iterator<Item = ExpandedNode> + Send + Sync {
    let cost_per_metre = HEURISTIC_WEIGHT * min_cost_factor(&graph_set);
    let shortcuts = || graph_set.links.iter().filter(|link| is_shortcut(link));
    // After its last shortcut link, a path must still walk to the goal. The shortest distance from the end of any
    // such link to the goal is a lower bound on that walk.
    let min_final_walk = shortcuts()
        .filter(|link| link.to.graph == goal.graph)
        .map(|link| link.to.at.point.distance(goal.at.point))
        .reduce(f32::min);
    let mut targets =
        vec![HeuristicTarget { graph: goal.graph, point: goal.at.point, cost_to_goal: 0.0 }];
    targets.extend(shortcuts().filter_map(|link| {
        let cost_to_goal = link.cost + cost_per_metre * min_final_walk?;
        Some(HeuristicTarget { graph: link.from.graph, point: link.from.at.point, cost_to_goal })
    }));
    dijkstra_reach(&start.key(), move |&key: &NodeKey| {
        let heuristic = |key: NodeKey| {
            let point = graph_set.graph(key.graph).chunks[key.node].ground;
            targets
                .iter()
                .filter(|target| target.graph == key.graph)
                .map(|target| cost_per_metre * point.distance(target.point) + target.cost_to_goal)
                .reduce(f32::min)
                .unwrap_or(0.0)
        };
        let (NodeKey { graph, node }, chunks) = (key, &graph_set.graph(key.graph).chunks);
        let walks = chunks.edges(node).iter().map(|edge| {
            let (from, to) = (chunks[node].ground, chunks[edge.to].ground);
            let is_penalised = passes_stuck_point(&graph_set, &stuck_points, graph, from, to);
            let cost = edge.cost + f32::from(is_penalised) * STUCK_POINT_PENALTY;
            (NodeKey { graph, node: edge.to }, cost)
        });
        let links = graph_set.links_from(key).map(|link| (link.to.key(), link.cost));
        let heuristic_here = heuristic(key);
        SmallVec::<[(NodeKey, i64); 24]>::from_iter(walks.chain(links).map(|(next, cost)| {
            (next, ((cost + heuristic(next) - heuristic_here) * COST_UNITS_PER_METRE) as i64)
        }))
    })
}

/// Fills in [`Waypoint::remaining`]. Each section is paired with the cost of the link at its end, or zero.
fn with_remaining_distances(mut sections: Vec<(PathSection, f32)>) -> Vec<PathSection> {
    let mut remaining = 0.0;
    for (section, link_cost) in sections.iter_mut().rev() {
        let mut next = None;
        remaining += *link_cost;
        for point in section.points.iter_mut().rev() {
            remaining += next.replace(point.ground).map_or(0.0, |next| point.ground.distance(next));
            point.remaining = remaining;
        }
    }
    sections.into_iter().map(|(section, _)| section).collect()
}
