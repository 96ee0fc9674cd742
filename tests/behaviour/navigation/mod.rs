//! Baking, pathfinding and steering.

mod areas;
mod bake_errors;
mod crowds;
mod links;
mod persistence;
mod steering;
mod support;
mod worlds;
