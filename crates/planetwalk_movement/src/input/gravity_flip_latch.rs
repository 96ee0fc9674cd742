//! The input latch: when gravity flips, a held stick keeps its world direction.
//!
//! Upside down, the walker's right is its old left. Without the latch, a player who held "right" into reversed gravity
//! would walk back out, flip again, and come in again.

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocation};

use crate::{MovementFrame, WalkIntent};

/// Gravity has flipped if the dot product of the old and new up vectors is below this. A 90° change, as when walking
/// onto a wall, is not a flip: there the movement direction rotates with the walker.
const FLIP_COSINE: f32 = -0.1;
/// A flip is over once the dot product of the walker's up vector and its target up vector is above this.
const FLIP_END_COSINE: f32 = 0.999;
/// The cosine of the angle (20°) within which two directions count as the same input.
const SAME_DIRECTION_COSINE: f32 = 0.94;
/// A stick that is nearer than this to its centre has been released.
const RELEASED_STICK: f32 = 0.1;

/// What a walker remembers while its stick is held.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct InputLatch {
    /// The stick's direction when it was last unlatched.
    stick: Vec2,
    /// The world-space direction that the stick gave in the latest tick.
    direction: Vec3,
    /// The up vector that `direction` is perpendicular to.
    up: Vec3,
    phase: LatchPhase,
}

/// Whether the latch overrides the stick.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum LatchPhase {
    /// The stick has its usual meaning.
    Unlatched,
    /// The walker is turning upside down. Movement keeps its world direction, but follows changes in the look's yaw.
    Flipping { look_yaw: f32 },
    /// The flip is over. The walker moves in the direction that is `yaw` radians to the left of its look or, if
    /// movement isn't relative to the look, to the left of its frame's forward axis.
    Latched { yaw: f32 },
}

impl InputLatch {
    /// Updates the latch for this tick, and returns the movement in world space.
    ///
    /// `raw` is the movement that the intent gives without the latch. `frame` is the walker's frame of reference, and
    /// `target_up` is the up vector that the walker is turning to.
    #[inline]
    pub fn update(
        latch: &mut Option<Self>,
        intent: &WalkIntent,
        raw: Vec3,
        frame: Quat,
        look_yaw: f32,
        target_up: Vec3,
    ) -> Vec3 {
        let old = latch.take();
        if matches!(intent.frame, MovementFrame::Toward(_)) || raw.length() < RELEASED_STICK {
            return raw;
        }
        let strength = raw.length();
        let is_look_relative = intent.frame == MovementFrame::Look;
        let look_yaw = if is_look_relative { look_yaw } else { 0.0 };
        let (stick, up) = (intent.movement.normalize_or_zero(), frame * Vec3::Y);
        let fresh = Self { stick, direction: raw / strength, up, phase: LatchPhase::Unlatched };
        let mut current =
            old.filter(|old| old.stick.dot(stick) > SAME_DIRECTION_COSINE).unwrap_or(fresh);

        if current.up.dot(target_up) < FLIP_COSINE
            && !matches!(current.phase, LatchPhase::Flipping { .. })
        {
            current.phase = LatchPhase::Flipping { look_yaw };
        }
        match current.phase {
            LatchPhase::Unlatched => current = fresh,
            LatchPhase::Latched { yaw } => {
                (current.direction, current.up) =
                    (frame * Quat::from_rotation_y(yaw + look_yaw) * Vec3::NEG_Z, up);
            }
            LatchPhase::Flipping { look_yaw: before } => {
                let turned =
                    Quat::from_axis_angle(target_up, look_yaw - before) * current.direction;
                current.direction =
                    turned.reject_from_normalized(target_up).normalize_or(fresh.direction);
                (current.up, current.phase) = (target_up, LatchPhase::Flipping { look_yaw });
                if up.dot(target_up) > FLIP_END_COSINE {
                    let local = frame.inverse() * current.direction;
                    current.phase =
                        LatchPhase::Latched { yaw: ops::atan2(-local.x, -local.z) - look_yaw };
                    // Unlatch if the stick gives the same direction without the latch. That is only safe for
                    // look-relative movement: the look has finished flipping, but a camera may still be rolling over.
                    if is_look_relative
                        && current.direction.dot(fresh.direction) > SAME_DIRECTION_COSINE
                    {
                        current = fresh;
                    }
                }
            }
        }
        latch.insert(current).override_movement(raw, up)
    }

    /// Returns the latched direction at the strength of `raw`, or `raw` itself while unlatched.
    pub fn override_movement(&self, raw: Vec3, up: Vec3) -> Vec3 {
        match self.phase {
            LatchPhase::Unlatched => raw,
            _ => self.direction.reject_from_normalized(up) * raw.length(),
        }
    }
}

impl Relocate for InputLatch {
    fn relocate(&mut self, by: &Relocation) {
        (self.direction, self.up) = (by.direction(self.direction), by.direction(self.up));
    }
}
