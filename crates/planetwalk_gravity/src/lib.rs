//! Gravity fields of any shape for avian, with Kepler orbits and trajectory prediction.
//!
//! Add [`PlanetGravityPlugin`], and then use these four things:
//!
//! - A [`GravityField`] is a source of gravity, such as a planet, a ring, a mesh or a room. Where fields overlap they
//!   are blended by priority, and one of them is the dominant, or "ruling", field.
//! - [`LocalGravity`] holds the gravity that one body feels. [`GravitySampler`] gives the gravity at any point.
//! - A [`KeplerOrbit`] puts a planet or a moon "on rails": it follows an exact ellipse, and forces don't move it.
//! - [`BodyPredictor`] predicts the trajectory of a coasting body through the moving fields.
//!
//! The rigid body that a field is on, or is nested in, is the field's "carrier". Bodies in the field share the
//! carrier's acceleration, so crates stay put on an orbiting planet.
//!
//! [`GravitySystems`] lists the stages of a tick. The source has one folder for each behaviour:
//!
//! | Folder | Job |
//! |---|---|
//! | `field` | A field's settings and shape, and the snapshot of all fields that is sampled |
//! | `sampling` | Blends the fields that overlap at a point |
//! | `bodies` | Applies gravity to rigid bodies |
//! | `orbit` | Moves the bodies that are on rails |
//! | `prediction` | Predicts trajectories |

mod bodies;
mod field;
mod orbit;
mod plugin;
mod prediction;
mod sampling;
mod system_sets;

pub use bodies::local_gravity::{LocalGravity, RulingFieldChanged};
#[doc(hidden)]
pub use bodies::{
    carriers::{OwnCarrier, Ride, find_rides},
    free_flight::FreeFlight,
    gravity_scale::gravity_factor,
};
pub use field::{
    motion::FieldMotion,
    region::{CustomRegion, GravityRegion},
    settings::{CustomGravity, GravityBlend, GravityFalloff, GravityField, GravityShape},
};
pub use orbit::settings::{KeplerOrbit, OrbitClock};
#[doc(hidden)]
pub use orbit::spawn::{load_orbit, load_skip, pending_skip};
pub use plugin::{PlanetGravityPlugin, register_state};
pub use prediction::{BodyPath, BodyPathHit, BodyPathPoint, BodyPredictor, PathFrame};
#[doc(hidden)]
pub use sampling::sampler::FrozenGravity;
pub use sampling::{
    sample::{FieldSample, GravitySample, SamplePoint},
    sampler::GravitySampler,
};
pub use system_sets::GravitySystems;
