//! Root motion: the travel of an animation clip, as a curve that a walker follows in the tick.

mod curve;
mod motion;

pub use curve::{RootCurve, RootKey};
pub use motion::RootMotion;
pub(crate) use motion::follow_root_motion;
