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
    ground_cast::{GroundCast, StepLimits, sort_distance},
    state::Mover,
    step_climbing::Support,
    tolerances::{MIN_STAIR_DROP, ROLL_OFF_DROP, SAME_CONTACT_TOLERANCE},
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
    /// How far this contact is above the last surface that had room for a foot, in metres. Zero if there is room
    /// here.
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
        let cast = GroundCast::new(&body, offset, limits);
        let current_ground = self.ground.map(|ground| ground.collider);
        let mut hits: SmallVec<[GroundHit; 16]> = SmallVec::new();
        let mut walkable_distance = f32::INFINITY;
        // Positive padding marks another walker that is beside the capsule, and so isn't ground.
        let candidates = self.nearby.candidates_ground_first().filter(|(_, it)| it.padding <= 0.0);
        for (index, obstacle) in candidates {
            let part = &obstacle.part;
            let is_current = Some(part.collider) == current_ground;
            let can_step = is_current || self.nearby.neighbours()[obstacle.neighbour].is_steppable;
            if let Some(hit) = cast.onto(part, walkable_distance, can_step)
                && !self.nearby.may_overlap(part.collider, hit.normal)
            {
                let sort_distance = sort_distance(part, &hit, is_current);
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
            let height = cast.height_of(hit.point);
            let (normal, above_foothold) =
                match self.find_support(&hit, obstacle, cast.step_room_above(hit.point))? {
                    Support::Foothold(normal) => (normal, 0.0),
                    Support::LowObstacle => (up, (self.above_foothold + height).max(0.0)),
                };
            let contact = self.nearby.contact(obstacle, hit.point, normal, 0.0);
            Some(Footing {
                offset: cast.offset_on(&self.nearby.obstacle(obstacle).part, &hit),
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

/// Whether two ground contacts differ only by rounding.
///
/// A capsule that hasn't moved keeps its old contact then. Each contact is measured from the previous one, so rounding
/// would otherwise keep changing it.
#[inline]
pub(super) fn is_same_contact(new: &SurfaceHit, old: &SurfaceHit) -> bool {
    new.collider == old.collider
        && new.point.abs_diff_eq(old.point, SAME_CONTACT_TOLERANCE)
        && new.normal.abs_diff_eq(old.normal, SAME_CONTACT_TOLERANCE)
}
