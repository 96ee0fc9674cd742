//! Finds ways over any ground under any gravity, and walks them. See [`NavigationPlugin`].

mod area;
mod atlas;
mod bake;
mod budget;
mod graph;
mod link;
mod maps;
mod path;
mod plugin;
mod query;
mod search;
mod shape;
mod steer;

pub use area::{NavArea, NavAreaBaked, NavAreaStatus, NavCost};
pub use budget::NavBudget;
pub use graph::NavGraph;
pub use link::NavLink;
pub use path::NavPath;
pub use plugin::{NavigationPlugin, NavigationSystems, register_state};
pub use query::NavQuery;
pub use shape::NavShape;
pub use steer::{
    NavArrived, NavFailed, NavFailure, NavGoal, NavLinkReached, NavStatus, Navigator,
    NavigatorSettings, NavigatorState,
};
