//! The distance between two convex parts, and the cast of one against the other.
//!
//! The signed distance between two convex shapes is their largest separation along any axis. Parry's GJK and EPA find
//! about the right axis, but it wanders on large shapes, and at a touch they may find none. So we also try each part's
//! exact normal near the other, and keep the best. The result never exceeds the true distance.

use avian3d::parry::{
    math::Pose,
    query::{self, Contact},
    shape::{Cuboid, Shape, Triangle},
};
use bevy::prelude::*;

use super::convex_part::{
    CastHit, ClosestPoint, ConvexPart, MAX_CAST_ITERATIONS, MIN_APPROACH_RATE, PartShape,
};

/// A cast ends this many metres short of a part. Across a narrower gap, GJK's axis is mostly rounding error.
const CAST_TOLERANCE: f32 = 2e-4;

impl ConvexPart<'_> {
    /// Calls `read` with the part's shape, without its margin, and that shape's pose in query space.
    fn with_shape<T>(&self, read: impl FnOnce(&Pose, &dyn Shape) -> T) -> T {
        let pose = Pose::from_parts(self.rotation * -self.origin, self.rotation);
        match &self.shape {
            PartShape::Triangle(face) => read(&pose, face),
            PartShape::Segment(segment) => read(&pose, segment),
            PartShape::Voxel(half_size) => read(&pose, &Cuboid::new(*half_size)),
            PartShape::Convex(shape) => read(&pose, *shape),
        }
    }

    /// The middle of the part's bounding box.
    fn center(&self) -> Vec3 {
        self.with_shape(|pose, shape| pose.transform_point(shape.compute_local_aabb().center()))
    }

    /// The part's radius with its margin, if it is a sphere.
    fn sphere_radius(&self) -> Option<f32> {
        self.with_shape(|_, shape| Some(shape.as_ball()?.radius + self.margin))
    }

    fn translated(&self, offset: Vec3) -> Self {
        match self.shape {
            PartShape::Triangle(Triangle { a, b, c }) => {
                let shape = PartShape::Triangle(Triangle::new(a + offset, b + offset, c + offset));
                Self { shape, ..*self }
            }
            _ => Self { origin: self.origin - self.rotation.inverse() * offset, ..*self },
        }
    }

    /// The separation from `other` along this part's normal near `point`.
    fn separation_near(&self, other: &ConvexPart, point: Vec3) -> ClosestPoint {
        let ClosestPoint { point, normal, .. } = self.nearest(point, Vec3::Y);
        let own = match self.shape {
            // On a triangle itself the normal is arbitrary, so `point` may not be its furthest along that.
            PartShape::Triangle(_) => self.extent_along(normal)[1],
            _ => point.dot(normal),
        };
        ClosestPoint { point, normal, distance: other.extent_along(normal)[0] - own }
    }

    /// A cheap lower bound on the signed distance to `other`.
    pub(super) fn least_distance_to_part(&self, other: &ConvexPart) -> f32 {
        self.separation_near(other, other.center()).distance
    }

    /// This part's closest point to `other`. The distance is negative if they overlap.
    pub(super) fn nearest_to_part(&self, other: &ConvexPart) -> ClosestPoint {
        let from_center = self.separation_near(other, other.center());
        if other.sphere_radius().is_some() {
            return from_center;
        }
        let contact = self.with_shape(|pose, shape| {
            other.with_shape(|other_pose, other_shape| {
                query::contact(pose, shape, other_pose, other_shape, f32::MAX)
            })
        });
        let Ok(Some(Contact { point1, point2, normal1, .. })) = contact else {
            return from_center;
        };
        let along =
            |normal: Vec3| (normal, other.extent_along(normal)[0] - self.extent_along(normal)[1]);
        let from_witness = self.separation_near(other, point2);
        let axes = [
            (from_witness.normal, from_witness.distance),
            along(-other.nearest(point1, -normal1).normal),
            along(normal1),
        ];
        let (normal, distance) =
            axes.into_iter().fold((from_center.normal, from_center.distance), |best, axis| {
                if axis.1 > best.1 && axis.0.is_normalized() { axis } else { best }
            });
        let point = Some(point1 + normal * self.margin).filter(|point| point.is_finite());
        ClosestPoint { point: point.unwrap_or(from_center.point), normal, distance }
    }

    /// Casts `other` along the unit `direction`, by conservative advancement. If it overlaps this part but is moving
    /// away, it doesn't hit.
    pub(super) fn cast_part(
        &self,
        other: &ConvexPart,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<CastHit> {
        if let Some(radius) = other.sphere_radius() {
            return self.cast_sphere(other.center(), radius, direction, max_distance);
        }
        // The cheap axis alone rules out most parts.
        let mut axis = self.separation_near(other, other.center());
        let mut distance = 0.0;
        for iteration in 0..MAX_CAST_ITERATIONS {
            let (approach_rate, is_exact) = (-axis.normal.dot(direction), iteration > 0);
            let is_apart = axis.distance > CAST_TOLERANCE + self.noise;
            if (is_apart || is_exact) && approach_rate < MIN_APPROACH_RATE {
                return None;
            }
            if is_apart {
                distance += (axis.distance - 0.5 * CAST_TOLERANCE) / approach_rate;
            } else if is_exact {
                break;
            }
            if distance > max_distance {
                return None;
            }
            axis = self.nearest_to_part(&other.translated(direction * distance));
        }
        axis.distance.is_finite().then_some(CastHit {
            distance,
            point: axis.point,
            normal: axis.normal,
        })
    }
}
