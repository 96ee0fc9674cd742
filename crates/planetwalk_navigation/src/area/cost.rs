//! Regions that change the cost of a path.

use bevy::prelude::*;

use super::shape::NavShape;

/// The range that a region's cost factor is clamped to, and also the product of overlapping regions' factors.
pub(crate) const MIN_COST_FACTOR: f32 = 0.1;
pub(crate) const MAX_COST_FACTOR: f32 = 1000.0;

/// Scales the pathfinding cost of the ground around this entity, so that agents avoid it or prefer it.
///
/// Where several regions overlap, their factors multiply.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_navigation::*};
/// let mud = (NavCost::sphere(3.0, 5.0), Transform::from_xyz(0.0, 30.0, 0.0));
/// let road = NavCost::cuboid(vec3(2.0, 2.0, 40.0), 0.5);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_navigation::area"]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
#[doc(alias("area cost", "navmesh modifier"))]
pub struct NavCost {
    /// The volume in which the factor applies.
    pub shape: NavShape,
    /// One metre inside the region costs as much as this many metres outside, from 0.1 to 1,000.
    pub factor: f32,
}

impl NavCost {
    /// A spherical region of `radius` metres.
    pub fn sphere(radius: f32, factor: f32) -> Self {
        Self { shape: NavShape::Sphere { radius }, factor }
    }

    /// A box-shaped region whose sides are `size` metres long.
    pub fn cuboid(size: Vec3, factor: f32) -> Self {
        Self { shape: NavShape::Cuboid { size }, factor }
    }
}
