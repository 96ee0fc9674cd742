//! A hull that tumbles over the sea, in a bubble without gravity. Boots hold on to it, and in the bubble
//! the player has a jetpack.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Workshop, at, palette::*};

use super::{map, player::Player};

const METAL: LayerMask = LayerMask(1 << 1);
const BUBBLE_RADIUS: f32 = 15.0;

#[derive(Component)]
struct Bubble;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, build).add_observer(lend_jetpack);
}

pub fn center() -> Vec3 {
    map::terrain().turn_to(map::SEA) * Vec3::Y * 94.0
}

/// They hold on to the hull alone.
pub(super) fn boots() -> WallWalk {
    WallWalk { layers: METAL, ..default() }
}

fn build(mut commands: Commands, mut shop: Workshop) {
    let (mut hull, mut lights) = (Model::default(), Model::default());
    hull.block([-2.5, -2.0, -4.5], [2.5, 2.0, 4.5], SNOW);
    hull.block([-1.5, -1.2, -6.5], [1.5, 1.2, -4.5], ORANGE);
    for z in [-3.0, 0.0, 3.0] {
        hull.slab([-2.52, -2.02, z - 0.25], [2.52, 2.02, z + 0.25], ORANGE);
    }
    for side in [-1.0, 1.0] {
        hull.block([2.5 * side, -0.15, 0.5], [6.0 * side, 0.15, 4.0], ICE);
        let mut engine = Model::default();
        engine.column(Vec3::ZERO, 0.9, 1.4, SLATE);
        hull.place(
            &engine,
            at(1.2 * side, 0.0, 4.5).with_rotation(Quat::from_rotation_x(FRAC_PI_2)),
        );
        lights.shape(Circle::new(0.7), at(1.2 * side, 0.0, 5.91), CYAN);
        for z in [-1.5, 1.5] {
            lights.slab([2.5 * side, 0.7, z - 0.6], [2.52 * side, 1.4, z + 0.6], GOLD);
            hull.slab([-1.4, 2.0 * side, z - 0.7], [1.4, 2.02 * side, z + 0.7], SLATE);
        }
    }
    let pose = Transform::from_translation(center());
    commands.spawn((
        Name::new("hull"),
        (RigidBody::Kinematic, hull.collider(), AngularVelocity(vec3(0.1, 0.04, 0.08))),
        CollisionLayers::new(METAL | LayerMask::DEFAULT, LayerMask::ALL),
        (shop.matte(&hull), pose, TransformInterpolation, children![shop.glowing(&lights)]),
    ));
    let weightless = GravityField {
        priority: 1,
        ..GravityField::around(GravityShape::Point, 0.0, 0.0, BUBBLE_RADIUS)
    };
    commands.spawn((Name::new("bubble"), Bubble, weightless, pose));
}

fn lend_jetpack(
    change: On<RulingFieldChanged>,
    players: Query<(), With<Player>>,
    bubbles: Query<(), With<Bubble>>,
    mut commands: Commands,
) {
    if !players.contains(change.entity) {
        return;
    }
    match change.to.filter(|field| bubbles.contains(*field)) {
        Some(_) => commands.entity(change.entity).insert(Jetpack::default()),
        None => commands.entity(change.entity).remove::<Jetpack>(),
    };
}
