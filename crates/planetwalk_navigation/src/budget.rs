//! Limits on how much navigation work is done in one frame or tick.

use bevy::prelude::*;

/// Time-slices navigation: spreads graph bakes over rendered frames, and path searches over ticks.
///
/// The budget counts work rather than time, so a game plays the same on any computer.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct NavBudget {
    /// The work that all bakes together may do in one rendered frame, in units that take one to three microseconds.
    /// Raise this behind a loading screen. Default: 4,000.
    pub bake: u32,
    /// The number of nodes that all path searches together may visit in one tick. Default: 3,000.
    pub search: u32,
}

impl Default for NavBudget {
    fn default() -> Self {
        Self { bake: 4000, search: 3000 }
    }
}
