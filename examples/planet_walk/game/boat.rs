//! A boat that is heavier than water, and floats because it is hollow.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, at, palette::*, water};

use super::{map, sea};

/// Where it is moored, from the middle of the sea.
pub const MOORING: Vec2 = vec2(6.0, 0.0);
/// Half its beam, its height, and half its length.
const SIZE: Vec3 = vec3(1.2, 0.7, 2.2);
const PLANK: f32 = 0.1;

#[derive(Component)]
pub struct Boat;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, launch).add_systems(Update, part_the_sea);
}

fn launch(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let Vec3 { x, y, z } = SIZE;
    let mut punt = Model::default();
    punt.block([-x, 0.0, -z], [x, PLANK, z], WOOD);
    for side in [-1.0, 1.0] {
        let (inner_x, inner_z) = (side * (x - PLANK), side * (z - PLANK));
        for (bottom, top, color) in [(PLANK, y - 0.12, SNOW), (y - 0.12, y, RED)] {
            punt.block([inner_x, bottom, -z], [side * x, top, z], color);
            punt.block([PLANK - x, bottom, inner_z], [x - PLANK, top, side * z], color);
        }
        // Each bench is also a step over the side.
        punt.block([PLANK - x, PLANK, side * (z - 0.8)], [x - PLANK, 0.38, inner_z], WOOD);
    }
    punt.column(vec3(0.0, PLANK, -1.3), 0.05, 3.0, WOOD);
    punt.slab([-0.01, 2.6, -1.25], [0.01, 3.05, -0.5], GOLD);

    let afloat = Transform::from_translation(sea::surface(MOORING))
        .with_rotation(terrain.turn_to(map::SEA + MOORING));
    commands.spawn((
        (Boat, Name::new("boat"), Watertight),
        (RigidBody::Dynamic, punt.collider(), ColliderDensity(1100.0)),
        (shop.matte(&punt), afloat * at(0.0, -0.3, 0.0), TransformInterpolation),
    ));
}

/// Keeps the sea's surface from being drawn inside the boat, unless that is swamped.
fn part_the_sea(
    boat: Single<(&Transform, &Flooding), With<Boat>>,
    sea: Single<&MeshMaterial3d<water::Water>>,
    mut materials: ResMut<Assets<water::Water>>,
) {
    let (pose, flooding) = *boat;
    let inside = at(0.0, 0.5 * SIZE.y, 0.0).with_scale(SIZE.with_y(0.5 * SIZE.y) - 0.5 * PLANK);
    let is_dry = flooding.fraction() < 0.5;
    let dry_box = if is_dry { (*pose * inside).to_matrix().inverse() } else { Mat4::IDENTITY };
    if materials.get(*sea).is_some_and(|water| water.extension.dry_box != dry_box)
        && let Some(mut water) = materials.get_mut(*sea)
    {
        water.extension.dry_box = dry_box;
    }
}
