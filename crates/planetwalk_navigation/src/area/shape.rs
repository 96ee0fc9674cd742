//! The shapes of areas and of cost regions.

use avian3d::prelude::*;
use bevy::prelude::*;

/// A volume round an entity, in its space.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum NavShape {
    /// A ball.
    Sphere {
        /// In metres.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// Its sides in metres.
        size: Vec3,
    },
}

impl NavShape {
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

    pub(crate) fn is_usable(self) -> bool {
        self.half_size().is_finite() && self.half_size().cmpgt(Vec3::ZERO).all()
    }

    /// How far inside it a point is. Outside that is negative.
    pub(crate) fn depth(self, point: Vec3) -> f32 {
        match self {
            Self::Sphere { radius } => radius - point.length(),
            Self::Cuboid { size } => {
                let beyond = point.abs() - 0.5 * size;
                -beyond.max(Vec3::ZERO).length() - beyond.max_element().min(0.0)
            }
        }
    }

    pub(crate) fn bounds(self, pose: Isometry3d) -> ColliderAabb {
        let turn = if matches!(self, Self::Sphere { .. }) { Quat::IDENTITY } else { pose.rotation };
        ColliderAabb::new(pose.translation.into(), Mat3::from_quat(turn).abs() * self.half_size())
    }
}
