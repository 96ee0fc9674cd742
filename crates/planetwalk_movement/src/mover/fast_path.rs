//! The fast path for the two commonest moves: walking on open ground, and falling through open air.
//!
//! To walk:
//!
//! 1. From the move's end position, cast down onto the parts in the [`Clearance`], with the mover's own [`GroundCast`].
//! 2. Check that the highest hit is on a walkable face, and that the capsule overlaps nothing there.
//!
//! To fall, check only that the capsule overlaps nothing where it ends.
//!
//! Anything else, such as an edge, a wall, a landing or a second substep, makes this path give up, and the
//! [`Mover`](super::Mover) makes the move instead. Where both can make a move, their results are identical.

use bevy::prelude::*;
use planetwalk_collision::{CastHit, ConvexPart, SurfaceHit};

use super::{
    body::MoverBody,
    clearance::Clearance,
    ground_cast::{GroundCast, StepLimits, is_on_face, sort_distance},
    ground_snapping::is_same_contact,
    move_and_slide::velocity_on_ground,
    resize_and_rotate::Reshape,
    step_climbing::step_lift,
    tolerances::{NEGLIGIBLE_SWING, SKIN},
};
use crate::stance::capsule::Capsule;

/// The furthest that turning upright may move the capsule's ends on the fast path, in metres. It must fit within the
/// padding of the clearance's region.
const MAX_SWING: f32 = 2.5 * SKIN;

/// A capsule after a move by the fast path. Its fields mean what the [`Mover`](super::Mover)'s do.
pub(crate) struct FastMove<'c, 'a> {
    body: MoverBody,
    clearance: Clearance<'c, 'a>,
    pub offset: Vec3,
    pub velocity: Vec3,
    /// The velocity that the move achieved, including the vertical speed of following the slope.
    pub achieved: Vec3,
    pub ground: Option<SurfaceHit>,
    pub step_lift: f32,
    /// Whether a [`Reshape`] call needed more than this path can do. The result must be discarded then.
    pub has_given_up: bool,
}

impl<'c, 'a> FastMove<'c, 'a> {
    /// Walks at `velocity` from `old_ground`, where there is room for a foot. Returns `None` if the move needs the
    /// mover. `other_parts` is scratch space.
    #[inline]
    pub fn walk(
        body: MoverBody,
        mut clearance: Clearance<'c, 'a>,
        old_ground: SurfaceHit,
        velocity: Vec3,
        seconds: f32,
        other_parts: &mut Vec<ConvexPart<'a>>,
    ) -> Option<Self> {
        let (up, displacement) = (body.up, velocity * seconds);
        let limits = StepLimits::new(&body, old_ground.point, displacement.length(), 0.0, true);
        let cast = GroundCast::new(&body, displacement, limits);
        let mut highest: Option<(ConvexPart, CastHit)> = None;
        let (mut least_key, mut is_tied) = (f32::INFINITY, false);
        other_parts.clear();
        clearance.for_each_part_above(&body, displacement, f32::NEG_INFINITY, |part, floor| {
            let found_distance = highest.as_ref().map_or(f32::INFINITY, |(_, hit)| hit.distance);
            let Some(hit) = cast.onto(part, found_distance, true) else {
                return other_parts.push(*part);
            };
            let key = sort_distance(part, &hit, part.collider == old_ground.collider);
            if key < least_key {
                (least_key, is_tied, *floor) = (key, false, -cast.drop_to(&hit) - 2.0 * part.noise);
                other_parts.extend(highest.replace((*part, hit)).map(|(lower, _)| lower));
            } else {
                let differs = |(best, best_hit): &(ConvexPart, CastHit)| {
                    (best.collider, best.noise, *best_hit) != (part.collider, part.noise, hit)
                };
                is_tied |= key == least_key && highest.as_ref().is_some_and(differs);
                other_parts.push(*part);
            }
        });
        // The mover breaks a tie by the order of the parts, which is not known here.
        let (part, hit) = highest.as_ref().filter(|(part, hit)| {
            !is_tied && body.is_walkable(hit.normal) && is_on_face(&body, part, hit.normal)
        })?;
        let offset = cast.offset_on(part, hit);
        // A convex part lies wholly below the plane on which the capsule rests, so only other parts can overlap it.
        if other_parts.iter().any(|part| body.overlap_with(part, offset, 0.0).is_some()) {
            return None;
        }

        let new_ground = part.surface_at(hit.point, hit.normal);
        let (ground, new_velocity, step_lift) =
            if offset == Vec3::ZERO && is_same_contact(&new_ground, &old_ground) {
                (old_ground, velocity, 0.0)
            } else {
                let lift = step_lift(offset, displacement, old_ground.normal, hit.normal, up);
                (new_ground, velocity.reject_from_normalized(up), lift)
            };
        let max_speed = velocity.length_squared().max(new_velocity.length_squared()).sqrt();
        Some(Self {
            body,
            clearance,
            offset,
            velocity: new_velocity,
            achieved: velocity_on_ground(new_velocity, max_speed, ground.normal, Vec3::ZERO, up),
            ground: Some(ground),
            step_lift,
            has_given_up: false,
        })
    }

    /// Falls from `velocity`, and gains `half_gravity` before the move and again after it. Returns `None` if the move
    /// needs the mover.
    pub fn fall(
        body: MoverBody,
        mut clearance: Clearance<'c, 'a>,
        velocity: Vec3,
        half_gravity: Vec3,
        seconds: f32,
    ) -> Option<Self> {
        let midway = velocity + half_gravity;
        let (offset, velocity) = (midway * seconds, midway + half_gravity);
        clearance.is_free(&body, offset).then_some(Self {
            body,
            clearance,
            offset,
            velocity,
            achieved: velocity,
            ground: None,
            step_lift: 0.0,
            has_given_up: false,
        })
    }
}

impl Reshape for FastMove<'_, '_> {
    fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    fn try_resize(&mut self, _: Capsule) -> bool {
        self.has_given_up = true;
        false
    }

    #[inline]
    fn try_rotate_to(&mut self, up: Vec3) -> bool {
        let swing = self.body.swing_to(up);
        self.body.up = up;
        self.has_given_up |= swing >= NEGLIGIBLE_SWING
            && (swing > MAX_SWING.min(self.body.max_substep_length())
                || !self.clearance.is_free(&self.body, self.offset));
        true
    }
}
