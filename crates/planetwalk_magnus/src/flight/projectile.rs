//! The description of one ball that both simulation and prediction work with.

use bevy::prelude::*;
use planetwalk_collision::{BodyMotion, SolidsFilter};
use planetwalk_gravity::SamplePoint;

use crate::{
    AirSampler, Knuckle,
    air::forces::FlightConditions,
    ball::{motion::BallMotion, properties::BallProperties},
};

/// Everything about a real or predicted ball that decides its flight, apart from its position and velocities.
#[derive(Clone, Copy)]
pub(crate) struct Projectile<'a> {
    pub properties: BallProperties<'a>,
    /// Decides which colliders the ball can hit.
    pub filter: SolidsFilter,
    pub gravity_scale: f32,
    /// The acceleration from the forces that the game applies to the ball, in m/s².
    pub applied_acceleration: Vec3,
    /// The gravity field that was dominant in the latest sample.
    pub dominant_field: Option<Entity>,
    /// The motion of the planet or other body whose gravity field carries the ball along.
    pub carrier: Option<BodyMotion>,
    /// The direction that [`ArcadeLocked`](crate::FlightModel::ArcadeLocked) uses, until the first impact.
    pub launch_direction: Option<Vec3>,
    /// The coefficient of the steady [`SeamWake`](crate::SeamWake) force.
    pub seam_wake: f32,
    pub knuckle: Option<Knuckle>,
    /// The metres flown through the air since the launch. Counted only for a ball with a [`Knuckle`].
    pub air_distance: f32,
}

impl Projectile<'_> {
    /// The ball's acceleration from the local `gravity` and the game's forces, without any from the air.
    pub fn acceleration_without_air(&self, gravity: Vec3) -> Vec3 {
        gravity * self.gravity_scale + self.applied_acceleration
    }

    /// A gravity query at `point`, with this ball's layers, ignored body and dominant field.
    pub fn sample_point(&self, point: Vec3) -> SamplePoint {
        SamplePoint::at(point)
            .with_layers(self.filter.layers.memberships)
            .ignoring(self.filter.ignored)
            .with_previous(self.dominant_field)
    }

    /// Copies the launch direction and seam wake back from a finished tick, in which an impact may have ended them.
    pub fn copy_throw_effects(&mut self, conditions: &FlightConditions) {
        (self.launch_direction, self.seam_wake) =
            (conditions.launch_direction, conditions.seam_wake);
    }

    /// Sets the launch direction to the ball's current direction of travel, relative to its planet.
    pub fn lock_launch_direction(&mut self, motion: &BallMotion, air: &AirSampler) {
        let air = air.sample(motion.position);
        self.launch_direction = (motion.velocity - (air.velocity - air.wind)).try_normalize();
    }
}
