//! Wading, floating, swimming and diving. The water itself is in [`water`](crate::water).
//!
//! - [`components`]: the settings and the state.
//! - [`swimming`]: decides when a walker swims or climbs out, and moves it through the water.
//! - [`ducking`]: gets a swimmer through a gap that is too low for it upright.
//! - [`wading`]: slows a walker that stands in water.

mod components;
mod ducking;
mod swimming;
mod wading;

pub use components::{Swim, SwimState};
pub(crate) use swimming::swim;
pub(crate) use wading::wade;
