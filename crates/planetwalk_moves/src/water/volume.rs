//! The settings of a body of water.

use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, ValidRange, slider};

use super::motion::WaterMotion;

/// The valid densities, in kg/m³.
const DENSITY_RANGE: ValidRange = 0.0..=20_000.0;
/// The valid components of a current in m/s, and of a swirl in rad/s.
const CURRENT_RANGE: ValidRange = -1000.0..=1000.0;

/// A body of water with buoyancy: an ocean or a pool. The water moves, rotates and scales with its entity, and needs no
/// collider.
///
/// Dynamic bodies float or sink in it according to their density, and walkers with [`Swim`](crate::Swim) swim in it.
/// The rigid body that the water is nested in does neither.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_moves::*};
/// # let planet = Entity::PLACEHOLDER;
/// let sea = (WaterVolume::ocean(31.5), ChildOf(planet));
/// let river = WaterVolume { current: Vec3::X, ..WaterVolume::pool(vec3(80.0, 3.0, 8.0)) };
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, WaterMotion)]
#[doc(alias("buoyancy", "ocean", "fluid"))]
pub struct WaterVolume {
    /// The shape and size of the water. Default: a pool of one cubic metre.
    pub shape: WaterShape,
    /// The water's density in kg/m³. Default: 1000.
    #[reflect(@DENSITY_RANGE, @slider(3000.0, "kg/m³"))]
    pub density: f32,
    /// A multiplier on the drag on props and balls, where 1 is the drag of real water. Default: 1.
    #[reflect(@NON_NEGATIVE, @slider(10.0, "×"))]
    pub drag: f32,
    /// The current in m/s, along the entity's own axes. In an ocean, only the part along the surface flows.
    /// Default: none.
    #[reflect(@CURRENT_RANGE, @slider(10.0, "m/s"))]
    pub current: Vec3,
    /// A current around the water's centre, as an angular velocity in rad/s about the entity's own axes. Use it for a
    /// current that circles a planet, or for a whirlpool. Default: none.
    #[reflect(@CURRENT_RANGE, @slider(2.0, "rad/s"))]
    pub swirl: Vec3,
}

/// The shape of a [`WaterVolume`], centred on its entity. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum WaterShape {
    /// A sphere of water.
    Ocean {
        /// The radius of the water's surface.
        #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
        radius: f32,
    },
    /// A box of water, whose +Y face is the surface.
    Pool {
        /// The full lengths of the box's sides.
        #[reflect(@NON_NEGATIVE, @slider(100.0, "m"))]
        size: Vec3,
    },
}

impl Default for WaterVolume {
    fn default() -> Self {
        Self::pool(Vec3::ONE)
    }
}

impl WaterVolume {
    /// Fresh water around a planet, with its surface at this radius in metres.
    pub fn ocean(radius: f32) -> Self {
        Self { shape: WaterShape::Ocean { radius }, ..default() }
    }

    /// A box of fresh water with sides of these lengths in metres. The box's +Y face is the surface.
    pub fn pool(size: Vec3) -> Self {
        let shape = WaterShape::Pool { size };
        Self { shape, density: 1000.0, drag: 1.0, current: Vec3::ZERO, swirl: Vec3::ZERO }
    }
}
