//! Baking, pathfinding and steering.

mod areas;
mod awkward_links;
mod bake_errors;
mod crowds;
mod joins;
mod links;
mod meshes;
mod path_length;
mod persistence;
mod steering;
mod support;
mod traversals;
mod walkable_ground;
mod worlds;
