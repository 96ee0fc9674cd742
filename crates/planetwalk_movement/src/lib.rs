//! A character that walks on anything, and the input that drives it.
//! See [`WalkerPlugin`].

mod announce;
mod bridge;
mod capsule;
mod carrier;
mod carrying;
mod events;
mod facing;
mod fitting;
mod flight;
mod forces;
mod hand_moves;
mod held_way;
#[cfg(feature = "leafwing")]
mod input;
mod intent;
mod look;
mod mode;
pub mod model;
mod motion;
mod mover;
mod moving;
mod plan;
mod planning;
mod plugin;
mod pose;
mod posture;
mod pushes;
mod query;
mod registering;
mod report;
mod requests;
mod rest;
mod riding;
mod root;
mod save;
mod screen;
mod setup;
mod shape;
mod solver_contacts;
mod state;
mod still_query;
mod surroundings;
mod suspend;
mod switching;
mod upright;
mod walker;
mod weight;

pub use events::{BumpSide, Bumped, Crushed, Jumped, Landed};
pub use facing::Facing;
#[cfg(all(feature = "leafwing", feature = "cursor"))]
pub use input::CursorCapture;
#[cfg(feature = "leafwing")]
pub use input::{
    InputBlocks, InputSettings, MovementInputPlugin, MovementInputSystems, WalkAction,
};
pub use intent::{MovementFrame, WalkIntent, square_to_disc};
pub use look::{Look, LookZoom};
pub use mode::{WalkMode, WalkTravel};
pub use motion::WalkerMotion;
pub use plan::WalkPlan;
pub use plugin::{WalkerPlugin, WalkerSystems};
pub use pose::{
    AnimatedEye, EasedPose, EasedPoses, Foot, Footstep, Gait, GaitSettings, Gaze, GazeFocus,
    GazeSettings, Lean, LeanSettings, SpineMount,
};
pub use query::{NearSurface, WalkerBody, WalkerPlace, WalkerQuery};
pub use registering::register_state;
pub use root::{RootCurve, RootKey, RootMotion};
pub use save::{
    MoveSave, RegisterSavedMove, SavedMove, SavedStateRegistry, WalkerSave, WalkerSaveError,
};
pub use state::WalkerState;
#[doc(hidden)]
pub use still_query::StillQuery;
pub use suspend::Suspended;
pub use walker::Walker;
