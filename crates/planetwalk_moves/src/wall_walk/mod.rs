//! Wall walking with magnetic boots.
//!
//! The walker keeps its normal walking, but the boots replace its up vector and gravity. In each tick on a surface:
//!
//! 1. Walk a probe sphere, the size of the walker's feet, a short distance ahead.
//! 2. If the probe hits a wall, tilt the walker toward the wall's normal as it gets closer. On arrival it has tilted
//!    half way. Floor and wall are then equally steep for it, so it can step from one to the other.
//! 3. If the probe falls off an edge, rotate the up vector to follow the contact normal around that edge.
//! 4. Otherwise rotate the up vector smoothly toward the ground's normal.
//!
//! In the air, the boots pull the walker toward the best surface nearby.
//!
//! - [`components`]: the settings and the state.
//! - [`surface`]: picks the surface to stick to, and the up vector to rotate toward.
//! - [`update`]: the system that writes those into the walker's plan.

mod components;
mod surface;
mod update;

pub use components::{WallWalk, WallWalkState};
pub(crate) use update::walk_on_walls;
