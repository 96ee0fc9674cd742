//! Finds the islands that an agent can get to, without visiting any node.
//!
//! The answer is optimistic. An island may hold water or forbidden ground that divides it for some agents.

use pathfinding::prelude::bfs_reach;

use super::{
    abilities::Abilities, graph_set::GraphSet, link_table::Exits, links::Requirement,
    location::Island,
};
use crate::graph::Graph;

impl Exits<u32> {
    fn of_baked_links(graph: &Graph) -> Self {
        let mut exits = Self::default();
        for link in &graph.chunks.links {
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
) -> impl Iterator<Item = Island> {
    let next = move |&island: &Island| {
        let area = &graph_set.graphs[island.graph];
        let baked = area.exits.get_or_init(|| Exits::of_baked_links(&area.graph));
        let baked = baked.of(island.number).map(|(number, it)| (Island { number, ..island }, it));
        let exits = baked
            .chain(graph_set.authored.exits.of(island))
            .chain(graph_set.joins.exits.of(island));
        Vec::from_iter(exits.filter(|(_, it)| abilities.meets(*it, &area.graph)).map(|(to, _)| to))
    };
    bfs_reach(start, next)
}
