//! Ground detection and snapping: sets the height of a grounded capsule by a downward sphere cast.
//!
//! 1. Raise the capsule's lower sphere to step height, and cast it down onto each nearby convex part.
//! 2. Keep the hits that are neither too far above nor too far below the previous ground contact.
//! 3. Take the highest hit that [`step_climbing`](super::step_climbing) accepts as something to stand on. That sets
//!    the capsule's height, whether it lies up a stair, along a slope or down a stair.
//! 4. Reject that hit if it would only roll the capsule around the edge of a cliff.
//!
//! Whatever the capsule still overlaps at that height is a wall, which [`depenetration`](super::depenetration) handles.

use bevy::prelude::*;
use planetwalk_collision::{CastHit, SurfaceHit};
use smallvec::SmallVec;

use super::{
    state::Mover,
    step_climbing::{StepLimits, Support},
    tolerances::{MIN_STAIR_DROP, ROLL_OFF_DROP, SKIN, STEP_TOLERANCE},
};

/// A position at which the capsule stands on ground.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// The capsule's offset when it stands here.
    pub offset: Vec3,
    /// The contact point, with the normal of the surface that is stood on.
    pub ground: SurfaceHit,
    /// The direction from the contact point to the centre of the capsule's lower sphere. On an edge this differs from
    /// the surface's normal.
    pub contact_normal: Vec3,
    /// The value of [`Mover::above_foothold`] when the capsule stands here.
    above_foothold: f32,
    ground_velocity: Vec3,
}

/// A hit of the downward sphere cast that is at an acceptable height.
struct GroundHit {
    hit: CastHit,
    obstacle: usize,
    /// The cast distance, with a tiny bias in favour of the current ground.
    sort_distance: f32,
}

impl Mover<'_, '_> {
    /// Puts the capsule on `footing`, and matches its vertical velocity to the ground's.
    pub(super) fn stand_on(&mut self, footing: Footing) {
        let up = self.body.up;
        self.offset = footing.offset;
        self.ground = Some(footing.ground);
        self.above_foothold = footing.above_foothold;
        self.ground_velocity = footing.ground_velocity;
        self.velocity =
            self.velocity.reject_from_normalized(up) + up * footing.ground_velocity.dot(up);
    }

    /// Finds where the capsule would stand straight above or below `offset`, within `limits`.
    pub(super) fn find_footing(&mut self, offset: Vec3, limits: StepLimits) -> Option<Footing> {
        self.nearby.gather(&self.body, offset);
        self.cast_for_footing(offset, limits, false)
    }

    /// Runs the steps in the module's overview. Unless `is_exhaustive` is set, this saves time by casting no further
    /// down than the highest walkable ground found so far.
    fn cast_for_footing(
        &mut self,
        offset: Vec3,
        limits: StepLimits,
        is_exhaustive: bool,
    ) -> Option<Footing> {
        let (body, up) = (self.body, self.body.up);
        let radius = body.capsule.radius + SKIN;
        // How far the contact can rise or fall without any step: along the steepest walkable slope, and by moving
        // around the sphere where that slope begins.
        let slope_range = body.max_slope_rise(limits.move_length)
            + radius * (1.0 - body.max_slope.cos)
            + STEP_TOLERANCE;
        let step_range = limits.max_up + STEP_TOLERANCE;

        // All heights are measured from the previous ground contact.
        let height_of = |point: Vec3| (point - limits.reference_point).dot(up);
        let center = offset + up * body.capsule.bottom();
        let center_height = height_of(center);
        let start_height = step_range.max(slope_range) + radius;
        let start = center + up * (start_height - center_height);
        let min_height = limits.max_down.map_or(center_height - radius - SKIN, |down| {
            -(down + STEP_TOLERANCE).max(slope_range)
        });
        let full_distance =
            start_height - if limits.max_down.is_some() { min_height } else { min_height + radius };

        let current_ground = self.ground.map(|ground| ground.collider);
        let mut hits: SmallVec<[GroundHit; 16]> = SmallVec::new();
        let mut walkable_distance = f32::INFINITY;
        // Positive padding marks another walker that is beside the capsule, and so isn't ground.
        let candidates = self.nearby.candidates_ground_first().filter(|(_, it)| it.padding <= 0.0);
        for (index, obstacle) in candidates {
            let part = &obstacle.part;
            let max_distance = full_distance.min(walkable_distance + 2.0 * part.noise);
            let Some(hit) = part.cast_sphere(start, radius, -up, max_distance) else {
                continue;
            };
            let is_current = Some(part.collider) == current_ground;
            let can_step = is_current || self.nearby.neighbours()[obstacle.neighbour].is_steppable;
            let max_height = match (body.is_walkable(hit.normal), can_step) {
                (true, true) => step_range.max(slope_range),
                (true, false) => slope_range,
                (false, true) => step_range,
                (false, false) => STEP_TOLERANCE,
            };
            // A hit at distance zero means that the raised sphere starts inside the part, which is too high a step.
            if hit.distance > 0.0
                && (min_height..=max_height).contains(&height_of(hit.point))
                && !self.nearby.may_overlap(part.collider, hit.normal)
            {
                // Where two floors are flush, the bias keeps the capsule on the one that it already stands on.
                let sort_distance = hit.distance - if is_current { part.noise } else { 0.0 };
                hits.push(GroundHit { hit, obstacle: index, sort_distance });
                if !is_exhaustive && body.is_walkable(hit.normal) {
                    walkable_distance = walkable_distance.min(hit.distance);
                }
            }
        }
        hits.sort_unstable_by(|a, b| {
            a.sort_distance.total_cmp(&b.sort_distance).then(a.obstacle.cmp(&b.obstacle))
        });

        let mut footings = hits.iter().filter_map(|&GroundHit { hit, obstacle, .. }| {
            let height = height_of(hit.point);
            let (normal, above_foothold) =
                match self.find_support(&hit, obstacle, step_range - height)? {
                    Support::Foothold(normal) => (normal, 0.0),
                    Support::LowObstacle => (up, (self.above_foothold + height).max(0.0)),
                };
            let drop = center_height - (start_height - hit.distance);
            let contact = self.nearby.contact(obstacle, hit.point, normal, 0.0);
            // Ignore a change of height that is only rounding error, or a capsule at rest would jitter.
            let needs_snap = drop.abs() > self.nearby.obstacle(obstacle).part.noise;
            Some(Footing {
                offset: if needs_snap { offset - up * drop } else { offset },
                ground: contact.surface,
                contact_normal: hit.normal,
                above_foothold,
                ground_velocity: contact.swept_velocity,
            })
        });
        let footing = footings.next()?;

        // The capsule rolls down around an edge only if a lower stair or the far side of a gap will catch it. At the
        // edge of a cliff it becomes airborne instead.
        let is_rolling_off = !body.is_walkable(footing.contact_normal)
            && (footing.offset - offset).dot(up) < -ROLL_OFF_DROP;
        let outward = footing.contact_normal.reject_from_normalized(up);
        let catches_capsule = |next: Footing| {
            (footing.ground.point - next.ground.point).dot(up) > MIN_STAIR_DROP
                || next.contact_normal.dot(outward) < 0.0
        };
        if !is_rolling_off || footings.any(catches_capsule) {
            return Some(footing);
        }
        // If the casts were shortened, they may have missed the lower stair.
        walkable_distance.is_finite().then(|| self.cast_for_footing(offset, limits, true))?
    }
}
