//! Oceans and pools, and what they do to the bodies in them.

mod buoyancy;
mod cells;
mod immersion;
mod sampler;
mod volume;

pub(crate) use buoyancy::{Pushes, apply_pushes, float_bodies};
pub(crate) use immersion::dip_walkers;
pub use immersion::{EnteredWater, Immersion, LeftWater, Surfaced, WentUnder};
pub(crate) use sampler::{PlacedWaters, has_water, place_waters};
pub use sampler::{WaterSample, WaterSampler};
pub use volume::{WaterMotion, WaterShape, WaterVolume};
pub(crate) use volume::{measure_motion, note_poses};
