//! Finds the islands that an agent can get to, without visiting any node.
//!
//! The answer is optimistic. An island may hold water or forbidden ground that divides it for some agents.

use bevy::platform::collections::{HashMap, HashSet};
use pathfinding::prelude::bfs_reach;
use smallvec::SmallVec;

use super::{
    abilities::{Abilities, Requirement},
    graph_set::GraphSet,
};
use crate::graph::Graph;

/// A connected component of one of the graphs of a [`GraphSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Island {
    pub graph: usize,
    pub number: u32,
}

/// For each island, the other islands that its links lead to. The hundreds of drops from one roof make one entry.
pub(super) struct Exits<K>(HashMap<K, SmallVec<[(K, Requirement); 2]>>);

impl<K> Default for Exits<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Copy + Eq + std::hash::Hash> Exits<K> {
    pub fn add(&mut self, from: K, to: K, requirement: Requirement) {
        if from != to {
            let exits = self.0.entry(from).or_default();
            // Links between the same two islands mostly come one after another.
            if !exits.iter().rev().any(|it| *it == (to, requirement)) {
                exits.push((to, requirement));
            }
        }
    }

    fn of(&self, island: K) -> impl Iterator<Item = (K, Requirement)> {
        self.0.get(&island).into_iter().flatten().copied()
    }
}

impl Exits<u32> {
    fn of_baked_links(graph: &Graph) -> Self {
        let mut exits = Self::default();
        for link in graph.chunks.list.iter().flat_map(|chunk| &chunk.links) {
            let ends = [link.from, link.to].map(|id| graph.chunks[id].medium);
            let requirement = Requirement::Move { traversal: link.traversal, ends };
            exits.add(graph.island(link.from), graph.island(link.to), requirement);
        }
        exits
    }
}

/// The islands that chains of links lead to from `start`, which is one of them.
pub(crate) fn reachable_islands(
    graph_set: &GraphSet,
    start: Island,
    abilities: &Abilities,
) -> HashSet<Island> {
    let next = |&island: &Island| {
        let area = &graph_set.graphs[island.graph];
        let baked = area.exits.get_or_init(|| Exits::of_baked_links(&area.graph));
        let baked = baked.of(island.number).map(|(number, it)| (Island { number, ..island }, it));
        let exits = baked
            .chain(graph_set.authored.exits.of(island))
            .chain(graph_set.joins.exits.of(island));
        Vec::from_iter(exits.filter(|(_, it)| abilities.meets(*it, &area.graph)).map(|(to, _)| to))
    };
    bfs_reach(start, next).collect()
}
