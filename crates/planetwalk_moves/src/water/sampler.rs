//! Finds the water at a point.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::placement::{PlacedWaters, WaterDepth, Waters};

/// The water at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterSample {
    /// The entity with the [`WaterVolume`](crate::WaterVolume).
    pub water: Entity,
    /// The rigid body that the water is nested in.
    pub body: Option<Entity>,
    /// How far the point is below the open surface, in metres, through any water that lies on this one. The depth is
    /// negative above the surface.
    pub depth: f32,
    /// The unit normal of the water's surface above or below the point.
    pub up: Vec3,
    /// The water's velocity in world space in m/s, including its current.
    pub velocity: Vec3,
    /// The water's density in kg/m³.
    pub density: f32,
}

/// Finds the water at a point, with each [`WaterVolume`](crate::WaterVolume) where the latest tick left it.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_moves::*};
/// fn is_submerged(camera: Single<&GlobalTransform>, waters: WaterSampler) -> bool {
///     waters.sample(camera.translation()).is_some()
/// }
/// ```
#[derive(SystemParam)]
pub struct WaterSampler<'w> {
    placed: Res<'w, PlacedWaters>,
}

impl WaterSampler<'_> {
    /// The water that `point` is in. Where several overlap, this is the one in which the point is deepest. There is
    /// none in the dry inside of a [`Watertight`](crate::Watertight) hull.
    pub fn sample(&self, point: Vec3) -> Option<WaterSample> {
        self.sample_near(point, 0.0)
    }

    /// Like [`sample`](Self::sample), but also finds water whose surface is up to `above` metres below `point`.
    pub fn sample_near(&self, point: Vec3, above: f32) -> Option<WaterSample> {
        let WaterDepth { water, depth, up } = self.placed.current.deepest(point)?;
        (depth >= -above).then(|| WaterSample {
            water: water.entity,
            body: water.body,
            depth,
            up,
            velocity: water.velocity_at(point, up),
            density: water.density,
        })
    }

    /// Takes a snapshot of the water, which later ticks don't change.
    #[doc(hidden)]
    pub fn frozen(&self) -> FrozenWater {
        FrozenWater(self.placed.current.clone())
    }
}

/// A snapshot of the water in one tick, for work that is spread over many ticks, such as baking navigation.
#[derive(Default)]
pub struct FrozenWater(Waters);

impl FrozenWater {
    /// How far `point` is below the surface, in metres. See [`WaterSample::depth`].
    pub fn depth(&self, point: Vec3) -> Option<f32> {
        self.0.deepest(point).map(|found| found.depth)
    }
}
