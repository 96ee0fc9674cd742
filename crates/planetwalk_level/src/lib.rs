//! Loads levels from glTF files, with their colliders, rigid bodies, joints, gravity and water. See [`GltfLevelPlugin`]
//! and [`GltfLevel`].
//!
//! A level goes through these steps:
//!
//! 1. `loader` validates the file and has Bevy's glTF loader build its scenes, off the main thread.
//! 2. `extensions` reads the OMI and Khronos physics extensions, and `properties` reads Blender's custom properties,
//!    Godot's name suffixes and the game's rules. Both write to one plan of the physics of each node
//!    (`physics_description`). `colliders` builds their shapes.
//! 3. `spawn` copies a scene below each [`GltfLevel`], and turns the plan into components.
//! 4. `lifecycle` starts those steps, repeats them when the file changes, and holds walkers still meanwhile.
//!
//! In every tick after that, `nested_bodies` corrects the `Transform` of bodies whose parent moves, and
//! `simulation` adds what avian lacks for the file's joints and bodies.

mod colliders;
mod error;
mod extensions;
mod level;
mod lifecycle;
mod loader;
mod nested_bodies;
mod pending;
mod physics_description;
mod plugin;
mod properties;
mod simulation;
mod spawn;

pub use error::GltfLevelError;
pub use level::{GltfLevel, GltfLevelFailed, GltfLevelReady, GltfLevelStatus, GltfSpawnPoint};
#[doc(hidden)]
pub use lifecycle::update::{AfterLoading, is_loading};
pub use plugin::GltfLevelPlugin;
