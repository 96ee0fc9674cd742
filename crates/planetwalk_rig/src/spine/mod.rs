//! Adds a walker's lean to a spine bone after animation, as far as there is room for it.
//!
//! - `lean`: the [`SpineBone`] component, and the system that rotates the bone and tells the camera where the eye is.
//! - `clearance`: sweeps the upper body along the lean, to keep it out of walls.
//! - `head_shape`: measures the head from the model's mesh.
//! - `setback`: moves a model back from a wall that its clip would put its head into.

mod clearance;
#[cfg(feature = "gltf")]
mod head_shape;
mod lean;
mod setback;

#[cfg(feature = "gltf")]
pub(crate) use head_shape::measure_heads;
pub use lean::SpineBone;
#[cfg(all(feature = "animation", feature = "gltf"))]
pub(crate) use lean::StandingSpine;
pub(crate) use lean::{SpineState, lean_spines};
pub(crate) use setback::set_models_back;
