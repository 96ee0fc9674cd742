//! Spawns one copy of a loaded level, and gives its entities their components.

mod bodies;
mod frames;
mod instance;
mod joints;
mod layers;
mod parts;
mod scene;

pub(crate) use layers::SystemLayers;
pub(crate) use scene::{SpawnedScene, enclosing_body, spawn};
