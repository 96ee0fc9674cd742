//! Collects the impulses that balls give to dynamic bodies, until all balls have been simulated.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

/// The sum of the impulses that balls have given to one dynamic body in this tick.
#[derive(Clone, Copy)]
pub(crate) struct PendingImpulse {
    pub linear: Vec3,
    /// The angular impulse about the body's centre of mass.
    pub angular: Vec3,
    /// When the first impulse came, in seconds into the tick.
    pub time: f32,
    /// The ball that gave the first impulse.
    pub source: Entity,
}

/// The [`PendingImpulse`] of each body that was hit. The map is empty between ticks, so it needs no rollback.
#[derive(Resource, Default)]
pub(crate) struct PendingImpulses(pub EntityHashMap<PendingImpulse>);
