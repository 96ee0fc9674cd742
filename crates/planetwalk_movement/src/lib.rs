//! A kinematic character controller that walks on anything, under any direction of gravity, and the input that drives
//! it.
//!
//! Add [`WalkerPlugin`], and spawn a [`Walker`]. A player, an AI or the network drives the walker through its
//! [`WalkIntent`] and its [`Look`], and reads the result from its [`WalkerMotion`].
//!
//! # A walker's tick
//!
//! Each stage is one of the [`WalkerSystems`]. The folders named here each begin with an overview.
//!
//! 1. **Input**, in each rendered frame, turns devices into intent and look (`input/`).
//! 2. **Prepare** applies what the game did since the last tick: it resumes suspended walkers (`walker/`), resizes
//!    colliders (`stance/`), follows platforms that were moved by `Transform` (`platform/`), and reads teleports and
//!    other writes to the walker's pose or velocity (`avian_sync/`).
//! 3. **Plan** turns the intent into a [`WalkPlan`]: a velocity (`plan/`) that suits the ground (`surface.rs`),
//!    and whether to jump (`jump/`). An
//!    animation's travel can replace that velocity (`root_motion/`).
//! 4. **Modes** and **CustomMoves** let other crates and the game edit the plan, to swim, climb or dash.
//! 5. **Move** carries the plan out (`move_stage/`). It applies braking, gravity and the jump (`jump/`), crouches
//!    (`stance/`), collides and slides (`mover/`), turns the walker upright (`stance/`), and pushes and weighs on
//!    dynamic bodies (`dynamics/`).
//! 6. Avian steps every other body.
//! 7. **Carry** moves each walker with its platform (`platform/`), and writes its pose to avian (`avian_sync/`).
//! 8. **Pose** updates the walker's lean, eye position and footsteps (`pose/`).
//! 9. **Events** triggers the tick's events (`tick/`).
//!
//! A walker that stands still skips all of this until something changes (`rest/`). One that is [`Limp`] is moved by
//! avian instead (`limp/`).
//!
//! Outside the tick, `query/` answers where a walker fits or can stand, `save/` stores a walker in a saved game, and
//! `pose/` interpolates it for rendering.
//!
//! # Terms
//!
//! - *Up* is the walker's own, which is usually against its gravity. *Horizontal* means perpendicular to that.
//! - The walker's [*frame*](WalkerState::frame) is the rotation that its look is measured in.
//! - The [*carrier*](WalkerState::carrier) is the platform, vehicle or planet that the walker moves with. The walker's
//!   velocity is relative to it.

mod avian_sync;
mod dynamics;
mod input;
mod jump;
mod limp;
pub mod model;
mod move_stage;
mod mover;
mod plan;
mod platform;
mod plugin;
mod pose;
mod query;
mod rest;
mod root_motion;
mod save;
mod stance;
mod surface;
mod tick;
mod validity;
mod walker;

#[cfg(all(feature = "leafwing", feature = "cursor"))]
pub use input::devices::CursorCapture;
#[cfg(feature = "leafwing")]
pub use input::devices::{
    InputBlocks, InputSettings, MovementInputPlugin, MovementInputSystems, WalkAction,
};
pub use input::{
    intent::{MovementFrame, WalkIntent, square_to_disc},
    look::{Look, LookZoom, YawLock},
};
pub use limp::components::Limp;
pub use plan::{
    facing::Facing,
    mode::{WalkMode, WalkTravel},
    walk_plan::WalkPlan,
};
pub use plugin::WalkerPlugin;
pub use pose::{
    gait::{Foot, Footstep, Gait, GaitSettings},
    gaze::{Gaze, GazeSettings},
    gaze_focus::GazeFocus,
    interpolation::{EasedPose, EasedPoses},
    lean::{Lean, LeanSettings},
    spine_mount::{AnimatedEye, SpineMount},
};
#[doc(hidden)]
pub use query::static_query::StillQuery;
pub use query::{
    body::{NearSurface, WalkerBody, WalkerPlace},
    walker_query::WalkerQuery,
};
pub use root_motion::{
    curve::{RootCurve, RootKey},
    playback::RootMotion,
};
pub use save::{
    error::WalkerSaveError,
    format::WalkerSave,
    moves::{MoveSave, RegisterSavedMove, SavedMove, SavedStateRegistry},
};
pub use surface::{WalkSurface, WalkSurfaces};
pub use tick::stages::WalkerSystems;
pub use walker::{
    events::{BumpSide, Bumped, Crushed, HitObstacle, Jumped, Landed},
    motion::WalkerMotion,
    registration::register_state,
    settings::Walker,
    state::WalkerState,
    suspension::Suspended,
};
