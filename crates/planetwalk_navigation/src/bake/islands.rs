//! Labels a graph's islands (its connected components) with a flood fill.

use crate::graph::{Graph, NodeId, Work};

/// The island number of a node that the fill hasn't reached yet.
const UNLABELLED: u32 = u32::MAX;

/// Fills in [`Graph::chunk_offsets`] and [`Graph::islands`]. An island's number is the index of its first node.
pub(super) async fn label_islands(graph: &mut Graph, work: &Work) {
    let Graph { chunks, chunk_offsets, islands, .. } = graph;
    let mut count = 0;
    for chunk in &chunks.list {
        chunk_offsets.push(count);
        count += chunk.nodes.len() as u32;
    }
    *islands = vec![UNLABELLED; count as usize];
    let index = |id: NodeId| chunk_offsets[id.chunk as usize] as usize + usize::from(id.node);
    let mut frontier = Vec::new();
    for chunk in 0..chunks.list.len() as u32 {
        for node in 0..chunks.list[chunk as usize].nodes.len() as u16 {
            let first = index(NodeId { chunk, node });
            if islands[first] == UNLABELLED {
                islands[first] = first as u32;
                frontier.push(NodeId { chunk, node });
            }
            while let Some(id) = frontier.pop() {
                work.add(2);
                work.pause_if_spent().await;
                for edge in chunks.edges(id) {
                    if islands[index(edge.to)] == UNLABELLED {
                        islands[index(edge.to)] = first as u32;
                        frontier.push(edge.to);
                    }
                }
            }
        }
    }
}
