//! The one filter that decides what characters, balls, probes and cameras collide with.
//!
//! The rules follow avian's. A collider counts if all of these hold:
//!
//! - It is on a rigid body, neither of the two is disabled, and it is not a sensor.
//! - Its layers and those of the querying body interact both ways.
//! - No joint between the two bodies has `JointCollisionDisabled`.
//! - The game's collision hooks allow the pair (`hooks`).
//! - Neither body is the other's [`IgnoredBody`], or holds the other (`ignored_body`).
//! - It is not a one-way platform that the querying body is passing through (`one_way`).

mod hooks;
pub(crate) mod ignored_body;
mod occupied_layers;
mod one_way;
mod solids_filter;

pub use hooks::PlanetWalkHooks;
pub use ignored_body::{IgnoredBodies, IgnoredBody};
pub use occupied_layers::OccupiedLayers;
pub(crate) use occupied_layers::TreeSummary;
pub use one_way::{OneWay, PassingThrough, PlatformSeparation};
pub use solids_filter::{CustomCollision, SolidsFilter};
pub(crate) use solids_filter::{IgnoredPairs, PairRules, valid_margin};
