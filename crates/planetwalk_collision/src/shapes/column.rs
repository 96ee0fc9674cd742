//! Finds the few parts of a collider that matter to an upright capsule, without casting against the others.
//!
//! On a mesh, one SIMD pass over the cached triangles gives the height at which a sphere would rest on each. A triangle
//! for which that is lower than the capsule's own sphere is neither its ground nor in its way.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    convex_part::ConvexPart,
    solid::{LocalRegion, QueryRegion, Solid},
    triangle_packet::AxisSpace,
    triangle_source::TriangleSource,
};
use crate::cache::TriangleCache;

/// The sphere is enlarged by this many times a triangle's rounding error, so that every part that an exact query could
/// report is visited.
const ROUNDING_MARGIN: f32 = 8.0;

/// The space that a sphere sweeps along a vertical line, in query space.
#[derive(Clone, Copy)]
pub struct Column {
    /// The point on the line from which heights are measured.
    pub base: Vec3,
    /// The line's unit direction.
    pub up: Vec3,
    /// The sphere's radius.
    pub radius: f32,
}

impl<'a> Solid<'a> {
    /// Visits at least the parts in `region` that the sphere of `column` touches at any height above `floor`.
    ///
    /// `visit` may raise `floor` to skip more parts, so the highest triangles come first. `region` must have a tube that
    /// contains the column.
    #[inline]
    pub fn for_each_part_above(
        &self,
        column: Column,
        floor: &mut f32,
        region: &QueryRegion,
        cache: &mut TriangleCache,
        mut visit: impl FnMut(&ConvexPart<'a>, &mut f32),
    ) {
        let cached = TriangleSource::of(self.shape).and_then(|source| {
            let local = self.local_region(region);
            let patch = cache.patch(source, (self.entity, self.changed), &local.query.bounds)?;
            Some((patch.max_triangle_size, patch.focus_on(&local.query), local))
        });
        let Some((triangle_size, packets, local)) = cached else {
            return self.split(region, None, None, &mut |part| visit(&part, floor));
        };
        let LocalRegion { whole, to_local, .. } = &local;
        let space = AxisSpace::new(whole.origin + *to_local * column.base, *to_local * column.up);
        // No corner of a triangle in the region is further from the query's origin than this.
        let max_distance =
            2.0 * (triangle_size + (region.center.abs() + region.half_size).max_element());
        let noise = whole.noise + 2.0 * f32::EPSILON * max_distance;
        let radius = column.radius + self.margin + ROUNDING_MARGIN * noise;
        let mut heights = SmallVec::<[Vec4; 8]>::new();
        for packet in packets {
            heights.push(packet.in_space(&space).max_rest_height(radius));
        }
        loop {
            let mut highest = (*floor, None);
            for (index, own) in heights.iter().enumerate() {
                if own.max_element() > highest.0 {
                    highest = (own.max_element(), Some(index));
                }
            }
            let (height, Some(index)) = highest else {
                return;
            };
            let lane =
                heights[index].cmpeq(Vec4::splat(height)).bitmask().trailing_zeros() as usize;
            heights[index][lane] = f32::NEG_INFINITY;
            visit(&local.triangle_part(&packets[index].triangle(lane)), floor);
        }
    }
}
