//! Extra moves for the character controller: swimming, ladder climbing, mantling, wall walking and jetpack flight,
//! with any direction as up. Add [`MovesPlugin`], and give a walker the components of the moves that it should have.
//!
//! | Move | Components | Source |
//! |---|---|---|
//! | Ride a zip line or a rail | [`FollowCurve`] | `follow_curve/` |
//! | Pull up onto a ledge | [`Mantle`], [`PullUp`] | `ledge/` |
//! | Climb ladders and walls | [`Climb`], [`Climbable`] | `climb/` |
//! | Wade, swim and dive | [`Swim`] | `swim/` |
//! | Jump off a wall | [`WallJump`] | `wall_jump.rs` |
//! | Walk on walls with magnetic boots | [`WallWalk`] | `wall_walk/` |
//! | Fly | [`Jetpack`] | `jetpack/` |
//! | Slide down a wall | [`WallSlide`] | `wall_slide.rs` |
//!
//! Where several moves want the same walker in one tick, the one that is higher in this table wins. Each move drives
//! the walker only through its public plan and queries, just as a game's own move would.
//!
//! The crate also has water with buoyancy ([`WaterVolume`], in `water/`) and one-way platforms ([`OneWayPlatform`], in
//! `one_way/`). Both act on dynamic bodies as well as on walkers. With [`HeldBy`], in `hold/`, a walker picks up a prop.

mod climb;
mod events;
mod follow_curve;
mod hold;
mod jetpack;
mod ledge;
mod mode_priorities;
mod one_way;
mod planned_walker;
mod plugin;
mod reset;
mod swim;
mod wall_jump;
mod wall_slide;
mod wall_walk;
mod water;

pub use climb::{Climb, ClimbState, Climbable, ClimbableSurfaces};
pub use follow_curve::{CurveEnded, CurveSettings, FollowCurve};
pub use hold::{DropCause, HeldBy, HoldSettings, PropDropped, Thrown};
pub use jetpack::{BrakeTarget, Jetpack, JetpackState};
pub use ledge::{Mantle, MantleState, PullUp};
pub use one_way::{DropThrough, OneWayPlatform, PlatformContacts};
pub use plugin::{MovesPlugin, register_state};
pub use swim::{Swim, SwimState};
pub use wall_jump::{WallJump, WallJumpState, WallJumped};
pub use wall_slide::WallSlide;
pub use wall_walk::{WallWalk, WallWalkState};
pub use water::{
    EnteredWater, Flooding, FrozenWater, Immersion, LeftWater, Surfaced, WaterMotion, WaterSample,
    WaterSampler, WaterShape, WaterVolume, Watertight, WentUnder,
};
