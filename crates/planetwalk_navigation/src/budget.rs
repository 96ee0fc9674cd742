//! How much navigation may do at a time.

use bevy::prelude::*;

/// Spreads bakes over frames and searches over ticks. It counts work, not time, so the same game plays the same on
/// any computer.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct NavBudget {
    /// The work on bakes in one frame, in units of one to three microseconds. Raise it behind a loading
    /// screen. Default: 4,000.
    pub bake: u32,
    /// The nodes that searches visit in one tick. Default: 3,000.
    pub search: u32,
}

impl Default for NavBudget {
    fn default() -> Self {
        Self { bake: 4000, search: 3000 }
    }
}
