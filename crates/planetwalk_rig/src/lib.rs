//! Animates the skinned model of a walker (the character controller): locomotion blending, inverse kinematics for foot
//! placement, and leaning.
//!
//! Add [`RigPlugin`]. Each of these components works without the others, and none changes where the walker goes:
//!
//! | Component | Goes on | Job | Module |
//! |---|---|---|---|
//! | `Locomotion` | The model | Blends animation clips, and plays them at the walker's speed | `locomotion` |
//! | [`LegIk`] | The model | Puts the feet on the ground with two-bone IK and foot locking | `leg_ik` |
//! | [`SpineBone`] | The walker | Adds the walker's lean to a bone | `spine` |
//!
//! `bones` reads a skeleton, `clock` relates ticks to frames, and `plugin` orders the systems.

mod bones;
mod clock;
mod leg_ik;
#[cfg(feature = "animation")]
mod locomotion;
mod plugin;
mod spine;

pub use leg_ik::LegIk;
#[cfg(feature = "animation")]
pub use locomotion::{ClipRole, Locomotion, LocomotionState, ModelFacing, RigClip};
pub use plugin::{RigPlugin, RigSystems};
pub use spine::SpineBone;
