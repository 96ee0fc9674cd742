//! How a walker holds its body: lean, gaze and gait. These are simulation, and need no camera.

mod eased;
mod focus;
mod gait;
mod gaze;
mod history;
mod lean;
mod posed;
mod ride;
mod spine_mount;
mod update;

pub use eased::{EasedPose, EasedPoses};
pub use focus::GazeFocus;
pub(crate) use focus::update_focuses;
pub use gait::{Foot, Footstep, Gait, GaitSettings};
pub use gaze::{Gaze, GazeSettings};
pub(crate) use history::{FixedTicks, PoseHistory, ease_transforms};
pub use lean::{Lean, LeanSettings};

pub(crate) use ride::keep_to_drawn_ground;
pub use spine_mount::{AnimatedEye, SpineMount};
pub(crate) use update::pose_walkers;
