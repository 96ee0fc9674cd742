//! Names for the nodes, the positions and the islands of all graphs together.

use bevy::prelude::*;

use crate::graph::{GraphPoint, NodeId};

/// Identifies a node among all the graphs of a `GraphSet`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeKey {
    /// An index into `GraphSet::graphs`.
    pub graph: usize,
    pub node: NodeId,
}

/// A position on one of the graphs of a `GraphSet`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Location {
    /// An index into `GraphSet::graphs`.
    pub graph: usize,
    pub at: GraphPoint,
}

impl Location {
    pub fn new(key: NodeKey, point: Vec3) -> Self {
        Self { graph: key.graph, at: GraphPoint { node: key.node, point, distance: 0.0 } }
    }

    pub fn key(self) -> NodeKey {
        NodeKey { graph: self.graph, node: self.at.node }
    }
}

/// A connected component of one of the graphs of a `GraphSet`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Island {
    pub graph: usize,
    pub number: u32,
}
