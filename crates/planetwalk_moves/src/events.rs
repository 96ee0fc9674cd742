//! When in the tick this crate's events are triggered.

use bevy::prelude::*;

/// Triggers the events of moves and water at the end of the tick, after the walker's own events. By then observers see
/// each body's final pose.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MoveEventSystems;
