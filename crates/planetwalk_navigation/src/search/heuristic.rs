//! The estimate of the remaining cost that guides A*.
//!
//! It is the weighted straight-line distance to the goal. Where one of the game's links may be a shortcut, the distance
//! by way of that link is used if it is lower. Straight lines count only within a group of joined areas, so that a
//! search on another planet heads for the launch pad.

use bevy::prelude::*;

use crate::map::{GraphSet, Link};

/// The factor by which the heuristic overestimates. That saves most of the search, and smoothing recovers most of the
/// lost path quality.
const HEURISTIC_WEIGHT: f32 = 1.15;

/// The goal, or the start of a link that may be a shortcut.
struct Target {
    point: Vec3,
    /// An estimate of the cost from `point` to the goal.
    cost_to_goal: f32,
}

pub(super) struct Heuristic {
    cost_per_metre: f32,
    /// For each graph, the targets in its local space.
    targets: Vec<Vec<Target>>,
}

/// Converts a point from the local space of one graph to that of another, given all their world poses.
pub(super) fn convert(poses: &[Isometry3d], point: Vec3, from: usize, to: usize) -> Vec3 {
    if from == to { point } else { poses[to].inverse_mul(poses[from]) * point }
}

/// Whether a link leads to another graph, or costs less than the straight distance between its ends.
pub(super) fn is_shortcut(link: &Link) -> bool {
    link.from.graph != link.to.graph
        || link.cost < 0.99 * link.from.at.point.distance(link.to.at.point)
}

/// Labels each graph so that two have the same label if a chain of joins connects them.
fn join_groups(graph_set: &GraphSet) -> Vec<usize> {
    let mut groups = Vec::from_iter(0..graph_set.graphs.len());
    for [a, b] in &graph_set.joins.graph_pairs {
        let (kept, merged) = (groups[*a], groups[*b]);
        groups.iter_mut().filter(|it| **it == merged).for_each(|it| *it = kept);
    }
    groups
}

impl Heuristic {
    /// The heuristic for a `goal` in the graph with index `goal_graph`, where no metre costs less than `min_factor`.
    pub fn new(
        graph_set: &GraphSet,
        poses: &[Isometry3d],
        goal_graph: usize,
        goal: Vec3,
        min_factor: f32,
    ) -> Self {
        let (cost_per_metre, groups) = (HEURISTIC_WEIGHT * min_factor, join_groups(graph_set));
        let shortcuts = || graph_set.authored.links.iter().filter(|link| is_shortcut(link));
        // After its last shortcut link, a path must still walk to the goal. The shortest distance from the end of any
        // such link to the goal is a lower bound on that walk.
        let min_final_walk = shortcuts()
            .filter(|link| groups[link.to.graph] == groups[goal_graph])
            .map(|link| convert(poses, link.to.at.point, link.to.graph, goal_graph).distance(goal))
            .reduce(f32::min);
        let targets_of = |graph: usize| {
            let by_link = shortcuts().filter_map(|Link { from, cost, .. }| {
                Some((from.graph, from.at.point, cost + cost_per_metre * min_final_walk?))
            });
            let all = by_link.chain([(goal_graph, goal, 0.0)]);
            Vec::from_iter(all.filter(|(of, ..)| groups[*of] == groups[graph]).map(
                |(of, point, cost_to_goal)| Target {
                    point: convert(poses, point, of, graph),
                    cost_to_goal,
                },
            ))
        };
        Self { cost_per_metre, targets: (0..groups.len()).map(targets_of).collect() }
    }

    #[inline]
    pub fn estimate(&self, graph: usize, point: Vec3) -> f32 {
        let targets = self.targets[graph].iter();
        targets
            .map(|target| self.cost_per_metre * point.distance(target.point) + target.cost_to_goal)
            .reduce(f32::min)
            .unwrap_or(0.0)
    }
}
