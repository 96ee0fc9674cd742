//! Pathfinding and steering on any ground under any gravity. Start with [`NavigationPlugin`].
//!
//! - A [`NavArea`] marks where to look for walkable ground, which is baked into a [`NavGraph`]. That graph does the
//!   job of a navmesh, but is made of overlapping discs rather than polygons, so it needs no common up direction.
//! - A [`Navigator`] is a pathfinding agent. It makes a walker (the character controller) follow a path to a goal
//!   and avoid other walkers.
//! - A [`NavLink`] is an off-mesh link, such as a ladder or a jump. A [`NavCost`] changes the cost of some ground.
//! - [`NavQuery`] finds paths and standing positions for your own systems.
//!
//! The source follows the data:
//!
//! | Module | Job |
//! |---|---|
//! | `area` | The components that describe a level: areas, cost regions and off-mesh links |
//! | `bake` | Builds an area's graph from colliders and gravity, and keeps it up to date |
//! | `graph` | The baked graph of one area |
//! | `map` | All areas, graphs, links and joins together, at their current poses |
//! | `search` | A* and path smoothing |
//! | `steering` | Each agent's state machine: path following, local avoidance, giving way and crossing links |

mod area;
mod bake;
mod budget;
mod graph;
mod map;
mod plugin;
mod query;
mod search;
mod steering;
mod system_sets;

pub use area::{NavArea, NavAreaBaked, NavAreaStatus, NavCost, NavLink, NavShape};
pub use bake::NavBakeError;
pub use budget::NavBudget;
pub use graph::NavGraph;
pub use plugin::{NavigationPlugin, register_state};
pub use query::NavQuery;
pub use search::NavPath;
pub use steering::{
    NavArrived, NavFailed, NavFailure, NavGoal, NavLinkReached, NavStatus, Navigator,
    NavigatorSettings, NavigatorState,
};
pub use system_sets::NavigationSystems;
