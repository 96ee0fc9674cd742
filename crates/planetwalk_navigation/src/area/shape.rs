//! The shapes of areas and of cost regions.

use avian3d::prelude::*;
use bevy::prelude::*;

/// A volume centred on an entity, in that entity's local space.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_navigation::shape"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum NavShape {
    /// A sphere.
    Sphere {
        /// The radius in metres.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// The lengths of the sides in metres.
        size: Vec3,
    },
}

impl NavShape {
    /// Applies an entity's scale. A sphere stays a sphere, and is scaled by the largest component of `scale`.
    pub(crate) fn scaled(self, scale: Vec3) -> Self {
        match self {
            Self::Sphere { radius } => Self::Sphere { radius: radius * scale.abs().max_element() },
            Self::Cuboid { size } => Self::Cuboid { size: size * scale.abs() },
        }
    }

    pub(crate) fn half_size(self) -> Vec3 {
        match self {
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Cuboid { size } => 0.5 * size,
        }
    }

    /// Whether every dimension is finite and above zero.
    pub(crate) fn is_valid(self) -> bool {
        self.half_size().is_finite() && self.half_size().cmpgt(Vec3::ZERO).all()
    }

    /// The distance from a local `point` to the surface: positive inside the shape, and negative outside.
    pub(crate) fn depth(self, point: Vec3) -> f32 {
        match self {
            Self::Sphere { radius } => radius - point.length(),
            Self::Cuboid { size } => {
                let outside = point.abs() - 0.5 * size;
                -outside.max(Vec3::ZERO).length() - outside.max_element().min(0.0)
            }
        }
    }

    /// The axis-aligned bounding box of the shape at `pose`.
    pub(crate) fn bounds(self, pose: Isometry3d) -> ColliderAabb {
        let rotation =
            if matches!(self, Self::Sphere { .. }) { Quat::IDENTITY } else { pose.rotation };
        ColliderAabb::new(
            pose.translation.into(),
            Mat3::from_quat(rotation).abs() * self.half_size(),
        )
    }
}
