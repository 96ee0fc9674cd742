//! What a field remembers of its carrier's motion.

use bevy::prelude::*;
use planetwalk_collision::{Bodies, WorldPoses};
use planetwalk_core::PhysicsStep;

/// How a field's carrier is accelerating. [`GravityField`](crate::GravityField) brings it along; save
/// it with the rest of the simulation's state.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FieldMotion {
    pub(crate) velocity: Option<Vec3>,
    pub(crate) acceleration: Vec3,
}

pub(crate) fn measure_motion(
    mut fields: Query<(Entity, &mut FieldMotion)>,
    poses: WorldPoses,
    bodies: Bodies,
    step: Res<PhysicsStep>,
) {
    for (entity, mut motion) in &mut fields {
        let (pose, carrier) = poses.get(entity);
        let carrier = carrier.and_then(|carrier| bodies.get(carrier));
        let velocity = carrier.map(|body| body.velocity_at(pose.translation));
        let change = velocity.zip(motion.velocity).map(|(now, before)| now - before);
        let acceleration =
            change.filter(|change| change.is_finite()).unwrap_or_default() / step.seconds;
        motion.set_if_neq(FieldMotion { velocity, acceleration });
    }
}
