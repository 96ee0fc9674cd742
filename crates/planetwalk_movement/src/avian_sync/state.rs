//! What a walker remembers in order to recognise the game's writes to avian's components.

use bevy::prelude::*;

/// If the game moves a walker no further than this, in metres, the move is a nudge, and the walker keeps its ground.
/// A longer move is a teleport.
pub(crate) const MAX_NUDGE: f32 = 0.25;

/// How a walker's state relates to avian's components.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SyncState {
    pub placement: Placement,
    /// What was last written to `LinearVelocity`. It is part of the state so that a rollback restores both.
    pub written_velocity: Vec3,
}

/// How far a walker has got with a spawn or a teleport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Placement {
    /// The walker has not read its pose yet.
    #[default]
    Spawned,
    /// The walker is in a new position, and the plan stage will snap it upright.
    Teleported {
        /// Whether the walker starts at rest relative to the planet or vehicle there.
        at_rest: bool,
    },
    /// The walker is being simulated normally.
    Placed,
}
