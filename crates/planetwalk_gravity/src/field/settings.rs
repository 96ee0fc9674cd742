//! The settings of a gravity field.

use std::{fmt, sync::Arc};

use avian3d::prelude::*;
use bevy::{math::FloatPow, prelude::*};
use planetwalk_core::{
    SettingError,
    settings::{NON_NEGATIVE, POSITIVE, repair, slider},
};

use crate::{FieldMotion, GravityRegion};

/// The gravity of a [`GravityField::planet`] ends this many radii above its ground.
const PLANET_RANGE_IN_RADII: f32 = 1.5;
/// The gravity of a small [`GravityField::planet`] still extends this many metres above its ground.
const MIN_PLANET_RANGE: f32 = 6.0;
/// A [`GravityFalloff::PointMass`] stops growing stronger within this fraction of its radius, so that its pull stays
/// finite at the centre.
const MIN_POINT_MASS_DISTANCE_FRACTION: f32 = 0.01;

/// A source of gravity, such as a planet or a gravity zone. The field moves, rotates and scales with its entity. It
/// never pulls its "carrier", which is the rigid body that the field is on or is nested in.
///
/// Where fields overlap, they are blended by [`priority`](Self::priority) and [`blend`](Self::blend). The dominant
/// field at a point is said to "rule" there: see [`GravitySample::field`](crate::GravitySample::field).
///
/// Lengths are in metres, in the entity's local space. A setting that is out of range is clamped, and any other bad
/// setting is reset to its default, with one warning.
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
#[doc(alias("gravity source", "gravity zone", "gravity well", "attractor"))]
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_gravity::field"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[require(Transform, FieldMotion)]
pub struct GravityField {
    /// The shape that the field pulls toward. Default: the entity's origin.
    pub shape: GravityShape,
    /// The acceleration of gravity in m/s². A negative strength pushes away, as for the inside of a hollow planet.
    /// Default: 9.81.
    #[reflect(@slider(30.0, "m/s²"))]
    pub strength: f32,
    /// How the strength changes with distance. Default: constant.
    pub falloff: GravityFalloff,
    /// The distance from the shape to the ground in metres: a planet's radius, or the radius of a torus's tube.
    /// Where fields overlap, this distance decides whose surface is nearest. Default: 0.
    #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
    pub surface: f32,
    /// The volume in which the field acts. Default: everywhere.
    pub region: GravityRegion,
    /// The depth inside the region's boundary, in metres, over which the field fades in. Default: 0.
    #[reflect(@NON_NEGATIVE, @slider(50.0, "m"))]
    pub fade: f32,
    /// Overlapping fields are blended in order, from the highest priority to the lowest. Default: 0.
    pub priority: i32,
    /// Whether this field overrides the gravity of lower priority, or adds to it. Default: it overrides.
    pub blend: GravityBlend,
    /// Whether this field switches off, wherever it acts, the fields that come before it in the blending order, such
    /// as higher-priority fields that add their gravity. Default: false.
    pub discards_above: bool,
    /// A margin in metres that stops a body from flickering between fields. This field stays a body's dominant field
    /// until the body is this far outside the region, or another surface is nearer by this much. Default: 0.25.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "m"))]
    pub hysteresis: f32,
    /// The field acts on members of these collision layers. Default: all.
    pub layers: LayerMask,
    /// Whether bodies travel with the field's rigid body wherever this field is dominant. Props then get that body's
    /// acceleration, and airborne walkers move in its frame of reference. When two dynamic bodies pull each other,
    /// one carries the other only if it has at least twice the mass. Default: true.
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
    /// A spherical planet. Its gravity is `surface_gravity` in m/s² up to one and a half radii above the
    /// ground, or 6 m if that is more.
    pub fn planet(radius: f32, surface_gravity: f32) -> Self {
        let max_height = (PLANET_RANGE_IN_RADII * radius).max(MIN_PLANET_RANGE);
        Self::around(GravityShape::Point, radius, surface_gravity, max_height)
    }

    /// A sun, a planet or a moon that things can orbit. Its gravity is `surface_gravity` in m/s² at `radius`, falls
    /// with the square of the distance, has no maximum range, and adds to the gravity of other fields.
    pub fn inverse_square(radius: f32, surface_gravity: f32) -> Self {
        Self {
            strength: surface_gravity,
            falloff: GravityFalloff::InverseSquare { radius },
            surface: radius,
            blend: GravityBlend::Add,
            ..default()
        }
    }

    /// A planet of any shape, whose ground lies `surface` metres from `shape`, and which pulls with `strength`
    /// in m/s² up to `max_height` metres above that ground.
    pub fn around(shape: GravityShape, surface: f32, strength: f32, max_height: f32) -> Self {
        let region = GravityRegion::NearShape { distance: surface + max_height };
        Self { shape, strength, surface, region, ..default() }
    }

    /// Uniform gravity, with the same `acceleration` in m/s² everywhere. Zero makes a weightless zone.
    pub fn directional(acceleration: Vec3) -> Self {
        Self {
            shape: GravityShape::Direction(acceleration.normalize_or(Vec3::NEG_Y)),
            strength: acceleration.length(),
            ..default()
        }
    }

    /// The field's strength in m/s² at a distance from its shape, ignoring its region and its fade.
    #[inline]
    pub(crate) fn strength_at(&self, distance: f32) -> f32 {
        match self.falloff {
            GravityFalloff::InverseSquare { radius } if distance > radius => {
                self.strength * (radius / distance).squared()
            }
            GravityFalloff::PointMass { radius } => {
                self.strength
                    * (radius / distance.max(MIN_POINT_MASS_DISTANCE_FRACTION * radius)).squared()
            }
            _ => self.strength,
        }
    }

    /// Repairs the settings that would keep this field from working, and returns an error for each.
    pub(crate) fn repair(&mut self) -> Vec<SettingError> {
        let mut errors = repair(self);
        let is_degenerate = match &self.shape {
            GravityShape::Direction(direction) => direction.try_normalize().is_none(),
            GravityShape::Polyline(points) => points.is_empty(),
            _ => false,
        };
        if is_degenerate {
            errors.push(SettingError::new("shape", "gives no direction to pull in"));
            self.shape = GravityShape::Point;
        }
        errors
    }
}

/// The shape of a [`GravityField`]. The field always pulls toward the nearest point of its shape.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_gravity::field"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum GravityShape {
    /// The entity's origin.
    Point,
    /// Directional gravity, which pulls along this direction everywhere. Distances are measured from the plane that is
    /// perpendicular to the direction and passes through the entity's origin.
    Direction(Vec3),
    /// A filled circle in the XZ plane.
    Disc {
        /// The disc's radius in metres.
        #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
        radius: f32,
    },
    /// The outline of a circle in the XZ plane: the core of a torus.
    Ring {
        /// The ring's radius in metres.
        #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
        radius: f32,
    },
    /// A line through these points: a capsule, a wire or the axis of a drum.
    Polyline(Vec<Vec3>),
    /// The entity's own `Collider`. If the entity has none, the shape is made of its descendants' colliders that move
    /// with it and aren't sensors. The field is inactive until there is such a collider.
    Collider,
    /// The function in the entity's [`CustomGravity`]. The field is inactive until the entity has one.
    Custom,
}

/// How the strength of a [`GravityField`] changes with distance from its shape.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_gravity::field"]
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
    /// An inverse square that also keeps growing inside `radius`: four times the strength at half the radius, up to a
    /// limit of 10,000 times.
    PointMass {
        /// The distance from the shape in metres at which the field has its nominal `strength`.
        #[reflect(@POSITIVE, @slider(200.0, "m"))]
        radius: f32,
    },
}

/// How a [`GravityField`] combines with the fields of lower priority, and with avian's `Gravity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_gravity::field"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum GravityBlend {
    /// The field adds to the gravity of lower priority, and to overriding fields of its own priority.
    Add,
    /// The field replaces the gravity of lower priority. Among overriding fields of one priority, the field with the
    /// nearest surface wins.
    Override,
}

/// A function that defines the shape of a field with [`GravityShape::Custom`].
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
    /// Makes a shape from a function that maps a point to the offset from that point to the shape, both in the entity's
    /// local space. The offset's direction is the direction of gravity, and its length is the distance from the shape.
    pub fn new(offset_to_shape: impl Fn(Vec3) -> Vec3 + Send + Sync + 'static) -> Self {
        Self(Arc::new(offset_to_shape))
    }
}

impl fmt::Debug for CustomGravity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("CustomGravity").finish_non_exhaustive()
    }
}
