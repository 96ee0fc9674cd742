//! The baked navigation graph of one area, which does the job of a navmesh.
//!
//! A node is a position where an agent can stand, with a disc around it in which the agent can walk straight in any
//! direction. Discs are metres wide on open ground, and shrink to nothing beside a wall or a drop. Edges join nodes
//! that an agent can walk between in both directions. Nodes are stored in cubic chunks, so that a part can be rebaked
//! alone. An island is a connected component of the graph. All positions are in the area's local space.
//!
//! - `nodes`: the graph's data structures.
//! - `scene`: the copy of the colliders and gravity that the graph was baked from.
//! - `patch`, `part`, `capsule`: quick collision queries in a small part of that copy.
//! - `work`: counts what those queries cost.
//! - `locate`: projects a point onto the graph.

mod box_tree;
mod capsule;
mod face;
mod locate;
mod nodes;
mod part;
mod patch;
mod scene;
mod work;

pub(crate) use capsule::{MIN_GAP, Overlap, Stance, WALL_GAP, WALL_NORMAL_UP};
pub(crate) use face::Face;
pub(crate) use locate::GraphPoint;
pub use nodes::NavGraph;
pub(crate) use nodes::{BakedLink, Chunk, Chunks, Edge, Graph, Ledge, Node, NodeId, Traversal};
pub(crate) use part::Part;
pub(crate) use patch::{Ground, Patch, bounds_of};
pub(crate) use scene::{
    BakeScene, CELLS_PER_CHUNK, CostRegion, MAX_DISC_CELLS, Medium, SWIM_DEPTH, WaterRegion,
};
pub(crate) use work::Work;
