//! What a ball remembers between ticks, and what it publishes.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::SolidsFilter;
use planetwalk_gravity::LocalGravity;

use crate::{
    body::Parts,
    handover::Change,
    integrate::Motion,
    sweep::{Flier, Scene},
};

/// A change of velocity between two ticks of more than this, in m/s, is a new launch.
const RELAUNCH_SPEED: f32 = 1.0;

/// How a ball's flight is going. Writing to it has no effect.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BallFlight {
    /// The seconds that it has been awake since its launch, or since the game last changed its
    /// velocity in the air.
    pub time: f32,
    /// How often it has bounced since then.
    pub impacts: u32,
    /// Whether it rolls or lies on something.
    pub rolling: bool,
    /// The acceleration from drag, in m/s².
    pub drag: Vec3,
    /// The acceleration from spin, in m/s².
    pub lift: Vec3,
    pub(crate) launch_direction: Option<Vec3>,
    /// The velocity that the last tick should have left it with.
    expected_velocity: Option<Vec3>,
}

/// All that decides how a ball in the world flies.
#[derive(QueryData)]
pub(crate) struct Subject {
    pub entity: Entity,
    parts: Parts,
    pub gravity: &'static LocalGravity,
    gravity_scale: Option<&'static GravityScale>,
    layers: Option<&'static CollisionLayers>,
    pub is_sleeping: Has<Sleeping>,
    pub is_ghost: (Has<Sensor>, Has<ColliderDisabled>),
}

impl<'w> SubjectItem<'w, '_> {
    /// The ball as it enters a step of `seconds`, unless avian would not move it.
    pub fn flier(
        &self,
        flight: &BallFlight,
        scene: &Scene,
        seconds: f32,
    ) -> Option<(Flier<'w>, Motion)> {
        let body = scene.bodies.get(self.entity).filter(|body| body.kind.is_dynamic())?;
        let mut motion = Motion { position: body.center, velocity: body.velocity, spin: body.spin };
        let mut flier = Flier {
            build: self.parts.build(),
            filter: SolidsFilter::of(self.entity, self.layers),
            gravity_scale: self.gravity_scale.map_or(1.0, |scale| scale.0),
            field: self.gravity.field,
            world: self.gravity.carrier.and_then(|carrier| scene.bodies.get(carrier)),
            launch_direction: flight.launch_direction,
        };
        // A kinematic world has changed its velocity already, and gravity hands that on in the step.
        if flier.world.is_some_and(|world| world.kind.is_kinematic()) {
            motion.velocity += self.gravity.carrier_acceleration * seconds;
        }
        if flight.is_launched_by(motion.velocity) {
            flier.lock_direction(&motion, scene);
        }
        (motion.is_usable() && flier.gravity_scale.is_finite()).then_some((flier, motion))
    }
}

impl BallFlight {
    pub(crate) fn begin(&mut self, flier: &Flier, start: &Motion) {
        if self.is_launched_by(start.velocity) {
            *self = Self { launch_direction: flier.launch_direction, ..default() };
        }
    }

    pub(crate) fn end(&mut self, start: &Motion, change: &Change, seconds: f32) {
        self.time += seconds;
        self.expected_velocity = Some(start.velocity + change.before + change.after);
    }

    fn is_launched_by(&self, velocity: Vec3) -> bool {
        self.expected_velocity.is_none_or(|expected| expected.distance(velocity) > RELAUNCH_SPEED)
    }
}
