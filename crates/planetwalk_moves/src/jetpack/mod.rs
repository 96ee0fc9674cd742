//! Jetpack flight, with thrust and inertia.
//!
//! - [`components`]: the settings and the state.
//! - [`thrust`]: when the jetpack is on, and how hard it thrusts or brakes.
//! - [`orientation`]: free rotation away from the ground, and turning upright near it.
//! - [`update`]: the system that plans a flying walker's tick.

mod components;
mod orientation;
mod thrust;
mod update;

pub use components::{BrakeTarget, Jetpack, JetpackState};
pub(crate) use thrust::wants_lift;
pub(crate) use update::fly;
