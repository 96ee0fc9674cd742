//! The fast path for the commonest move: walking over one collider, with nothing else within reach.
//!
//! 1. From the move's end position, cast down onto the collider's convex parts, with the mover's own [`GroundCast`].
//! 2. Check that the highest hit is on a walkable face, and that the capsule overlaps nothing there.
//!
//! Anything else, such as an edge, a step, a wall or a second substep, makes this path give up, and the
//! [`Mover`](super::Mover) makes the move instead. Where both can make a move, their results are identical.

use bevy::prelude::*;
use planetwalk_collision::{
    CacheAccess, ConvexPart, QueryRegion, Solid, SurfaceHit, TriangleCache,
};

use super::{
    body::MoverBody,
    ground_cast::{GroundCast, StepLimits, is_on_face, sort_distance},
    ground_snapping::is_same_contact,
    move_and_slide::velocity_on_ground,
    nearby_geometry::{expected_distance, gather_region},
    resize_and_rotate::Reshape,
    step_climbing::step_lift,
    tolerances::{NEGLIGIBLE_SWING, SKIN},
};
use crate::stance::capsule::Capsule;

/// The furthest that turning upright may move the capsule's ends on this fast path, in metres. The search for nearby
/// parts reaches this much further, so it must fit within the padding that [`expected_distance`] adds.
const MAX_SWING: f32 = 2.5 * SKIN;

/// A capsule that walks on open ground. Its fields mean what the [`Mover`](super::Mover)'s do.
pub(crate) struct OpenGround<'p, 'a> {
    body: MoverBody,
    /// The parts of the ground that the capsule can touch where it ends.
    parts: &'p [ConvexPart<'a>],
    pub offset: Vec3,
    pub velocity: Vec3,
    /// The velocity that the move achieved, including the vertical speed of following the slope.
    pub achieved: Vec3,
    pub ground: SurfaceHit,
    pub step_lift: f32,
    /// Whether a [`Reshape`] call needed more than this path can do. The result must be discarded then.
    pub has_given_up: bool,
}

impl<'p, 'a> OpenGround<'p, 'a> {
    /// The region that must hold no other collider for a move at `velocity`, or `None` if that move is too long for one
    /// substep.
    #[inline]
    pub fn region(body: &MoverBody, velocity: Vec3, seconds: f32) -> Option<QueryRegion> {
        let is_short = (velocity * seconds).length() <= body.max_substep_length();
        is_short.then(|| gather_region(body, Vec3::ZERO, expected_distance(velocity, seconds)).0)
    }

    /// Walks at `velocity` from `old_ground`, a contact on `solid` where there is room for a foot. Returns `None` if
    /// the move needs the full mover. `parts` is scratch space.
    #[inline]
    pub fn walk(
        body: MoverBody,
        old_ground: SurfaceHit,
        velocity: Vec3,
        seconds: f32,
        solid: &Solid<'a>,
        region: &QueryRegion,
        cache: &mut TriangleCache,
        parts: &'p mut Vec<ConvexPart<'a>>,
    ) -> Option<Self> {
        let (up, displacement) = (body.up, velocity * seconds);
        let (horizontal_axes, range) =
            (up.any_orthonormal_pair().into(), body.capsule.radius + 2.0 * SKIN + MAX_SWING);
        let (mut likely_ground, mut least_axis_distance) = (0, f32::INFINITY);
        parts.clear();
        solid.split(region, None, Some(CacheAccess::Primary(cache)), &mut |part| {
            let axis_distance = part.least_distance_to_line(displacement, horizontal_axes, range);
            if axis_distance <= range {
                if axis_distance < least_axis_distance {
                    (likely_ground, least_axis_distance) = (parts.len(), axis_distance);
                }
                parts.push(part);
            }
        });

        let limits = StepLimits::new(&body, old_ground.point, displacement.length(), 0.0, true);
        let cast = GroundCast::new(&body, displacement, limits);
        let (mut highest, mut least_key, mut found_distance) =
            (None, (f32::INFINITY, 0), f32::INFINITY);
        // An early hit on the part under the capsule's axis shortens the casts against all the others.
        let others = (0..parts.len()).filter(|index| *index != likely_ground);
        for index in std::iter::once(likely_ground).chain(others) {
            let part = parts.get(index)?;
            if let Some(hit) = cast.onto(part, found_distance, true) {
                found_distance = found_distance.min(hit.distance);
                let key = (sort_distance(part, &hit, true), index);
                if key < least_key {
                    (highest, least_key) = (Some((part, hit)), key);
                }
            }
        }
        let (part, hit) = highest.filter(|(part, hit)| {
            body.is_walkable(hit.normal) && is_on_face(&body, part, hit.normal)
        })?;
        let offset = cast.offset_on(part, &hit);
        // A convex part lies wholly below the plane on which the capsule rests, so only other parts can overlap it.
        if parts.len() > 1 && overlaps_any(&body, offset, parts) {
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
        let achieved = velocity_on_ground(new_velocity, max_speed, ground.normal, Vec3::ZERO, up);
        Some(Self {
            body,
            parts,
            offset,
            velocity: new_velocity,
            achieved,
            ground,
            step_lift,
            has_given_up: false,
        })
    }
}

#[inline]
fn overlaps_any(body: &MoverBody, offset: Vec3, parts: &[ConvexPart]) -> bool {
    parts.iter().any(|part| body.overlap_with(part, offset, 0.0).is_some())
}

impl Reshape for OpenGround<'_, '_> {
    fn is_grounded(&self) -> bool {
        true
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
                || overlaps_any(&self.body, self.offset, self.parts));
        true
    }
}
