//! What flight and prediction read of a ball in the world.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{
    SolidsFilter,
    avian_compat::{AppliedForces, ColliderKey},
};
use planetwalk_gravity::LocalGravity;

use crate::{
    BallFlight, Knuckle, SeamWake,
    body::Parts,
    motion::Motion,
    sweep::{BallWorld, Projectile},
};

/// A centre of mass that is further from the origin than this, in metres, makes a ball wobble.
const OFF_CENTRE: f32 = 1e-4;

/// All that decides how a ball in the world flies.
#[derive(QueryData)]
pub(crate) struct BallSetup {
    pub entity: Entity,
    parts: Parts,
    seams: (Option<&'static SeamWake>, Option<&'static Knuckle>),
    pub gravity: &'static LocalGravity,
    gravity_scale: Option<&'static GravityScale>,
    layers: Option<&'static CollisionLayers>,
    margin: Option<&'static CollisionMargin>,
    tree_place: Option<&'static ColliderKey>,
    center_of_mass: &'static ComputedCenterOfMass,
    forces: AppliedForces,
    is_games_to_move: (Has<CustomPositionIntegration>, Has<CustomVelocityIntegration>),
    pub is_sleeping: Has<Sleeping>,
    pub is_ghost: (Has<Sensor>, Has<ColliderDisabled>),
}

impl<'w> BallSetupItem<'w, '_> {
    /// Whether its way through a tick depends on what only avian's solver works out.
    #[inline]
    pub fn needs_solver(&self, scene: &BallWorld) -> bool {
        self.center_of_mass.length_squared() > OFF_CENTRE * OFF_CENTRE
            || self.forces.has_local()
            || scene.solids.is_jointed(self.entity)
    }

    /// The ball as it enters a step of `seconds`, unless avian would not move it.
    #[inline]
    pub fn projectile(
        &self,
        flight: &BallFlight,
        scene: &BallWorld,
        seconds: f32,
    ) -> Option<(Projectile<'w>, Motion)> {
        let body = scene
            .bodies
            .get(self.entity)
            .filter(|body| body.kind.is_dynamic() && self.is_games_to_move == (false, false))?;
        let mut motion = Motion { position: body.center, velocity: body.velocity, spin: body.spin };
        let mut projectile = Projectile {
            build: self.parts.build(),
            filter: SolidsFilter::of(self.entity, self.layers)
                .with_margin(self.margin)
                .near(self.tree_place),
            applied: self.forces.acceleration(body.mass),
            gravity_scale: self.gravity_scale.map_or(1.0, |scale| scale.0),
            field: self.gravity.field,
            world: self.gravity.carrier.and_then(|carrier| scene.bodies.get(carrier)),
            launch_direction: flight.launch_direction,
            seam_wake: self.seams.0.map_or(0.0, |wake| wake.coefficient()),
            knuckle: self.seams.1.copied(),
            airway: flight.airway,
        };
        // A kinematic world has changed its velocity already, and gravity hands that on in the step.
        if projectile.world.is_some_and(|world| world.kind.is_kinematic()) {
            motion.velocity +=
                self.gravity.carrier_acceleration * projectile.build.free.linear * seconds;
        }
        if flight.is_launched_by(motion.velocity) {
            projectile.lock_direction(&motion, scene);
            projectile.airway = 0.0;
        }
        (motion.is_usable() && projectile.pull(Vec3::ONE).length_squared().is_finite())
            .then_some((projectile, motion))
    }
}
