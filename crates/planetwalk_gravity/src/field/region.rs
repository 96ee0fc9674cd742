//! The volume in which a gravity field acts.

use std::{fmt, sync::Arc};

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, slider};

/// The volume in which a [`GravityField`](crate::GravityField) acts. Lengths are in metres. The volume is centred on
/// the field's entity, and rotates with that entity.
#[doc(alias = "gravity volume")]
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_gravity::region"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum GravityRegion {
    /// The field acts at any distance.
    Everywhere,
    /// The field acts within a distance of its own shape.
    NearShape {
        /// The distance from the shape at which the region ends, in metres.
        #[reflect(@NON_NEGATIVE, @slider(500.0, "m"))]
        distance: f32,
    },
    /// The field acts inside a sphere.
    Sphere {
        /// The sphere's radius in metres.
        #[reflect(@NON_NEGATIVE, @slider(500.0, "m"))]
        radius: f32,
    },
    /// The field acts inside a box.
    Cuboid {
        /// The full lengths of the box's sides, in metres.
        #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
        size: Vec3,
    },
    /// The field acts inside a cylinder along the local Y axis.
    Cylinder {
        /// The cylinder's radius in metres.
        #[reflect(@NON_NEGATIVE, @slider(500.0, "m"))]
        radius: f32,
        /// The cylinder's full length in metres.
        #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
        height: f32,
    },
    /// The field acts inside the entity's [`CustomRegion`], and is inactive until the entity has one.
    Custom,
}

/// The volume in which a field with [`GravityRegion::Custom`] acts: the union of some collider shapes.
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_gravity::*};
/// // A corridor around a corner.
/// let corridor = (
///     GravityField { region: GravityRegion::Custom, ..GravityField::directional(Vec3::NEG_Y * 9.81) },
///     CustomRegion::new([
///         (Isometry3d::from_xyz(4.0, 0.0, 0.0), Collider::cuboid(10.0, 3.0, 2.0)),
///         (Isometry3d::from_xyz(0.0, 0.0, 4.0), Collider::cuboid(2.0, 3.0, 10.0)),
///     ]),
/// );
/// ```
#[derive(Component, Clone)]
pub struct CustomRegion(pub(crate) Arc<[(Isometry3d, Collider)]>);

impl CustomRegion {
    /// Makes a region from shapes and their poses in the entity's local space. A mesh counts only if it is closed, and
    /// a shape whose pose isn't finite is left out.
    pub fn new(shapes: impl IntoIterator<Item = (Isometry3d, Collider)>) -> Self {
        Self(
            shapes
                .into_iter()
                .filter(|(pose, _)| pose.translation.is_finite() && pose.rotation.is_finite())
                .collect(),
        )
    }
}

impl fmt::Debug for CustomRegion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("CustomRegion").finish_non_exhaustive()
    }
}

impl GravityRegion {
    /// Applies a positive `scale` to the region. Under a non-uniform scale, spheres and circles stay round and take the
    /// largest factor.
    pub(crate) fn scaled(self, scale: Vec3) -> Self {
        let max_scale = scale.max_element();
        match self {
            Self::Everywhere | Self::Custom => self,
            Self::NearShape { distance } => Self::NearShape { distance: distance * max_scale },
            Self::Sphere { radius } => Self::Sphere { radius: radius * max_scale },
            Self::Cuboid { size } => Self::Cuboid { size: size * scale },
            Self::Cylinder { radius, height } => Self::Cylinder {
                radius: radius * scale.xz().max_element(),
                height: height * scale.y,
            },
        }
    }

    /// Whether the region contains a point in its local space. The field's shape is taken to be the origin.
    #[doc(hidden)]
    pub fn contains(self, point: Vec3) -> bool {
        self.depth(point, point.length()) >= 0.0
    }

    /// How far inside the region's boundary a local point is. The result is negative outside the region.
    /// `distance_to_shape` is the point's distance from the field's shape.
    pub(crate) fn depth(self, point: Vec3, distance_to_shape: f32) -> f32 {
        match self {
            Self::Everywhere | Self::Custom => f32::INFINITY,
            Self::NearShape { distance } => distance - distance_to_shape,
            Self::Sphere { radius } => radius - point.length(),
            Self::Cuboid { size } => (0.5 * size - point.abs()).min_element(),
            Self::Cylinder { radius, height } => {
                (radius - point.xz().length()).min(0.5 * height - point.y.abs())
            }
        }
    }

    /// The radius of a sphere around the entity that contains the region. `shape_radius` is the radius of such a sphere
    /// for the field's shape.
    pub(crate) fn bounding_radius(self, shape_radius: f32) -> f32 {
        match self {
            Self::Everywhere | Self::Custom => f32::INFINITY,
            Self::NearShape { distance } => shape_radius + distance,
            Self::Sphere { radius } => radius,
            Self::Cuboid { size } => 0.5 * size.length(),
            Self::Cylinder { radius, height } => ops::hypot(radius, 0.5 * height),
        }
    }
}
