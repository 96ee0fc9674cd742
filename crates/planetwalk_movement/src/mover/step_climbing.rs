//! Step climbing: decides whether the capsule may step up onto a stair, a kerb or another low obstacle.
//!
//! There is no separate "up, forward, down" move. The sphere cast in [`ground_snapping`](super::ground_snapping) starts
//! at step height, so it hits a stair's edge from above, and the capsule rolls up over that edge from substep to
//! substep. This module judges each hit of that cast:
//!
//! 1. A walkable face is ground.
//! 2. On an edge or a curved surface, cast a short ray down just behind the hit, to find the normal of the tread.
//! 3. If the contact is too steep to stand on, cast a ray horizontally into the obstacle at step height. If that hits
//!    something steep, the obstacle is too high or leaves no room for a foot, so it is a wall.
//! 4. Otherwise the obstacle is a step. It may have a tread, as a stair does, or none, as with a thin strip, a log or
//!    a ridge.
//!
//! Step height is measured from the last surface that had a tread. So a series of obstacles without treads can't be
//! used as a ladder up a cliff.

use bevy::prelude::*;
use planetwalk_collision::CastHit;

use super::{
    body::slope_rise,
    collider_info::{ColliderInfo, Priority},
    ground_cast::{StepLimits, is_on_face},
    state::Mover,
    tolerances::{
        FLATTER_TREAD_MARGIN, MIN_TREAD_DEPTH, MIN_TREAD_FRACTION, STEP_TOLERANCE,
        TREAD_PROBE_INSET,
    },
};

/// What holds up the capsule at a hit of the downward sphere cast.
pub(super) enum Support {
    /// A walkable surface with this normal, which has room for a foot.
    Foothold(Vec3),
    /// The steep side of a low obstacle without a tread, which the capsule is passing over.
    LowObstacle,
}

impl Mover<'_, '_> {
    /// The step limits for a move of `move_length` metres from the ground contact at `reference_point`.
    pub(super) fn step_limits(&self, reference_point: Vec3, move_length: f32) -> StepLimits {
        StepLimits::new(
            &self.body,
            reference_point,
            move_length,
            self.above_foothold,
            self.snaps_to_ground,
        )
    }

    /// What the capsule would stand on at `hit`, or `None` if the hit is on a wall. The obstacle, given by its index,
    /// may rise `remaining_height` metres above the hit and still be a step.
    pub(super) fn find_support(
        &mut self,
        hit: &CastHit,
        obstacle: usize,
        remaining_height: f32,
    ) -> Option<Support> {
        let (body, up, CastHit { point, normal, .. }) = (self.body, self.body.up, *hit);
        let obstacle = self.nearby.obstacle(obstacle);
        let is_walkable = body.is_walkable(normal);
        if self.nearby.neighbours()[obstacle.neighbour].priority == Priority::Walker {
            // Another walker's head counts as flat ground, although its collider is round.
            return is_walkable.then_some(Support::Foothold(up));
        }
        if is_on_face(&body, &obstacle.part, normal) {
            return is_walkable.then_some(Support::Foothold(normal));
        }

        // The hit is on an edge, a curve or a steep face. Look for a tread just behind it.
        let outward = normal.reject_from_normalized(up);
        let (inward, inset) = (-outward.normalize(), TREAD_PROBE_INSET * body.capsule.radius);
        let walkable_normal = |hit: CastHit| {
            (hit.distance > 0.0 && body.is_walkable(hit.normal)).then_some(hit.normal)
        };
        let rise = body.max_slope_rise(inset) + STEP_TOLERANCE;
        let above_edge = point + inward * inset + up * rise;
        let tread =
            self.nearby.cast_short_ray(above_edge, -up, 2.0 * rise).and_then(walkable_normal);
        if is_walkable {
            let flatter = tread.filter(|tread| (*tread - normal).dot(up) > FLATTER_TREAD_MARGIN);
            return Some(Support::Foothold(flatter.unwrap_or(normal)));
        }

        // The contact is too steep to stand on, so check for room at step height. With no tread in sight, `run` is how
        // far inward the surface would reach step height if it kept its steepness. The ray must go past that point to
        // tell a low obstacle from a steep hillside.
        let remaining_height = remaining_height.max(0.0);
        let run = tread.map_or(remaining_height * normal.dot(up) / outward.length(), |_| 0.0);
        let depth =
            (MIN_TREAD_FRACTION * body.max_step_up()).min(MIN_TREAD_DEPTH).max(run + 2.0 * inset);
        let top = point + up * remaining_height;
        let is_not_walker = |it: &ColliderInfo| it.priority != Priority::Walker;
        let blocker = self.nearby.cast_ray(&body, top, inward, depth, is_not_walker);
        if blocker.is_some_and(|hit| walkable_normal(hit).is_none()) {
            return None;
        }
        // A stair with a bevelled or rounded edge has its tread further in.
        let tread_behind_bevel = || {
            let start = top + inward * (inset + run);
            let hit = self.nearby.cast_ray(&body, start, -up, remaining_height, is_not_walker);
            hit.and_then(walkable_normal)
        };
        Some(tread.or_else(tread_behind_bevel).map_or(Support::LowObstacle, Support::Foothold))
    }
}

/// How far a step lifted the capsule in one substep, in metres: the change of height that neither the old ground's
/// slope nor the new one's explains. `moved` is the actual displacement, and `requested` is the intended one.
#[inline]
pub(super) fn step_lift(
    moved: Vec3,
    requested: Vec3,
    old_normal: Vec3,
    new_normal: Vec3,
    up: Vec3,
) -> f32 {
    let horizontal = moved.reject_from_normalized(up);
    let old_rise = slope_rise(horizontal, old_normal, up);
    let new_rise = slope_rise(horizontal, new_normal, up);
    let rise = (moved - requested).dot(up);
    rise - rise.max(old_rise.min(new_rise)).min(old_rise.max(new_rise))
}
