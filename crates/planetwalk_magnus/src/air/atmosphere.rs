//! The air that balls fly through.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_core::settings::{POSITIVE, ValidRange, slider};
use planetwalk_gravity::{GravitySampler, SamplePoint};

use crate::CustomWind;

const DENSITY: ValidRange = 0.0..=20_000.0;
const WIND: ValidRange = -10_000.0..=10_000.0;

/// The air everywhere outside a [`PlanetAtmosphere`]. It is at rest in the world, but for its wind.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// # let mut app = App::new();
/// app.insert_resource(Air { wind: Vec3::X * 4.0, ..default() });
/// ```
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Air {
    /// Its density in kg/m³. Zero is a vacuum. Default: 1.225.
    #[reflect(@DENSITY, @slider(5.0, "kg/m³"))]
    pub density: f32,
    /// The wind in m/s, along the world's axes. Default: none.
    #[reflect(@WIND, @slider(30.0, "m/s"))]
    pub wind: Vec3,
}

impl Air {
    /// No air at all, for the space between planets.
    pub const VACUUM: Self = Self { density: 0.0, wind: Vec3::ZERO };
}

impl Default for Air {
    fn default() -> Self {
        Self { density: 1.225, wind: Vec3::ZERO }
    }
}

/// Put beside a `GravityField`, this fills the field's region with air that thins with height above
/// the field's surface, and that travels and turns with the field.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*, planetwalk_magnus::*};
/// let planet = (GravityField::planet(30.0, 9.81), PlanetAtmosphere::default());
/// let moon = (GravityField::planet(8.0, 1.6), PlanetAtmosphere::VACUUM);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct PlanetAtmosphere {
    /// The density at the surface in kg/m³. Default: 1.225.
    #[reflect(@DENSITY, @slider(5.0, "kg/m³"))]
    pub density: f32,
    /// The height in metres over which the density falls to 37 %. Default: 40.
    #[reflect(@POSITIVE, @slider(200.0, "m"))]
    pub scale_height: f32,
    /// The wind in m/s along the planet's own axes, of which the part along the ground blows.
    /// Default: none.
    #[reflect(@WIND, @slider(30.0, "m/s"))]
    pub wind: Vec3,
}

impl PlanetAtmosphere {
    /// An airless world, whatever the [`Air`] outside it.
    pub const VACUUM: Self = Self { density: 0.0, scale_height: 40.0, wind: Vec3::ZERO };
}

impl Default for PlanetAtmosphere {
    fn default() -> Self {
        Self { density: 1.225, ..Self::VACUUM }
    }
}

/// The air at one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AirSample {
    /// Its density in kg/m³.
    pub density: f32,
    /// Its velocity in the world in m/s, wind included.
    pub velocity: Vec3,
    /// The part of that which is wind, in m/s, rather than the motion of its planet.
    pub wind: Vec3,
}

/// Samples the air as balls feel it.
#[derive(SystemParam)]
pub struct AirSampler<'w, 's> {
    air: Res<'w, Air>,
    atmospheres: Query<'w, 's, &'static PlanetAtmosphere>,
    fields: GravitySampler<'w>,
    custom: (Option<Res<'w, CustomWind>>, Option<Res<'w, Time<Physics>>>),
}

impl AirSampler<'_, '_> {
    /// The air at a `Vec3` or a [`SamplePoint`]. Where atmospheres overlap, that of the field
    /// with precedence counts.
    pub fn sample(&self, point: impl Into<SamplePoint>) -> AirSample {
        let Air { density, wind } = *self.air;
        let asked = point.into();
        let mut sample = self.in_atmosphere(asked).unwrap_or_else(|| AirSample {
            density,
            velocity: self.fields.carrier_velocity(asked) + wind,
            wind,
        });
        if let (Some(custom), Some(clock)) = &self.custom {
            let wind = custom.at(asked.position, clock.elapsed_secs() + asked.ahead);
            (sample.velocity, sample.wind) = (sample.velocity + wind, sample.wind + wind);
        }
        // A bad setting is repaired only in the next tick.
        let is_usable = DENSITY.contains(&(sample.density / 3.0)) && sample.velocity.is_finite();
        if is_usable { sample } else { AirSample::default() }
    }

    fn in_atmosphere(&self, asked: SamplePoint) -> Option<AirSample> {
        if self.atmospheres.is_empty() {
            return None;
        }
        self.fields.fields_at(asked).find_map(|field| {
            let atmosphere = self.atmospheres.get(field.field).ok()?;
            let wind = field.rotation * atmosphere.wind;
            let wind = wind - field.up * wind.dot(field.up);
            // Deep under the surface it stops growing.
            let thinning = ops::exp((-field.height / atmosphere.scale_height).min(1.0));
            let density = atmosphere.density * thinning;
            Some(AirSample { density, velocity: field.velocity + wind, wind })
        })
    }
}
