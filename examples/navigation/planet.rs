//! A planet with a wall all round it, and a roof on columns.

use std::f32::consts::TAU;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Workshop, palette::*};

pub const RADIUS: f32 = 20.0;
/// The wall is this many metres ahead of the top of the planet, and the roof is at this place and height.
const WALL: f32 = 7.0;
pub const ROOF: (Vec2, f32) = (vec2(9.0, -4.0), 2.4);

/// A place on the ground, in metres to the right of the planet's top and ahead of it.
pub fn site(right: f32, ahead: f32) -> Transform {
    let turn = Quat::from_rotation_z(-right / RADIUS) * Quat::from_rotation_x(-ahead / RADIUS);
    Transform::from_translation(turn * Vec3::Y * RADIUS).with_rotation(turn)
}

pub fn build(mut commands: Commands, mut shop: Workshop) {
    let globe =
        shop.matte(Model::default().shape(Sphere::new(RADIUS).mesh().uv(96, 64), default(), PINE));
    commands.spawn((
        globe,
        RigidBody::Static,
        Collider::sphere(RADIUS),
        GravityField::planet(RADIUS, 9.81),
    ));

    let (mut built, mut piece, mut roof) = (Model::default(), Model::default(), Model::default());
    piece.block([-1.1, -0.3, -0.2], [1.1, 2.0, 0.2], STONE);
    // The piece that is left out is the gate.
    for index in (1..60_u8).map(f32::from) {
        built.place(&piece, site(TAU * RADIUS * index / 60.0, WALL));
    }
    let (place, height) = ROOF;
    roof.block([-2.0, height - 0.2, -2.0], [2.0, height, 2.0], WOOD);
    for foot in [-1.8, 1.8].map(|x| [-1.8, 1.8].map(|z| vec3(x, -0.5, z))).concat() {
        roof.column(foot, 0.12, height + 0.3, BARK);
    }
    for step in (1..16_u8).map(f32::from) {
        roof.block(
            [-0.8, -2.0, 1.7 + 0.3 * step],
            [0.8, height - 0.22 * step, 2.0 + 0.3 * step],
            SAND,
        );
    }
    commands.spawn(shop.fixed(built.place(&roof, site(place.x, place.y))));
    commands.spawn((
        DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(vec3(0.3, -1.0, -0.4), Vec3::Y),
    ));
}
