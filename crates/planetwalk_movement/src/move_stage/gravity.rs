//! A walker's gravity, with avian's `GravityScale` applied.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_gravity::{GravitySample, SamplePoint, gravity_factor};

/// The gravity that one walker feels.
#[derive(Clone, Copy)]
pub(crate) struct ScaledGravity {
    /// The acceleration in m/s².
    pub acceleration: Vec3,
    /// The unit direction opposite to the acceleration, or `None` for a weightless walker.
    pub up: Option<Vec3>,
}

/// Multiplies `sample` by `scale`. A negative scale reverses the up vector, and a scale of zero makes the walker
/// weightless.
#[inline]
pub(crate) fn scaled_gravity(
    sample: &GravitySample,
    scale: Option<&GravityScale>,
) -> ScaledGravity {
    let scale = gravity_factor(scale);
    let up = sample.up().filter(|_| scale != 0.0).map(|up| up * scale.signum());
    ScaledGravity { acceleration: sample.gravity * scale, up }
}

/// A request for the gravity that `walker`, whose gravity is now `current`, would feel at `point`.
#[inline]
pub(crate) fn sample_point(
    walker: Entity,
    layers: Option<&CollisionLayers>,
    current: &GravitySample,
    point: Vec3,
) -> SamplePoint {
    let memberships = layers.copied().unwrap_or_default().memberships;
    SamplePoint::at(point).with_layers(memberships).with_body(walker).with_previous(current.field)
}
