//! Loads a level's file as an asset: validates it, has Bevy's glTF loader build its scenes, and plans its physics.
//!
//! Bevy's loader alone won't do. It refuses some valid files, ignores instances, panics on some damaged files, and
//! drops the indices of some meshes.
//!
//! - `request` asks the asset server for a file, and `alias` does so for one that has a `.meta` file.
//! - `asset` has the loaded asset.
//! - `asset_loader` runs the steps of a load.
//! - `files` reads files within the size limit.
//! - `file_json` holds the file's JSON, which `compatibility`, `textures`, `morph_weights` and `instances` rewrite as
//!   the plain glTF that Bevy reads correctly.
//! - `nesting` and `validation` refuse a file that is damaged or too large.
//! - `hooks` collects triangles and scenes while Bevy's loader runs.
//! - `triangles` reads a mesh's triangles from the file's buffers.

mod alias;
mod asset;
mod asset_loader;
mod compatibility;
mod file_json;
mod files;
mod hooks;
mod instances;
mod morph_weights;
mod nesting;
mod request;
mod textures;
mod triangles;
mod validation;

pub(crate) use asset::{LoadedLevel, LoadedScene, PendingPlan};
pub(crate) use request::{FileRequest, register_loaders};
