//! Animates the skinned model of a walker (the character controller): locomotion blending, inverse kinematics for foot
//! placement, and leaning.
//!
//! Add [`RigPlugin`]. Each of these components works without the others, and none changes where the walker goes:
//!
//! | Component | Goes on | Job | Module |
//! |---|---|---|---|
//! | `CharacterModel` | The walker | Loads a glTF character, and sets up the next three for it | `character_model` |
//! | `Locomotion` | The model | Blends animation clips, and plays them at the walker's speed | `locomotion` |
//! | [`LegIk`] | The model | Puts the feet on the ground with two-bone IK and foot locking | `leg_ik` |
//! | [`SpineBone`] | The walker | Adds the walker's lean to a bone | `spine` |
//! | `ActionClip` | The walker | Plays one clip over the locomotion | `locomotion` |
//!
//! `bones` reads a skeleton in the world, and `skeleton` copies one to evaluate clips on. `names`, `anatomy` and
//! `mesh_points` tell what its parts are, and `key_range` which part of a clip is played. `clock` relates ticks to
//! frames, and `plugin` orders the systems.

mod anatomy;
mod bones;
#[cfg(all(feature = "animation", feature = "gltf"))]
mod character_model;
mod clock;
#[cfg(feature = "animation")]
mod key_range;
mod leg_ik;
#[cfg(feature = "animation")]
mod locomotion;
#[cfg(feature = "gltf")]
mod mesh_points;
mod names;
mod plugin;
#[cfg(feature = "animation")]
mod skeleton;
mod spine;
mod system_sets;

#[cfg(all(feature = "animation", feature = "gltf"))]
pub use character_model::{
    CharacterModel, CharacterModelError, CharacterModelReady, CharacterModelState,
};
pub use leg_ik::LegIk;
#[cfg(feature = "animation")]
pub use locomotion::{
    ActionClip, ClipRole, ClipSource, Locomotion, LocomotionState, ModelFacing, RigClip,
};
pub use plugin::RigPlugin;
pub use spine::SpineBone;
pub use system_sets::RigSystems;
