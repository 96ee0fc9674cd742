//! Root motion: moves a walker as an animation clip's root bone moves, inside the tick.
//!
//! - [`curve`]: a clip's root motion, as plain numbers.
//! - [`playback`]: the component that plays such a curve on a walker.

pub(crate) mod curve;
pub(crate) mod playback;
