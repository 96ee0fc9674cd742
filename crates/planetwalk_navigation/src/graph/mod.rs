//! The graph of an area, and the questions that need no search.
//!
//! A node is a place to stand, with a disc round it in which a walker can go straight in any direction. Discs
//! are metres wide on open ground, and shrink to nothing beside a wall or a drop. Nodes are kept in cubic chunks.

mod locating;
mod nodes;
mod site;
mod straight;

pub(crate) use locating::Spot;
pub use nodes::NavGraph;
pub(crate) use nodes::{Chunk, Chunks, Edge, Graph, Node, NodeId};
pub(crate) use site::{CHUNK_CELLS, CostRegion, Site, Stand};
