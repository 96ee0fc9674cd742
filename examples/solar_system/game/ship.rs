//! A ship with an open hold, a crate in it, and gravity of its own.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Model, Workshop, at, palette::*, props};

use super::{
    player::SEAT,
    vehicle_seat::Seat,
    worlds::{HOME_RADIUS, PAD, Worlds},
};

/// What the thrusters give along each of the ship's axes, in m/s².
pub const THRUST: Vec3 = vec3(6.0, 16.0, 6.0);
/// The keys that fire them: along and against each axis.
pub const THRUST_KEYS: [[KeyCode; 2]; 3] = [
    [KeyCode::KeyD, KeyCode::KeyA],
    [KeyCode::Space, KeyCode::ControlLeft],
    [KeyCode::KeyS, KeyCode::KeyW],
];
/// In rad/s.
const TURN_RATE: f32 = 0.6;

#[derive(Component, Default)]
pub struct Ship {
    /// How far each thruster is open, from −1 to 1.
    throttle: Vec3,
}

#[derive(Component)]
pub struct Cargo;

/// What the camera follows in flight. From the deck, the cargo would be in its way.
#[derive(Component)]
pub struct Mast;

/// The deck is at the origin's height. The nose is toward −Z, and the stern is open.
fn hull() -> Model {
    let mut model = Model::default();
    model.block([-2.0, -0.12, -3.0], [2.0, 0.0, 3.0], SLATE.lighter(0.1));
    model.block([-2.0, 2.6, -3.0], [2.0, 2.75, 3.0], SNOW);
    model.block([-2.0, 0.0, -3.0], [2.0, 0.9, -2.85], ORANGE);
    model.barrier(Collider::cuboid(4.0, 2.6, 0.15), at(0.0, 1.3, -2.925));
    for side in [-1.0, 1.0] {
        let (inner, outer) = (1.85 * side, 2.0 * side);
        model.slab([inner, 0.0, -2.85], [outer, 0.9, 3.0], SNOW);
        model.barrier(Collider::cuboid(0.15, 2.6, 6.0), at(1.925 * side, 1.3, 0.0));
        for z in [-3.0, -0.1, 2.8] {
            model.slab([inner, 0.9, z], [outer, 2.6, z + 0.2], ORANGE);
        }
        let pod = at(2.45 * side, 0.75, 0.8).looking_to(Vec3::Y, Vec3::Z);
        model.shape(Capsule3d::new(0.45, 2.6).mesh().longitudes(10).latitudes(6), pod, RED);
    }
    model.block([-0.6, 0.0, -2.85], [0.6, 1.0, -2.45], SLATE);
    model.slab([-0.5, 1.0, -2.8], [0.5, 1.03, -2.5], CYAN);
    model
}

pub fn spawn(
    worlds: Res<Worlds>,
    (sampler, poses): (GravitySampler, WorldPoses),
    mut commands: Commands,
    mut shop: Workshop,
) {
    let upright = Transform::from_rotation(Quat::from_rotation_arc(Vec3::Y, PAD));
    let pad = poses.get(worlds.home).0 * upright * at(0.0, HOME_RADIUS + 0.12, 0.0);
    // Whatever is spawned on a moving world needs that world's velocity.
    let loose = (RigidBody::Dynamic, LinearVelocity(sampler.carrier_velocity(pad.translation)));
    let deck_gravity = GravityField {
        region: GravityRegion::Cuboid { size: vec3(4.0, 2.8, 6.0) },
        priority: 1,
        ..GravityField::directional(Vec3::NEG_Y * 9.81)
    };
    let model = hull();
    let mast = (Mast, Look { yaw: 0.4, pitch: -0.6 }, at(0.0, 3.2, 0.0));
    commands.spawn((
        (Ship::default(), Name::new("the ship"), pad, shop.matte(&model)),
        Seat { position: SEAT, exit: SEAT },
        (loose, model.collider(), ColliderDensity(400.0), Friction::new(1.0)),
        children![(deck_gravity, at(0.0, 1.3, 0.0)), mast],
    ));
    commands.spawn((
        (
            Cargo,
            Name::new("the crate"),
            pad * at(1.1, 0.5, 0.5),
            shop.matte(&props::wooden_crate()),
        ),
        (loose, Collider::cuboid(1.0, 1.0, 1.0), ColliderDensity(40.0)),
    ));
}

/// The pilot works the thrusters and the yaw. The ship keeps its deck toward the nearest world.
pub fn fly(
    ship: Single<(&mut Ship, &LocalGravity, Forces)>,
    pilots: Query<(), With<Suspended>>,
    (keys, time): (Res<ButtonInput<KeyCode>>, Res<Time>),
    poses: WorldPoses,
) {
    let (mut ship, gravity, mut forces) = ship.into_inner();
    if pilots.is_empty() {
        ship.throttle = Vec3::ZERO;
        return;
    }
    let axis = |[along, against]: [KeyCode; 2]| {
        f32::from(keys.pressed(along)) - f32::from(keys.pressed(against))
    };
    ship.throttle.smooth_nudge(&Vec3::from(THRUST_KEYS.map(axis)), 6.0, time.delta_secs());
    let rotation = forces.rotation().0;
    forces.apply_linear_acceleration(rotation * (ship.throttle * THRUST));

    let up = rotation * Vec3::Y;
    let below = gravity.field.map(|world| poses.get(world).0.translation);
    let wanted_up = below.map_or(up, |below| (forces.position().0 - below).normalize_or(up));
    let righting =
        Quat::from_rotation_arc(up, wanted_up).to_scaled_axis().clamp_length_max(TURN_RATE);
    let spin = righting + up * TURN_RATE * axis([KeyCode::KeyQ, KeyCode::KeyE]);
    let change = spin - forces.angular_velocity();
    forces.apply_angular_acceleration(change * 3.0);
}
