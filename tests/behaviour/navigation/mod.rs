//! Baking, pathfinding and steering.

mod bake_errors;
mod steering;
mod support;
mod worlds;
