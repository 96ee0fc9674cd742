//! Where a field acts.

use std::{fmt, sync::Arc};

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::settings::{NON_NEGATIVE, slider};

/// Where a [`GravityField`](crate::GravityField) acts. Lengths are in metres, and shapes are
/// centred on the entity and turn with it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum GravityRegion {
    /// Without limit.
    Everywhere,
    /// A shell that follows the field's own shape.
    NearShape {
        /// How far from the shape it ends.
        #[reflect(@NON_NEGATIVE, @slider(500.0, "m"))]
        distance: f32,
    },
    /// A ball.
    Sphere {
        /// Its radius.
        #[reflect(@NON_NEGATIVE, @slider(500.0, "m"))]
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// The full lengths of its sides.
        #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
        size: Vec3,
    },
    /// A cylinder along Y.
    Cylinder {
        /// Its radius.
        #[reflect(@NON_NEGATIVE, @slider(500.0, "m"))]
        radius: f32,
        /// Its full length.
        #[reflect(@NON_NEGATIVE, @slider(200.0, "m"))]
        height: f32,
    },
    /// The entity's own [`CustomRegion`]. The field waits until there is one.
    Custom,
}

/// Where a field with [`GravityRegion::Custom`] acts: inside any of some shapes.
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_gravity::*};
/// // A corridor round a corner.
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
    /// Each shape has a pose in the entity's own space. A mesh counts only if it is closed.
    pub fn new(shapes: impl IntoIterator<Item = (Isometry3d, Collider)>) -> Self {
        Self(
            shapes
                .into_iter()
                .filter(|it| it.0.translation.is_finite() && it.0.rotation.is_finite())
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
    /// The region under a positive `scale`. Round things stay round, and take the largest factor.
    pub(crate) fn scaled(self, scale: Vec3) -> Self {
        let round = scale.max_element();
        match self {
            Self::Everywhere | Self::Custom => self,
            Self::NearShape { distance } => Self::NearShape { distance: distance * round },
            Self::Sphere { radius } => Self::Sphere { radius: radius * round },
            Self::Cuboid { size } => Self::Cuboid { size: size * scale },
            Self::Cylinder { radius, height } => Self::Cylinder {
                radius: radius * scale.xz().max_element(),
                height: height * scale.y,
            },
        }
    }

    /// Whether it holds a point in its own space, when it lies round a bare point.
    #[doc(hidden)]
    pub fn holds(self, point: Vec3) -> bool {
        self.depth(point, point.length()) >= 0.0
    }

    /// How far inside the edge a point is that lies `from_shape` from the field's shape.
    pub(crate) fn depth(self, point: Vec3, from_shape: f32) -> f32 {
        match self {
            Self::Everywhere | Self::Custom => f32::INFINITY,
            Self::NearShape { distance } => distance - from_shape,
            Self::Sphere { radius } => radius - point.length(),
            Self::Cuboid { size } => (0.5 * size - point.abs()).min_element(),
            Self::Cylinder { radius, height } => {
                (radius - point.xz().length()).min(0.5 * height - point.y.abs())
            }
        }
    }

    /// The radius of a ball round the entity that holds the region, given one that holds the shape.
    pub(crate) fn extent(self, shape_extent: f32) -> f32 {
        match self {
            Self::Everywhere | Self::Custom => f32::INFINITY,
            Self::NearShape { distance } => shape_extent + distance,
            Self::Sphere { radius } => radius,
            Self::Cuboid { size } => 0.5 * size.length(),
            Self::Cylinder { radius, height } => ops::hypot(radius, 0.5 * height),
        }
    }
}
