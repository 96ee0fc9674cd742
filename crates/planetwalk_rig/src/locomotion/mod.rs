//! Picks, blends and times a walker's clips.
//!
//! Each clip is sampled once, for its footfalls, its pace and its travel. In each tick the walker's motion sets
//! the weights, and the distance that it covered moves one count of steps on. All gaits are shown at that count,
//! so their footfalls agree with each other and with the walker's `Gait`. Frames ease between two ticks.

mod baking;
mod binding;
mod mix;
mod mixing;
mod role;
mod sampling;
mod settings;
mod showing;
mod state;
mod stride;

pub(crate) use binding::{Bakes, ask_for_animation, bind_clips, stop_clips};
pub(crate) use mixing::mix_clips;
pub use role::{ClipRole, ModelFacing, RigClip};
pub use settings::Locomotion;
pub(crate) use showing::{face_the_way, play_clips};
pub use state::LocomotionState;
