//! Spatial queries for a walker's body: where it fits, how far it gets, and where it can stand. They run the code that
//! moves walkers, so their answers agree with what a walker then does.
//!
//! - [`body`]: the body that a query is about, and the results.
//! - [`walker_query`]: queries against the live world.
//! - [`static_query`]: queries against a static copy of the colliders, for baking navigation data.

pub(crate) mod body;
pub(crate) mod static_query;
pub(crate) mod walker_query;
