//! What a walker remembers about the bodies that it presses on, and that press on it.

use bevy::{ecs::entity::MapEntities, prelude::*};
use planetwalk_core::ParallelQueue;

use crate::{BumpSide, Crushed, HitObstacle, mover::Touch};

/// A walker's lasting contacts with dynamic bodies and other walkers.
#[derive(Clone, Debug, Default, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct DynamicsState {
    #[entities]
    pub pin: Option<PinnedBy>,
    #[entities]
    pub load: Option<GroundLoad>,
    /// The walkers that this one has bumped, and is still close to.
    #[entities]
    pub bumps: Vec<Bump>,
}

/// Records that a body presses into the walker, which has no room to give way.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PinnedBy {
    #[entities]
    pub by: Entity,
    /// Whether the body has gone deep enough for `Crushed` to be triggered.
    pub is_crush: bool,
}

/// The walker's weight on ground that can react to it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct GroundLoad {
    #[entities]
    pub on: Entity,
    /// The world-space velocity that the walker would have if it were a dynamic body.
    pub velocity: Vec3,
    /// The force on the ground, in newtons.
    pub force: Vec3,
}

/// A collision with another walker that has been reported already.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Bump {
    #[entities]
    pub other: Entity,
    pub side: BumpSide,
}

/// Contacts from the move stage whose events need the walkers' state at the end of the tick. Empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct PendingContacts {
    /// Each walker that ran into another, with that contact.
    pub touches: ParallelQueue<(Entity, Touch)>,
    /// Crushes whose points are still relative to the walker's origin.
    pub crushes: ParallelQueue<Crushed>,
    /// Impacts whose points are likewise.
    pub hits: ParallelQueue<HitObstacle>,
}
