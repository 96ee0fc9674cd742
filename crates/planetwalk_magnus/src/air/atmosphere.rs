//! Settings for the world's air and for the atmospheres of planets.

use bevy::prelude::*;
use planetwalk_core::settings::{POSITIVE, ValidRange, slider};

/// The valid air densities, in kg/m³.
pub(crate) const DENSITY_RANGE: ValidRange = 0.0..=20_000.0;
/// The valid wind speeds along each axis, in m/s.
const WIND_RANGE: ValidRange = -10_000.0..=10_000.0;

/// The air density and wind everywhere outside a [`PlanetAtmosphere`]. Apart from its wind, this air is at rest, or
/// moves with the body whose gravity field is dominant there if that field carries bodies along.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// # let mut app = App::new();
/// app.insert_resource(Air { wind: Vec3::X * 4.0, ..default() });
/// ```
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::air"]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Air {
    /// The air's density in kg/m³. Zero is a vacuum. Default: 1.225.
    #[reflect(@DENSITY_RANGE, @slider(5.0, "kg/m³"))]
    pub density: f32,
    /// The wind in m/s, along the world's axes. Default: none.
    #[reflect(@WIND_RANGE, @slider(30.0, "m/s"))]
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

/// A planet's atmosphere. On an entity with a `GravityField`, this component fills the field's region with air that
/// thins with height above the field's surface, and that moves and rotates with the field.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*, planetwalk_magnus::*};
/// let planet = (GravityField::planet(30.0, 9.81), PlanetAtmosphere::default());
/// let moon = (GravityField::planet(8.0, 1.6), PlanetAtmosphere::VACUUM);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_magnus::air"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct PlanetAtmosphere {
    /// The density at the surface in kg/m³. Default: 1.225.
    #[reflect(@DENSITY_RANGE, @slider(5.0, "kg/m³"))]
    pub density: f32,
    /// The height in metres over which the density falls to 37 %. Default: 40.
    #[reflect(@POSITIVE, @slider(200.0, "m"))]
    pub scale_height: f32,
    /// The wind in m/s along the planet's own axes. Only its horizontal part at each point has an effect.
    /// Default: none.
    #[reflect(@WIND_RANGE, @slider(30.0, "m/s"))]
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
