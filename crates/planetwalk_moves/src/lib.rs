//! Swimming, climbing, mantling, wall walking and flight, under any up. See [`MovesPlugin`].
//!
//! Each move is one file, and drives the walker through its public plan and queries alone.

mod announce;
mod climb;
mod curve;
mod jetpack;
mod mantle;
mod modes;
mod one_way;
mod plugin;
mod pull_up;
mod swim;
mod walkers;
mod wall_jump;
mod wall_slide;
mod wall_walk;
mod water;

pub use climb::{Climb, ClimbState, Climbable};
pub use curve::{CurveEnded, CurveSettings, FollowCurve};
pub use jetpack::{BrakeTarget, Jetpack, JetpackState};
pub use mantle::{Mantle, MantleState};
pub use one_way::{DropThrough, OneWayPlatform, PlatformContacts};
pub use plugin::{MovesPlugin, register_state};
pub use pull_up::PullUp;
pub use swim::{Swim, SwimState};
pub use wall_jump::{WallJump, WallJumped};
pub use wall_slide::WallSlide;
pub use wall_walk::{WallWalk, WallWalkState};
pub use water::{
    EnteredWater, Immersion, LeftWater, Surfaced, WaterMotion, WaterSample, WaterSampler,
    WaterShape, WaterVolume, WentUnder,
};
