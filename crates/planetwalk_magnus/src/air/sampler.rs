//! Looks up the density and velocity of the air at a point.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_gravity::{GravitySampler, SamplePoint};

use crate::{Air, CustomWind, PlanetAtmosphere, air::atmosphere::DENSITY_RANGE};

/// An atmosphere stops getting denser this many scale heights below its surface.
const MAX_DEPTH_IN_SCALE_HEIGHTS: f32 = 1.0;
/// An air sample is treated as a vacuum if its density is more than this many times the highest valid density
/// setting. An atmosphere is e times as dense at [`MAX_DEPTH_IN_SCALE_HEIGHTS`] as at its surface, so this factor
/// must exceed e, or the densest valid atmosphere would turn into a vacuum underground.
const MAX_DENSITY_FACTOR: f32 = 3.0;

/// The air at one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AirSample {
    /// The air's density in kg/m³.
    pub density: f32,
    /// The air's world-space velocity in m/s, wind included.
    pub velocity: Vec3,
    /// The part of [`velocity`](Self::velocity) that is wind rather than the motion of the planet, in m/s.
    pub wind: Vec3,
}

/// Samples the air density and wind that a ball feels at a point.
#[derive(SystemParam)]
pub struct AirSampler<'w, 's> {
    air: Res<'w, Air>,
    atmospheres: Query<'w, 's, &'static PlanetAtmosphere>,
    fields: GravitySampler<'w>,
    custom_wind: Option<Res<'w, CustomWind>>,
    time: Option<Res<'w, Time<Physics>>>,
}

impl AirSampler<'_, '_> {
    /// The air at a `Vec3` or a [`SamplePoint`]. Where atmospheres overlap, the one whose gravity field has precedence
    /// is used.
    pub fn sample(&self, point: impl Into<SamplePoint>) -> AirSample {
        let Air { density, wind } = *self.air;
        let point = point.into();
        let mut sample = self.sample_atmosphere(point).unwrap_or_else(|| AirSample {
            density,
            velocity: self.fields.carrier_velocity(point) + wind,
            wind,
        });
        if let (Some(custom_wind), Some(time)) = (&self.custom_wind, &self.time) {
            let wind = custom_wind.at(point.position, time.elapsed_secs() + point.ahead);
            (sample.velocity, sample.wind) = (sample.velocity + wind, sample.wind + wind);
        }
        // An invalid setting is not repaired until the next tick. Until then, treat the air as a vacuum.
        let is_valid = DENSITY_RANGE.contains(&(sample.density / MAX_DENSITY_FACTOR))
            && sample.velocity.is_finite();
        if is_valid { sample } else { AirSample::default() }
    }

    /// The air of the [`PlanetAtmosphere`] that covers `point`, if there is one.
    fn sample_atmosphere(&self, point: SamplePoint) -> Option<AirSample> {
        if self.atmospheres.is_empty() {
            return None;
        }
        self.fields.fields_at(point).find_map(|field| {
            let atmosphere = self.atmospheres.get(field.field).ok()?;
            let wind = field.rotation * atmosphere.wind;
            let wind = wind - field.up * wind.dot(field.up);
            let falloff =
                ops::exp((-field.height / atmosphere.scale_height).min(MAX_DEPTH_IN_SCALE_HEIGHTS));
            let density = atmosphere.density * falloff;
            Some(AirSample { density, velocity: field.velocity + wind, wind })
        })
    }
}
