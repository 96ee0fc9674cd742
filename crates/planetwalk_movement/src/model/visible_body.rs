//! Tells a camera about a walker's model, and the model about that camera, so that neither needs to know the other.

use bevy::prelude::*;

/// On a walker that has a rigged model. The rig inserts it.
// A sparse set leaves the walker in its table, so a model can't change the order in which walkers are simulated.
#[derive(Component, Clone, Copy, Debug)]
#[component(storage = "SparseSet")]
pub struct VisibleBody {
    /// The model. It may have been despawned since.
    pub model: Entity,
    /// The bone that a first-person camera leaves out, with all that hangs from it.
    pub head: Entity,
    /// Whether a first-person camera was on the walker in the latest frame. The camera writes this.
    pub is_first_person: bool,
}
