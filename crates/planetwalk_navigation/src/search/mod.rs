//! Pathfinding: finds a smooth path between two positions on the graphs.
//!
//! - `terrain`: what the ground and the links cost one agent.
//! - `endpoints`: chooses where a search starts, and where it ends if the goal can't be reached.
//! - `a_star`: the search, which can be paused and resumed, and `heuristic`, which guides it.
//! - `sections`: turns the chain of nodes that the search finds into a path.
//! - `smoothing`: removes needless corners from that chain, and `corner_cutting` pulls the others taut.
//! - `tracing`: whether a straight line is free.
//! - `path`: the resulting path, in its internal and its public form.
//! - `refuge`: a short search for a place that is out of another agent's way.

mod a_star;
mod corner_cutting;
mod endpoints;
mod heuristic;
mod path;
mod refuge;
mod sections;
mod smoothing;
mod terrain;
mod tracing;

pub(crate) use a_star::{FoundPath, PathSearch};
pub(crate) use endpoints::{connected_pair, locate_for, locate_start, nearest_reachable};
pub use path::NavPath;
pub(crate) use path::{PathSection, Waypoint};
pub(crate) use refuge::{RefugeSearch, distance_to_route};
pub(crate) use terrain::{Hindrance, Terrain, is_forbidden_at};
