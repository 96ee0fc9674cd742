//! Baking, pathfinding and steering.

mod bake_errors;
mod crowds;
mod joins;
mod links;
mod persistence;
mod steering;
mod support;
mod worlds;
