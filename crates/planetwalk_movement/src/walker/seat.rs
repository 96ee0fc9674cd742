//! What a suspended walker remembers about its seat.

use bevy::{ecs::entity::MapEntities, prelude::*};

/// Records that the walker was suspended in the latest tick.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Suspension {
    /// `None` for a walker without a parent.
    #[entities]
    pub seat: Option<SeatPose>,
}

/// A suspended walker's parent, and the walker's pose relative to that parent.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SeatPose {
    #[entities]
    pub parent: Entity,
    pub translation: Vec3,
    pub rotation: Quat,
}

impl SeatPose {
    pub fn new(parent: Entity, local: &Transform) -> Self {
        Self { parent, translation: local.translation, rotation: local.rotation }
    }
}
