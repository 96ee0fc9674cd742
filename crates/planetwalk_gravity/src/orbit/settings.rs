//! The components with which a game defines an orbit and sets its time.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, POSITIVE, slider};

/// Puts a planet, a moon or a station on rails: an exact elliptical orbit around another entity.
///
/// The entity becomes a kinematic body whose pose depends only on its [`OrbitClock`], so it never drifts. The bodies
/// that its gravity field [carries](crate::GravityField::carries) travel with it.
///
/// The body is moved onto its orbit as soon as its commands are applied. Only the scale of its `Transform` is kept.
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_gravity::*};
/// # let mut world = World::new();
/// let sun = world.spawn(GravityField::inverse_square(200.0, 20.0)).id();
/// let orbit = KeplerOrbit { spin: Vec3::Y * 0.05, ..KeplerOrbit::new(sun, 3000.0) };
/// world.spawn((orbit, Collider::sphere(50.0), GravityField::inverse_square(50.0, 9.81)));
/// ```
#[doc(alias("on rails", "orbital elements"))]
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, OrbitClock, RigidBody::Kinematic, SleepingDisabled)]
pub struct KeplerOrbit {
    /// The entity to orbit. It needs a `Transform`, and may be on rails itself. The orbit moves with that entity, but
    /// doesn't rotate with it.
    #[entities]
    pub around: Entity,
    /// The ellipse's semi-major axis in metres: the mean of the nearest and the furthest distance. Default: 100.
    #[reflect(@NON_NEGATIVE, @slider(5000.0, "m"))]
    pub radius: f32,
    /// The ellipse's eccentricity, from 0 for a circle to 0.99. The distance varies by this fraction of the radius, in
    /// each direction. Default: 0.
    #[reflect(@0.0..=0.99_f32)]
    pub eccentricity: f32,
    /// The normal of the orbital plane, in world space. Seen from this direction, the body orbits anticlockwise.
    /// Default: +Y.
    pub axis: Vec3,
    /// The angle around the axis to the orbit's nearest point. With the default axis, the angle is measured from +X.
    /// Another axis tilts that direction by the shortest rotation from +Y to the axis. Default: 0.
    #[reflect(@slider(360.0, "°"))]
    pub periapsis: f32,
    /// The mean anomaly at time zero: how far the body is through its period, as an angle from the orbit's nearest
    /// point. Default: 0.
    #[reflect(@slider(360.0, "°"))]
    pub phase: f32,
    /// The time for one orbit, in seconds. Default: none, which gives the period of a free body in the gravity field on
    /// `around` or its descendants, even if the orbit is outside that field's region. The fields of moons that are
    /// parented to `around` count only if it has no other.
    #[reflect(@POSITIVE, @slider(3600.0, "s"))]
    pub period: Option<f32>,
    /// The body's angular velocity in world space, in rad/s. Default: none.
    #[reflect(@slider(1.0, "rad/s"))]
    pub spin: Vec3,
    /// The body's rotation at time zero. Default: none.
    pub attitude: Quat,
}

impl Default for KeplerOrbit {
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, 100.0)
    }
}

impl KeplerOrbit {
    /// A circular orbit of `radius` metres around an entity.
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

/// The present time of one [`KeplerOrbit`], which advances with `Time<Physics>`.
///
/// Set this clock to skip time. In the next tick the body is teleported to where it belongs at the new time, together
/// with all that it carries.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// fn sleep_for_an_hour(mut clocks: Query<&mut OrbitClock>) {
///     clocks.iter_mut().for_each(|mut clock| clock.seconds += 3600.0);
/// }
/// ```
#[doc(alias("time warp", "time skip"))]
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OrbitClock {
    /// The time since the orbit's time zero, in seconds. The value may be negative.
    pub seconds: f64,
}
