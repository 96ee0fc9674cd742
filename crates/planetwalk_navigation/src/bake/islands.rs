//! Labels a graph's islands (its connected components) with a flood fill that can be paused.

use crate::graph::{Graph, NodeId, Work};

/// The island number of a node that the fill hasn't reached yet.
const UNLABELLED: u32 = u32::MAX;
/// The number of steps of the fill in one piece of work.
const STEPS_PER_ADVANCE: usize = 64;

/// A flood fill in progress.
#[derive(Default)]
pub(super) struct IslandFill {
    /// The index of the chunk in which to look for the first node of the next island.
    next_chunk: u32,
    /// The nodes of the current island whose neighbours are still to be labelled.
    frontier: Vec<NodeId>,
}

impl IslandFill {
    /// Labels a few more nodes. Returns whether the fill has finished.
    pub fn advance(&mut self, graph: &mut Graph, work: &Work) -> bool {
        work.add(2 * STEPS_PER_ADVANCE);
        let Graph { chunks, chunk_offsets, islands, .. } = graph;
        // The first call sizes the tables.
        if chunk_offsets.len() < chunks.list.len() {
            let mut count = 0;
            chunk_offsets.extend(chunks.list.iter().map(|chunk| {
                count += chunk.nodes.len() as u32;
                count - chunk.nodes.len() as u32
            }));
            *islands = vec![UNLABELLED; count as usize];
        }
        let index = |id: NodeId| chunk_offsets[id.chunk as usize] as usize + usize::from(id.node);
        for _ in 0..STEPS_PER_ADVANCE {
            if let Some(id) = self.frontier.pop() {
                for neighbour in chunks.edges(id).iter().map(|edge| edge.to) {
                    if islands[index(neighbour)] == UNLABELLED {
                        islands[index(neighbour)] = islands[index(id)];
                        self.frontier.push(neighbour);
                    }
                }
            } else if self.next_chunk as usize == chunks.list.len() {
                return true;
            } else if let Some((id, _)) =
                chunks.nodes_of(self.next_chunk).find(|(id, _)| islands[index(*id)] == UNLABELLED)
            {
                // An island's number is the index of its first node.
                islands[index(id)] = index(id) as u32;
                self.frontier.push(id);
            } else {
                self.next_chunk += 1;
            }
        }
        false
    }
}
