//! Keeps a held stick's way when up turns over.
//!
//! Upside down, the walker's right is its old left. So a player who held "right" into upward gravity
//! would walk back out, turn over, and come in again.

use bevy::prelude::*;

use crate::{MovementFrame, WalkIntent};

/// Up flips when it turns by more than the angle with this cosine. A right angle, as onto a wall, is no
/// flip: there the way turns along.
const FLIP: f32 = -0.1;
/// A flip is over when up is within the angle with this cosine of its goal.
const UPRIGHT: f32 = 0.999;
/// Two directions within the angle with this cosine, 20°, are the same to a thumb.
const SAME_WAY: f32 = 0.94;
/// A stick that is nearer than this to its centre has been let go.
const LET_GO: f32 = 0.1;

/// What a walker remembers while its stick is held.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct HeldWay {
    /// The stick's direction.
    stick: Vec2,
    /// Where that led in the latest tick, and the up that it was measured across.
    way: Vec3,
    up: Vec3,
    phase: Phase,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Phase {
    /// The stick means what it says.
    Plain,
    /// The way is fixed in the world, but for turns of the look.
    Flipping { look_yaw: f32 },
    /// The way is this yaw from the look, or in the walker's frame if the look doesn't steer.
    Kept { yaw: f32 },
}

/// How a walker stands as its tick begins.
pub(crate) struct Bearing {
    pub frame: Quat,
    pub look_yaw: f32,
    /// The up that it is turning to.
    pub goal: Vec3,
}

impl HeldWay {
    /// Returns the movement in the world. `plain` is what the intent says by itself.
    #[inline]
    pub fn steer(
        held: &mut Option<Self>,
        intent: &WalkIntent,
        plain: Vec3,
        Bearing { frame, look_yaw, goal }: Bearing,
    ) -> Vec3 {
        let old = held.take();
        if matches!(intent.frame, MovementFrame::Toward(_)) || plain.length() < LET_GO {
            return plain;
        }
        let strength = plain.length();
        let by_look = intent.frame == MovementFrame::Look;
        let look_yaw = if by_look { look_yaw } else { 0.0 };
        let (stick, up) = (intent.movement.normalize_or_zero(), frame * Vec3::Y);
        let fresh = Self { stick, way: plain / strength, up, phase: Phase::Plain };
        let mut now = old.filter(|old| old.stick.dot(stick) > SAME_WAY).unwrap_or(fresh);

        if now.up.dot(goal) < FLIP && !matches!(now.phase, Phase::Flipping { .. }) {
            now.phase = Phase::Flipping { look_yaw };
        }
        match now.phase {
            Phase::Plain => now = fresh,
            Phase::Kept { yaw } => {
                (now.way, now.up) =
                    (frame * Quat::from_rotation_y(yaw + look_yaw) * Vec3::NEG_Z, up);
            }
            Phase::Flipping { look_yaw: before } => {
                let turned = Quat::from_axis_angle(goal, look_yaw - before) * now.way;
                now.way = turned.reject_from_normalized(goal).normalize_or(fresh.way);
                (now.up, now.phase) = (goal, Phase::Flipping { look_yaw });
                if up.dot(goal) > UPRIGHT {
                    let local = frame.inverse() * now.way;
                    now.phase = Phase::Kept { yaw: ops::atan2(-local.x, -local.z) - look_yaw };
                    // A camera may still be rolling over, but the look has done so.
                    if by_look && now.way.dot(fresh.way) > SAME_WAY {
                        now = fresh;
                    }
                }
            }
        }
        held.insert(now).replace(plain, up)
    }

    /// The movement in place of `plain`.
    pub fn replace(&self, plain: Vec3, up: Vec3) -> Vec3 {
        match self.phase {
            Phase::Plain => plain,
            _ => self.way.reject_from_normalized(up) * plain.length(),
        }
    }
}
