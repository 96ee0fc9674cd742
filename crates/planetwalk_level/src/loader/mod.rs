//! Loads a level's file as an asset: validates it, has Bevy's glTF loader build its scenes, and plans its physics.
//!
//! Bevy's loader alone won't do. It refuses required extensions that it doesn't know, panics on some damaged files, and
//! drops the indices of some meshes.
//!
//! - `asset` has the loaded asset.
//! - `asset_loader` runs the steps of a load.
//! - `validation` refuses a file that is damaged or too large.
//! - `hooks` collects triangles and scenes while Bevy's loader runs.
//! - `triangles` reads a mesh's triangles from the file's buffers.
//! - `textures` removes the textures from a file whose images can't be decoded.

mod asset;
mod asset_loader;
mod hooks;
mod nesting;
mod textures;
mod triangles;
mod validation;

pub(crate) use asset::{LevelFile, LoadedLevel, LoadedScene};
pub(crate) use asset_loader::LevelLoader;
