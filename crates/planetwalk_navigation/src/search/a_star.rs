//! Time-sliced weighted A*, which ends as near to its goal as it can get.
//!
//! 1. Try the straight line. If it is free and no link or cheap ground could beat it, it is the path.
//! 2. Run A* over the edges and links, a few nodes at a time, and remember the node that was nearest to the goal.
//! 3. Stop at the goal. If the nodes or the allowed work run out first, stop at that nearest node instead.
//! 4. Follow the parents back, and turn that chain of nodes into a path (see `sections`).

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    endpoints::nearest_on_disc,
    heuristic::{Heuristic, is_shortcut},
    path::PathSection,
    sections::{Stretch, build_sections},
    smoothing::smooth_path,
    terrain::Terrain,
    tracing::{NodeWaypoint, trace_shortcut},
};
use crate::map::{GraphSet, Location, NodeKey};

/// A straight path follows the ground's curvature, and may be at most this many times as long as the direct distance
/// between its ends. For half of a great circle, that ratio is π/2.
const MAX_ARC_TO_CHORD: f32 = 1.6;
/// A node replaces the nearest one so far only if it is this many metres nearer to the goal.
const MIN_APPROACH: f32 = 0.05;

/// A node that the search has come to.
#[derive(Clone, Copy)]
struct Visit {
    key: NodeKey,
    /// The lowest cost from the start so far, in metres.
    cost: f32,
    /// The index of the previous visit. The start is its own parent.
    parent: u32,
    /// The index among the parent's links of the one that leads here, or `None` for an edge.
    link: Option<u32>,
    is_expanded: bool,
}

/// The expanded node that is nearest to the goal.
#[derive(Clone, Copy)]
struct Nearest {
    visit: u32,
    point: Vec3,
    distance: f32,
    work_units: u32,
}

/// A path search in progress.
pub(crate) struct PathSearch {
    pub graph_set: Arc<GraphSet>,
    terrains: Vec<Terrain>,
    /// The world pose of each graph.
    poses: Vec<Isometry3d>,
    start: Location,
    /// Where the search ends. Without it, the search only heads for the goal.
    end: Option<Location>,
    /// The goal in the local space of each graph.
    goals: Vec<Vec3>,
    /// `None` until the straight line has been tried.
    heuristic: Option<Heuristic>,
    visits: Vec<Visit>,
    indices: HashMap<NodeKey, u32>,
    /// The visits to expand, by the bits of their estimated total cost. Those of a positive float sort as it does.
    open: BinaryHeap<Reverse<(u32, u32)>>,
    nearest: Option<Nearest>,
    /// The search settles for the nearest node after this much work.
    pub max_work: u32,
    /// The work done so far: the nodes that A* has expanded, plus the discs that straight lines have crossed.
    pub work_units: u32,
}

pub(crate) struct FoundPath {
    pub sections: Vec<PathSection>,
    /// If the search didn't get to its end, the work after which it had found the nearest node.
    pub gave_up_after: Option<u32>,
}

impl PathSearch {
    pub fn new(
        graph_set: Arc<GraphSet>,
        terrains: Vec<Terrain>,
        poses: Vec<Isometry3d>,
        start: Location,
        end: Option<Location>,
        goals: Vec<Vec3>,
    ) -> Self {
        Self {
            graph_set,
            terrains,
            poses,
            start,
            end,
            goals,
            heuristic: None,
            visits: Vec::new(),
            indices: HashMap::new(),
            open: BinaryHeap::new(),
            nearest: None,
            max_work: u32::MAX,
            work_units: 0,
        }
    }

    /// Continues the search until it ends, or its total work reaches `work_limit`.
    pub fn advance(&mut self, work_limit: u32) -> Option<FoundPath> {
        if self.heuristic.is_none() {
            let min_factor = self.terrains.iter().map(Terrain::min_factor).fold(1.0, f32::min);
            if let Some(stretch) = (min_factor == 1.0).then(|| self.try_straight_line()).flatten() {
                return Some(self.finish(vec![stretch], None));
            }
            let graph = self.end.unwrap_or(self.start).graph;
            let goal = self.end.map_or(self.goals[graph], |end| end.at.point);
            self.heuristic =
                Some(Heuristic::new(&self.graph_set, &self.poses, graph, goal, min_factor));
            self.reach(self.start.key(), 0.0, 0, None);
        }
        let graph_set = self.graph_set.clone();
        while self.work_units < work_limit {
            let may_go_on = self.work_units < self.max_work || self.nearest.is_none();
            let Some(Reverse((_, index))) = self.open.pop().filter(|_| may_go_on) else {
                let Nearest { visit, point, work_units, .. } = self.nearest?;
                let end = Location::new(self.visits[visit as usize].key, point);
                let stretches = self.trace_back(visit, end);
                return Some(self.finish(stretches, Some(work_units)));
            };
            let visit = &mut self.visits[index as usize];
            if std::mem::replace(&mut visit.is_expanded, true) {
                continue;
            }
            self.work_units += 1;
            let key = visit.key;
            if let Some(end) = self.end.filter(|end| end.key() == key) {
                let stretches = self.trace_back(index, end);
                return Some(self.finish(stretches, None));
            }
            self.expand(&graph_set, index);
        }
        None
    }

    fn expand(&mut self, graph_set: &GraphSet, index: u32) {
        let Visit { key, cost, .. } = self.visits[index as usize];
        let (chunks, goal) = (&graph_set.graph(key.graph).chunks, self.goals[key.graph]);
        let node = &chunks[key.node];
        let best = self.nearest.map_or(f32::INFINITY, |it| it.distance - MIN_APPROACH);
        if self.nearest.is_none() || node.ground.distance(goal) - node.disc_radius < best {
            let on_disc = Some(nearest_on_disc(graph_set.graph(key.graph), node, goal))
                .filter(|it| self.terrains[key.graph].surcharge(node.ground, *it).is_some());
            let point = on_disc.unwrap_or(node.ground);
            let (distance, work_units) = (point.distance(goal), self.work_units);
            if self.nearest.is_none() || distance < best {
                self.nearest = Some(Nearest { visit: index, point, distance, work_units });
            }
        }
        for edge in chunks.edges(key.node) {
            if let Some(step) = self.terrains[key.graph].edge_cost(node, &chunks[edge.to], edge) {
                // The path's ends are points of their discs, which may be metres from the centres.
                let (next, center) = (NodeKey { node: edge.to, ..key }, chunks[edge.to].ground);
                let from = if index == 0 { self.start.at.point } else { node.ground };
                let end = self.end.filter(|end| end.key() == next);
                let scale = match index == 0 || end.is_some() {
                    true => {
                        from.distance(end.map_or(center, |end| end.at.point))
                            / node.ground.distance(center).max(MIN_APPROACH)
                    }
                    false => 1.0,
                };
                self.reach(next, cost + step * scale, index, None);
            }
        }
        for (link, ordinal) in graph_set.links_from(key).zip(0..) {
            let far_side = &self.terrains[link.to.graph];
            if let Some(step) = self.terrains[key.graph].link_cost(&link, far_side, graph_set) {
                self.reach(link.to.key(), cost + step, index, Some(ordinal));
            }
        }
    }

    /// Records a way to a node, unless a cheaper one is known.
    #[inline]
    fn reach(&mut self, key: NodeKey, cost: f32, parent: u32, link: Option<u32>) {
        let visit = Visit { key, cost, parent, link, is_expanded: false };
        let index = *self.indices.entry(key).or_insert(self.visits.len() as u32);
        match self.visits.get_mut(index as usize) {
            Some(known) if known.is_expanded || known.cost <= cost => return,
            Some(known) => *known = visit,
            None => self.visits.push(visit),
        }
        let end = self.end.filter(|end| end.key() == key);
        let point = end.map_or(self.graph_set.node(key).ground, |end| end.at.point);
        let estimate = self.heuristic.as_ref().map_or(0.0, |it| it.estimate(key.graph, point));
        self.open.push(Reverse(((cost + estimate).to_bits(), index)));
    }

    /// The straight path to the end, if it is free, crosses no costly ground, and no link could be cheaper.
    fn try_straight_line(&mut self) -> Option<Stretch> {
        let (start, end) = (self.start, self.end.filter(|end| end.graph == self.start.graph)?);
        let max_length = MAX_ARC_TO_CHORD * start.at.point.distance(end.at.point);
        let links = &self.graph_set.authored.links;
        if links.iter().any(|link| is_shortcut(link) && link.cost < max_length) {
            return None;
        }
        let terrain = &self.terrains[start.graph];
        let first = NodeWaypoint::new(&terrain.graph, start.at.node, start.at.point);
        let rest =
            trace_shortcut(terrain, first, end.at.point, max_length + 0.01, &mut self.work_units)?;
        let points = || std::iter::once(&first).chain(&rest);
        points().all(|it| terrain.factor(&terrain.graph.chunks[it.node]) <= 1.0).then(|| Stretch {
            graph: start.graph,
            points: points().map(|it| it.waypoint).collect(),
            link: None,
        })
    }

    /// Splits the chain of parents that ends at a visit into smoothed stretches, one before each link and one after
    /// the last.
    fn trace_back(&mut self, mut index: u32, mut end: Location) -> Vec<Stretch> {
        let (mut stretches, mut nodes, mut next_link) = (Vec::new(), Vec::new(), None);
        loop {
            let visit = self.visits[index as usize];
            let parent = self.visits[visit.parent as usize].key;
            let link = visit.link.and_then(|it| self.graph_set.links_from(parent).nth(it as usize));
            nodes.push(visit.key.node);
            if link.is_some() || index == 0 {
                nodes.reverse();
                let (start, terrain) =
                    (link.map_or(self.start, |it| it.to), &self.terrains[end.graph]);
                let points = smooth_path(terrain, start.at, end.at, &nodes, &mut self.work_units);
                stretches.push(Stretch { graph: end.graph, points, link: next_link });
                let Some(link) = link else { break };
                (end, next_link) = (link.from, Some(link));
                nodes.clear();
            }
            index = visit.parent;
        }
        stretches.reverse();
        stretches
    }

    fn finish(&self, stretches: Vec<Stretch>, gave_up_after: Option<u32>) -> FoundPath {
        FoundPath {
            sections: build_sections(&self.graph_set, &self.poses, stretches),
            gave_up_after,
        }
    }
}
