//! What a game says about an orbit.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, POSITIVE, slider};

/// Puts a planet, a moon or a station on rails round another entity. It becomes a kinematic body,
/// whose pose follows from its [`OrbitClock`] alone, so it never drifts. What its field carries rides along.
///
/// It is in its place as soon as its commands are applied. Of its `Transform`, only the scale is kept.
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_gravity::*};
/// # let mut world = World::new();
/// let sun = world.spawn(GravityField::inverse_square(200.0, 20.0)).id();
/// let orbit = KeplerOrbit { spin: Vec3::Y * 0.05, ..KeplerOrbit::new(sun, 3000.0) };
/// world.spawn((orbit, Collider::sphere(50.0), GravityField::inverse_square(50.0, 9.81)));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, OrbitClock, RigidBody::Kinematic, SleepingDisabled)]
pub struct KeplerOrbit {
    /// What it goes round: any entity with a `Transform`, on rails or not. The orbit travels with
    /// that entity, and doesn't turn with it.
    #[entities]
    pub around: Entity,
    /// Half the length of the ellipse: the mean of the nearest and the furthest distance. Default: 100.
    #[reflect(@NON_NEGATIVE, @slider(5000.0, "m"))]
    pub radius: f32,
    /// From 0 for a circle to 0.99. The distance varies by this share of the radius. Default: 0.
    #[reflect(@0.0..=0.99_f32)]
    pub eccentricity: f32,
    /// Seen from this direction in the world, it goes anticlockwise. Default: +Y.
    pub axis: Vec3,
    /// The angle round the axis to the nearest point. Under the default axis it counts from +X, and
    /// another axis tilts that the shortest way. Default: 0.
    #[reflect(@slider(360.0, "°"))]
    pub periapsis: f32,
    /// How far into its period it is at time zero, as an angle from the nearest point. Default: 0.
    #[reflect(@slider(360.0, "°"))]
    pub phase: f32,
    /// The seconds for one lap. Default: none, for the period of a free body in the field on or below
    /// `around`, however far that field's region reaches.
    #[reflect(@POSITIVE, @slider(3600.0, "s"))]
    pub period: Option<f32>,
    /// Its angular velocity in the world, in rad/s. Default: none.
    #[reflect(@slider(1.0, "rad/s"))]
    pub spin: Vec3,
    /// Its rotation at time zero. Default: none.
    pub attitude: Quat,
}

impl Default for KeplerOrbit {
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, 100.0)
    }
}

impl KeplerOrbit {
    /// A circle of `radius` metres round an entity.
    pub fn new(around: Entity, radius: f32) -> Self {
        Self {
            around,
            radius,
            eccentricity: 0.0,
            axis: Vec3::Y,
            periapsis: 0.0,
            phase: 0.0,
            period: None,
            spin: Vec3::ZERO,
            attitude: Quat::IDENTITY,
        }
    }
}

/// The time of one [`KeplerOrbit`], which follows `Time<Physics>`. Set it, and in the next tick the body is
/// where it would be then, with all that it carries.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// fn sleep_for_an_hour(mut clocks: Query<&mut OrbitClock>) {
///     clocks.iter_mut().for_each(|mut clock| clock.seconds += 3600.0);
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OrbitClock {
    /// The seconds since time zero. They may be negative.
    pub seconds: f64,
}
