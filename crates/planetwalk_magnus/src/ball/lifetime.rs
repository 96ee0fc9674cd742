//! Despawns balls after a set time.

use bevy::prelude::*;
use planetwalk_core::PhysicsStep;

/// The seconds of physics time that are left until this entity is despawned.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::lifetime"]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BallLifetime(pub f32);

/// Counts each [`BallLifetime`] down, and despawns its entity in the tick after it runs out.
pub(crate) fn despawn_expired_balls(
    mut balls: Query<(Entity, &mut BallLifetime)>,
    step: Res<PhysicsStep>,
    mut commands: Commands,
) {
    for (ball, mut remaining) in &mut balls {
        if remaining.0 > 0.0 {
            remaining.0 -= step.seconds;
        } else {
            commands.entity(ball).try_despawn();
        }
    }
}
