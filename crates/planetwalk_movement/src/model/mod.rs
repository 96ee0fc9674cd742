//! What slope alignment and leg IK need to know about the entity that a visible model is attached to.
//!
//! That entity is the model's *owner*: a walker, another rigid body or a plain transform.
//!
//! - `owner`: [`ModelOwners`] finds a model's owner, and describes where it stands for the ground probes.
//! - `probe_world`: [`Terrain`] is the world that those probes are cast against.
//! - `alignment`: [`GroundAlignment`] passes slope alignment's result to the rig, so that neither crate depends on
//!   the other.
//! - `visible_body`: [`VisibleBody`] tells a first-person camera which head to leave out.
//!
//! This module is for the library's other crates. Games have no need of it.

mod alignment;
mod owner;
mod probe_world;
mod visible_body;

pub use alignment::{GroundAlignment, InterpolatedTilt, TickSpan};
pub use owner::{ModelOwner, ModelOwners, StanceHistory, StanceSettings};
pub use probe_world::Terrain;
pub use visible_body::VisibleBody;
