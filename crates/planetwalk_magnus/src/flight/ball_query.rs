//! Reads a ball entity's components into a [`Projectile`], for simulation and prediction.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{
    SolidsFilter,
    avian_compat::{AppliedForces, ColliderKey},
};
use planetwalk_gravity::{LocalGravity, gravity_factor};

use crate::{
    BallFlight, IgnoredBody, Knuckle, SeamWake,
    ball::{motion::BallMotion, properties::BallComponents},
    flight::{projectile::Projectile, scene::BallScene},
};

/// A ball whose centre of mass is further than this from its origin, in metres, wobbles, and so can't be swept.
const MAX_CENTER_OF_MASS_OFFSET: f32 = 1e-4;

/// The components that decide how a ball entity flies.
#[derive(QueryData)]
pub(crate) struct BallQuery {
    pub entity: Entity,
    components: BallComponents,
    seam_wake: Option<&'static SeamWake>,
    knuckle: Option<&'static Knuckle>,
    pub gravity: &'static LocalGravity,
    gravity_scale: Option<&'static GravityScale>,
    layers: Option<&'static CollisionLayers>,
    ignored: Option<&'static IgnoredBody>,
    margin: Option<&'static CollisionMargin>,
    collider_key: Option<&'static ColliderKey>,
    center_of_mass: &'static ComputedCenterOfMass,
    forces: AppliedForces,
    has_custom_position_integration: Has<CustomPositionIntegration>,
    has_custom_velocity_integration: Has<CustomVelocityIntegration>,
    pub is_sleeping: Has<Sleeping>,
    is_sensor: Has<Sensor>,
    is_collider_disabled: Has<ColliderDisabled>,
}

impl<'w> BallQueryItem<'w, '_> {
    /// Whether the ball can hit things. A sensor, or a ball whose collider is disabled, passes through everything.
    #[inline]
    pub fn collides(&self) -> bool {
        !self.is_sensor && !self.is_collider_disabled
    }

    /// Whether the ball's path depends on something that only avian's solver computes: an off-centre mass, a force in
    /// the ball's local axes, or a joint.
    #[inline]
    pub fn needs_solver(&self, scene: &BallScene) -> bool {
        self.center_of_mass.length_squared() > MAX_CENTER_OF_MASS_OFFSET * MAX_CENTER_OF_MASS_OFFSET
            || self.forces.has_local()
            || scene.solids.is_jointed(self.entity)
    }

    /// The ball and its motion at the start of a step of `seconds`. Returns `None` if avian would not move the ball
    /// (it isn't dynamic, or the game integrates it), or if its motion or acceleration is not finite.
    #[inline]
    pub fn projectile(
        &self,
        flight: &BallFlight,
        scene: &BallScene,
        seconds: f32,
    ) -> Option<(Projectile<'w>, BallMotion)> {
        let has_custom_integration =
            self.has_custom_position_integration || self.has_custom_velocity_integration;
        let body = scene
            .bodies
            .get(self.entity)
            .filter(|body| body.kind.is_dynamic() && !has_custom_integration)?;
        let mut motion = BallMotion {
            position: body.center,
            velocity: body.velocity,
            spin: body.angular_velocity,
        };
        let mut projectile = Projectile {
            properties: self.components.properties(),
            filter: SolidsFilter::for_body(self.entity, self.layers)
                .ignoring(self.ignored.and_then(|it| it.0))
                .with_margin(self.margin)
                .near(self.collider_key),
            applied_acceleration: self.forces.acceleration(body.mass),
            gravity_scale: gravity_factor(self.gravity_scale),
            dominant_field: self.gravity.field,
            carrier: self.gravity.carrier.and_then(|carrier| scene.bodies.get(carrier)),
            launch_direction: flight.launch_direction,
            seam_wake: self.seam_wake.map_or(0.0, |wake| wake.coefficient()),
            knuckle: self.knuckle.copied(),
            air_distance: flight.air_distance,
        };
        // A kinematic planet already has its new velocity, but the gravity plugin passes that change on to the ball
        // only during the step. Include it here, so that the ball's velocity relative to the planet is right.
        if projectile.carrier.is_some_and(|carrier| carrier.kind.is_kinematic()) {
            motion.velocity += self.gravity.carrier_acceleration
                * projectile.properties.free_axes.linear
                * seconds;
        }
        if flight.is_new_launch(motion.velocity) {
            projectile.lock_launch_direction(&motion, &scene.air);
            projectile.air_distance = 0.0;
        }
        (motion.is_valid() && projectile.applied_acceleration.length_squared().is_finite())
            .then_some((projectile, motion))
    }
}
