//! Path smoothing by string pulling, along a surface that may be curved.
//!
//! 1. List the start, the centres of the nodes that A* found, and the goal. Drop the first or the last centre if the
//!    path's end is already on the edge beyond it.
//! 2. From each corner, find the furthest point that a straight line reaches, by doubling and then bisecting. Replace
//!    the points in between with that line.
//! 3. Repeat step 2 from the other end, which cuts the corners that the first pass left too far out.
//! 4. Cut the corners that are left (`corner_cutting`), and go back to step 2 if that saved much.
//!
//! A "straight" line heads for its end horizontally (perpendicular to the local up), so on a sphere it is a great
//! circle. It is free as long as it stays on the discs of connected nodes, like a raycast on a navmesh.

use bevy::{math::FloatPow, prelude::*};

use super::{corner_cutting::cut_corners, path::Waypoint, terrain::Terrain};
use crate::graph::{Graph, GraphPoint, Node, NodeId};

/// When a straight line is traced from disc to disc, each new disc must extend it by at least this many metres. The
/// same amount is added to the cost of each step, so that a trace always ends.
const MIN_PROGRESS: f32 = 1e-3;
/// A point on a rim is at this fraction of the radius, so that it is surely on the disc.
const RIM_FRACTION: f32 = 0.95;
/// A shortcut may cost this many times as much as the part that it replaces, because both costs are only estimates.
const SHORTCUT_COST_TOLERANCE: f32 = 1.02;
/// Smoothing ends after this many rounds, or after one that saves less than this many cells.
const MAX_ROUNDS: u8 = 3;
const MIN_ROUND_SAVING: f32 = 0.3;

/// A waypoint, and the node that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct NodeWaypoint {
    pub node: NodeId,
    pub waypoint: Waypoint,
}

impl NodeWaypoint {
    pub fn new(graph: &Graph, node: NodeId, ground: Vec3) -> Self {
        Self { node, waypoint: Waypoint::on_node(&graph.chunks[node], ground) }
    }

    pub fn ground(&self) -> Vec3 {
        self.waypoint.ground
    }
}

/// The distances along a line at which it enters a disc, is closest to the disc's centre, and leaves the disc.
pub(super) struct DiscIntersection {
    entry: f32,
    closest: f32,
    pub exit: f32,
}

/// Intersects the line through `origin` along the unit `direction` with a disc around `node`, seen from above.
pub(super) fn intersect_disc(
    node: &Node,
    radius: f32,
    origin: Vec3,
    direction: Vec3,
) -> Option<DiscIntersection> {
    let to_center = -node.horizontal_offset(origin);
    let closest = to_center.dot(direction);
    let half_chord_squared = radius.squared() - (to_center.length_squared() - closest.squared());
    (half_chord_squared > 0.0).then(|| {
        let half_chord = half_chord_squared.sqrt();
        DiscIntersection { entry: closest - half_chord, closest, exit: closest + half_chord }
    })
}

/// Traces a straight line from disc to disc, and returns its cost if it is free and costs at most `max_cost`.
///
/// Appends the waypoints after `from`, up to and including `to`, to `points`. Those are meaningless if the trace fails.
/// Each disc that is visited adds one to `work_units`.
fn trace_straight(
    terrain: &Terrain,
    from: NodeWaypoint,
    to: Vec3,
    max_cost: f32,
    points: &mut Vec<NodeWaypoint>,
    work_units: &mut u32,
) -> Option<f32> {
    let graph = &*terrain.graph;
    let height_tolerance = graph.scene.max_roughness() + graph.scene.body.step_height();
    let (mut id, mut point, mut cost) = (from.node, from.ground(), 0.0);
    while cost <= max_cost {
        *work_units += 1;
        let node = &graph.chunks[id];
        let (direction, distance) =
            (to - point).reject_from_normalized(*node.up).normalize_and_length();
        if node.horizontal_offset(to).length() <= node.disc_radius
            && node.horizontal_offset(point).length() <= 1.05 * node.disc_radius
        {
            points.push(NodeWaypoint::new(graph, id, to));
            cost += point.distance(to) * terrain.factor(node);
            // Seen from above, the end is on this disc. It may still be on a floor above or below.
            let is_same_floor = node.height_of(to).abs() <= height_tolerance;
            return (is_same_floor && cost <= max_cost).then_some(cost);
        }
        // Continue on the neighbouring disc that takes the line furthest without leaving a gap.
        let exit = intersect_disc(node, node.disc_radius, point, direction)
            .filter(|it| it.entry <= MIN_PROGRESS)?
            .exit;
        let candidates = graph.chunks.edges(id).iter().filter_map(|edge| {
            let next = Some(&graph.chunks[edge.to]).filter(|next| terrain.allows(next))?;
            let hit = intersect_disc(next, next.disc_radius, point, direction)?;
            (hit.entry <= exit && hit.exit > exit + MIN_PROGRESS).then_some((edge.to, hit))
        });
        let (next_id, hit) = candidates.max_by(|(_, a), (_, b)| a.exit.total_cmp(&b.exit))?;
        let next = &graph.chunks[next_id];
        let ahead = next.project_to_plane(point + direction * hit.closest.min(distance).max(0.0));
        cost += point.distance(ahead) * terrain.factor(node).midpoint(terrain.factor(next))
            + MIN_PROGRESS;
        if hit.closest > MIN_PROGRESS && hit.closest < distance {
            points.push(NodeWaypoint::new(graph, next_id, ahead));
        }
        (id, point) = (next_id, ahead);
    }
    None
}

/// The waypoints after `from` on the straight line to `to`, if the agent may take that line for at most `max_cost`.
pub(super) fn trace_shortcut(
    terrain: &Terrain,
    from: NodeWaypoint,
    to: Vec3,
    max_cost: f32,
    work_units: &mut u32,
) -> Option<Vec<NodeWaypoint>> {
    let mut points = Vec::new();
    trace_straight(terrain, from, to, max_cost, &mut points, work_units)?;
    let mut segments = std::iter::once(&from).chain(&points).zip(&points);
    segments.all(|(a, b)| allows_shortcut(terrain, a.ground(), &b.waypoint)).then_some(points)
}

/// Whether a segment may replace edges. In a tight spot where the agent has been held up, it keeps to the edges, which
/// the bake has tested.
pub(super) fn allows_shortcut(terrain: &Terrain, from: Vec3, to: &Waypoint) -> bool {
    !(to.is_tight && terrain.is_near_hindrance(to.ground))
        && terrain.surcharge(from, to.ground) == Some(0.0)
}

/// The smoothed waypoints from `start` to `end`, given the chain of `nodes` that connects them.
pub(super) fn smooth_path(
    terrain: &Terrain,
    start: GraphPoint,
    end: GraphPoint,
    nodes: &[NodeId],
    work_units: &mut u32,
) -> Vec<Waypoint> {
    let graph = &*terrain.graph;
    let centers = nodes.iter().map(|&id| (id, graph.chunks[id].ground));
    let corners = [(start.node, start.point)].into_iter().chain(centers);
    let corners = corners.chain([(end.node, end.point)]);
    let mut path = Vec::from_iter(corners.map(|(id, point)| NodeWaypoint::new(graph, id, point)));
    // If the start already lies on the path's first edge, skip the first node rather than backtrack to it. The second
    // pass does the same for the goal, on the reversed path.
    for _ in 0..2 {
        if let [tip, first, second, ..] = path[..] {
            let (tip, node, first) = (tip.ground(), &graph.chunks[first.node], first.ground());
            let on_edge = Segment3d::new(first, second.ground()).closest_point(tip);
            let is_on_edge =
                on_edge != first && on_edge.distance(tip) < 0.5 * graph.scene.body.radius();
            if is_on_edge && allows_shortcut(terrain, tip, &second.waypoint) {
                path.remove(1);
            } else if node.horizontal_offset(tip).length() <= node.free_radius {
                // Anywhere on a free disc, the path can join the edge without going back to the centre.
                let ground = first.move_towards(on_edge, node.free_radius);
                let joint = Waypoint { ground, ..path[1].waypoint };
                if allows_shortcut(terrain, tip, &joint) {
                    path[1].waypoint = joint;
                }
            }
        }
        path.reverse();
    }
    path = with_rim_points(graph, &path);
    for _ in 0..MAX_ROUNDS {
        for _ in 0..2 {
            path = pull_string(terrain, &path, work_units);
            path.reverse();
        }
        if cut_corners(terrain, &mut path, work_units) < MIN_ROUND_SAVING * graph.scene.cell_size()
        {
            break;
        }
    }
    path.into_iter().map(|point| point.waypoint).collect()
}

/// Adds a point wherever `path` crosses the rim of a wide disc onto ground that has none. No shortcut can cross that
/// ground, so without such a point the path would have to pass through the disc's centre.
fn with_rim_points(graph: &Graph, path: &[NodeWaypoint]) -> Vec<NodeWaypoint> {
    let mut result = Vec::from_iter(path.first().copied());
    for pair in path.windows(2) {
        let [from, to] = [pair[0], pair[1]];
        let rim = |inner: NodeWaypoint, outer: NodeWaypoint| {
            let (node, other) = (&graph.chunks[inner.node], &graph.chunks[outer.node]);
            let (direction, length) = node.horizontal_offset(outer.ground()).normalize_and_length();
            let is_apart = length > node.disc_radius + other.disc_radius;
            let point =
                node.project_to_plane(node.ground + direction * (RIM_FRACTION * node.disc_radius));
            (node.is_open && is_apart && inner.ground() == node.ground)
                .then(|| NodeWaypoint::new(graph, inner.node, point))
        };
        result.extend([rim(from, to), rim(to, from), Some(to)].into_iter().flatten());
    }
    result
}

/// One pass of string pulling: goes from each corner straight to the furthest point of `path` that it can reach.
fn pull_string(
    terrain: &Terrain,
    path: &[NodeWaypoint],
    work_units: &mut u32,
) -> Vec<NodeWaypoint> {
    // The cost from the start of the path to each of its points.
    let mut costs = vec![0.0];
    for pair in path.windows(2) {
        let [from, to] = [pair[0], pair[1]];
        let [a, b] = [from, to].map(|it| terrain.factor(&terrain.graph.chunks[it.node]));
        let factor = a.midpoint(b);
        costs.push(costs[costs.len() - 1] + from.ground().distance(to.ground()) * factor);
    }
    let (mut smoothed, mut corner, last) = (vec![path[0]], 0, path.len() - 1);
    while corner < last {
        let (mut reached, mut blocked, mut best) = (corner + 1, None, vec![path[corner + 1]]);
        // Double the stride until a line is blocked, and then bisect between `reached` and `blocked`.
        while reached < blocked.map_or(last, |blocked: usize| blocked - 1) {
            let trial = blocked
                .map_or((2 * reached - corner).min(last), |blocked| reached.midpoint(blocked));
            let max_cost = SHORTCUT_COST_TOLERANCE * (costs[trial] - costs[corner]);
            let to = path[trial].ground();
            if let Some(mut points) =
                trace_shortcut(terrain, path[corner], to, max_cost, work_units)
            {
                // The trace may end on another node's disc. Keep the original point, with its own node.
                points.pop();
                points.push(path[trial]);
                (reached, best) = (trial, points);
            } else {
                blocked = Some(trial);
            }
        }
        smoothed.extend(best);
        corner = reached;
    }
    smoothed
}
