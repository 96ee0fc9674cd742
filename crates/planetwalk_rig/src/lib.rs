//! Animates a walker's model: its clips, its legs and its spine. See [`RigPlugin`].

mod bones;
mod clock;
mod legs;
#[cfg(feature = "animation")]
mod locomotion;
mod plugin;
mod spine;

pub use legs::LegIk;
#[cfg(feature = "animation")]
pub use locomotion::{ClipRole, Locomotion, LocomotionState, ModelFacing, RigClip};
pub use plugin::{RigPlugin, RigSystems};
pub use spine::SpineBone;
