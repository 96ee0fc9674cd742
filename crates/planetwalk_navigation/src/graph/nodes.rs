//! The data structures of a navigation graph: chunks, nodes and edges.

use std::{ops::Index, sync::Arc};

use avian3d::prelude::*;
use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    capsule::Stance,
    patch::Ground,
    scene::{BakeScene, Medium},
};

/// The counterpart of a navmesh: the walkable ground of a [`NavArea`](crate::NavArea), as a graph of overlapping discs.
///
/// Positions are relative to the area entity's position and rotation, and are not affected by its scale. Use
/// [`NavQuery`](crate::NavQuery) to query all graphs in world space.
///
/// Cloning is cheap. If you insert a clone together with an equal area among the same colliders, that area needs no
/// bake.
#[derive(Component, Clone)]
#[doc(alias("navmesh", "navigation mesh"))]
pub struct NavGraph(pub(crate) Arc<Graph>);

/// The data behind a [`NavGraph`], which never changes once its bake has finished.
pub(crate) struct Graph {
    pub scene: Arc<BakeScene>,
    pub chunks: Chunks,
    /// For each chunk, the index in `islands` of its first node.
    pub chunk_offsets: Vec<u32>,
    /// The island number of each node. Two nodes have the same number if edges connect them.
    pub islands: Vec<u32>,
    /// The regions in which this graph may differ from the previous one. Empty after a full bake, when all is new.
    pub changed_regions: Vec<ColliderAabb>,
}

/// A sparse grid of chunks.
#[derive(Clone, Default)]
pub(crate) struct Chunks {
    /// The chunks. Each keeps its index when it is rebaked, so that edges between other chunks stay valid.
    pub list: Vec<Arc<Chunk>>,
    /// The index in `list` of the chunk at each grid coordinate.
    pub indices: HashMap<IVec3, u32>,
    /// The baked links, sorted by their start.
    pub links: Vec<BakedLink>,
}

/// The nodes in one cube of the grid, and the edges that start at them.
#[derive(Clone)]
pub(crate) struct Chunk {
    pub coord: IVec3,
    /// The up direction at the chunk's centre when it was baked, kept to detect changes of gravity.
    pub up: Option<Dir3>,
    pub nodes: Box<[Node]>,
    pub edges: Box<[Edge]>,
    pub ledges: Box<[Ledge]>,
}

/// A place where the agent may be able to leave the ground, which is where the bake looks for links.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ledge {
    /// The last point on the ground.
    pub ground: Vec3,
    /// The index in its chunk of a node at or beside that point.
    pub node: u16,
    /// The horizontal unit direction in which the ground ends, or zero on a one-way platform, which it can drop through.
    pub outward: Vec3,
}

/// The index of a chunk, and of a node within that chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId {
    pub chunk: u32,
    pub node: u16,
}

/// A position where the agent can stand, with a disc of free ground around it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    /// The point on the ground at the centre of the disc.
    pub ground: Vec3,
    pub up: Dir3,
    /// The ground's normal. With `ground`, it defines the node's plane.
    pub normal: Vec3,
    /// The height of a standing agent's origin above `ground`.
    pub origin_height: f32,
    /// No obstacle that is higher than a step is nearer than this to the agent's axis, in metres. Zero if that isn't
    /// known, or if the ceiling is too low for a step.
    pub clearance: f32,
    /// The radius within which the bake's columns showed the ground to be free.
    pub free_radius: f32,
    /// The horizontal distance from `ground` within which the agent can walk straight in any direction. This is
    /// `free_radius`, unless the node's edges show more.
    pub disc_radius: f32,
    /// The pathfinding cost of one metre here.
    pub cost_factor: f32,
    /// Whether the node is on open ground: at least a cell away from any wall or drop.
    pub is_open: bool,
    pub medium: Medium,
    /// The start and the exclusive end of the node's edges in [`Chunk::edges`].
    pub edge_range: (u16, u16),
}

/// A one-way off-mesh link that the bake has found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BakedLink {
    pub from: NodeId,
    pub to: NodeId,
    /// Where the agent leaves the ground and where it lands, each on or beside its node's disc.
    pub start: Vec3,
    pub end: Vec3,
    pub traversal: Traversal,
    /// The index of the chunk with the ledge from which the link was found.
    pub owner: u32,
    /// The cost in metres.
    pub cost: f32,
}

/// How an agent crosses an off-mesh link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Traversal {
    /// It heads for the end, and falls if the ground ends first.
    Walk,
    /// It jumps at the start with the button held, and steers to the end in the air. The end may be straight above,
    /// on a one-way platform.
    Jump,
    /// It climbs up or down the ladder between the two ends, which needs `Climb`.
    Climb,
    /// It drops through the one-way platform that it stands on, which needs `DropThrough`.
    DropThrough,
    /// It swims to the bank and pulls itself up, which needs `Mantle`.
    Mantle,
}

/// A walkable connection to another node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub to: NodeId,
    /// The edge's length in metres, times its cost factors.
    pub cost: f32,
}

impl Node {
    /// The agent that stands on the node, relative to `origin`.
    pub fn stance(&self, scene: &BakeScene, origin: Vec3) -> Stance {
        let ground = Ground { point: self.ground - origin, normal: self.normal };
        let lift = self.origin_height - 0.5 * scene.body.height();
        Stance { ground, up: self.up, lift, clearance: self.clearance }
    }

    /// The origin of an agent that stands on the node.
    pub fn origin(&self) -> Vec3 {
        self.ground + self.up * self.origin_height
    }

    /// The displacement from the node to `point`, without its part along the node's up.
    pub fn horizontal_offset(&self, point: Vec3) -> Vec3 {
        (point - self.ground).reject_from_normalized(*self.up)
    }

    /// How far `point` is above the node's plane, measured along the node's up.
    pub fn height_of(&self, point: Vec3) -> f32 {
        (point - self.ground).dot(self.normal) / self.normal.dot(*self.up)
    }

    /// Moves `point` vertically onto the node's plane.
    pub fn project_to_plane(&self, point: Vec3) -> Vec3 {
        point - self.up * self.height_of(point)
    }
}

impl Index<NodeId> for Chunks {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.list[id.chunk as usize].nodes[usize::from(id.node)]
    }
}

impl Chunks {
    /// The edges that start at a node.
    pub fn edges(&self, id: NodeId) -> &[Edge] {
        let (start, end) = self[id].edge_range;
        &self.list[id.chunk as usize].edges[start.into()..end.into()]
    }

    /// The baked links that start at a node.
    pub fn links(&self, id: NodeId) -> impl Iterator<Item = &BakedLink> {
        let first = self.links.partition_point(|link| link.from < id);
        self.links[first..].iter().take_while(move |link| link.from == id)
    }

    /// The indices of the chunks that are at most `range` chunks from the one at `index`, including itself.
    pub fn around(&self, index: u32, range: i32) -> impl Iterator<Item = u32> {
        let coord = self.list[index as usize].coord;
        self.in_box(coord - range, coord + range)
    }

    pub fn nodes_of(&self, chunk: u32) -> impl Iterator<Item = (NodeId, &Node)> {
        let nodes = self.list[chunk as usize].nodes.iter().zip(0..);
        nodes.map(move |(node, index)| (NodeId { chunk, node: index }, node))
    }

    /// The indices of the chunks from coordinate `min` to `max` inclusive. They come in grid order, so the result
    /// doesn't depend on the order in which the chunks were baked.
    pub fn in_box(&self, min: IVec3, max: IVec3) -> impl Iterator<Item = u32> {
        let row = move |x, y| (min.z..=max.z).map(move |z| ivec3(x, y, z));
        let coords =
            (min.x..=max.x).flat_map(move |x| (min.y..=max.y).flat_map(move |y| row(x, y)));
        coords.filter_map(|coord| self.indices.get(&coord).copied())
    }
}

impl Graph {
    /// Whether anything in `bounds` may differ from the previous graph.
    pub fn has_changed_in(&self, bounds: ColliderAabb) -> bool {
        self.changed_regions.is_empty()
            || self.changed_regions.iter().any(|region| region.intersects(&bounds))
    }

    pub fn island(&self, id: NodeId) -> u32 {
        self.islands[self.chunk_offsets[id.chunk as usize] as usize + usize::from(id.node)]
    }

    /// A broad phase: at least the nodes whose centres are within `range` metres of `point`.
    pub fn nodes_near(&self, point: Vec3, range: f32) -> impl Iterator<Item = (NodeId, &Node)> {
        let limit =
            self.scene.area.shape.bounds(default()).grow(Vec3::splat(self.scene.chunk_size()));
        // A node may have been moved out of its chunk, by less than a cell.
        let range = range + self.scene.cell_size();
        let [min, max] = [-range, range]
            .map(|offset| self.scene.chunk_at((point + offset).clamp(limit.min, limit.max)));
        self.chunks.in_box(min, max).flat_map(|chunk| self.chunks.nodes_of(chunk))
    }
}

impl NavGraph {
    /// The number of nodes in the graph. A node is a position where an agent can stand.
    pub fn node_count(&self) -> usize {
        self.0.islands.len()
    }

    /// The end points of the edges within about `range` metres of a local `point`, for debug drawing.
    pub fn edges_near(&self, point: Vec3, range: f32) -> impl Iterator<Item = [Vec3; 2]> {
        let chunks = &self.0.chunks;
        let near = (0..chunks.list.len() as u32).filter(move |chunk| {
            self.0.scene.chunk_center(chunks.list[*chunk as usize].coord).distance(point) <= range
        });
        near.flat_map(|chunk| chunks.nodes_of(chunk)).flat_map(move |(id, node)| {
            let ends = chunks.edges(id).iter().map(|edge| [node.ground, chunks[edge.to].ground]);
            // Each edge is stored at both of its nodes, and should be drawn once.
            ends.filter(|[from, to]| from.to_array() < to.to_array())
        })
    }
}
