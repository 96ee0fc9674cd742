//! Which keys a careful pilot would hold, to reach a world and land on it. The tour and the tests fly by it.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use super::ship::{Ship, THRUST, THRUST_KEYS};

/// In m/s.
const CRUISING_SPEED: f32 = 16.0;

/// Each thrust key, and whether to hold it. The ship comes down on the side of the world that faces it.
pub fn keys_to_land(world: &mut World, goal: Entity, radius: f32) -> Vec<(KeyCode, bool)> {
    let mut ships = world
        .query_filtered::<(&Position, &Rotation, &LinearVelocity, &LocalGravity), With<Ship>>();
    let mut goals = world.query::<(&Position, &LinearVelocity, &AngularVelocity)>();
    let (Ok((position, rotation, velocity, gravity)), Ok((center, travel, spin))) =
        (ships.single(world), goals.get(world, goal))
    else {
        return Vec::new();
    };
    let (up, distance) = (position.0 - center.0).normalize_and_length();
    let height = (distance - radius).max(0.0);
    let ground = travel.0 + spin.cross(up * radius);
    let wanted = ground - up * (0.5 + 0.3 * height).min(CRUISING_SPEED);
    let thrust = rotation.inverse() * ((wanted - velocity.0) * 1.5 - gravity.gravity) / THRUST;
    let keys = THRUST_KEYS.into_iter().zip(thrust.to_array());
    keys.flat_map(|([along, against], share)| [(along, share > 0.2), (against, share < -0.2)])
        .collect()
}
