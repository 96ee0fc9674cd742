//! Spawns one copy of a loaded level, and gives its entities their physics components.
//!
//! - `scene` copies the scene into the world, and runs the other steps in order.
//! - `instance` holds the state that the steps share.
//! - `transforms` removes mirroring and shear, which avian can't represent, from the nodes that have physics.
//! - `bodies` adds rigid bodies, with their velocities and mass.
//! - `components` adds colliders, triggers, water, gravity fields and markers.
//! - `joints` adds joints.
//! - `layers` assigns avian's collision layers to the file's collision filters.

mod bodies;
mod components;
mod instance;
mod joints;
mod layers;
mod scene;
mod transforms;

pub(crate) use layers::CollisionGroupLayers;
pub(crate) use scene::{SpawnedScene, enclosing_body, spawn, world_pose};
