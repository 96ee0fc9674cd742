//! Turns a walker's movement input into a direction on the surface that it climbs.

use bevy::prelude::*;
use planetwalk_movement::MovementFrame;

use crate::planned_walker::PlannedWalkerItem;

/// The cosine of the angle (50°) within which an input counts as still held. That allows for adding a key.
const HELD_COSINE: f32 = 0.64;

/// An input that climbs up or down for as long as it is held, whatever it usually means. Without this, a player who
/// walked forward off a roof onto a ladder would climb straight back up.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct ClimbLatch {
    input: Vec2,
    pub is_down: bool,
}

impl ClimbLatch {
    /// Latches the walker's current input.
    pub fn new(walker: &PlannedWalkerItem, is_down: bool) -> Self {
        Self { input: input_direction(walker), is_down }
    }

    pub fn is_held(&self, walker: &PlannedWalkerItem) -> bool {
        self.input.dot(input_direction(walker)) > HELD_COSINE
    }
}

/// The direction of the walker's input, measured so that turning the look doesn't change it.
fn input_direction(walker: &PlannedWalkerItem) -> Vec2 {
    match walker.intent.frame {
        MovementFrame::Look => walker.intent.movement.normalize_or_zero(),
        _ => (walker.state.frame().inverse() * walker.plan.movement()).xz().normalize_or_zero(),
    }
}

/// Maps the walker's movement input onto a wall with this `normal`: x is to the right, and y is upward.
pub(super) fn climb_input(
    walker: &PlannedWalkerItem,
    normal: Vec3,
    up: Vec3,
    latch: Option<ClimbLatch>,
) -> Vec2 {
    let movement = walker.plan.movement();
    if let Some(latch) = latch {
        return Vec2::Y * if latch.is_down { -movement.length() } else { movement.length() };
    }
    if walker.intent.frame == MovementFrame::Look {
        return input_direction(walker) * movement.length();
    }
    let right = up.cross(normal).normalize_or_zero();
    let input = vec2(movement.dot(right), movement.dot(up.cross(right)));
    // Snap mostly vertical input to the vertical. Players never aim squarely at a ladder, and would drift off its side.
    if input.x.abs() < input.y.abs() { Vec2::Y * input.length().copysign(input.y) } else { input }
}
