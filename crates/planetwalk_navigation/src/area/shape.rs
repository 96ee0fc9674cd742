//! The shapes of areas and of cost regions.

use avian3d::prelude::*;
use bevy::prelude::*;

/// A volume in an entity's local space.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_navigation::shape"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum NavShape {
    /// A sphere around the entity.
    Sphere {
        /// The radius in metres.
        radius: f32,
    },
    /// A box around the entity.
    Cuboid {
        /// The lengths of the sides in metres.
        size: Vec3,
    },
    /// A box between two corners.
    Bounds {
        /// The corner with the lowest coordinates, in metres.
        min: Vec3,
        /// The corner with the highest coordinates, in metres.
        max: Vec3,
    },
    /// The box around the colliders of the entity and its descendants. Only a [`NavArea`](crate::NavArea) can have
    /// this shape.
    Fitted,
}

impl NavShape {
    /// Applies an entity's scale. A sphere stays a sphere, and is scaled by the largest component of `scale`.
    pub(crate) fn scaled(self, scale: Vec3) -> Self {
        match self {
            Self::Sphere { radius } => Self::Sphere { radius: radius * scale.abs().max_element() },
            Self::Cuboid { size } => Self::Cuboid { size: size * scale.abs() },
            Self::Bounds { min, max } => Self::Bounds {
                min: (min * scale).min(max * scale),
                max: (min * scale).max(max * scale),
            },
            Self::Fitted => self,
        }
    }

    fn center(self) -> Vec3 {
        if let Self::Bounds { min, max } = self { min.midpoint(max) } else { Vec3::ZERO }
    }

    pub(crate) fn half_size(self) -> Vec3 {
        match self {
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Cuboid { size } => 0.5 * size,
            Self::Bounds { min, max } => 0.5 * (max - min),
            Self::Fitted => Vec3::ZERO,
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
            _ => {
                let outside = (point - self.center()).abs() - self.half_size();
                -outside.max(Vec3::ZERO).length() - outside.max_element().min(0.0)
            }
        }
    }

    /// The axis-aligned bounding box of the shape at `pose`.
    pub(crate) fn bounds(self, pose: Isometry3d) -> ColliderAabb {
        let rotation =
            if matches!(self, Self::Sphere { .. }) { Quat::IDENTITY } else { pose.rotation };
        ColliderAabb::new(pose * self.center(), Mat3::from_quat(rotation).abs() * self.half_size())
    }
}
