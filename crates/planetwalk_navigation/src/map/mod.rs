//! Combines all areas, graphs and off-mesh links into the one map that searches and agents use.
//!
//! - `graph_set`: an immutable snapshot of all graphs and the links among them, in the areas' local spaces.
//! - `links`: the three kinds of link, and the projection of a game's own links onto the graphs.
//! - `joins`: finds where the ground of one area goes on in another.
//! - `abilities`: which nodes and links an agent can use.
//! - `reachability`: which islands an agent can get to.
//! - `nav_map`: the resource that holds the snapshot and each area's world pose, and converts points between spaces.
//! - `anchoring`: decides which area a point moves with.
//! - `update`: refreshes the poses in each tick, and rebuilds the snapshot when a graph or a link changes.

mod abilities;
mod anchoring;
mod graph_set;
mod joins;
mod links;
mod nav_map;
mod reachability;
mod update;

pub(crate) use abilities::Abilities;
pub(crate) use anchoring::Anchors;
pub(crate) use graph_set::{AreaGraph, GraphSet, Location, NodeKey};
pub(crate) use links::{Ladders, Link, LinkKind};
pub(crate) use nav_map::{AreaPoint, NavMap, PlacedArea};
pub(crate) use reachability::{Island, reachable_islands};
pub(crate) use update::update_nav_map;
