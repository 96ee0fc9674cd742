//! The capsule that the mover moves, with its step and slope limits.

use bevy::prelude::*;
use planetwalk_collision::{ClosestPoint, ConvexPart};

use super::tolerances::{
    CEILING_COSINE, MAX_STEP_FRACTION, MAX_SUBSTEP_FRACTION, MIN_GROUND_COSINE, ROUNDING_MARGIN,
    SKIN, SLOPE_TOLERANCE,
};
use crate::stance::capsule::Capsule;

/// A character's capsule, where it starts, and what ground it can walk on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MoverBody {
    /// The world position at which the move begins. All other points in the mover are relative to this one.
    pub origin: Vec3,
    /// The capsule's axis, as a unit vector.
    pub up: Vec3,
    pub capsule: Capsule,
    /// A capsule that contains every capsule that the body may change to. Obstacles are gathered for this one.
    pub tallest: Capsule,
    /// The configured height of the highest step to climb, in metres.
    pub step_height: f32,
    /// The configured distance to snap down to ground that falls away, in metres.
    pub snap_distance: f32,
    /// The angle of the steepest slope that the body can stand on.
    pub max_slope: Rot2,
}

impl MoverBody {
    /// Whether the body can stand on ground with this normal.
    pub fn is_walkable(&self, normal: Vec3) -> bool {
        // The right-hand side approximates the cosine of the slope limit plus the tolerance.
        let Rot2 { cos, sin } = self.max_slope;
        normal.dot(self.up) >= cos - SLOPE_TOLERANCE * (sin + 0.5 * SLOPE_TOLERANCE)
    }

    /// Whether a surface with this normal is overhead, rather than a wall.
    pub fn is_ceiling(&self, normal: Vec3) -> bool {
        normal.dot(self.up) < CEILING_COSINE
    }

    /// The highest step that the body climbs at its current height, in metres.
    pub fn max_step_up(&self) -> f32 {
        self.step_height.min(MAX_STEP_FRACTION * self.capsule.height)
    }

    /// The furthest that the body snaps down at its current height, in metres.
    pub(super) fn max_step_down(&self) -> f32 {
        self.snap_distance.min(MAX_STEP_FRACTION * self.capsule.height)
    }

    /// The furthest that the body may move in one substep without a risk of tunnelling, in metres.
    pub(super) fn max_substep_length(&self) -> f32 {
        MAX_SUBSTEP_FRACTION * self.capsule.radius
    }

    /// How far the steepest walkable slope rises over the horizontal distance `run`.
    pub(super) fn max_slope_rise(&self, run: f32) -> f32 {
        run * self.max_slope.sin / self.max_slope.cos
    }

    /// How far above and below the capsule the search for ground can extend, in metres.
    pub(super) fn ground_search_range(&self) -> f32 {
        let step =
            self.step_height.max(self.snap_distance).min(MAX_STEP_FRACTION * self.tallest.height);
        step.max(self.max_slope_rise(self.max_substep_length()))
    }

    /// The closest point on `part` and the penetration depth, if the capsule at `offset` overlaps that part by more than
    /// rounding error. The capsule's radius counts as larger by the skin and by `padding`.
    #[inline]
    pub(super) fn overlap_with(
        &self,
        part: &ConvexPart,
        offset: Vec3,
        padding: f32,
    ) -> Option<(ClosestPoint, f32)> {
        let (bottom, top) = (self.capsule.bottom(), self.capsule.top());
        let (core_start, core) = (offset + self.up * bottom, self.up * (top - bottom));
        let (clearance, min_depth) =
            (self.capsule.radius + SKIN + padding, ROUNDING_MARGIN * part.noise);
        // A cheap bound rejects most parts before the exact closest point is needed.
        if clearance - part.least_distance_to_segment(core_start, core) <= min_depth {
            return None;
        }
        let closest = self.closest_point(part, offset);
        Some((closest, clearance - closest.distance)).filter(|(_, depth)| *depth > min_depth)
    }

    /// How far the capsule's ends move when its axis turns to `up`, in metres.
    #[inline]
    pub(super) fn swing_to(&self, up: Vec3) -> f32 {
        self.up.distance(up) * self.capsule.bottom().abs().max(self.capsule.top().abs())
    }

    /// The point on `part` that is closest to the capsule's core, with the capsule at `offset`.
    pub fn closest_point(&self, part: &ConvexPart, offset: Vec3) -> ClosestPoint {
        let (bottom, top) = (self.capsule.bottom(), self.capsule.top());
        part.nearest_to_segment(offset + self.up * bottom, self.up, top - bottom)
    }
}

/// How far ground with this `normal` rises along a `horizontal` displacement. Given a horizontal velocity, the result
/// is the vertical speed that follows the ground.
pub(crate) fn slope_rise(horizontal: Vec3, normal: Vec3, up: Vec3) -> f32 {
    -horizontal.dot(normal) / normal.dot(up).max(MIN_GROUND_COSINE)
}
