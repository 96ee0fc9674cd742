//! The settings of a gravity field.

use std::{fmt, sync::Arc};

use avian3d::prelude::*;
use bevy::{math::FloatPow, prelude::*};
use planetwalk_core::{
    SettingError,
    settings::{NON_NEGATIVE, POSITIVE, repair, slider},
};

use crate::{FieldMotion, GravityRegion};

/// A source of gravity. It moves, turns and scales with its entity, and never pulls the rigid
/// body that it is on or nested in.
///
/// Lengths are in metres, in the entity's own space. A setting out of range is clamped, and
/// any other bad one gets its default, with one warning.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// let planet = GravityField::planet(30.0, 9.81);
/// // A room in which you walk on the ceiling, even on that planet.
/// let room = GravityField {
///     region: GravityRegion::Cuboid { size: Vec3::new(8.0, 4.0, 8.0) },
///     priority: 1,
///     ..GravityField::directional(Vec3::Y * 9.81)
/// };
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, FieldMotion)]
pub struct GravityField {
    /// What the field pulls toward. Default: the entity's origin.
    pub shape: GravityShape,
    /// The pull in m/s². A negative strength pushes away, for the inside of a hollow world.
    /// Default: 9.81.
    #[reflect(@slider(30.0, "m/s²"))]
    pub strength: f32,
    /// How the strength changes with distance. Default: not at all.
    pub falloff: GravityFalloff,
    /// How far the ground lies from the shape: a planet's radius, or the radius of a torus's tube.
    /// It decides which field's surface is nearest. Default: 0.
    #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
    pub surface: f32,
    /// Where the field acts. Default: everywhere.
    pub region: GravityRegion,
    /// The depth inside the region's edge over which the field fades in. Default: 0.
    #[reflect(@NON_NEGATIVE, @slider(50.0, "m"))]
    pub fade: f32,
    /// Fields are taken from the highest priority down. Default: 0.
    pub priority: i32,
    /// What becomes of the gravity beneath this field. Default: it is overridden.
    pub blend: GravityBlend,
    /// Whether the fields that come before it are left out wherever it acts. Default: false.
    pub discards_above: bool,
    /// A body that this field rules stays with it until it is this far outside the region, or
    /// another surface is nearer by this much. Default: 0.25.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "m"))]
    pub hysteresis: f32,
    /// The field acts on members of these collision layers. Default: all.
    pub layers: LayerMask,
    /// Whether what the field rules travels with the rigid body that carries the field: props get
    /// its acceleration, and walkers in the air move in its frame. Of two dynamic bodies that pull
    /// each other, only one of twice the other's mass or more carries. Default: true.
    pub carries: bool,
}

impl Default for GravityField {
    fn default() -> Self {
        Self {
            shape: GravityShape::Point,
            strength: 9.81,
            falloff: GravityFalloff::Constant,
            surface: 0.0,
            region: GravityRegion::Everywhere,
            fade: 0.0,
            priority: 0,
            blend: GravityBlend::Override,
            discards_above: false,
            hysteresis: 0.25,
            layers: LayerMask::ALL,
            carries: true,
        }
    }
}

impl GravityField {
    /// A round planet. Its pull is `surface_gravity` in m/s² up to one and a half radii above the
    /// ground, or 6 m if that is more.
    pub fn planet(radius: f32, surface_gravity: f32) -> Self {
        Self::around(GravityShape::Point, radius, surface_gravity, (1.5 * radius).max(6.0))
    }

    /// A sun, a planet or a moon that things can orbit. Its pull is `surface_gravity` in m/s² at
    /// `radius`, falls with the square of the distance, never ends, and adds to that of others.
    pub fn inverse_square(radius: f32, surface_gravity: f32) -> Self {
        Self {
            strength: surface_gravity,
            falloff: GravityFalloff::InverseSquare { radius },
            surface: radius,
            blend: GravityBlend::Add,
            ..default()
        }
    }

    /// A world whose ground lies `surface` metres from `shape`, and which pulls with `strength`
    /// in m/s² up to `reach` metres above that ground.
    pub fn around(shape: GravityShape, surface: f32, strength: f32, reach: f32) -> Self {
        let region = GravityRegion::NearShape { distance: surface + reach };
        Self { shape, strength, surface, region, ..default() }
    }

    /// The same `acceleration` in m/s² everywhere. Zero makes a weightless zone.
    pub fn directional(acceleration: Vec3) -> Self {
        Self {
            shape: GravityShape::Direction(acceleration.normalize_or(Vec3::NEG_Y)),
            strength: acceleration.length(),
            ..default()
        }
    }

    /// The pull in m/s² at a distance from the shape, whatever the region.
    #[inline]
    pub(crate) fn strength_at(&self, distance: f32) -> f32 {
        match self.falloff {
            GravityFalloff::InverseSquare { radius } if distance > radius => {
                self.strength * (radius / distance).squared()
            }
            GravityFalloff::PointMass { radius } => {
                self.strength * (radius / distance.max(0.01 * radius)).squared()
            }
            _ => self.strength,
        }
    }

    /// Mends the settings that would keep this field from working, and returns what was wrong.
    pub(crate) fn repair(&mut self) -> Vec<SettingError> {
        let mut faults = repair(self);
        let shapeless = match &self.shape {
            GravityShape::Direction(direction) => direction.try_normalize().is_none(),
            GravityShape::Polyline(points) => points.is_empty(),
            _ => false,
        };
        if shapeless {
            faults.push(SettingError::new("shape", "gives no direction to pull in"));
            self.shape = GravityShape::Point;
        }
        faults
    }
}

/// What a [`GravityField`] pulls toward: always the nearest point of the shape.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum GravityShape {
    /// The entity's origin.
    Point,
    /// No place: the pull is along this direction everywhere. Distances are measured from the
    /// plane across it through the entity's origin.
    Direction(Vec3),
    /// A filled circle in the XZ plane.
    Disc {
        /// Its radius in metres.
        #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
        radius: f32,
    },
    /// The outline of a circle in the XZ plane: the core of a torus.
    Ring {
        /// Its radius in metres.
        #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
        radius: f32,
    },
    /// A line through these points: a capsule, a wire or the axis of a drum.
    Polyline(Vec<Vec3>),
    /// The entity's own `Collider` or, if it has none, those below it that are no sensors and move with it.
    /// The field waits until there is one.
    Collider,
    /// The entity's own [`CustomGravity`]. The field waits until there is one.
    Custom,
}

/// How the strength of a [`GravityField`] changes with distance from its shape.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum GravityFalloff {
    /// Full strength at any distance.
    Constant,
    /// Full strength up to `radius`, a quarter at twice that, and so on.
    InverseSquare {
        /// The distance from the shape in metres, usually the planet's radius.
        #[reflect(@POSITIVE, @slider(200.0, "m"))]
        radius: f32,
    },
    /// The same, but it goes on growing within `radius`: four times as strong at half of that, and up to
    /// 10,000 times.
    PointMass {
        /// The distance from the shape in metres at which it has its `strength`.
        #[reflect(@POSITIVE, @slider(200.0, "m"))]
        radius: f32,
    },
}

/// What a [`GravityField`] does to the gravity beneath it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum GravityBlend {
    /// Adds to it. Overriding fields of the same priority count as beneath.
    Add,
    /// Replaces it. Among such fields of one priority, the nearest surface wins.
    Override,
}

/// The shape of a field with [`GravityShape::Custom`].
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// // An endless pillar along Y.
/// let pillar = (
///     GravityField { shape: GravityShape::Custom, ..default() },
///     CustomGravity::new(|point| Vec3::new(-point.x, 0.0, -point.z)),
/// );
/// ```
#[derive(Component, Clone)]
pub struct CustomGravity(pub(crate) Arc<dyn Fn(Vec3) -> Vec3 + Send + Sync>);

impl CustomGravity {
    /// `toward` maps a point to the offset from it to the shape, both in the entity's own space.
    /// The offset's direction is the pull's, and its length is the distance from the shape.
    pub fn new(toward: impl Fn(Vec3) -> Vec3 + Send + Sync + 'static) -> Self {
        Self(Arc::new(toward))
    }
}

impl fmt::Debug for CustomGravity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("CustomGravity").finish_non_exhaustive()
    }
}
