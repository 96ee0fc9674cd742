//! What the plan stage remembers between ticks.

use bevy::prelude::*;

use crate::{WalkMode, input::gravity_flip_latch::InputLatch};

/// What controlled a walker in the latest tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ControlState {
    /// The mode that claimed the plan, or `None` for plain walking.
    pub mode: Option<WalkMode>,
    /// Keeps the movement's world direction through a flip of gravity. It is `Some` only while the stick is held.
    pub input_latch: Option<InputLatch>,
}
