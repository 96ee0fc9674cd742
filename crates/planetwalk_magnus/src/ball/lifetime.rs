//! Clears balls away.

use bevy::prelude::*;
use planetwalk_core::PhysicsStep;

/// The seconds of physics time that are left until this entity is despawned.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BallLifetime(pub f32);

pub(crate) fn age_balls(
    mut balls: Query<(Entity, &mut BallLifetime)>,
    step: Res<PhysicsStep>,
    mut commands: Commands,
) {
    for (ball, mut left) in &mut balls {
        if left.0 > 0.0 {
            left.0 -= step.seconds;
        } else {
            commands.entity(ball).try_despawn();
        }
    }
}
