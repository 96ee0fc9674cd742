//! One convex piece of a collider, with closest-point queries, sphere casts and ray casts against it.
//!
//! Casts use conservative advancement: find the closest point, move forward by as much as that distance proves to be
//! free, and repeat.

use avian3d::parry::{
    query::{Ray, RayCast},
    shape::{Segment, Shape, ShapeType, SupportMap, Triangle},
};
use bevy::{math::DVec3, prelude::*};
use planetwalk_core::math::rotated;

use super::{
    direct_cast, signed_distance,
    triangle::{least_distance_to_line, nearest_to_origin},
};

/// A cast that is still approaching after this many iterations is grazing the part, and counts as a hit.
pub(super) const MAX_CAST_ITERATIONS: u8 = 24;
/// A cast that nears a part by less than this fraction of its travel is passing it by.
pub(super) const MIN_APPROACH_RATE: f32 = 1e-5;

#[derive(Clone, Copy)]
pub(crate) enum PartShape<'a> {
    /// A triangle whose corners are already in query space.
    Triangle(Triangle),
    Segment(Segment),
    /// One voxel, by its half extents.
    Voxel(Vec3),
    Convex(&'a dyn Shape),
}

/// A convex piece of a collider, such as one triangle of a mesh.
///
/// Points are in query space: along the world's axes, but relative to the origin of the
/// [`QueryRegion`](super::QueryRegion) that found the part. That keeps them precise far from the world's origin.
#[derive(Clone, Copy)]
pub struct ConvexPart<'a> {
    pub(crate) shape: PartShape<'a>,
    pub(crate) rotation: Quat,
    /// The origin of query space, in the shape's local space.
    pub(crate) origin: Vec3,
    /// What rounding has left out of `origin`. It is only kept for a huge sphere.
    pub(crate) origin_remainder: Vec3,
    /// The collision margin: how far the part's surface lies outside its shape.
    pub(crate) margin: f32,
    /// The collider that this is a piece of.
    pub collider: Entity,
    /// The rigid body of that collider.
    pub body: Entity,
    /// Distances under this many metres are rounding error.
    pub noise: f32,
}

/// The point on a part that is closest to a query.
#[derive(Clone, Copy, Debug)]
pub struct ClosestPoint {
    /// The point on the part's surface.
    pub point: Vec3,
    /// The unit direction that leads out of the part.
    pub normal: Vec3,
    /// The signed distance to the surface: negative inside the part.
    pub distance: f32,
}

/// Where a cast meets a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CastHit {
    /// How far the cast went: zero if it began touching or inside.
    pub distance: f32,
    /// The point on the part's surface.
    pub point: Vec3,
    /// The unit direction that leads out of the part.
    pub normal: Vec3,
}

fn median(Vec3 { x, y, z }: Vec3) -> f32 {
    x.min(y).max(x.max(y).min(z))
}

impl ConvexPart<'_> {
    /// Converts a point from query space to the shape's local space.
    #[inline]
    fn local_point(&self, point: Vec3) -> DVec3 {
        self.origin.as_dvec3()
            + (self.origin_remainder + rotated(self.rotation.inverse(), point)).as_dvec3()
    }

    /// The closest point to `point`. Exactly on the surface, or at a centre, the normal is undefined and `fallback`
    /// is used.
    #[inline]
    pub fn nearest(&self, point: Vec3, fallback: Vec3) -> ClosestPoint {
        let local = || self.local_point(point);
        let (outward, distance) = match self.shape {
            PartShape::Triangle(Triangle { a, b, c }) => {
                let toward =
                    nearest_to_origin([(a - point).into(), (b - point).into(), (c - point).into()]);
                let (distance, toward) = (toward.length(), Vec3::from(toward));
                let normal = if distance > 1e-12 { -toward / distance } else { fallback };
                let point = point + toward + normal * self.margin;
                return ClosestPoint { point, normal, distance: distance - self.margin };
            }
            PartShape::Segment(segment) => signed_distance::of_segment(&segment, local()),
            PartShape::Voxel(half_size) => signed_distance::of_cuboid(half_size, local()),
            PartShape::Convex(shape) => signed_distance::of_any(shape, local()),
        };
        let normal = rotated(self.rotation, outward.as_vec3()).normalize_or(fallback);
        let distance = distance as f32 - self.margin;
        ClosestPoint { point: point - normal * distance, normal, distance }
    }

    /// A cheap lower bound on the distance from the part to a line.
    ///
    /// The line passes through `point`, and is perpendicular to both unit vectors of `across`. If the distance
    /// exceeds `limit`, the bound may be looser.
    #[inline]
    pub fn least_distance_to_line(&self, point: Vec3, across: [Vec3; 2], limit: f32) -> f32 {
        let PartShape::Triangle(face) = &self.shape else {
            return 0.0;
        };
        least_distance_to_line(face, point, across, limit + self.margin) - self.margin
    }

    /// For a triangle: its plane's unit normal on the side of `point`, and the distance to that plane, which is a
    /// lower bound on the distance to the triangle.
    #[inline]
    fn plane_from(&self, point: Vec3) -> Option<(Vec3, f32)> {
        let PartShape::Triangle(triangle) = self.shape else {
            return None;
        };
        let normal = triangle.scaled_normal().try_normalize()?;
        let height = normal.dot(point - triangle.a);
        Some((normal * height.signum(), height.abs() - self.margin))
    }

    /// A cheap lower bound on the distance to the segment from `start` to `start + along`.
    #[inline]
    pub fn least_distance_to_segment(&self, start: Vec3, along: Vec3) -> f32 {
        self.plane_from(start)
            .map_or(f32::NEG_INFINITY, |(normal, height)| height + normal.dot(along).min(0.0))
    }

    /// A lower bound on the distance to `point`. It is exact unless the part is a triangle.
    #[inline]
    pub fn least_distance_to(&self, point: Vec3) -> f32 {
        match self.shape {
            PartShape::Triangle(_) => self.least_distance_to_segment(point, Vec3::ZERO),
            _ => self.nearest(point, Vec3::ZERO).distance,
        }
    }

    /// The part's corners, if it is a triangle.
    #[inline]
    pub fn corners(&self) -> Option<[Vec3; 3]> {
        let PartShape::Triangle(Triangle { a, b, c }) = self.shape else {
            return None;
        };
        Some([a, b, c])
    }

    /// The part's lowest and highest extent along a unit `direction`.
    pub fn extent_along(&self, direction: Vec3) -> [f32; 2] {
        let furthest = |direction: Vec3| {
            let local = self.rotation.inverse() * direction;
            let own = match self.shape {
                PartShape::Triangle(face) => face.local_support_point(local).dot(local),
                PartShape::Segment(segment) => segment.local_support_point(local).dot(local),
                PartShape::Voxel(half_size) => half_size.dot(local.abs()),
                PartShape::Convex(shape) => shape
                    .as_support_map()
                    .map_or(f32::INFINITY, |it| it.local_support_point(local).dot(local)),
            };
            own - self.origin.dot(local) + self.margin
        };
        [-furthest(-direction), furthest(direction)]
    }

    /// The part's width: the second largest of its three dimensions.
    pub fn width(&self) -> f32 {
        let bare = match self.shape {
            PartShape::Triangle(face @ Triangle { a, b, c }) => {
                let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
                face.scaled_normal().length() / longest.max(1e-9)
            }
            PartShape::Segment(_) => 0.0,
            PartShape::Voxel(half_size) => median(2.0 * half_size),
            PartShape::Convex(shape) => median(shape.compute_local_aabb().extents()),
        };
        bare + 2.0 * self.margin
    }

    /// Whether avian's contacts with this part are accurate enough for a ball to rest on. For hulls and rounded
    /// shapes avian iterates, and on a large one the error lets a ball hop or fall through.
    pub fn has_stable_avian_contacts(&self) -> bool {
        const MAX_STABLE_SIZE: f32 = 16.0;
        let PartShape::Convex(shape) = self.shape else {
            return true;
        };
        matches!(
            shape.shape_type(),
            ShapeType::Ball | ShapeType::Cuboid | ShapeType::Capsule | ShapeType::HalfSpace
        ) || shape.compute_local_aabb().extents().max_element() < MAX_STABLE_SIZE
    }

    /// Whether `normal` is that of a flat face, rather than of an edge or a curve.
    #[inline]
    pub fn is_face_normal(&self, normal: Vec3) -> bool {
        let PartShape::Triangle(triangle) = self.shape else {
            return false;
        };
        let face = triangle.scaled_normal();
        face.cross(normal).length_squared() < 1e-8 * face.length_squared()
    }

    /// The part's closest point to the segment that runs `length` along the unit `axis` from `start`, such as a
    /// capsule's core. If the segment pierces the part, the normal points to the side that the segment's far end is
    /// on.
    #[inline]
    pub fn nearest_to_segment(&self, start: Vec3, axis: Vec3, length: f32) -> ClosestPoint {
        // The distance to a convex shape is a convex function along a line, so we can bisect on the sign of its
        // slope.
        const FLAT_SLOPE: f32 = 1e-3;
        let at = |along: f32| self.nearest(start + axis * along, axis);
        let first = at(0.0);
        if first.normal.dot(axis) > -FLAT_SLOPE {
            return first;
        }
        let last = at(length);
        if last.normal.dot(axis) < FLAT_SLOPE {
            return last;
        }
        let (mut low, mut high, mut nearest) = (0.0, length, first);
        for _ in 0..12 {
            let middle = 0.5 * (low + high);
            nearest = at(middle);
            match nearest.normal.dot(axis) {
                slope if slope < -FLAT_SLOPE => low = middle,
                slope if slope > FLAT_SLOPE => high = middle,
                _ => break,
            }
        }
        let is_pierced = nearest.distance + self.margin < length / 2048.0 + self.noise;
        if !is_pierced {
            return nearest;
        }
        let (point, normal) = match self.shape {
            PartShape::Triangle(triangle) => {
                let face = triangle.normal().unwrap_or(axis);
                (nearest.point, face * face.dot(axis).signum())
            }
            _ if nearest.normal.dot(axis).abs() <= FLAT_SLOPE => return nearest,
            _ => (last.point, last.normal),
        };
        ClosestPoint { point, normal, distance: (start - point).dot(normal) }
    }

    /// Casts a sphere from `start` along the unit `direction`. A sphere that overlaps the part but is moving away
    /// from it doesn't hit.
    #[inline]
    pub fn cast_sphere(
        &self,
        start: Vec3,
        radius: f32,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<CastHit> {
        if let PartShape::Convex(shape) = self.shape
            && let Some((distance, normal)) = direct_cast::cast_sphere(
                shape,
                self.local_point(start),
                radius + self.margin,
                rotated(self.rotation.inverse(), direction),
                self.noise,
            )
        {
            let normal = rotated(self.rotation, normal);
            let point = start + direction * distance - normal * radius;
            return (distance <= max_distance).then_some(CastHit { distance, point, normal });
        }
        // This is Newton's method on the distance. It never overshoots on a convex shape, and on a flat face it is
        // exact in one iteration.
        let mut distance = 0.0;
        if let Some((normal, height)) =
            self.plane_from(start).filter(|(_, height)| *height > radius + self.noise)
        {
            distance = (height - radius) / -normal.dot(direction);
            if !(0.0..=max_distance).contains(&distance) {
                return None;
            }
        }
        for remaining in (0..MAX_CAST_ITERATIONS).rev() {
            let ClosestPoint { point, normal, distance: clearance } =
                self.nearest(start + direction * distance, -direction);
            let gap = clearance - radius;
            let approach_rate = -normal.dot(direction);
            if approach_rate < MIN_APPROACH_RATE {
                return None;
            }
            if gap <= self.noise || remaining == 0 {
                return Some(CastHit { distance, point, normal });
            }
            distance += gap / approach_rate;
            if distance > max_distance {
                return None;
            }
        }
        None
    }

    /// Casts a ray along the unit `direction`. A ray that starts inside hits at distance zero.
    pub fn cast_ray(&self, start: Vec3, direction: Vec3, max_distance: f32) -> Option<CastHit> {
        let hit_at = |distance: f32, normal: Vec3| {
            Some(CastHit { distance, point: start + direction * distance, normal })
        };
        if let (PartShape::Triangle(triangle), 0.0) = (self.shape, self.margin) {
            let ray = Ray::new(start, direction);
            let hit = triangle.cast_local_ray_and_get_normal(&ray, max_distance, true)?;
            return hit_at(hit.time_of_impact, hit.normal.normalize_or(-direction));
        }
        // Each iteration stops just short of the surface, because the normal is most reliable outside it.
        let mut distance = 0.0;
        for _ in 0..MAX_CAST_ITERATIONS {
            let near = self.nearest(start + direction * distance, -direction);
            if near.distance <= 0.0 {
                return hit_at(distance, if distance > 0.0 { near.normal } else { -direction });
            }
            let approach_rate = -near.normal.dot(direction);
            if approach_rate < MIN_APPROACH_RATE
                || distance + near.distance / approach_rate > max_distance
            {
                return None;
            }
            if near.distance <= 2.0 * self.noise {
                return hit_at(distance + near.distance / approach_rate, near.normal);
            }
            distance += (near.distance - self.noise) / approach_rate;
        }
        None
    }
}
