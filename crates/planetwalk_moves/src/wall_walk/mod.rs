//! Wall walking with magnetic boots.
//!
//! The walker keeps its normal walking, but the boots replace its up and its gravity. In each tick on a surface:
//!
//! 1. Walk a probe sphere, the size of the walker's feet, a short distance ahead.
//! 2. If the probe hits a wall, tilt up toward the wall's normal as the walker gets closer. On arrival it has turned
//!    half way, where floor and wall are equally steep, so it can step from one to the other.
//! 3. If the probe falls off an edge, turn up to follow the feet's contact around that edge.
//! 4. Otherwise turn up smoothly toward the ground's normal.
//!
//! In the air, the boots pull the walker toward the best surface nearby.
//!
//! - [`components`]: the settings and the state.
//! - [`surface`]: picks the surface to stick to, and the up to turn to.
//! - [`update`]: the system that writes those into the walker's plan.

mod components;
mod surface;
mod update;

pub use components::{WallWalk, WallWalkState};
pub(crate) use update::walk_on_walls;
