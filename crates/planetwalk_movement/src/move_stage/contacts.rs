//! The surfaces that a walker touches after its move.

use bevy::{ecs::entity::MapEntities, prelude::*};
use planetwalk_collision::SurfaceHit;

/// What a walker's latest move left it touching. The points are relative to the walker's origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SurfaceContacts {
    #[entities]
    pub ground: Option<SurfaceHit>,
    #[entities]
    pub wall: Option<SurfaceHit>,
    #[entities]
    pub ceiling: Option<SurfaceHit>,
    /// How far the ground contact is above the last spot that had room for a foot, in metres.
    pub above_foothold: f32,
    /// How far steps lifted the walker in the latest tick, beyond the rise of the slope, in metres.
    pub step_lift: f32,
    /// The seconds since the walker last stood on the ground.
    pub air_time: f32,
}

impl SurfaceContacts {
    /// Forgets the ground.
    #[inline]
    pub fn leave_ground(&mut self) {
        self.ground = None;
        self.above_foothold = 0.0;
    }

    /// Rotates all three contacts about the walker's origin.
    pub fn rotate(&mut self, rotation: Quat) {
        for contact in [&mut self.ground, &mut self.wall, &mut self.ceiling].into_iter().flatten() {
            contact.point = rotation * contact.point;
            contact.normal = rotation * contact.normal;
        }
    }
}
