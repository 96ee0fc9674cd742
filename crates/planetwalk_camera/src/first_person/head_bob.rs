//! The waveforms of head bob and sway.
//!
//! Both take the walker's `stride`, a phase that runs from 0 to 2 over two steps. A foot lands at each whole number.

use std::f32::consts::{PI, TAU};

use bevy::{math::FloatPow, prelude::*};

/// The sway repeats after this many seconds, so its clock can wrap around before an `f32` loses precision.
pub(super) const SWAY_PERIOD: f32 = 100.0;

/// The depth of the head bob as a fraction of its amplitude: a parabola that is 0 in mid-step and 1 as a foot lands.
pub(super) fn bob_depth(stride: f32) -> f32 {
    (2.0 * stride.fract() - 1.0).squared()
}

/// The sway's pitch, yaw and roll, each from −1 to 1: a slow drift, plus a rocking from foot to foot that fades in up
/// to walking speed. `clock` is in seconds, and `gait_blend` is 0 at rest and 1 at walking speed.
pub(super) fn sway(clock: f32, stride: f32, gait_blend: f32) -> Vec3 {
    // Each wave has a whole, prime number of cycles per period, so the drift wraps without a jump and looks irregular.
    let wave = |cycles: f32| ops::sin(TAU * cycles * clock / SWAY_PERIOD);
    let rock = ops::sin(PI * stride) * gait_blend.min(1.0);
    Vec3::new(
        0.7 * wave(23.0) + 0.3 * wave(59.0),
        0.5 * wave(17.0) + 0.5 * rock,
        0.3 * wave(31.0) + 0.7 * rock,
    )
}
