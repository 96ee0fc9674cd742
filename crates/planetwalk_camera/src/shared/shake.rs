//! Jolts that the rig springs back from.

use std::{f32::consts::E, time::Duration};

use bevy::prelude::*;
use planetwalk_core::math::damped_spring;

/// The seconds that a shake takes to reach its peak, unless a body camera says otherwise.
pub(crate) const USUAL_PEAK_TIME: f32 = 0.07;

/// Shakes a [`BodyCam`](crate::BodyCam) or a [`ChaseCam`](crate::ChaseCam).
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// fn fire(mut shake: Single<&mut CameraShake>) {
///     shake.kick(Vec3::X * 0.03, Vec3::Z * 0.02);
/// }
/// ```
#[derive(Component, Clone, Debug, Default)]
pub struct CameraShake {
    /// Offset and velocity.
    turn: (Vec3, Vec3),
    shift: (Vec3, Vec3),
    waiting: Vec<Kick>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Kick {
    pub turn: Vec3,
    pub shift: Vec3,
    /// A landing happens between two frames, and starts from its own time at any frame rate.
    pub at: Option<Duration>,
}

impl CameraShake {
    /// Jolts the camera so that it peaks at `turn` radians about its own axes and `shift` metres
    /// along them: +X is right, +Y is up and +Z is backward. Kicks add up.
    pub fn kick(&mut self, turn: Vec3, shift: Vec3) {
        self.add(Kick { turn, shift, at: None });
    }

    pub(crate) fn add(&mut self, kick: Kick) {
        if (kick.turn.length_squared() + kick.shift.length_squared()).is_finite() {
            self.waiting.push(kick);
        }
    }

    /// The turn and the shift, times `share`.
    pub(crate) fn scaled(&self, share: f32) -> (Vec3, Vec3) {
        (self.turn.0 * share, self.shift.0 * share)
    }

    pub(crate) fn advance(&mut self, peak_time: f32, elapsed: f32, now: Duration) {
        let smoothing = 2.0 * peak_time;
        for spring in [&mut self.turn, &mut self.shift] {
            *spring = damped_spring(spring.0, spring.1, smoothing, elapsed);
        }
        for kick in self.waiting.drain(..) {
            let age = kick.at.map_or(0.0, |at| now.saturating_sub(at).as_secs_f32());
            for (spring, peak) in [(&mut self.turn, kick.turn), (&mut self.shift, kick.shift)] {
                let (offset, velocity) =
                    damped_spring(Vec3::ZERO, peak * (E / peak_time), smoothing, age);
                *spring = (spring.0 + offset, spring.1 + velocity);
            }
        }
    }
}
