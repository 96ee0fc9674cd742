//! One convex piece of a collider, with the queries that a bake makes most.

use bevy::prelude::*;
use planetwalk_collision::{CastHit, ClosestPoint, ConvexPart};

/// A triangle's corners and unit normal. The normal is zero if the triangle has no area.
#[derive(Clone, Copy)]
pub(crate) struct Face {
    pub corners: [Vec3A; 3],
    pub normal: Vec3A,
}

/// One convex piece of a collider, such as a box or one triangle of a mesh.
pub(crate) struct Part<'s> {
    shape: ConvexPart<'s>,
    /// `None` unless the part is a triangle.
    pub face: Option<Face>,
    /// The collision margin in metres.
    pub margin: f32,
    /// Whether the part belongs to a one-way platform, and so is ground but never an obstacle.
    pub is_one_way: bool,
    /// The corners of the part's bounding box, in its patch's upright coordinates.
    pub min: Vec3A,
    pub max: Vec3A,
}

impl<'s> std::ops::Deref for Part<'s> {
    type Target = ConvexPart<'s>;

    fn deref(&self) -> &ConvexPart<'s> {
        &self.shape
    }
}

impl<'s> Part<'s> {
    #[inline]
    pub fn new(shape: ConvexPart<'s>, margin: f32, is_one_way: bool, to_upright: &Mat3A) -> Self {
        let face = shape.corners().map(|corners| {
            let [a, b, c] = [corners[0].into(), corners[1].into(), Vec3A::from(corners[2])];
            Face { corners: [a, b, c], normal: (b - a).cross(c - a).normalize_or_zero() }
        });
        let mut part = Self { shape, face, margin, is_one_way, min: Vec3A::ZERO, max: Vec3A::ZERO };
        part.fit_box(to_upright);
        part
    }

    /// Sets the bounding box, whose axes are the rows of `to_upright`.
    #[inline]
    pub fn fit_box(&mut self, to_upright: &Mat3A) {
        let (shape, margin) = (&self.shape, self.margin);
        (self.min, self.max) = match self.face {
            Some(Face { corners: [a, b, c], .. }) => {
                let (a, b, c) = (*to_upright * a, *to_upright * b, *to_upright * c);
                (a.min(b).min(c) - margin, a.max(b).max(c) + margin)
            }
            None => {
                let [x, y, z] = [0, 1, 2].map(|it| shape.extent_along(to_upright.row(it).into()));
                (vec3a(x[0], y[0], z[0]), vec3a(x[1], y[1], z[1]))
            }
        };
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

    /// Casts a ray along the unit `direction`. A ray that starts inside the part hits nothing.
    #[inline]
    pub fn surface_along(&self, start: Vec3, direction: Vec3, range: f32) -> Option<CastHit> {
        let hit = match self.face {
            // Most of the triangles near a vertical ray are walls, which it can't hit.
            Some(face) if face.normal.dot(direction.into()).abs() < 1e-3 => None,
            Some(_)
                if self
                    .is_plane_beyond(&[start.into(), (start + direction * range).into()], 1e-3) =>
            {
                None
            }
            Some(_) => self.cast_ray(start, direction, range),
            // A sphere cast has closed forms for the commonest grounds.
            None => self.cast_sphere(start, 0.0, direction, range),
        };
        hit.filter(|hit| hit.distance > 0.0)
    }

    /// Whether the part is a triangle whose plane is at least `distance` metres from all `points`, on one side.
    #[inline]
    pub fn is_plane_beyond<const N: usize>(&self, points: &[Vec3A; N], distance: f32) -> bool {
        self.face.is_some_and(|Face { corners, normal }| {
            let (level, reach) = (normal.dot(corners[0]), distance + self.margin);
            points.iter().all(|point| normal.dot(*point) - level >= reach)
                || points.iter().all(|point| level - normal.dot(*point) >= reach)
        })
    }

    /// Like [`ConvexPart::nearest_to_segment`], which bisects. Level meshes are mostly walls, for which that is slow, so
    /// a triangle is solved directly, as seen along the segment.
    #[inline(always)]
    pub fn nearest_to_core(&self, start: Vec3, axis: Vec3, length: f32) -> ClosestPoint {
        let Some(Face { corners, normal }) = self.face else {
            return self.nearest_to_segment(start, axis, length);
        };
        let (origin, up) = (Vec3A::from(start), Vec3A::from(axis));
        // The three edges are in the lanes of the vectors.
        let [a, b, c] = [corners[0] - origin, corners[1] - origin, corners[2] - origin];
        let from = Mat3A::from_cols(a, b, c).transpose();
        let heights = from * up;
        let flat = [
            from.x_axis - heights * up.x,
            from.y_axis - heights * up.y,
            from.z_axis - heights * up.z,
        ];
        let edges = [flat[0].yzx() - flat[0], flat[1].yzx() - flat[1], flat[2].yzx() - flat[2]];
        let dot = |a: &[Vec3A; 3], b: &[Vec3A; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let fractions =
            (-dot(&flat, &edges) / (dot(&edges, &edges) + 1e-20)).clamp(Vec3A::ZERO, Vec3A::ONE);
        let nearest = [
            flat[0] + edges[0] * fractions,
            flat[1] + edges[1] * fractions,
            flat[2] + edges[2] * fractions,
        ];
        let turns = (flat[1] * edges[2] - flat[2] * edges[1]) * up.x
            + (flat[2] * edges[0] - flat[0] * edges[2]) * up.y
            + (flat[0] * edges[1] - flat[1] * edges[0]) * up.z;
        let is_pierced = normal.dot(up).abs() > 1e-3
            && (turns.cmpgt(Vec3A::ZERO).all() || turns.cmplt(Vec3A::ZERO).all());
        let (offset, height) = if is_pierced {
            (Vec3::ZERO, normal.dot(a) / normal.dot(up))
        } else {
            let edge = dot(&nearest, &nearest).min_position();
            let height = heights + (heights.yzx() - heights) * fractions;
            (vec3(nearest[0][edge], nearest[1][edge], nearest[2][edge]), height[edge])
        };
        // The distance is convex along the line, so beyond an end of the segment, that end is nearest.
        if !(0.0..=length).contains(&height) {
            return self.nearest(start + axis * height.max(0.0).min(length), axis);
        }
        let distance = offset.length();
        let normal = if distance > 1e-6 {
            -offset / distance
        } else {
            Vec3::from(normal) * normal.dot(up).signum()
        };
        let point = start + axis * height + offset + normal * self.margin;
        ClosestPoint { point, normal, distance: distance - self.margin }
    }
}
