//! A character that walks on anything, and the input that drives it.
//! See [`WalkerPlugin`].

mod carrier;
mod events;
#[cfg(feature = "leafwing")]
mod input;
mod intent;
mod look;
mod motion;
mod pairs;
mod plan;
mod plugin;
mod pose;
mod shape;
mod state;
mod suspend;
mod sync;
mod upright;
mod walker;

pub use events::{Jumped, Landed};
#[cfg(all(feature = "leafwing", feature = "cursor"))]
pub use input::CursorCapture;
#[cfg(feature = "leafwing")]
pub use input::{
    InputBlocks, InputSettings, MovementInputPlugin, MovementInputSystems, WalkAction,
};
pub use intent::{MovementFrame, WalkIntent, square_to_disc};
pub use look::Look;
pub use plan::WalkPlan;
pub use plugin::{WalkerPlugin, WalkerSystems};
pub use pose::{
    EasedPose, EasedPoses, Foot, Footstep, Gait, GaitSettings, Gaze, GazeFocus, GazeSettings, Lean,
    LeanSettings,
};
pub use state::{WalkerMotion, WalkerState};
pub use suspend::Suspended;
pub use walker::{Facing, Walker};
