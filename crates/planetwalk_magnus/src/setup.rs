//! What flight and prediction read of a ball in the world.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::SolidsFilter;
use planetwalk_gravity::LocalGravity;

use crate::{
    BallFlight,
    body::Parts,
    motion::Motion,
    sweep::{BallWorld, Projectile},
};

/// All that decides how a ball in the world flies.
#[derive(QueryData)]
pub(crate) struct BallSetup {
    pub entity: Entity,
    parts: Parts,
    pub gravity: &'static LocalGravity,
    gravity_scale: Option<&'static GravityScale>,
    layers: Option<&'static CollisionLayers>,
    pub is_sleeping: Has<Sleeping>,
    pub is_ghost: (Has<Sensor>, Has<ColliderDisabled>),
}

impl<'w> BallSetupItem<'w, '_> {
    /// The ball as it enters a step of `seconds`, unless avian would not move it.
    pub fn projectile(
        &self,
        flight: &BallFlight,
        scene: &BallWorld,
        seconds: f32,
    ) -> Option<(Projectile<'w>, Motion)> {
        let body = scene.bodies.get(self.entity).filter(|body| body.kind.is_dynamic())?;
        let mut motion = Motion { position: body.center, velocity: body.velocity, spin: body.spin };
        let mut projectile = Projectile {
            build: self.parts.build(),
            filter: SolidsFilter::of(self.entity, self.layers),
            gravity_scale: self.gravity_scale.map_or(1.0, |scale| scale.0),
            field: self.gravity.field,
            world: self.gravity.carrier.and_then(|carrier| scene.bodies.get(carrier)),
            launch_direction: flight.launch_direction,
        };
        // A kinematic world has changed its velocity already, and gravity hands that on in the step.
        if projectile.world.is_some_and(|world| world.kind.is_kinematic()) {
            motion.velocity += self.gravity.carrier_acceleration * seconds;
        }
        if flight.is_launched_by(motion.velocity) {
            projectile.lock_direction(&motion, scene);
        }
        (motion.is_usable() && projectile.gravity_scale.is_finite()).then_some((projectile, motion))
    }
}
