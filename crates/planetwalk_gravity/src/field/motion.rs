//! What a field remembers of the motion of the rigid body that it is on.

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocation};

/// The measured velocity and acceleration of a gravity field that is on a rigid body.
///
/// [`GravityField`](crate::GravityField) inserts this component. Save it with the rest of the simulation's state.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_gravity::motion"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FieldMotion {
    /// The velocity of the field's origin when it was last measured, in m/s. `None` if there is no such measurement.
    pub(crate) velocity: Option<Vec3>,
    /// The acceleration of the field's origin between the last two measurements, in m/s².
    pub(crate) acceleration: Vec3,
    /// Whether the field's body is parked on a kinematic one, and so changes its velocity before each step as that does.
    pub(crate) is_on_kinematic_ground: bool,
}

impl Relocate for FieldMotion {
    fn relocate(&mut self, by: &Relocation) {
        self.velocity = self.velocity.map(|velocity| by.velocity(velocity));
        self.acceleration = by.direction(self.acceleration);
    }
}
