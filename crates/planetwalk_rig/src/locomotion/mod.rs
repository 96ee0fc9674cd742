//! Locomotion blending: chooses, blends and times a walker's animation clips, with distance-matched gaits.
//!
//! A *gait* is a walk, run or crouched walk clip. A clip's *authored speed* is the ground speed that it was made for,
//! which the public API calls its `pace`.
//!
//! Once the model and its clips have loaded:
//!
//! 1. Bind the clips to the model's skeleton and `AnimationPlayer` (`binding`).
//! 2. Bake each clip (`baking`): sample its foot paths and root motion (`sampling`), and find its footfalls and its
//!    authored speed (`stride_analysis`, `stride`). Fill in the channels that it leaves out (`rest_pose`).
//!
//! In each tick (`update`), which writes the `blend_state`:
//!
//! 3. Choose the blend weights from the walker's motion, and turn the model toward its direction of travel
//!    (`blending`).
//! 4. Advance one step count by the distance covered. All gaits are played at that count, so their footfalls agree
//!    with each other and with the walker's `Gait`. Tell leg IK when each foot comes down or lifts (`step_timing`).
//!
//! In each frame:
//!
//! 5. Interpolate between the last two ticks, and set the `AnimationPlayer`'s weights and times (`playback`).
//! 6. After animation, rotate the model and cancel its clips' root motion (`facing`).
//!
//! `settings` and `clip` hold what a game sets, and `state` what it can read.

mod baking;
mod binding;
mod blend_state;
mod blending;
mod clip;
mod facing;
mod playback;
mod rest_pose;
mod sampling;
mod settings;
mod state;
mod step_timing;
mod stride;
mod stride_analysis;
mod update;

pub(crate) use binding::{BakeCache, bind_clips, stop_clips, warn_of_missing_animation_plugin};
pub use clip::{ClipRole, ModelFacing, RigClip};
pub(crate) use facing::orient_models;
pub(crate) use playback::play_clips;
pub use settings::Locomotion;
pub use state::LocomotionState;
pub(crate) use update::blend_clips;
