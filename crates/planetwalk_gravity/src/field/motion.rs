//! Measures the acceleration of the rigid body that each field is on.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{Bodies, WorldPoses, avian_compat::ExternalEdits};
use planetwalk_core::PhysicsStep;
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
}

/// Measures each field's acceleration from the change in its velocity since the previous tick.
pub(crate) fn measure_field_motion(
    mut fields: Query<(Entity, &mut FieldMotion)>,
    poses: WorldPoses,
    bodies: Bodies,
    roots: Query<(&RigidBody, Ref<Position>, Ref<LinearVelocity>), Without<ChildOf>>,
    edits: ExternalEdits,
    step: Res<PhysicsStep>,
) {
    for (entity, mut motion) in &mut fields {
        let (pose, carrier) = poses.get(entity);
        // A game that gives a ship a new place and a new velocity is loading it, and gives the cargo its own.
        let is_loaded =
            carrier.and_then(|it| roots.get(it).ok()).is_some_and(|(kind, position, velocity)| {
                kind.is_dynamic()
                    && edits.contains(&position)
                    && edits.contains(&velocity)
                    && !edits.contains(&motion)
            });
        let carrier = carrier.and_then(|carrier| bodies.get(carrier));
        let velocity = carrier.map(|body| body.velocity_at(pose.translation));
        let change = velocity.zip(motion.velocity).map(|(now, before)| now - before);
        let acceleration =
            change.filter(|change| change.is_finite() && !is_loaded).unwrap_or_default()
                / step.seconds;
        motion.set_if_neq(FieldMotion { velocity, acceleration });
    }
}

impl Relocate for FieldMotion {
    fn relocate(&mut self, by: &Relocation) {
        self.velocity = self.velocity.map(|velocity| by.velocity(velocity));
        self.acceleration = by.direction(self.acceleration);
    }
}
