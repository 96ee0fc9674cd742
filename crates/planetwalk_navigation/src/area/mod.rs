//! The components with which a game describes its level to navigation.
//!
//! - `nav_area`: the volume to bake a navigation graph for, and the status of that bake.
//! - `cost`: regions that are more or less costly to cross.
//! - `link`: off-mesh links.
//! - `shape`: the shapes of areas and cost regions.

mod cost;
mod link;
mod nav_area;
mod shape;

pub use cost::NavCost;
pub(crate) use cost::{MAX_COST_FACTOR, MIN_COST_FACTOR};
pub use link::NavLink;
pub use nav_area::{NavArea, NavAreaBaked, NavAreaStatus};
pub use shape::NavShape;
