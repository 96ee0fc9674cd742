//! Oceans and pools, and what they do to the bodies in them. Swimming is in [`swim`](crate::swim).
//!
//! In each tick:
//!
//! 1. Measure how the game has moved each [`volume`] by its `Transform` ([`motion`]).
//! 2. Copy each volume into world space, with its velocity ([`placement`]). The [`sampler`] reads those copies.
//!    Each [`hull`] that keeps water out is placed with them, and takes in what comes over its rim.
//! 3. Measure how deep each walker is, and queue events for what changed ([`immersion`]).
//! 4. Do the same for dynamic bodies ([`floating`]). Each collider is divided into [`cells`], whose displaced water
//!    gives the body's [`buoyancy`] and drag.
//! 5. Hand the resulting accelerations to avian ([`forces`]).
//! 6. After avian's step, record each volume's pose and place it again, since the body that it is nested in has moved.
//!    A ball's [`prediction`] reads that copy.

mod buoyancy;
mod cells;
mod floating;
mod forces;
mod hull;
mod immersion;
mod motion;
mod placed_water;
mod placement;
mod prediction;
mod sampler;
mod volume;

pub(crate) use floating::compute_buoyancy;
pub(crate) use forces::{WaterForces, apply_water_forces};
pub use hull::{Flooding, Watertight};
pub(crate) use hull::{HullCache, SettledPoses, flood_hulls, place_hulls, shape_hulls};
pub(crate) use immersion::measure_walker_immersion;
pub use immersion::{EnteredWater, Immersion, LeftWater, Surfaced, WentUnder};
pub use motion::WaterMotion;
pub(crate) use motion::measure_motion;
pub(crate) use placement::{PlacedWaters, has_water, place_waters, relocate_waters};
pub(crate) use prediction::publish_waters;
pub use sampler::{FrozenWater, WaterSample, WaterSampler};
pub use volume::{WaterShape, WaterVolume};
