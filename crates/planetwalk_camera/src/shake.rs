//! Jolts that the rig springs back from.

use std::{f32::consts::E, time::Duration};

use bevy::prelude::*;
use planetwalk_core::math::settle;

/// Shakes a [`BodyCam`](crate::BodyCam).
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

    /// Advances to `now`, and returns the turn and the shift.
    pub(crate) fn advance(&mut self, peak_time: f32, elapsed: f32, now: Duration) -> (Vec3, Vec3) {
        let smoothing = 2.0 * peak_time;
        for spring in [&mut self.turn, &mut self.shift] {
            *spring = settle(spring.0, spring.1, smoothing, elapsed);
        }
        for kick in self.waiting.drain(..) {
            let age = kick.at.map_or(0.0, |at| now.saturating_sub(at).as_secs_f32());
            for (spring, peak) in [(&mut self.turn, kick.turn), (&mut self.shift, kick.shift)] {
                let (offset, velocity) = settle(Vec3::ZERO, peak * (E / peak_time), smoothing, age);
                *spring = (spring.0 + offset, spring.1 + velocity);
            }
        }
        (self.turn.0, self.shift.0)
    }
}
