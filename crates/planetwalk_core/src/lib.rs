//! What the crates of `bevy_planetwalk` share.
//!
//! A game has no need to depend on this crate: `bevy_planetwalk` re-exports the parts that are
//! meant for games, and the rest may change in any release.

mod bodies;
pub mod math;
mod overlay;
mod part;
mod schedule;
pub mod settings;
mod solids;

pub use bodies::{Bodies, BodyMotion, WorldPoses};
pub use overlay::{Overlay, PoseLayers, add_pose_layers};
pub use part::{Nearest, Part, PartHit};
pub use schedule::{Movers, PlanetWalkSchedule, Step, bring, install};
pub use solids::{Solid, Solids, SolidsFilter, SurfaceHit};
