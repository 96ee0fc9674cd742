//! Adds a walker's lean to a spine bone after animation, as far as there is room for it.
//!
//! - `lean`: the [`SpineBone`] component, and the system that rotates the bone and tells the camera where the eye is.
//! - `clearance`: sweeps the upper body along the lean, to keep it out of walls.
//! - `setback`: moves a model back from a wall that its clip would put its head into.

mod clearance;
mod lean;
mod setback;

pub use lean::SpineBone;
#[cfg(all(feature = "animation", feature = "gltf"))]
pub(crate) use lean::StandingSpine;
pub(crate) use lean::{SpineState, lean_spines};
pub(crate) use setback::set_models_back;
