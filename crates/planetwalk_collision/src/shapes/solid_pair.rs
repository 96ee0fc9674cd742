//! The distance between two colliders of any shape, and the cast of one against the other.
//!
//! Parry's own queries lack some pairs of shapes, and misplace hits on voxels. Here both colliders are split into
//! convex parts, and the pairs of parts that are near each other are queried.

use std::cell::Cell;

use bevy::prelude::*;

use super::{
    convex_part::{CastHit, ClosestPoint, ConvexPart, PartShape},
    solid::{QueryRegion, Solid},
};

/// The search for the closest parts begins within this many metres, which is enough for a body that rests on another.
const FIRST_SEARCH_DISTANCE: f32 = 0.125;
/// Hits within this many metres of each other happen together.
const SAME_HIT_DISTANCE: f32 = 1e-3;

/// Two colliders in the query space of the first: along its axes, so that boxes round its parts are tight, and with
/// the origin at the second, so that points are precise.
struct SolidPair<'a> {
    fixed: Solid<'a>,
    other: Solid<'a>,
    /// The oriented bounding box of `other`.
    other_box: ConvexPart<'a>,
}

impl<'a> SolidPair<'a> {
    fn new(fixed: &Solid<'a>, other: &Solid<'a>) -> Self {
        let to_local = fixed.rotation.inverse();
        let position = to_local * (fixed.position - other.position);
        let other = Solid { position: Vec3::ZERO, rotation: to_local * other.rotation, ..*other };
        let bounds = other.shape.compute_local_aabb();
        let other_box = ConvexPart {
            shape: PartShape::Voxel(bounds.half_extents()),
            origin: -bounds.center(),
            ..other.as_part(Vec3::ZERO, None)
        };
        Self { fixed: Solid { position, rotation: Quat::IDENTITY, ..*fixed }, other, other_box }
    }

    /// Visits the pairs of parts that may come within `range` as the second collider moves by `travel`. The visitor
    /// may shorten `range`.
    fn for_each(
        &self,
        travel: Vec3,
        range: &Cell<f32>,
        mut visit: impl FnMut(&ConvexPart<'a>, &ConvexPart<'a>),
    ) {
        let other_bounds = swept_bounds(&self.other_box, Vec3::ZERO, 0.0);
        let Some(region) = region_in(swept_bounds(&self.other_box, travel, range.get())) else {
            return;
        };
        self.fixed.for_each_part(&region, |part| {
            let range = range.get() + part.noise;
            if part.least_distance_to_part(&self.other_box) > range + travel.length() {
                return;
            }
            let [min, max] = swept_bounds(&part, -travel, range);
            let shared = [min.max(other_bounds[0] - range), max.min(other_bounds[1] + range)];
            if let Some(region) = region_in(shared) {
                self.other.for_each_part(&region, |other| visit(&part, &other));
            }
        });
    }
}

/// The corners of the box that holds `part` as it moves by `travel`, grown by `margin`.
fn swept_bounds(part: &ConvexPart, travel: Vec3, margin: f32) -> [Vec3; 2] {
    let [x, y, z] = Vec3::AXES.map(|axis| part.extent_along(axis));
    [
        vec3(x[0], y[0], z[0]) + travel.min(Vec3::ZERO) - margin,
        vec3(x[1], y[1], z[1]) + travel.max(Vec3::ZERO) + margin,
    ]
}

/// The region between two corners, unless it is empty or endless, as that of a half-space is.
fn region_in([min, max]: [Vec3; 2]) -> Option<QueryRegion> {
    let size = max - min;
    (size.min_element() >= 0.0 && size.length_squared().is_finite())
        .then(|| QueryRegion::along(Vec3::ZERO, min, size, 0.0))
}

impl Solid<'_> {
    /// This collider's closest point to `other`, in the world, if that is within `max_distance`. If they overlap, the
    /// result is that of the two parts that overlap most deeply.
    pub fn nearest_to(&self, other: &Solid, max_distance: f32) -> Option<ClosestPoint> {
        let pair = SolidPair::new(self, other);
        let mut nearest: Option<ClosestPoint> = None;
        // A wide search finds many parts, so widen it only while it finds none.
        let is_one_pair = self.shape.is_convex() && other.shape.is_convex();
        let mut limit = if is_one_pair { f32::INFINITY } else { FIRST_SEARCH_DISTANCE };
        loop {
            let mut best = limit.min(max_distance);
            let range = Cell::new(best);
            pair.for_each(Vec3::ZERO, &range, |part, other| {
                if part.least_distance_to_part(other) < best {
                    let found = part.nearest_to_part(other);
                    if found.distance < best {
                        (best, nearest) = (found.distance, Some(found));
                        range.set(best.max(0.0));
                    }
                }
            });
            if nearest.is_some() || limit >= max_distance || limit.is_infinite() {
                break;
            }
            limit *= 2.0;
        }
        nearest.map(|ClosestPoint { point, normal, distance }| ClosestPoint {
            point: other.position + self.rotation * point,
            normal: self.rotation * normal,
            distance,
        })
    }

    /// Moves `other` by `travel` without rotating it, and returns the first hit on this collider for which `counts`
    /// holds, in the world. An overlap that `other` is leaving is no hit.
    pub fn cast_solid(
        &self,
        other: &Solid,
        travel: Vec3,
        counts: impl Fn(&CastHit) -> bool,
    ) -> Option<CastHit> {
        let local_travel = self.rotation.inverse() * travel;
        let (direction, length) = Dir3::new_and_length(local_travel).ok()?;
        let mut first: Option<CastHit> = None;
        SolidPair::new(self, other).for_each(local_travel, &Cell::new(0.0), |part, moving| {
            let max_distance =
                first.map_or(length, |first| length.min(first.distance + SAME_HIT_DISTANCE));
            let hit = part.cast_part(moving, *direction, max_distance).map(|hit| CastHit {
                point: other.position + self.rotation * hit.point,
                normal: self.rotation * hit.normal,
                ..hit
            });
            // Of hits that happen together, keep the most head-on. The others are on the seams between parts.
            let is_better = |hit: &CastHit| {
                first.is_none_or(|first| {
                    hit.distance < first.distance - SAME_HIT_DISTANCE
                        || hit.normal.dot(travel) < first.normal.dot(travel)
                })
            };
            first = hit.filter(is_better).filter(&counts).or(first);
        });
        first
    }

    /// How far the collider reaches past `point` along the unit `direction`.
    pub(crate) fn reach_past(&self, point: Vec3, direction: Vec3) -> f32 {
        let sphere = self.shape.compute_local_bounding_sphere();
        let center = self.position - point + self.rotation * sphere.center;
        let mut reach = f32::NEG_INFINITY;
        self.for_each_part(&QueryRegion::along(point, center, Vec3::ZERO, sphere.radius), |part| {
            reach = reach.max(part.extent_along(direction)[1]);
        });
        reach
    }
}
