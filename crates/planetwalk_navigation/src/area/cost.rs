//! Regions that change the cost of a path.

use avian3d::prelude::*;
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
/// // Navigators whose `NavigatorSettings::layers` include the second never enter.
/// let shrine = NavCost { layers: 0b10.into(), ..NavCost::sphere(8.0, f32::INFINITY) };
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
    /// One metre inside the region costs as much as this many metres outside, from 0.1 to 1,000. Infinity forbids
    /// the region: no path enters it, and an agent that is inside leaves by the shortest way.
    pub factor: f32,
    /// The region applies to the navigators that share one of these
    /// [layers](crate::NavigatorSettings::layers). Default: all.
    #[reflect(default = "all_layers")]
    #[cfg_attr(feature = "serde", serde(default = "all_layers"))]
    pub layers: LayerMask,
}

pub(super) fn all_layers() -> LayerMask {
    LayerMask::ALL
}

impl NavCost {
    /// A spherical region of `radius` metres.
    pub fn sphere(radius: f32, factor: f32) -> Self {
        Self { shape: NavShape::Sphere { radius }, factor, layers: LayerMask::ALL }
    }

    /// A box-shaped region whose sides are `size` metres long.
    pub fn cuboid(size: Vec3, factor: f32) -> Self {
        Self { shape: NavShape::Cuboid { size }, factor, layers: LayerMask::ALL }
    }

    /// Splits the region's factor into the one for the nodes' costs, and the one that each search applies for itself.
    pub(crate) fn baked_and_unbaked(&self) -> (f32, Option<(LayerMask, f32)>) {
        let factor = self.factor.clamp(MIN_COST_FACTOR, MAX_COST_FACTOR);
        match (self.factor, self.layers) {
            (f32::INFINITY, layers) => (1.0, Some((layers, f32::INFINITY))),
            (_, layers) if layers == LayerMask::ALL => (factor, None),
            (_, layers) => (1.0, Some((layers, factor))),
        }
    }
}
