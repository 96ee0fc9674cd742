//! One convex piece of a collider, and exact queries against it.
//!
//! Everything is built on projecting a point, which is done in closed form. Parry's shape casts
//! iterate to a tolerance that grows with the shapes, so on a planet their normals wander and they
//! sometimes miss.

use avian3d::parry::{
    query::{Ray, RayCast},
    shape::{Segment, Shape, ShapeType, SupportMap, Triangle},
};
use bevy::prelude::*;

use super::{
    signed_distance,
    triangle::{least_distance_to_line, nearest_to_origin},
};

/// A cast that still closes in after this many steps grazes the part, and counts as a touch.
const CAST_STEPS: u8 = 24;

#[derive(Clone, Copy)]
pub(crate) enum PartShape<'a> {
    /// Already along the world's axes and relative to the gathering origin.
    Triangle(Triangle),
    Segment(Segment),
    /// Half its size.
    Voxel(Vec3),
    Convex(&'a dyn Shape),
}

/// A convex piece of a collider. Points are given relative to the origin that it was gathered
/// around, along the world's axes, which keeps them precise far from the world's origin.
#[derive(Clone, Copy)]
pub struct ConvexPart<'a> {
    pub(crate) shape: PartShape<'a>,
    pub(crate) rotation: Quat,
    /// The gathering origin in the shape's own space.
    pub(crate) origin: Vec3,
    /// How far its surface lies outside its shape.
    pub(crate) margin: f32,
    /// The collider that this is a piece of.
    pub collider: Entity,
    /// The rigid body of that collider.
    pub body: Entity,
    /// Distances under this are rounding error.
    pub noise: f32,
}

/// The place on a part that is nearest to something.
#[derive(Clone, Copy, Debug)]
pub struct ClosestPoint {
    /// The point on the part's surface.
    pub point: Vec3,
    /// The unit direction that leads out of the part.
    pub normal: Vec3,
    /// Negative inside the part.
    pub distance: f32,
}

/// Where a cast meets a part.
#[derive(Clone, Copy, Debug)]
pub struct CastHit {
    /// How far the cast went: zero if it began touching or inside.
    pub distance: f32,
    /// The point on the part's surface.
    pub point: Vec3,
    /// The unit direction that leads out of the part.
    pub normal: Vec3,
}

fn middle_of(Vec3 { x, y, z }: Vec3) -> f32 {
    x.min(y).max(x.max(y).min(z))
}

impl ConvexPart<'_> {
    /// The nearest place to `point`. Exactly on the surface or at a centre, where any way leads
    /// out, the normal is `fallback`.
    #[inline]
    pub fn nearest(&self, point: Vec3, fallback: Vec3) -> ClosestPoint {
        // Most large things are not turned, and the rest of this waits for each turn.
        let turned = |by: Quat, way: Vec3| if by == Quat::IDENTITY { way } else { by * way };
        let local = || self.origin.as_dvec3() + turned(self.rotation.inverse(), point).as_dvec3();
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
            PartShape::Convex(shape) => signed_distance::way_out_of_any(shape, local()),
        };
        let normal = turned(self.rotation, outward.as_vec3()).normalize_or(fallback);
        let distance = distance as f32 - self.margin;
        ClosestPoint { point: point - normal * distance, normal, distance }
    }

    /// No point of the part is nearer than this to the line through `point` that is square to both
    /// unit vectors of `across`. Past `limit` the answer is rougher.
    #[inline]
    pub fn least_distance_to_line(&self, point: Vec3, across: [Vec3; 2], limit: f32) -> f32 {
        let PartShape::Triangle(face) = &self.shape else {
            return 0.0;
        };
        least_distance_to_line(face, point, across, limit + self.margin) - self.margin
    }

    /// For a triangle: the unit normal of its plane on the side of `point`, and how far that is from
    /// the plane. No point of the triangle is nearer.
    #[inline]
    fn plane_from(&self, point: Vec3) -> Option<(Vec3, f32)> {
        let PartShape::Triangle(triangle) = self.shape else {
            return None;
        };
        let normal = triangle.scaled_normal().try_normalize()?;
        let height = normal.dot(point - triangle.a);
        Some((normal * height.signum(), height.abs() - self.margin))
    }

    /// No point of the part is nearer than this to the segment that runs `along` from `start`.
    #[inline]
    pub fn least_distance_to_segment(&self, start: Vec3, along: Vec3) -> f32 {
        self.plane_from(start)
            .map_or(f32::NEG_INFINITY, |(normal, height)| height + normal.dot(along).min(0.0))
    }

    /// No point of the part is nearer than this to `point`. It is exact unless the part is a triangle.
    #[inline]
    pub fn least_distance_to(&self, point: Vec3) -> f32 {
        match self.shape {
            PartShape::Triangle(_) => self.least_distance_to_segment(point, Vec3::ZERO),
            _ => self.nearest(point, Vec3::ZERO).distance,
        }
    }

    /// Its corners, if it is a triangle.
    #[inline]
    pub fn corners(&self) -> Option<[Vec3; 3]> {
        let PartShape::Triangle(Triangle { a, b, c }) = self.shape else {
            return None;
        };
        Some([a, b, c])
    }

    /// The least and the most that its points have along a unit `direction`.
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

    /// How wide it is, across its length.
    pub fn width(&self) -> f32 {
        let bare = match self.shape {
            PartShape::Triangle(face @ Triangle { a, b, c }) => {
                let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
                face.scaled_normal().length() / longest.max(1e-9)
            }
            PartShape::Segment(_) => 0.0,
            PartShape::Voxel(half_size) => middle_of(2.0 * half_size),
            PartShape::Convex(shape) => middle_of(shape.compute_local_aabb().extents()),
        };
        bare + 2.0 * self.margin
    }

    /// Whether avian's contacts with it are good enough to hold a ball. On hulls and rounded shapes
    /// they come from iterating, and those on a large one let a ball hop or fall through.
    pub fn has_stable_avian_contacts(&self) -> bool {
        const LARGEST: f32 = 16.0;
        let PartShape::Convex(shape) = self.shape else {
            return true;
        };
        matches!(
            shape.shape_type(),
            ShapeType::Ball | ShapeType::Cuboid | ShapeType::Capsule | ShapeType::HalfSpace
        ) || shape.compute_local_aabb().extents().max_element() < LARGEST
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

    /// The nearest place to the segment that runs `length` along the unit `axis` from `start`.
    /// A segment that pierces the part is led out toward its far end.
    #[inline]
    pub fn nearest_to_segment(&self, start: Vec3, axis: Vec3, length: f32) -> ClosestPoint {
        // Distance to a convex shape is convex along a line, so its slope says which way to search.
        const LEVEL: f32 = 1e-3;
        let at = |along: f32| self.nearest(start + axis * along, axis);
        let first = at(0.0);
        if first.normal.dot(axis) > -LEVEL {
            return first;
        }
        let last = at(length);
        if last.normal.dot(axis) < LEVEL {
            return last;
        }
        let (mut low, mut high, mut nearest) = (0.0, length, first);
        for _ in 0..12 {
            let middle = 0.5 * (low + high);
            nearest = at(middle);
            match nearest.normal.dot(axis) {
                slope if slope < -LEVEL => low = middle,
                slope if slope > LEVEL => high = middle,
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
            _ if nearest.normal.dot(axis).abs() <= LEVEL => return nearest,
            _ => (last.point, last.normal),
        };
        ClosestPoint { point, normal, distance: (start - point).dot(normal) }
    }

    /// Moves a sphere from `start` along the unit `direction` until it touches the part.
    /// A sphere that overlaps the part but is leaving it goes free.
    #[inline]
    pub fn cast_sphere(
        &self,
        start: Vec3,
        radius: f32,
        direction: Vec3,
        reach: f32,
    ) -> Option<CastHit> {
        // Newton's method, which on a convex shape never oversteps and on a face is exact at once.
        let mut distance = 0.0;
        if let Some((normal, height)) =
            self.plane_from(start).filter(|(_, height)| *height > radius + self.noise)
        {
            distance = (height - radius) / -normal.dot(direction);
            if !(0.0..=reach).contains(&distance) {
                return None;
            }
        }
        for remaining in (0..CAST_STEPS).rev() {
            let ClosestPoint { point, normal, distance: clearance } =
                self.nearest(start + direction * distance, -direction);
            let gap = clearance - radius;
            let closing = -normal.dot(direction);
            if closing < 1e-5 {
                return None;
            }
            if gap <= self.noise || remaining == 0 {
                return Some(CastHit { distance, point, normal });
            }
            distance += gap / closing;
            if distance > reach {
                return None;
            }
        }
        None
    }

    /// Casts a ray along the unit `direction`. One that starts inside hits at once.
    pub fn cast_ray(&self, start: Vec3, direction: Vec3, reach: f32) -> Option<CastHit> {
        let hit_at = |distance: f32, normal: Vec3| {
            Some(CastHit { distance, point: start + direction * distance, normal })
        };
        if let (PartShape::Triangle(triangle), 0.0) = (self.shape, self.margin) {
            let ray = Ray::new(start, direction);
            let hit = triangle.cast_local_ray_and_get_normal(&ray, reach, true)?;
            return hit_at(hit.time_of_impact, hit.normal.normalize_or(-direction));
        }
        // Each step stops just short, since the normal is surest outside.
        let mut distance = 0.0;
        for _ in 0..CAST_STEPS {
            let near = self.nearest(start + direction * distance, -direction);
            if near.distance <= 0.0 {
                return hit_at(distance, if distance > 0.0 { near.normal } else { -direction });
            }
            let closing = -near.normal.dot(direction);
            if closing < 1e-5 || distance + near.distance / closing > reach {
                return None;
            }
            if near.distance <= 2.0 * self.noise {
                return hit_at(distance + near.distance / closing, near.normal);
            }
            distance += (near.distance - self.noise) / closing;
        }
        None
    }
}
