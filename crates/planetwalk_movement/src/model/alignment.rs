//! Passes the result of slope alignment to the rig.

use std::time::Duration;

use bevy::prelude::*;

use super::owner::StanceSettings;

/// How a model is tilted to the ground. Slope alignment writes this component, and leg IK and locomotion read it.
#[derive(Component, Clone, Debug, Default)]
pub struct GroundAlignment {
    /// The settings that slope alignment probes with, so that leg IK can find the same ground. They are copied in each
    /// frame before legs are posed, and are `None` once slope alignment has been removed from the model.
    pub settings: Option<StanceSettings>,
    /// The model's pitch after the latest update, in radians. Nose up is positive.
    pub pitch: f32,
    /// The tilt to render. It is `None` until the first update.
    pub tilt: Option<InterpolatedTilt>,
}

impl GroundAlignment {
    /// The rotation and translation that are overlaid on the model in this frame, in metres along its owner's axes.
    pub fn rendered_tilt(&self, time: &Time) -> Isometry3d {
        let Some(InterpolatedTilt { previous, current, tick, .. }) = self.tilt else {
            return Isometry3d::IDENTITY;
        };
        let fraction = tick.filter(|tick| !tick.length.is_zero()).map_or(1.0, |tick| {
            time.elapsed().saturating_sub(tick.start).div_duration_f32(tick.length).min(1.0)
        });
        let translation = previous.translation.lerp(current.translation, fraction);
        Isometry3d::new(translation, previous.rotation.slerp(current.rotation, fraction))
    }
}

/// A model's tilt before and after the latest update, in metres along its owner's axes.
#[derive(Clone, Copy, Debug)]
pub struct InterpolatedTilt {
    /// The owner whose axes the tilt is given in.
    pub owner: Entity,
    /// The tilt before the latest update.
    pub previous: Isometry3d,
    /// The tilt after the latest update.
    pub current: Isometry3d,
    /// The time over which to interpolate between the two. It is `None` for a model that is updated in each frame.
    pub tick: Option<TickSpan>,
}

/// The span of time over which the result of one tick is rendered.
#[derive(Clone, Copy, Debug)]
pub struct TickSpan {
    /// The elapsed time that the tick saw.
    pub start: Duration,
    /// The length of the tick.
    pub length: Duration,
}
