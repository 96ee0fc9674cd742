//! Ground probes: downward raycasts that find the walkable ground around a model's feet.
//!
//! Slope alignment and leg IK both use these probes. A model's *owner* is the character, rigid body or plain
//! transform that the model is attached to.
//!
//! - `stance`: a [`Stance`] says where the owner stands and what it can walk onto.
//! - `prober`: a [`GroundProber`] casts one model's rays, and rejects ground that the owner couldn't reach.
//!
//! This module knows neither gravity nor character controllers. It asks a [`GroundContext`] about both.

mod prober;
mod stance;

pub use prober::{GroundContext, GroundPlane, GroundProbe, GroundProber, ProbeBatch};
pub use stance::{Stance, Support};
