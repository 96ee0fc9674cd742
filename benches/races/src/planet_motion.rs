//! Spins the planet and moves it along its orbit, in the same way under every controller.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{TICK, ground::Ground};

/// In rad/s: a day of about two minutes.
const SPIN: Vec3 = vec3(0.0, 0.05, 0.0);
/// The velocity at the start in m/s, and how fast it turns in rad/s: a circle of radius 2 km.
const ORBIT_VELOCITY: Vec3 = vec3(20.0, 0.0, 0.0);
const ORBIT_RATE: f32 = 0.01;

/// Marks the body that the characters walk on.
#[derive(Component)]
pub(crate) struct Floor;

/// The kinematic body of a planet that moves.
pub(crate) fn body(ground: Ground) -> impl Bundle {
    (
        RigidBody::Kinematic,
        AngularVelocity(SPIN),
        LinearVelocity(start_velocity(ground, Vec3::ZERO)),
    )
}

/// The ground's velocity at a point, when the race starts.
pub(crate) fn start_velocity(ground: Ground, point: Vec3) -> Vec3 {
    match ground {
        Ground::Spinning => SPIN.cross(point),
        Ground::Orbiting => SPIN.cross(point) + ORBIT_VELOCITY,
        _ => Vec3::ZERO,
    }
}

pub(crate) fn follow_orbit(mut velocity: Single<&mut LinearVelocity, With<Floor>>) {
    velocity.0 = Quat::from_rotation_z(ORBIT_RATE * TICK.as_secs_f32()) * velocity.0;
}
