//! How a walker holds its body: lean, gaze and gait. These are simulation, and need no camera.

mod eased;
mod gait;
mod gaze;
mod lean;

pub use eased::{EasedPose, EasedPoses};
pub(crate) use eased::{Easing, PoseHistory, ease_transforms, record_poses};
pub(crate) use gait::update_gaits;
pub use gait::{Foot, Footstep, Gait, GaitSettings};
pub(crate) use gaze::update_gazes;
pub use gaze::{Gaze, GazeSettings};
pub(crate) use lean::update_leans;
pub use lean::{Lean, LeanSettings};

use crate::{Facing, Look, Walker, WalkerState};

/// The yaw in the walker's frame that its left and right are taken from.
fn heading_yaw(walker: &Walker, state: &WalkerState, look: &Look) -> f32 {
    match walker.facing {
        Facing::View => look.normalized().yaw,
        Facing::Movement => state.body_yaw,
    }
}
