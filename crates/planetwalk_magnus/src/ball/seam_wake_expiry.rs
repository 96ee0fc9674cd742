//! Takes a [`SeamWake`] off a ball once its throw is over.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{BallFlight, Launch, SeamWake};

/// A ball that spins through the air faster than this, in m/s, has been thrown. One that waits in a hand
/// or on the ground has not, and keeps its wake for later.
const THROWN: f32 = 5.0;

pub(crate) fn spend_wakes(
    mut balls: Query<(Entity, Ref<SeamWake>, &mut BallFlight, &LinearVelocity, Has<Launch>)>,
    mut commands: Commands,
) {
    for (ball, wake, mut flight, velocity, is_launched) in &mut balls {
        let is_over = match is_launched || flight.is_launched_by(velocity.0) {
            true => !wake.is_changed(),
            false => flight.impacts > 0 || flight.rolling,
        };
        if is_over && std::mem::take(&mut flight.has_used_wake) {
            commands.entity(ball).try_remove::<SeamWake>();
        } else if flight.lift != Vec3::ZERO && velocity.length() > THROWN {
            flight.has_used_wake = true;
        }
    }
}
