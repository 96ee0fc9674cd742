//! Pathfinding: finds a smooth path between two positions on the graphs.
//!
//! - `a_star`: the search, which can be paused and resumed.
//! - `smoothing`: removes needless corners from the chain of nodes that the search finds.
//! - `path`: the resulting path, in its internal and its public form.

mod a_star;
mod path;
mod smoothing;

pub(crate) use a_star::{PathSearch, SearchResult, StuckPoint};
pub use path::NavPath;
pub(crate) use path::{PathSection, Waypoint};
