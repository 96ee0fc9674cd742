//! Baking, pathfinding and steering.

mod areas;
mod bake_errors;
mod steering;
mod support;
mod walkable_ground;
mod worlds;
