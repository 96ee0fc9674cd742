//! Crates that float in pools, ten to a pool.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{Entry, headless};

const CRATES_PER_POOL: u8 = 10;
const POOL_SIZE: Vec3 = vec3(30.0, 6.0, 4.0);

/// The crates never sleep, so buoyancy works on each in every tick.
pub(crate) fn entry(crates: usize) -> Entry {
    let mut app = headless(|app| _ = app.add_plugins(PlanetWalkPlugins::default()));
    let world = app.world_mut();
    for pool in 0..crates / usize::from(CRATES_PER_POOL) {
        let z = 2.0 * POOL_SIZE.z * pool as f32;
        world
            .spawn((WaterVolume::pool(POOL_SIZE), Transform::from_xyz(0.0, -0.5 * POOL_SIZE.y, z)));
        for index in 0..CRATES_PER_POOL {
            world.spawn((
                RigidBody::Dynamic,
                Collider::cuboid(1.0, 1.0, 1.0),
                ColliderDensity(500.0),
                SleepingDisabled,
                Transform::from_xyz(2.5 * f32::from(index) - 11.0, 0.4, z),
            ));
        }
    }
    let inspect = |world: &mut World, _| {
        let mut crates = world.query_filtered::<&Position, With<RigidBody>>();
        let all_float = crates.iter(world).all(|position| position.y.abs() < 1.0);
        if all_float { Ok(()) } else { Err("a crate has left the surface".into()) }
    };
    Entry { app, inspect: Box::new(inspect) }
}
