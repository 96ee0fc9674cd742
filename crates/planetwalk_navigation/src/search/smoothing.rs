//! Path smoothing by string pulling, along a surface that may be curved.
//!
//! 1. List the start, the centres of the nodes that A* found, and the goal. Drop the first or the last centre if the
//!    path's end is already on the edge beyond it.
//! 2. From each corner, find the furthest point that a straight line reaches, by doubling and then bisecting. Replace
//!    the points in between with that line.
//! 3. Repeat step 2 from the other end, which cuts the corners that the first pass left too far out.
//! 4. Cut the corners that are left (`corner_cutting`), and go back to step 2 if that saved much.

use bevy::prelude::*;

use super::{
    corner_cutting::cut_corners,
    path::Waypoint,
    terrain::Terrain,
    tracing::{NodeWaypoint, allows_shortcut, trace_shortcut},
};
use crate::graph::{Graph, GraphPoint, NodeId};

/// A point on a rim is at this fraction of the radius, so that it is surely on the disc.
const RIM_FRACTION: f32 = 0.95;
/// A shortcut may cost this many times as much as the part that it replaces, because both costs are only estimates.
const SHORTCUT_COST_TOLERANCE: f32 = 1.02;
/// Smoothing ends after this many rounds, or after one that saves less than this many cells.
const MAX_ROUNDS: u8 = 3;
const MIN_ROUND_SAVING: f32 = 0.3;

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
