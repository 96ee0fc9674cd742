//! What happens to the world as levels load, reload and go away.
//!
//! - `update` starts each level's load, spawns or respawns its scene, and triggers its events.
//! - `waiting` holds walkers and dynamic bodies still while a level loads.
//! - `spawn_points` moves walkers to a level's spawn points, or to the ground that `ground_search` finds.
//! - `world_gravity` sets avian's `Gravity` from a level's file, and restores it afterwards.

mod ground_search;
mod spawn_points;
pub(crate) mod update;
pub(crate) mod waiting;
pub(crate) mod world_gravity;
