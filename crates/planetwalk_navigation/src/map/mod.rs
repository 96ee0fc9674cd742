//! Combines all areas, graphs and off-mesh links into the one map that searches and agents use.
//!
//! - `graph_set`: an immutable snapshot of all graphs and the links among them, in the areas' local spaces.
//! - `nav_map`: the resource that holds that snapshot and each area's world pose, and converts points between spaces.
//! - `update`: refreshes the poses in each tick, and rebuilds the snapshot when a graph or a link changes.

mod graph_set;
mod nav_map;
mod update;

pub(crate) use graph_set::{AreaGraph, AreaPoint, GraphSet, Location, NodeKey, ResolvedLink};
pub(crate) use nav_map::{NavMap, PlacedArea};
pub(crate) use update::update_nav_map;
