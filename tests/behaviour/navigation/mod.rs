//! Baking, pathfinding and steering.

mod steering;
mod support;
mod worlds;
