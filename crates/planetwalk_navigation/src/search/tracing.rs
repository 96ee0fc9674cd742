//! Traces straight lines over the graph, like a raycast on a navmesh.
//!
//! A "straight" line heads for its end horizontally (perpendicular to the local up), so on a sphere it is a great
//! circle. It is free as long as it stays on the discs of connected nodes.

use bevy::{math::FloatPow, prelude::*};

use super::{path::Waypoint, terrain::Terrain};
use crate::graph::{Graph, Node, NodeId};

/// When a straight line is traced from disc to disc, each new disc must extend it by at least this many metres. The
/// same amount is added to the cost of each step, so that a trace always ends.
const MIN_PROGRESS: f32 = 1e-3;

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
