//! Finds the nearest place where an agent is out of the way of others.
//!
//! 1. Try short straight steps in all directions, which is enough on open ground.
//! 2. Otherwise flood the graph outward, away from the agents that need to pass, until a node is clear of their routes.

use std::f32::consts::TAU;

use bevy::prelude::*;
use pathfinding::prelude::dijkstra;
use smallvec::SmallVec;

use super::{
    path::{PathSection, Waypoint},
    sections::{Stretch, build_sections},
    smoothing::smooth_path,
    terrain::Terrain,
    tracing::{NodeWaypoint, trace_shortcut},
};
use crate::{
    area::MAX_COST_FACTOR,
    graph::{GraphPoint, NodeId},
    map::{GraphSet, Location},
};

/// The lengths of the straight steps, as multiples of the clearance.
const STEP_LENGTHS: [f32; 3] = [0.6, 1.1, 1.7];
const STEP_DIRECTIONS: u8 = 12;
/// The flood visits at most this many nodes.
const MAX_NODES: usize = 1000;
/// The extra cost in metres of passing a bystander, who would have to give way in turn.
const BYSTANDER_COST: f32 = 2.0;
/// An agent passes a walker, or stands beside it, at no less than this fraction of the clearance.
const PASSING_FRACTION: f32 = 0.8;

/// The distance from `point` to a polyline.
pub(crate) fn distance_to_route(route: &[Vec3], point: Vec3) -> f32 {
    let nearest =
        route.windows(2).map(|ends| Segment3d::new(ends[0], ends[1]).closest_point(point));
    let nearest = nearest.chain(route.first().copied());
    nearest.map(|it| it.distance_squared(point)).fold(f32::INFINITY, f32::min).sqrt()
}

/// A search for a refuge. All points are on the ground, in the local space of the terrain.
pub(crate) struct RefugeSearch<'a> {
    pub terrain: &'a Terrain,
    pub start: Location,
    /// The paths to keep clear. Each starts where its agent stands.
    pub routes: &'a [Vec<Vec3>],
    /// Where other walkers stand.
    pub bystanders: &'a [Vec3],
    /// Where those of them stand that won't give way in turn, such as players.
    pub strangers: &'a [Vec3],
    /// How far the refuge must be from the routes, in metres.
    pub clearance: f32,
}

impl RefugeSearch<'_> {
    /// The path to the refuge, if there is one nearby.
    pub fn run(&self, graph_set: &GraphSet) -> Option<Vec<PathSection>> {
        let points = self.step_aside().or_else(|| self.flood())?;
        let stretch = Stretch { graph: self.start.graph, points, link: None };
        Some(build_sections(graph_set, &[], vec![stretch]))
    }

    fn is_clear(&self, point: Vec3) -> bool {
        self.bystanders.iter().all(|it| it.distance(point) >= PASSING_FRACTION * self.clearance)
            && self.routes.iter().all(|route| distance_to_route(route, point) >= self.clearance)
    }

    /// Whether a step would run into the walker at `other`. Stepping away from one that is close already doesn't.
    fn runs_into(&self, other: Vec3, from: Vec3, to: Vec3) -> bool {
        let nearest = Segment3d::new(from, to).closest_point(other).distance(other);
        nearest < (PASSING_FRACTION * self.clearance).min(0.97 * from.distance(other))
    }

    /// The extra cost of a step, or `None` if it leads through a stranger or an agent that needs to pass.
    fn crowd_cost(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let mut passing =
            self.routes.iter().filter_map(|route| route.first()).chain(self.strangers);
        let bystanders = self.bystanders.iter().filter(|it| self.runs_into(**it, from, to));
        (!passing.any(|it| self.runs_into(*it, from, to)))
            .then(|| bystanders.count() as f32 * BYSTANDER_COST)
    }

    fn step_aside(&self) -> Option<Vec<Waypoint>> {
        let (graph, GraphPoint { node, point, .. }) = (&self.terrain.graph, self.start.at);
        let (first, (right, forward)) =
            (NodeWaypoint::new(graph, node, point), graph.chunks[node].up.any_orthonormal_pair());
        let steps = STEP_LENGTHS.into_iter().flat_map(|length| {
            (0..STEP_DIRECTIONS).map(move |index| {
                let angle = TAU * f32::from(index) / f32::from(STEP_DIRECTIONS);
                Vec2::from_angle(angle) * length * self.clearance
            })
        });
        steps.into_iter().find_map(|step| {
            let end =
                graph.chunks[node].project_to_plane(point + right * step.x + forward * step.y);
            (self.crowd_cost(point, end) == Some(0.0) && self.is_clear(end)).then_some(())?;
            let rest =
                trace_shortcut(self.terrain, first, end, MAX_COST_FACTOR * step.length(), &mut 0)?;
            Some(std::iter::once(first).chain(rest).map(|it| it.waypoint).collect())
        })
    }

    fn flood(&self) -> Option<Vec<Waypoint>> {
        let (chunks, mut visited) = (&self.terrain.graph.chunks, 0);
        let next = |&id: &NodeId| {
            visited += 1;
            // The first node's centre may be beyond an agent that needs to pass.
            let from =
                if id == self.start.at.node { self.start.at.point } else { chunks[id].ground };
            let edges = if visited <= MAX_NODES { chunks.edges(id) } else { &[] };
            SmallVec::<[_; 16]>::from_iter(edges.iter().filter_map(|edge| {
                let cost = self.terrain.edge_cost(&chunks[id], &chunks[edge.to], edge)?
                    + self.crowd_cost(from, chunks[edge.to].ground)?;
                Some((edge.to, (1000.0 * cost) as u64))
            }))
        };
        let is_refuge = |id: &NodeId| {
            let ground = chunks[*id].ground;
            let is_behind_passer =
                *id == self.start.at.node && self.crowd_cost(self.start.at.point, ground).is_none();
            !is_behind_passer && self.is_clear(ground)
        };
        let (nodes, _) = dijkstra(&self.start.at.node, next, is_refuge)?;
        let last = *nodes.last()?;
        let end = GraphPoint { node: last, point: chunks[last].ground, distance: 0.0 };
        // The flood went from the start straight to the second node.
        let is_first_taken =
            self.crowd_cost(self.start.at.point, chunks[nodes[0]].ground) != Some(0.0);
        let nodes = &nodes[usize::from(is_first_taken)..];
        Some(smooth_path(self.terrain, self.start.at, end, nodes, &mut 0))
    }
}
