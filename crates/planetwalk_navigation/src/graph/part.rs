//! One convex piece of a collider, with the queries that a bake makes.

use bevy::prelude::*;
use planetwalk_collision::{CastHit, ClosestPoint, ConvexPart};

use super::face::Face;

pub(crate) enum PartShape<'s> {
    Face(Face),
    Solid(ConvexPart<'s>),
}

/// One convex piece of a collider, such as a box or one face of a mesh.
pub(crate) struct Part<'s> {
    pub shape: PartShape<'s>,
    pub collider: Entity,
    /// The collision margin in metres.
    pub margin: f32,
    /// Whether the part belongs to a one-way platform, and so is ground but never an obstacle.
    pub is_one_way: bool,
    /// The corners of the part's bounding box, in its patch's upright coordinates.
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Part<'_> {
    #[inline]
    pub fn face(&self) -> Option<&Face> {
        match &self.shape {
            PartShape::Face(face) => Some(face),
            PartShape::Solid(_) => None,
        }
    }

    /// Sets the bounding box, whose axes are the rows of `to_upright`.
    #[inline]
    pub fn fit_box(&mut self, to_upright: &Mat3A) {
        (self.min, self.max) = match &self.shape {
            PartShape::Face(face) => {
                let (min, max) = face.rotated(to_upright).bounds();
                (min - self.margin, max + self.margin)
            }
            PartShape::Solid(solid) => {
                let [x, y, z] = [0, 1, 2].map(|it| solid.extent_along(to_upright.row(it).into()));
                (vec3a(x[0], y[0], z[0]), vec3a(x[1], y[1], z[1]))
            }
        };
    }

    /// How far the part reaches along a unit `direction`.
    pub fn extent_along(&self, direction: Vec3) -> f32 {
        match &self.shape {
            PartShape::Face(face) => face.extent_along(direction.into()) + self.margin,
            PartShape::Solid(solid) => solid.extent_along(direction)[1],
        }
    }

    /// The second largest of the part's three dimensions.
    pub fn width(&self) -> f32 {
        match &self.shape {
            PartShape::Face(face) if face.is_triangle() => 2.0 * (face.mean_width() + self.margin),
            PartShape::Face(face) => face.mean_width() + 2.0 * self.margin,
            PartShape::Solid(solid) => solid.width(),
        }
    }

    /// Whether the bounding box surely stays `distance` metres from an upright segment of this `length`, as its lower end
    /// moves between two points in upright coordinates.
    ///
    /// The distance is convex along the move, so it is above its tangents at both ends.
    #[inline]
    pub fn is_box_beyond(&self, from: Vec3A, to: Vec3A, length: f32, distance: f32) -> bool {
        let (min, travel) = (self.min - Vec3A::Y * length, to - from);
        let (near, far) = (from - from.max(min).min(self.max), to - to.max(min).min(self.max));
        let (start, end) = (near.length(), far.length());
        if start < distance || end < distance {
            return false;
        }
        let (falling, rising) = (near.dot(travel) / start, far.dot(travel) / end);
        falling >= 0.0
            || rising <= 0.0
            || start + falling * (end - start - rising) / (falling - rising) >= distance
    }

    /// Whether the part is a face whose plane is at least `distance` metres from all `points`, on one side.
    #[inline]
    pub fn is_plane_beyond<const N: usize>(&self, points: &[Vec3A; N], distance: f32) -> bool {
        self.face().is_some_and(|&Face { normal, level, .. }| {
            let reach = distance + self.margin;
            points.iter().all(|point| normal.dot(*point) - level >= reach)
                || points.iter().all(|point| level - normal.dot(*point) >= reach)
        })
    }

    /// Casts a ray along the unit `direction`. A ray that starts inside the part hits at distance zero.
    #[inline]
    pub fn cast_ray(&self, start: Vec3, direction: Vec3, range: f32) -> Option<CastHit> {
        match &self.shape {
            PartShape::Face(face) => {
                face.cast_ray(start.into(), direction.into(), range, self.margin)
            }
            // A sphere cast has closed forms for the commonest grounds.
            PartShape::Solid(solid) => solid.cast_sphere(start, 0.0, direction, range),
        }
    }

    /// Casts a ray along the unit `direction`. A ray that starts inside the part hits nothing.
    #[inline]
    pub fn surface_along(&self, start: Vec3, direction: Vec3, range: f32) -> Option<CastHit> {
        self.cast_ray(start, direction, range).filter(|hit| hit.distance > 0.0)
    }

    /// Lowers a sphere from `center` by up to `range` metres. One that starts in the part hits nothing.
    #[inline]
    pub fn drop_sphere(&self, center: Vec3, radius: f32, up: Vec3, range: f32) -> Option<CastHit> {
        let hit = match &self.shape {
            PartShape::Face(face) => {
                let hit = face.drop_sphere(center.into(), radius + self.margin, up.into())?;
                CastHit { point: hit.point + hit.normal * self.margin, ..hit }
            }
            PartShape::Solid(solid) => solid.cast_sphere(center, radius, -up, range)?,
        };
        (hit.distance > 0.0 && hit.distance <= range).then_some(hit)
    }

    /// The signed distance to `point`.
    pub fn distance_to(&self, point: Vec3) -> f32 {
        match &self.shape {
            PartShape::Face(_) => self.nearest_to_core(point, Vec3::Y, 0.0).distance,
            PartShape::Solid(solid) => solid.nearest(point, Vec3::Y).distance,
        }
    }

    /// The point that is nearest to a capsule's core, which runs `length` along the unit `axis` from `start`.
    #[inline(always)]
    pub fn nearest_to_core(&self, start: Vec3, axis: Vec3, length: f32) -> ClosestPoint {
        match &self.shape {
            PartShape::Face(face) => {
                let near = face.nearest_to_segment(start.into(), axis.into(), length);
                let point = near.point + near.normal * self.margin;
                ClosestPoint { point, distance: near.distance - self.margin, ..near }
            }
            PartShape::Solid(solid) => solid.nearest_to_segment(start, axis, length),
        }
    }
}
