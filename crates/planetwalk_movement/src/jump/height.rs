//! Decides how high a jump goes, by choosing its take-off speed.
//!
//! The speed is `√(2 · gravity · jump_height)`, so a jump is equally high under any strength of gravity.

use bevy::prelude::*;

use super::state::JumpState;

/// A walker counts as weightless under weaker gravity than this, in m/s².
const MIN_JUMP_GRAVITY: f32 = 1e-4;
/// A weightless walker jumps as if under this gravity, in m/s².
const WEIGHTLESS_JUMP_GRAVITY: f32 = 2.0;
/// A jump while running uphill outruns the rising ground by at least this fraction of the take-off speed.
const MIN_UPHILL_CLEARANCE: f32 = 0.5;

/// The upward speed in m/s that takes a walker `jump_height` metres high under `gravity`.
#[inline]
pub(crate) fn take_off_speed(jump_height: f32, gravity: Vec3) -> f32 {
    let strength =
        Some(gravity.length()).filter(|&g| g > MIN_JUMP_GRAVITY).unwrap_or(WEIGHTLESS_JUMP_GRAVITY);
    (2.0 * strength * jump_height).sqrt()
}

/// Starts a jump at `speed`, and returns the walker's new upward speed in m/s.
///
/// `vertical_speed` is the upward speed so far, which a jump never reduces. `slope_rise` is how fast the ground rises
/// under the moving walker.
#[inline]
pub(crate) fn take_off(
    jump: &mut JumpState,
    speed: f32,
    vertical_speed: f32,
    slope_rise: f32,
) -> f32 {
    let external_rise = (vertical_speed - jump.rise_speed).max(0.0);
    // Without the last term, a walker that runs uphill would land again immediately.
    let vertical_speed = vertical_speed.max(speed).max(slope_rise + MIN_UPHILL_CLEARANCE * speed);
    jump.coyote_left = 0.0;
    jump.rise_speed = vertical_speed - external_rise;
    vertical_speed
}
