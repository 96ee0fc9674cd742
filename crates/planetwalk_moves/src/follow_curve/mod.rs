//! Moves a walker along a curve, such as a zip line, a grind rail or a launch star.
//!
//! - [`curve`]: the curve as a polyline, and the walker's progress along it.
//! - [`settings`]: how fast the walker rides.
//! - [`update`]: the system that plans each tick of a ride, and ends it.

mod curve;
mod settings;
mod update;

pub use curve::FollowCurve;
pub use settings::CurveSettings;
pub use update::CurveEnded;
pub(crate) use update::{end_ride, follow_curves};
