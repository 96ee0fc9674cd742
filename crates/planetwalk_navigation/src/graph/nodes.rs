//! What a graph is made of.

use std::{ops::Index, sync::Arc};

use avian3d::prelude::*;
use bevy::{platform::collections::HashMap, prelude::*};

use super::site::Site;
use crate::path::Waypoint;

/// The walkable ground of a [`NavArea`](crate::NavArea), in that entity's frame without its scale.
///
/// [`NavQuery`](crate::NavQuery) asks all graphs in the world's terms. A clone is cheap, and one that is inserted
/// with an equal area among the same colliders spares its bake.
#[derive(Component, Clone)]
pub struct NavGraph(pub(crate) Arc<Graph>);

pub(crate) struct Graph {
    pub site: Arc<Site>,
    pub chunks: Chunks,
    /// For each chunk, where its nodes begin in `islands`.
    pub firsts: Vec<u32>,
    /// Nodes with the same number are joined.
    pub islands: Vec<u32>,
    /// Where it may differ from the graph that it was made from. With none, it is all new.
    pub changes: Vec<ColliderAabb>,
}

#[derive(Clone, Default)]
pub(crate) struct Chunks {
    /// A chunk keeps its place here when it is baked again.
    pub list: Vec<Arc<Chunk>>,
    pub places: HashMap<IVec3, u32>,
}

#[derive(Clone)]
pub(crate) struct Chunk {
    pub key: IVec3,
    /// At its middle, when it was baked.
    pub up: Option<Dir3>,
    pub nodes: Box<[Node]>,
    pub edges: Box<[Edge]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId {
    pub chunk: u32,
    pub node: u16,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub ground: Vec3,
    pub up: Dir3,
    pub normal: Vec3,
    /// Of a standing walker's origin.
    pub height: f32,
    /// The side of its cell.
    pub size: f32,
    /// The radius of its disc.
    pub room: f32,
    /// What a metre counts as here.
    pub cost: f32,
    /// Its disc is one smooth sheet with nothing on it.
    pub is_open: bool,
    /// Where its edges begin and end among its chunk's.
    pub edges: (u16, u16),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub to: NodeId,
    pub cost: f32,
}

impl Node {
    /// Of a walker that stands there.
    pub fn origin(&self) -> Vec3 {
        self.ground + self.up * self.height
    }

    /// The part across its up of the way from it to `point`.
    pub fn flat_to(&self, point: Vec3) -> Vec3 {
        (point - self.ground).reject_from_normalized(*self.up)
    }

    /// How far `point` is above its plane.
    pub fn height_of(&self, point: Vec3) -> f32 {
        (point - self.ground).dot(self.normal) / self.normal.dot(*self.up)
    }

    pub fn on_plane(&self, point: Vec3) -> Vec3 {
        point - self.up * self.height_of(point)
    }

    pub fn waypoint(&self, ground: Vec3) -> Waypoint {
        Waypoint { ground, up: *self.up, is_tight: !self.is_open, left: 0.0 }
    }
}

impl Index<NodeId> for Chunks {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.list[id.chunk as usize].nodes[usize::from(id.node)]
    }
}

impl Chunks {
    pub fn edges(&self, id: NodeId) -> &[Edge] {
        let (first, end) = self[id].edges;
        &self.list[id.chunk as usize].edges[first.into()..end.into()]
    }

    pub fn nodes_of(&self, chunk: u32) -> impl Iterator<Item = (NodeId, &Node)> {
        let nodes = self.list[chunk as usize].nodes.iter().zip(0..);
        nodes.map(move |(node, index)| (NodeId { chunk, node: index }, node))
    }

    /// The chunks from one key to another, in an order that doesn't depend on how they were baked.
    pub fn between(&self, low: IVec3, high: IVec3) -> impl Iterator<Item = u32> {
        let row = move |x, y| (low.z..=high.z).map(move |z| ivec3(x, y, z));
        let keys =
            (low.x..=high.x).flat_map(move |x| (low.y..=high.y).flat_map(move |y| row(x, y)));
        keys.filter_map(|key| self.places.get(&key).copied())
    }
}

impl Graph {
    pub fn has_changed_in(&self, bounds: ColliderAabb) -> bool {
        self.changes.is_empty() || self.changes.iter().any(|change| change.intersects(&bounds))
    }

    pub fn island(&self, id: NodeId) -> u32 {
        self.islands[self.firsts[id.chunk as usize] as usize + usize::from(id.node)]
    }

    /// The nodes that may be within `reach` of a point.
    pub fn nodes_near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = (NodeId, &Node)> {
        let bounds = self.site.area.shape.half_size() + self.site.chunk_side();
        let [low, high] =
            [-reach, reach].map(|it| self.site.chunk_at((point + it).clamp(-bounds, bounds)));
        self.chunks.between(low, high).flat_map(|chunk| self.chunks.nodes_of(chunk))
    }
}

impl NavGraph {
    /// How many places to stand it has.
    pub fn node_count(&self) -> usize {
        self.0.islands.len()
    }

    /// The ends of its edges within about `reach` metres of a point, for drawing.
    pub fn edges_near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = [Vec3; 2]> {
        let chunks = &self.0.chunks;
        let near = (0..chunks.list.len() as u32).filter(move |it| {
            self.0.site.middle_of(chunks.list[*it as usize].key).distance(point) <= reach
        });
        near.flat_map(|chunk| chunks.nodes_of(chunk)).flat_map(move |(id, node)| {
            let ends = chunks.edges(id).iter().map(|edge| [node.ground, chunks[edge.to].ground]);
            ends.filter(|[from, to]| from.to_array() < to.to_array())
        })
    }
}
