//! Completes a chunk with the edges that its neighbours own, so that each edge is stored at both of its nodes.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::connect_nodes::owns_edges;
use crate::graph::{BakeScene, Chunk, Chunks, Edge, Node, NodeId, Work};

/// A node counts as surrounded if no two adjacent edges are further apart than this, in radians. So one of eight
/// neighbours that is missing is enough to rule it out.
const MAX_SURROUNDED_GAP: f32 = 1.4;
/// A node that is surrounded by edges has a disc of at least this radius, in cells. That lets paths over stairs and
/// rubble be smoothed too.
const SURROUNDED_DISC_RADIUS: f32 = 0.85;

/// A copy of `chunk` with other edges, which are given for each of its nodes.
pub(super) fn with_edges(
    chunk: &Chunk,
    edges_of_nodes: impl Iterator<Item = impl Iterator<Item = Edge>>,
) -> Chunk {
    let mut edges = Vec::with_capacity(8 * chunk.nodes.len());
    let nodes = chunk.nodes.iter().zip(edges_of_nodes).map(|(node, own)| {
        let start = edges.len();
        edges.extend(own.take(usize::from(u16::MAX) - start));
        Node { edge_range: (start as u16, edges.len() as u16), ..*node }
    });
    let nodes = nodes.collect();
    Chunk { nodes, edges: edges.into(), ledges: chunk.ledges.clone(), ..*chunk }
}

/// The chunk at `index` with all of its edges, and with its final discs.
pub(super) fn share_edges(scene: &BakeScene, chunks: &Chunks, index: u32, work: &Work) -> Chunk {
    let chunk = &chunks.list[index as usize];
    let is_own = |other: u32| owns_edges(chunk.coord, chunks.list[other as usize].coord);
    let mut incoming = Vec::new();
    for other in chunks.around(index, 1).filter(|other| !is_own(*other)) {
        work.add(chunks.list[other as usize].edges.len() / 16);
        for (id, _) in chunks.nodes_of(other) {
            let edges = chunks.edges(id).iter().filter(|edge| edge.to.chunk == index);
            incoming.extend(edges.map(|edge| (edge.to, Edge { to: id, cost: edge.cost })));
        }
    }
    incoming.sort_by_key(|(to, _)| *to);
    let edges_of = |id: NodeId| {
        let own = chunks.edges(id).iter().filter(|edge| is_own(edge.to.chunk));
        let shared = incoming[incoming.partition_point(|(to, _)| *to < id)..].iter();
        own.chain(shared.take_while(move |(to, _)| *to == id).map(|(_, edge)| edge)).copied()
    };
    let mut shared = with_edges(chunk, chunks.nodes_of(index).map(|(id, _)| edges_of(id)));
    work.add(24 + shared.edges.len());

    let min_radius = SURROUNDED_DISC_RADIUS * scene.cell_size();
    for node in shared.nodes.iter_mut().filter(|node| node.free_radius < min_radius) {
        let edges = &shared.edges[node.edge_range.0.into()..node.edge_range.1.into()];
        let is_surrounded =
            is_surrounded(node, edges.iter().map(|edge| &chunks[edge.to]), min_radius);
        node.disc_radius = if is_surrounded { min_radius } else { node.free_radius };
    }
    shared
}

/// Whether `neighbours` lie all around `node`, with none so near that an obstacle may have crowded it there.
fn is_surrounded<'a>(node: &Node, neighbours: impl Iterator<Item = &'a Node>, radius: f32) -> bool {
    let mut directions = SmallVec::<[Vec3; 16]>::new();
    for other in neighbours {
        let (direction, distance) = node.horizontal_offset(other.ground).normalize_and_length();
        if distance + other.free_radius < 0.75 * radius {
            return false;
        }
        directions.push(direction);
    }
    let min_cosine = ops::cos(MAX_SURROUNDED_GAP);
    let has_next = |a: &Vec3| {
        let side = node.up.cross(*a);
        directions.iter().any(|b| b.dot(side) > 0.01 && b.dot(*a) >= min_cosine)
    };
    directions.len() > 4 && directions.iter().all(has_next)
}
