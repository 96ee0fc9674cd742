//! Where rigid bodies are and how they move, as physics sees them rather than as they are rendered.

mod fluids;
mod impacts;
mod locked_axes;
mod motion;
pub mod moves;
mod relocate;
mod world_poses;

pub use fluids::{Fluid, FluidProbe, Fluids};
pub use impacts::{CharacterImpact, CharacterImpacts};
pub use locked_axes::FreeAxes;
pub use motion::{Bodies, BodyMotion, TELEPORT_SPEED};
pub use relocate::{RelocationLook, place_body, relocate_bodies};
pub use world_poses::WorldPoses;
