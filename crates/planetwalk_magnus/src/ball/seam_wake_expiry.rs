//! Removes a ball's [`SeamWake`] when the throw that it belongs to is over.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{BallFlight, Launch, SeamWake};

/// A ball counts as thrown once it feels lift and moves faster than this, in m/s. A ball that waits in a hand or on
/// the ground doesn't count, and so keeps its [`SeamWake`] for a later throw.
const MIN_THROW_SPEED: f32 = 5.0;

/// Removes a used [`SeamWake`] when its ball bounces or rolls, or is thrown again without a new one.
pub(crate) fn remove_expired_seam_wakes(
    mut balls: Query<(Entity, Ref<SeamWake>, &mut BallFlight, &LinearVelocity, Has<Launch>)>,
    mut commands: Commands,
) {
    for (ball, wake, mut flight, velocity, has_launch) in &mut balls {
        let is_throw_over = match has_launch || flight.is_new_launch(velocity.0) {
            // The ball is being thrown again, which ends the old throw. But keep a `SeamWake` that has just been set,
            // because it belongs to the new throw.
            true => !wake.is_changed(),
            false => flight.impacts > 0 || flight.rolling,
        };
        if is_throw_over && std::mem::take(&mut flight.has_used_wake) {
            commands.entity(ball).try_remove::<SeamWake>();
        } else if flight.lift != Vec3::ZERO && velocity.length() > MIN_THROW_SPEED {
            flight.has_used_wake = true;
        }
    }
}
