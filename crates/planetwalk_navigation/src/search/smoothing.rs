//! Straightens a way along the surface.
//!
//! A straight way heads for its end across the local up, which on a sphere is the great circle. It is free for as
//! long as it stays on the discs of nodes that are joined.

use bevy::{math::FloatPow, prelude::*};

use super::{
    locating::Spot,
    nodes::{Graph, Node, NodeId},
};
use crate::path::Waypoint;

/// A path must get this many metres further with each disc.
const PROGRESS: f32 = 1e-3;
/// A straight way may cost this many times as much as the one that it replaces: both are measured roughly.
const LENIENCE: f32 = 1.02;

/// Where a line from `start` along the unit `way` enters a node's disc, passes its middle, and leaves it.
fn crossing(node: &Node, start: Vec3, way: Vec3) -> Option<[f32; 3]> {
    let to_middle = -node.flat_to(start);
    let middle = to_middle.dot(way);
    let half_squared = node.room.squared() - (to_middle.length_squared() - middle.squared());
    (half_squared > 0.0)
        .then(|| [middle - half_squared.sqrt(), middle, middle + half_squared.sqrt()])
}

impl Graph {
    /// Adds the points of the straight way after `from` up to `to`, if it is free and costs at most `most`. Returns
    /// that cost. Each disc that is tried adds to `effort`.
    pub fn go_straight(
        &self,
        (mut id, mut point): (NodeId, Vec3),
        to: Vec3,
        most: f32,
        (points, effort): (&mut Vec<(NodeId, Waypoint)>, &mut u32),
    ) -> Option<f32> {
        let (slack, mut cost) = (self.site.roughness() + self.site.body.step_height(), 0.0);
        while cost <= most {
            *effort += 1;
            let node = &self.chunks[id];
            let (way, distance) =
                (to - point).reject_from_normalized(*node.up).normalize_and_length();
            if node.flat_to(to).length() <= node.room
                && node.flat_to(point).length() <= 1.05 * node.room
            {
                points.push((id, node.waypoint(to)));
                cost += point.distance(to) * node.cost;
                return (node.height_of(to).abs() <= slack && cost <= most).then_some(cost);
            }
            let [_, _, exit] = crossing(node, point, way).filter(|it| it[0] <= PROGRESS)?;
            let onward = self.chunks.edges(id).iter().filter_map(|edge| {
                let [entry, middle, end] = crossing(&self.chunks[edge.to], point, way)?;
                (entry <= exit && end > exit + PROGRESS).then_some((edge.to, middle, end))
            });
            let (next, middle, _) = onward.max_by(|a, b| a.2.total_cmp(&b.2))?;
            let ahead = self.chunks[next].on_plane(point + way * middle.min(distance).max(0.0));
            cost += point.distance(ahead) * node.cost.midpoint(self.chunks[next].cost) + PROGRESS;
            if middle > PROGRESS && middle < distance {
                points.push((next, self.chunks[next].waypoint(ahead)));
            }
            (id, point) = (next, ahead);
        }
        None
    }

    /// The points of a path through `nodes`, which lead from one spot's to the other's. `may_cut` says whether a
    /// short cut may go from one point to the next.
    pub fn straighten(
        &self,
        [from, to]: [Spot; 2],
        nodes: &[NodeId],
        may_cut: &dyn Fn(Vec3, &Waypoint) -> bool,
        effort: &mut u32,
    ) -> Vec<Waypoint> {
        let middles = nodes.iter().map(|&id| (id, self.chunks[id].ground));
        let mut corners = Vec::from_iter(
            [(from.node, from.point)].into_iter().chain(middles).chain([(to.node, to.point)]),
        );
        // An end that is on the first edge already needn't go back to its node.
        for _ in 0..2 {
            if let [(_, own), (_, first), (node, second), ..] = corners[..] {
                let on_edge = Segment3d::new(first, second).closest_point(own);
                let is_on_edge =
                    on_edge != first && on_edge.distance(own) < 0.5 * self.site.body.radius();
                if is_on_edge && may_cut(own, &self.chunks[node].waypoint(second)) {
                    corners.remove(1);
                }
            }
            corners.reverse();
        }
        let mut way = Vec::from_iter(
            corners.iter().map(|&(node, point)| (node, self.chunks[node].waypoint(point))),
        );
        // The second pass goes back over the points of the first, and so cuts the corners that were too far out.
        for _ in 0..2 {
            way = self.pull_taut(&way, may_cut, effort);
            way.reverse();
        }
        way.into_iter().map(|(_, point)| point).collect()
    }

    /// Goes from each corner straight to the furthest point that it can.
    fn pull_taut(
        &self,
        way: &[(NodeId, Waypoint)],
        may_cut: &dyn Fn(Vec3, &Waypoint) -> bool,
        effort: &mut u32,
    ) -> Vec<(NodeId, Waypoint)> {
        let mut costs = vec![0.0];
        for pair in way.windows(2) {
            let [(a, from), (b, to)] = [pair[0], pair[1]];
            let cost =
                from.ground.distance(to.ground) * self.chunks[a].cost.midpoint(self.chunks[b].cost);
            costs.push(costs[costs.len() - 1] + cost);
        }
        let (mut taut, mut corner, last) = (vec![way[0]], 0, way.len() - 1);
        while corner < last {
            let (mut free, mut blocked, mut best) = (corner + 1, None, vec![way[corner + 1]]);
            // Ever further until it is blocked, and then by halves.
            while free < blocked.map_or(last, |blocked: usize| blocked - 1) {
                let trial =
                    blocked.map_or((2 * free - corner).min(last), |blocked| free.midpoint(blocked));
                let (start, most) = (
                    (way[corner].0, way[corner].1.ground),
                    LENIENCE * (costs[trial] - costs[corner]),
                );
                let mut points = Vec::new();
                let cost =
                    self.go_straight(start, way[trial].1.ground, most, (&mut points, effort));
                let starts =
                    [start.1].into_iter().chain(points.iter().map(|(_, point)| point.ground));
                if cost.is_some() && starts.zip(&points).all(|(from, (_, to))| may_cut(from, to)) {
                    points.pop();
                    points.push(way[trial]);
                    (free, best) = (trial, points);
                } else {
                    blocked = Some(trial);
                }
            }
            taut.extend(best);
            corner = free;
        }
        taut
    }
}
