//! Camera shake: each kick is an impulse on two critically damped springs, one for rotation and one for translation.

use std::{f32::consts::E, time::Duration};

use bevy::prelude::*;

use super::spring::Spring;

/// The seconds that a shake takes to reach its peak, unless `BodyCam::shake_time` sets another time.
pub(crate) const DEFAULT_PEAK_TIME: f32 = 0.07;

/// Camera shake for a [`BodyCam`](crate::BodyCam) or a [`ChaseCam`](crate::ChaseCam), such as recoil or an explosion.
/// Both cameras add this component themselves.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// fn fire(mut shake: Single<&mut CameraShake>) {
///     shake.kick(Vec3::X * 0.03, Vec3::Z * 0.02);
/// }
/// ```
#[derive(Component, Clone, Debug, Default)]
#[doc(alias = "camera shake", alias = "screen shake", alias = "recoil")]
pub struct CameraShake {
    /// The shake's rotation about the camera's own axes, as an axis scaled by radians.
    rotation: Spring<Vec3>,
    /// The shake's translation along the camera's own axes, in metres.
    translation: Spring<Vec3>,
    /// The kicks that have been added since the springs were last advanced.
    pending: Vec<Kick>,
}

/// One impulse of camera shake, given by the displacement at which it peaks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kick {
    pub rotation: Vec3,
    pub translation: Vec3,
    /// The game time at which the kick happened, or `None` to start it in the next update. A landing happens in a
    /// physics tick between two frames, and starting its shake from that time makes it the same at any frame rate.
    pub start_time: Option<Duration>,
}

impl CameraShake {
    /// Jolts the camera, which then springs back. The jolt peaks at `rotation` radians about the camera's own axes
    /// and `translation` metres along them: +X is right, +Y is up and +Z is backward. Kicks add up.
    pub fn kick(&mut self, rotation: Vec3, translation: Vec3) {
        self.add(Kick { rotation, translation, start_time: None });
    }

    /// Queues a kick. A kick that isn't finite is dropped, because the springs would never recover from it.
    pub(crate) fn add(&mut self, kick: Kick) {
        if (kick.rotation.length_squared() + kick.translation.length_squared()).is_finite() {
            self.pending.push(kick);
        }
    }

    /// The shake's current rotation, as a scaled axis, and its current translation, both multiplied by `scale`.
    pub(crate) fn scaled(&self, scale: f32) -> (Vec3, Vec3) {
        (self.rotation.offset * scale, self.translation.offset * scale)
    }

    /// Lets the springs relax for `delta_secs`, and then adds the pending kicks. `now` is the game time.
    pub(crate) fn advance(&mut self, peak_time: f32, delta_secs: f32, now: Duration) {
        // With this smoothing time, a spring that starts from rest with velocity `v` peaks after `peak_time`, at an
        // offset of `v * peak_time / e`.
        let smoothing_time = 2.0 * peak_time;
        self.rotation.advance(smoothing_time, delta_secs);
        self.translation.advance(smoothing_time, delta_secs);
        for kick in self.pending.drain(..) {
            let age = kick.start_time.map_or(0.0, |start| now.saturating_sub(start).as_secs_f32());
            for (spring, peak) in
                [(&mut self.rotation, kick.rotation), (&mut self.translation, kick.translation)]
            {
                let mut response = Spring { offset: Vec3::ZERO, velocity: peak * (E / peak_time) };
                response.advance(smoothing_time, age);
                spring.offset += response.offset;
                spring.velocity += response.velocity;
            }
        }
    }
}
