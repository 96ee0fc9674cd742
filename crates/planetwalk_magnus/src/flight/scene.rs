//! Read access to a ball's surroundings: gravity, air and colliders. Simulation and prediction share it.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::{Bodies, Fluids, OneWay, Solids};
use planetwalk_gravity::GravitySampler;

use crate::{
    AirSampler, air::forces::FlightConditions, ball::motion::BallMotion,
    flight::projectile::Projectile,
};

/// The gravity, air, colliders and bodies that a ball flies among.
#[derive(SystemParam)]
pub(crate) struct BallScene<'w, 's> {
    pub gravity: GravitySampler<'w>,
    pub air: AirSampler<'w, 's>,
    pub solids: Solids<'w, 's>,
    pub bodies: Bodies<'w, 's>,
    /// Only predictions read this. A real ball gets the water's force as any other body does.
    pub fluids: Option<Res<'w, Fluids>>,
    pub sensors: Query<'w, 's, (), With<Sensor>>,
    pub one_way_platforms: Query<'w, 's, &'static OneWay>,
}

impl BallScene<'_, '_> {
    /// Samples gravity and air for a flight of `seconds` that begins `start_time` seconds from now. Also updates the
    /// projectile's dominant field and air distance.
    ///
    /// The sample is taken at the middle of the interval. The error is then of second order, and doesn't accumulate
    /// over an orbit.
    #[inline]
    pub fn sample_conditions(
        &self,
        projectile: &mut Projectile,
        motion: &BallMotion,
        start_time: f32,
        seconds: f32,
    ) -> FlightConditions {
        let midpoint = motion.position + motion.velocity * (0.5 * seconds);
        let mut point = projectile.sample_point(midpoint).with_ahead(start_time + 0.5 * seconds);
        point.body = projectile.filter.body;
        let sample = self.gravity.sample(point);
        projectile.dominant_field = sample.field;
        let air = self.air.sample(point.with_layers(LayerMask::ALL));
        let knuckle = projectile.knuckle.map_or(Vec3::ZERO, |knuckle| {
            let distance = motion.velocity.distance(air.velocity) * seconds;
            projectile.air_distance += distance;
            let diameter = 2.0 * projectile.properties.radius;
            knuckle.coefficient((projectile.air_distance - 0.5 * distance) / diameter)
        });
        FlightConditions {
            gravity: projectile.acceleration_without_air(sample.gravity),
            air,
            seam_wake: projectile.seam_wake,
            knuckle,
            launch_direction: projectile.launch_direction,
            is_rolling: false,
        }
    }
}
