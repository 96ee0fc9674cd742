//! Relates ticks to frames. What a tick did is drawn over the tick's length that follows it.

use bevy::{ecs::system::SystemParam, prelude::*};

/// Whether the simulation runs on fixed ticks, between which frames fall.
#[derive(Resource)]
pub(crate) struct FixedTicks(pub bool);

#[derive(SystemParam)]
pub(crate) struct Clock<'w> {
    time: Res<'w, Time>,
    fixed: Res<'w, Time<Fixed>>,
    is_fixed: Res<'w, FixedTicks>,
}

impl Clock<'_> {
    /// The length in seconds of this frame, or of this tick.
    pub fn seconds(&self) -> f32 {
        self.time.delta_secs()
    }

    /// In a tick: the time at which `share` of it will have been drawn.
    pub fn when_drawn(&self, share: f32) -> f64 {
        let share = if self.is_fixed.0 { share } else { share - 1.0 };
        self.time.elapsed_secs_f64() + f64::from(share * self.seconds())
    }

    /// In a frame: the time that it shows.
    pub fn now(&self) -> f64 {
        let fixed = self.fixed.elapsed() + self.fixed.overstep();
        if self.is_fixed.0 { fixed } else { self.time.elapsed() }.as_secs_f64()
    }

    /// In a frame: how much of the latest tick it shows.
    #[cfg(feature = "animation")]
    pub fn share(&self) -> f32 {
        if self.is_fixed.0 { self.fixed.overstep_fraction().clamp(0.0, 1.0) } else { 1.0 }
    }
}
