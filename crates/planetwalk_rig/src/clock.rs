//! Relates simulation ticks to rendered frames.
//!
//! With a fixed timestep, rendering lags by one tick: a tick's motion is interpolated over the timestep after it has
//! run.

use bevy::{ecs::system::SystemParam, prelude::*};

/// Whether the simulation has a fixed timestep, so that frames fall between ticks.
#[derive(Resource)]
pub(crate) struct FixedTicks(pub bool);

/// A timeline that ticks and frames share, so that a tick can say when one of its events is to be rendered.
#[derive(SystemParam)]
pub(crate) struct Clock<'w> {
    time: Res<'w, Time>,
    fixed: Res<'w, Time<Fixed>>,
    is_fixed: Res<'w, FixedTicks>,
}

impl Clock<'_> {
    /// The length in seconds of the current frame, or of the current tick when called in one.
    pub fn delta_secs(&self) -> f32 {
        self.time.delta_secs()
    }

    /// The time in seconds at which `fraction` of the current tick will have been rendered. Call this in a tick.
    pub fn render_time_at(&self, fraction: f32) -> f64 {
        // Without a fixed timestep there is no interpolation: the current frame renders the end of the tick.
        let fraction = if self.is_fixed.0 { fraction } else { fraction - 1.0 };
        self.time.elapsed_secs_f64() + f64::from(fraction * self.delta_secs())
    }

    /// The time in seconds that the current frame renders. Call this outside ticks.
    pub fn render_time(&self) -> f64 {
        let fixed = self.fixed.elapsed() + self.fixed.overstep();
        if self.is_fixed.0 { fixed } else { self.time.elapsed() }.as_secs_f64()
    }

    /// How far the current frame is through the latest tick, from 0 to 1. Call this outside ticks.
    #[cfg(feature = "animation")]
    pub fn tick_fraction(&self) -> f32 {
        if self.is_fixed.0 { self.fixed.overstep_fraction().clamp(0.0, 1.0) } else { 1.0 }
    }
}
