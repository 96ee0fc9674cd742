//! Reads a level's file: checks it, has Bevy's loader make the scene, and plans its physics.

mod checks;
mod hooks;
mod loaded;
mod loader;
mod primitives;

pub(crate) use loaded::{LevelFile, LoadedLevel, LoadedScene};
pub(crate) use loader::{LevelLoader, cause_of};
