//! Spawns one copy of a loaded level, and gives its entities their physics components.
//!
//! - `scene` copies the scene into the world, and runs the other steps in order.
//! - `instance` holds the state that the steps share.
//! - `transforms` removes mirroring and shear, which avian can't represent, from the nodes that have physics.
//! - `uneven_scale` shields rigid bodies from the uneven scale of their ancestors.
//! - `bodies` adds rigid bodies with their velocities, and `mass` their mass properties.
//! - `components` adds colliders, triggers, water, gravity fields and markers.
//! - `compound_triggers` adds the triggers that are made of several nodes.
//! - `joints` adds joints.
//! - `layers` assigns avian's collision layers to the file's collision filters.

mod bodies;
mod components;
mod compound_triggers;
mod instance;
mod joints;
mod layers;
mod mass;
mod scene;
mod transforms;
mod uneven_scale;

pub(crate) use bodies::with_poses_from_transforms;
pub(crate) use layers::CollisionGroupLayers;
pub(crate) use scene::{SpawnedScene, enclosing_body, spawn, world_pose};
