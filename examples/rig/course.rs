//! A hill, a stair and a wall to walk about.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_scenery::{Model, Workshop, at, palette::*};

/// The hill rises toward −Z from a Z of 0.
pub const HILL_X: f32 = -9.0;
pub const HILL_SLOPE: f32 = 28.0_f32.to_radians();
/// So do the stairs, by this rise and run.
pub const STAIR: Vec2 = vec2(0.17, 0.32);

pub fn build(mut commands: Commands, mut shop: Workshop) {
    let mut ground = Model::default();
    ground.block([-30.0, -1.0, -30.0], [30.0, 0.0, 30.0], GRASS).block(
        [6.0, 0.0, -4.0],
        [6.4, 2.5, 2.0],
        STONE,
    );
    for step in (0..10_u8).map(f32::from) {
        let color = if step % 2.0 == 0.0 { STONE } else { SAND };
        ground.block(
            [-1.5, step * STAIR.x, -step * STAIR.y],
            [1.5, (step + 1.0) * STAIR.x, -6.0],
            color,
        );
    }
    // The hill is a tilted block, so it falls away steeply at the back.
    let (hill, size) = (Quat::from_rotation_x(HILL_SLOPE), vec3(6.0, 4.0, 6.0));
    let pose = at(HILL_X, 0.0, 0.0).with_rotation(hill) * at(0.0, -0.5 * size.y, -0.5 * size.z);
    ground
        .shape(Cuboid::from_size(size), pose, UPLAND)
        .barrier(Collider::cuboid(size.x, size.y, size.z), pose);
    commands.spawn(shop.fixed(&ground));
    commands.spawn((
        DirectionalLight { illuminance: 6000.0, shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(vec3(-0.6, -1.0, -0.5), Vec3::Y),
    ));
}
