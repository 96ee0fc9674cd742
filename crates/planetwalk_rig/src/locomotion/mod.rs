//! Locomotion blending: chooses, blends and times a walker's animation clips, with distance-matched gaits.
//!
//! A *gait* is a walk, run or crouched walk clip. A clip's *authored speed* is the ground speed that it was made for,
//! which the public API calls its `pace`.
//!
//! Once the model and its clips have loaded:
//!
//! 1. Bind the clips to the model's skeleton (`binding`), and add them to its `AnimationPlayer`'s graph (`graph`).
//! 2. Measure each clip's speed, footprints and root motion (`bake`).
//!
//! In each tick (`update`), which writes the `blend_state`:
//!
//! 3. Choose the gait that is nearest to the direction of travel, and turn the hips toward that (`orientation`).
//! 4. Choose the blend weights from the walker's motion (`blending`).
//! 5. Fit the length of the stride to the speed and the slope (`stride_warping`).
//! 6. Advance one step count by the distance covered. All gaits are played at that count, so their footfalls agree
//!    with each other and with the walker's `Gait`. Tell leg IK when each foot comes down or lifts (`step_timing`).
//! 7. While the walker stands and turns, move its feet in steps (`turn_in_place`).
//!
//! In each frame:
//!
//! 8. Start and fade the clips that the game has asked for (`action`, `action_update`).
//! 9. Interpolate between the last two ticks, and set the `AnimationPlayer`'s weights and times (`playback`).
//! 10. After animation, rotate the model and cancel its clips' root motion (`facing`).
//!
//! `settings` and `clip` hold what a game sets, and `state` what it can read.

mod action;
mod action_update;
mod bake;
mod binding;
mod blend_state;
mod blending;
mod clip;
mod clip_warp;
mod facing;
mod graph;
mod interpolated;
mod orientation;
mod playback;
mod settings;
mod state;
mod step_timing;
mod stride_warping;
mod turn_in_place;
mod update;

#[cfg(feature = "gltf")]
pub(crate) use action::ActionState;
pub use action::{ActionClip, ClipSource};
pub(crate) use action_update::update_actions;
pub(crate) use binding::{BakeCache, bind_clips, unbind_clips, warn_of_missing_animation_plugin};
pub use clip::{ClipRole, ModelFacing, RigClip};
pub(crate) use facing::orient_models;
pub(crate) use playback::{play_clips, withdraw_clips};
pub use settings::Locomotion;
pub use state::LocomotionState;
pub(crate) use update::blend_clips;
