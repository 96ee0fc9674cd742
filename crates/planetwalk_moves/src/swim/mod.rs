//! Wading, floating, swimming and diving. The water itself is in [`water`](crate::water).
//!
//! - [`components`]: the settings and the state.
//! - [`swimming`]: decides when a walker swims or climbs out, and moves it through the water.
//! - [`wading`]: slows a walker that stands in water.

mod components;
mod swimming;
mod wading;

pub use components::{Swim, SwimState};
pub(crate) use swimming::swim;
pub(crate) use wading::wade;
