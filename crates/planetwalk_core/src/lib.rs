//! What the crates of `bevy_planetwalk` share.
//!
//! A game has no need to depend on this crate: `bevy_planetwalk` re-exports the parts that are
//! meant for games, and the rest may change in any release.

mod bodies;
mod convex;
mod crowd;
pub mod engine;
mod filter;
mod hooks;
mod hull;
mod locks;
pub mod math;
mod neighbourhood;
mod overlay;
mod part;
mod patch;
mod rays;
pub mod register;
mod schedule;
pub mod settings;
mod solid;
mod solids;
mod still;
mod strikes;
mod surface;
mod triangle;
mod warnings;

pub use bodies::{Bodies, BodyMotion, WorldPoses};
pub use convex::nearest_surface;
pub use crowd::{Outbox, for_each_in_crowd, for_each_lightly, is_crowd};
pub use filter::{OccupiedLayers, OneWay, OwnCollision, PassingThrough, SolidsFilter};
pub use hooks::PlanetWalkHooks;
pub use locks::FreeAxes;
pub use neighbourhood::{NearbyStatics, Neighbourhood};
pub use overlay::{Overlay, Overlays, PoseLayers, add_pose_layers, moved_within, turn_within};
pub use part::{Nearest, Part, PartHit};
pub use patch::{MeshPatch, PatchLoan};
pub use rays::{Column, RaysNear};
pub use schedule::{Movers, PlanetWalkSchedule, ReplayingTicks, Step, bring, install, stage};
pub use solid::{Region, Solid};
pub use solids::Solids;
pub use still::{SolidCopy, StillSolids};
pub use strikes::{Strike, Strikes};
pub use surface::SurfaceHit;
pub use warnings::{Fault, Warnings};
