//! What a field remembers of its carrier's motion.

use bevy::prelude::*;

/// How a field's carrier is accelerating. [`GravityField`](crate::GravityField) brings it along; save
/// it with the rest of the simulation's state.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FieldMotion {
    pub(crate) velocity: Option<Vec3>,
    pub(crate) acceleration: Vec3,
}
