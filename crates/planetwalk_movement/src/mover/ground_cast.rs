//! The downward sphere cast that finds a grounded capsule's height. The [`Mover`](super::Mover) and the
//! [fast path](super::fast_path) both use it, which is why they give identical results.

use bevy::prelude::*;
use planetwalk_collision::{CastHit, ConvexPart};

use super::{
    body::MoverBody,
    tolerances::{SKIN, STEP_TOLERANCE, VERTICAL_NORMAL_SINE},
};

/// How far up and down the ground may be in one substep.
#[derive(Clone, Copy)]
pub(super) struct StepLimits {
    /// The previous ground contact, from which step heights are measured.
    pub reference_point: Vec3,
    /// The length of the move in metres. It bounds how far a walkable slope can rise or fall on the way.
    pub move_length: f32,
    /// The highest step to climb, in metres.
    pub max_up: f32,
    /// The furthest to snap down, in metres. With `None`, the capsule leaves any ground that falls away.
    pub max_down: Option<f32>,
}

impl StepLimits {
    /// The limits for a move of `move_length` metres from the ground contact at `reference_point`, which is
    /// `above_foothold` metres above the last surface that had room for a foot.
    #[inline]
    pub fn new(
        body: &MoverBody,
        reference_point: Vec3,
        move_length: f32,
        above_foothold: f32,
        snaps: bool,
    ) -> Self {
        let max_up = (body.max_step_up() - above_foothold).max(0.0);
        Self {
            reference_point,
            move_length,
            max_up,
            max_down: snaps.then_some(body.max_step_down()),
        }
    }
}

/// A cast of the capsule's lower sphere, from step height straight down. All heights are measured from the previous
/// ground contact.
pub(super) struct GroundCast<'b> {
    body: &'b MoverBody,
    offset: Vec3,
    reference_point: Vec3,
    /// The height of the lower sphere's centre with the capsule at `offset`.
    center_height: f32,
    start: Vec3,
    start_height: f32,
    max_distance: f32,
    /// The lowest height at which a hit counts.
    min_height: f32,
    /// How far the contact can rise or fall without a step: the rise of the steepest walkable slope over the move,
    /// plus how far the contact shifts up the sphere's side when the capsule meets that slope.
    slope_range: f32,
    /// How far the contact can rise by a step.
    step_range: f32,
}

impl<'b> GroundCast<'b> {
    /// Prepares the cast for a capsule that is at `offset`.
    #[inline]
    pub fn new(body: &'b MoverBody, offset: Vec3, limits: StepLimits) -> Self {
        let (up, radius) = (body.up, body.capsule.radius + SKIN);
        let slope_range = body.max_slope_rise(limits.move_length)
            + radius * (1.0 - body.max_slope.cos)
            + STEP_TOLERANCE;
        let step_range = limits.max_up + STEP_TOLERANCE;
        let center = offset + up * body.capsule.bottom();
        let center_height = (center - limits.reference_point).dot(up);
        let start_height = step_range.max(slope_range) + radius;
        let min_height = limits.max_down.map_or(center_height - radius - SKIN, |down| {
            -(down + STEP_TOLERANCE).max(slope_range)
        });
        let end_height = if limits.max_down.is_some() { min_height } else { min_height + radius };
        Self {
            body,
            offset,
            reference_point: limits.reference_point,
            center_height,
            start: center + up * (start_height - center_height),
            start_height,
            max_distance: start_height - end_height,
            min_height,
            slope_range,
            step_range,
        }
    }

    /// The height of `point` above the previous ground contact.
    #[inline]
    pub fn height_of(&self, point: Vec3) -> f32 {
        (point - self.reference_point).dot(self.body.up)
    }

    /// How far an obstacle may rise above `point` and still be a step.
    pub fn step_room_above(&self, point: Vec3) -> f32 {
        self.step_range - self.height_of(point)
    }

    /// Casts onto `part`, and returns the hit if it is neither too high nor too low. `found_distance` is the distance
    /// of the nearest hit so far, and the cast stops just past it. `can_step` allows stepping up onto the part.
    #[inline]
    pub fn onto(&self, part: &ConvexPart, found_distance: f32, can_step: bool) -> Option<CastHit> {
        let (body, max_distance) =
            (self.body, self.max_distance.min(found_distance + 2.0 * part.noise));
        let hit =
            part.cast_sphere(self.start, body.capsule.radius + SKIN, -body.up, max_distance)?;
        let max_height = match (body.is_walkable(hit.normal), can_step) {
            (true, true) => self.step_range.max(self.slope_range),
            (true, false) => self.slope_range,
            (false, true) => self.step_range,
            (false, false) => STEP_TOLERANCE,
        };
        // A hit at distance zero means that the raised sphere starts inside the part, which is too high a step.
        (hit.distance > 0.0 && (self.min_height..=max_height).contains(&self.height_of(hit.point)))
            .then_some(hit)
    }

    /// How far the capsule must be lowered to stand on `hit`.
    #[inline]
    pub fn drop_to(&self, hit: &CastHit) -> f32 {
        self.center_height - (self.start_height - hit.distance)
    }

    /// The capsule's offset when it stands on `hit`, which is on `part`.
    #[inline]
    pub fn offset_on(&self, part: &ConvexPart, hit: &CastHit) -> Vec3 {
        let drop = self.drop_to(hit);
        // Ignore a change of height that is only rounding error, or a capsule at rest would jitter.
        if drop.abs() > part.noise { self.offset - self.body.up * drop } else { self.offset }
    }
}

/// The sort key of a hit: the smallest key is the highest ground. The part that the capsule already stands on
/// (`is_current`) gets a tiny bias, so that it wins where two floors are flush.
#[inline]
pub(super) fn sort_distance(part: &ConvexPart, hit: &CastHit, is_current: bool) -> f32 {
    hit.distance - if is_current { part.noise } else { 0.0 }
}

/// Whether a hit with this `normal` is on a level surface or a walkable face. If so, `normal` is the ground's own,
/// and there is no need to probe past an edge for the surface that is stood on.
#[inline]
pub(super) fn is_on_face(body: &MoverBody, part: &ConvexPart, normal: Vec3) -> bool {
    normal.reject_from_normalized(body.up).length() < VERTICAL_NORMAL_SINE
        || (body.is_walkable(normal) && part.is_face_normal(normal))
}
