//! The marker of a hull, and its state.

use bevy::prelude::*;
use planetwalk_collision::TrackedPose;

use super::SettledPoses;

/// Keeps water out of the hollow that this entity's colliders form, with those of its descendants: a boat, a submarine
/// or a dry cave.
///
/// A dynamic body displaces water with its whole hull, so it floats however dense its walls are. Walkers, props and
/// balls inside are dry until the rim goes under and the hull starts [`Flooding`]. A closed hull never floods. Gaps of
/// less than about a twentieth of the hull's size count as sealed.
///
/// On a `Sensor`, this keeps the sensor's own volume dry for good. A pool that lies within a hull keeps its water.
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, planetwalk_moves::*};
/// # let hull = Collider::default();
/// let boat = (RigidBody::Dynamic, hull, ColliderDensity(700.0), Watertight);
/// let cave = (Collider::cuboid(20.0, 6.0, 30.0), Sensor, Watertight);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform, Flooding, SettledPoses, TrackedPose)]
#[doc(alias("boat", "ship", "hull", "submarine", "air pocket"))]
pub struct Watertight;

/// How much water a [`Watertight`] hull has taken in. It stays until it is [bailed](Self::bail), or the hull leaves the
/// water.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("swamped", "sinking", "bilge"))]
pub struct Flooding {
    /// The [fraction](Self::fraction) of each compartment, from the largest down. One that is left out is dry.
    pub(super) compartments: Vec<f32>,
}

impl Flooding {
    /// How flooded the largest compartment is: 0 when it is dry, and 1 when the water inside is level with the water
    /// outside, or fills it.
    pub fn fraction(&self) -> f32 {
        self.of(0)
    }

    /// Lowers the flooded fraction of each compartment by `fraction`, as a bucket or a pump does.
    pub fn bail(&mut self, fraction: f32) {
        for flooded in &mut self.compartments {
            *flooded = (*flooded - fraction.max(0.0)).max(0.0);
        }
    }

    pub(super) fn of(&self, compartment: usize) -> f32 {
        self.compartments.get(compartment).filter(|it| **it > 0.0).map_or(0.0, |it| it.min(1.0))
    }
}
