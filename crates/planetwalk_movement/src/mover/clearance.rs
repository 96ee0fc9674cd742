//! What the [fast path](super::fast_path) knows of a capsule's surroundings: the few colliders within reach of one
//! substep, none of which moves relative to the capsule.

use bevy::prelude::*;
use planetwalk_collision::{Column, ConvexPart, QueryRegion, Solid, TriangleCache};

use super::{
    body::MoverBody,
    nearby_geometry::{expected_distance, gather_region},
    tolerances::SKIN,
};

/// The colliders in a region around a capsule.
pub(crate) struct Clearance<'c, 'a> {
    pub region: QueryRegion,
    /// Every collider whose bounding box overlaps the region. All are firm, and still in the capsule's frame of
    /// reference.
    pub solids: &'c [Solid<'a>],
    pub triangles: &'c mut TriangleCache,
}

impl<'a> Clearance<'_, 'a> {
    /// The region that holds all that a capsule can touch if it moves at up to `velocity`, or `None` if that move is too
    /// long for one substep.
    #[inline]
    pub fn region(body: &MoverBody, velocity: Vec3, seconds: f32) -> Option<QueryRegion> {
        let is_short = (velocity * seconds).length() <= body.max_substep_length();
        is_short.then(|| gather_region(body, Vec3::ZERO, expected_distance(velocity, seconds)).0)
    }

    /// Visits at least the parts that the capsule would touch if it were at `offset` and then raised by `floor` or more.
    /// `visit` may raise `floor`.
    #[inline]
    pub(super) fn for_each_part_above(
        &mut self,
        body: &MoverBody,
        offset: Vec3,
        mut floor: f32,
        mut visit: impl FnMut(&ConvexPart<'a>, &mut f32),
    ) {
        let (up, capsule) = (body.up, body.capsule);
        let column =
            Column { base: offset + up * capsule.bottom(), up, radius: capsule.radius + SKIN };
        for solid in self.solids {
            solid.for_each_part_above(column, &mut floor, &self.region, self.triangles, &mut visit);
        }
    }

    /// Whether the capsule overlaps nothing at `offset`.
    pub(super) fn is_free(&mut self, body: &MoverBody, offset: Vec3) -> bool {
        let mut is_free = true;
        self.for_each_part_above(body, offset, 0.0, |part, _| {
            is_free = is_free && body.overlap_with(part, offset, 0.0).is_none();
        });
        is_free
    }
}
