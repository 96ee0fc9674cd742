//! A flat face of a mesh, with closed forms of the queries that a bake makes most.
//!
//! Buildings are made of quads, which a mesh stores as two triangles each. A quad fills the four SIMD lanes, so it costs
//! no more than one triangle, and joining the two again halves the work.

use bevy::prelude::*;
use planetwalk_collision::{CastHit, ClosestPoint};

/// A line hits a face up to this far outside it, as a fraction of its size, so that none slips between two faces.
const EDGE_TOLERANCE: f32 = 2e-5;
/// A ray is parallel to a face if the cosine between it and the normal is below this.
const MIN_COSINE: f32 = 1e-3;
/// Two triangles are in one plane if the corners of one are within this many metres of the other's.
const MAX_WARP: f32 = 1e-4;

/// Four vectors, one in each SIMD lane: their X, their Y and their Z.
#[derive(Clone, Copy)]
struct Lanes([Vec4; 3]);

impl Lanes {
    #[inline(always)]
    fn new(vectors: [Vec3A; 4]) -> Self {
        let [a, b, c, d] = vectors;
        let rows = Mat4::from_cols(a.extend(0.0), b.extend(0.0), c.extend(0.0), d.extend(0.0));
        let rows = rows.transpose();
        Self([rows.x_axis, rows.y_axis, rows.z_axis])
    }

    #[inline(always)]
    fn lane(&self, index: usize) -> Vec3A {
        let Self([x, y, z]) = self;
        vec3a(x[index], y[index], z[index])
    }

    #[inline(always)]
    fn along(&self, direction: Vec3A) -> Vec4 {
        let Self([x, y, z]) = self;
        x * direction.x + y * direction.y + z * direction.z
    }

    #[inline(always)]
    fn dot(&self, Self(other): &Self) -> Vec4 {
        let Self([x, y, z]) = self;
        x * other[0] + y * other[1] + z * other[2]
    }

    #[inline(always)]
    fn cross(&self, Self(other): &Self) -> Self {
        let Self([x, y, z]) = self;
        Self([
            y * other[2] - z * other[1],
            z * other[0] - x * other[2],
            x * other[1] - y * other[0],
        ])
    }

    #[inline(always)]
    fn relative_to(&self, point: Vec3A) -> Self {
        let Self([x, y, z]) = self;
        Self([x - point.x, y - point.y, z - point.z])
    }

    /// Each vector, less its own amount of `direction`.
    #[inline(always)]
    fn lowered(&self, amounts: Vec4, direction: Vec3A) -> Self {
        let Self([x, y, z]) = self;
        Self([x - amounts * direction.x, y - amounts * direction.y, z - amounts * direction.z])
    }

    /// From each corner to the next.
    #[inline(always)]
    fn edges(&self) -> Self {
        let Self([x, y, z]) = self;
        Self([x.yzwx() - x, y.yzwx() - y, z.yzwx() - z])
    }

    /// The points at these `fractions` of the edges between the corners.
    #[inline(always)]
    fn on_edges(&self, fractions: Vec4) -> Self {
        let (Self([x, y, z]), Self(edges)) = (self, self.edges());
        Self([x + edges[0] * fractions, y + edges[1] * fractions, z + edges[2] * fractions])
    }

    /// The fraction of each edge at which its line is nearest to the origin.
    #[inline(always)]
    fn nearest_fractions(&self) -> Vec4 {
        let edges = self.edges();
        -self.dot(&edges) / (edges.dot(&edges) + 1e-20)
    }

    /// The point of the outline that is nearest to the origin, the index of its edge, and its fraction of that edge.
    #[inline(always)]
    fn nearest_on_outline(&self) -> (Vec3A, usize, f32) {
        let fractions = self.nearest_fractions().clamp(Vec4::ZERO, Vec4::ONE);
        let points = self.on_edges(fractions);
        let edge = points.dot(&points).min_position();
        (points.lane(edge), edge, fractions[edge])
    }

    /// Whether the corners surround the origin, as seen along `direction`.
    #[inline(always)]
    fn surround_origin(&self, direction: Vec3A) -> bool {
        let areas = self.cross(&self.edges()).along(direction);
        (areas / areas.element_sum()).cmpge(Vec4::splat(-EDGE_TOLERANCE)).all()
    }
}

/// A triangle or a convex quad.
#[derive(Clone, Copy)]
pub(crate) struct Face {
    /// Counter-clockwise about the normal. A triangle repeats its last corner.
    corners: Lanes,
    /// The unit normal, or zero if the face has no area.
    pub normal: Vec3A,
    /// The plane's distance from the origin, along the normal.
    pub level: f32,
}

impl Face {
    #[inline]
    pub fn triangle([a, b, c]: [Vec3A; 3]) -> Self {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        Self { corners: Lanes::new([a, b, c, c]), normal, level: normal.dot(a) }
    }

    /// The quad that this triangle makes with another, if they share an edge, and it is flat and convex.
    #[inline]
    pub fn joined_with(&self, triangle: [Vec3A; 3]) -> Option<Self> {
        let heights =
            Mat3A::from_cols(triangle[0], triangle[1], triangle[2]).transpose() * self.normal;
        if !(heights - self.level).abs().cmple(Vec3A::splat(MAX_WARP)).all() || !self.is_triangle()
        {
            return None;
        }
        let lanes_at = |corner: Vec3A| {
            let offsets = self.corners.relative_to(corner);
            offsets.dot(&offsets).cmpeq(Vec4::ZERO).bitmask() & 0b111
        };
        let shared = [lanes_at(triangle[0]), lanes_at(triangle[1]), lanes_at(triangle[2])];
        let new = triangle[shared.iter().position(|lanes| *lanes == 0)?];
        let [a, b, c] = [self.corners.lane(0), self.corners.lane(1), self.corners.lane(2)];
        let corners = Lanes::new(match shared[0] | shared[1] | shared[2] {
            0b011 => [a, new, b, c],
            0b110 => [a, b, new, c],
            0b101 => [a, b, c, new],
            _ => return None,
        });
        let edges = corners.edges();
        let is_convex = edges.cross(&edges.edges()).along(self.normal).cmpgt(Vec4::ZERO).all();
        is_convex.then_some(Self { corners, ..*self })
    }

    pub fn is_triangle(&self) -> bool {
        self.corners.lane(2) == self.corners.lane(3)
    }

    /// The mean of the four corners.
    pub fn middle(&self) -> Vec3A {
        0.25 * Vec3A::from(self.corners.0.map(Vec4::element_sum))
    }

    /// The face in other coordinates.
    pub fn rotated(&self, rotation: &Mat3A) -> Self {
        let Mat3A { x_axis, y_axis, z_axis } = rotation.transpose();
        let along = |axis| self.corners.along(axis);
        let corners = Lanes([along(x_axis), along(y_axis), along(z_axis)]);
        Self { corners, normal: *rotation * self.normal, level: self.level }
    }

    /// The lowest and the highest corner of the bounding box.
    pub fn bounds(&self) -> (Vec3A, Vec3A) {
        let Lanes([x, y, z]) = self.corners;
        let Mat4 { x_axis: a, y_axis: b, z_axis: c, w_axis: d } =
            Mat4::from_cols(x, y, z, z).transpose();
        (Vec3A::from_vec4(a.min(b).min(c.min(d))), Vec3A::from_vec4(a.max(b).max(c.max(d))))
    }

    /// How far the face reaches along a unit `direction`.
    pub fn extent_along(&self, direction: Vec3A) -> f32 {
        self.corners.along(direction).max_element()
    }

    /// The area divided by the longest edge.
    pub fn mean_width(&self) -> f32 {
        let edges = self.corners.edges();
        let area = 0.5 * self.corners.cross(&edges).along(self.normal).element_sum();
        area / edges.dot(&edges).max_element().sqrt().max(1e-9)
    }

    /// A test of whether the line along Y through a point of the XZ plane meets the face.
    #[inline]
    pub fn footprint(&self) -> impl Fn(Vec2) -> bool + use<> {
        let (Lanes([x, _, z]), Lanes([run, _, rise])) = (self.corners, self.corners.edges());
        let areas = x * rise - z * run;
        let scale = areas.element_sum().recip();
        let (areas, run, rise) = (areas * scale + EDGE_TOLERANCE, run * scale, rise * scale);
        move |point| (areas + run * point.y).cmpge(rise * point.x).all()
    }

    /// Casts a ray along the unit `direction` at the face, which is `margin` metres thick on each side.
    #[inline]
    pub fn cast_ray(
        &self,
        start: Vec3A,
        direction: Vec3A,
        range: f32,
        margin: f32,
    ) -> Option<CastHit> {
        let cosine = self.normal.dot(direction);
        if cosine.abs() < MIN_COSINE {
            return None;
        }
        let distance = (self.level - self.normal.dot(start)) / cosine - margin / cosine.abs();
        ((0.0..=range).contains(&distance)
            && self.corners.relative_to(start).surround_origin(direction))
        .then(|| CastHit {
            distance,
            point: (start + direction * distance).into(),
            normal: (self.normal * -cosine.signum()).into(),
        })
    }

    /// Where a sphere comes to rest that is lowered from far above `center`. The distance is from `center`, and is
    /// negative if it rests above that. This is the drop-cutter algorithm of CNC milling.
    #[inline]
    pub fn drop_sphere(&self, center: Vec3A, radius: f32, up: Vec3A) -> Option<CastHit> {
        let (corners, cosine) = (self.corners.relative_to(center), self.normal.dot(up));
        let normal = self.normal * cosine.signum();
        let rests_on_plane =
            cosine.abs() > MIN_COSINE && corners.relative_to(normal * -radius).surround_origin(up);
        let (height, normal) = if rests_on_plane {
            ((self.level - self.normal.dot(center)) / cosine + radius / cosine.abs(), normal)
        } else {
            // In an edge's upright plane, the sphere is a smaller circle, which rests where its tangent is the edge.
            let heights = corners.along(up);
            let (flat, rises) = (corners.lowered(heights, up), heights.yzwx() - heights);
            let runs_squared = flat.edges().dot(&flat.edges()) + 1e-20;
            let room_at = |fractions: Vec4| {
                let points = flat.on_edges(fractions);
                radius * radius - points.dot(&points)
            };
            let nearest = flat.nearest_fractions();
            let spread =
                room_at(nearest).max(Vec4::ZERO) / runs_squared / (runs_squared + rises * rises);
            let fractions =
                (nearest + rises * spread.map(f32::sqrt)).max(Vec4::ZERO).min(Vec4::ONE);
            let room = room_at(fractions);
            let rests = heights + rises * fractions + room.abs().map(f32::sqrt);
            let rests = Vec4::select(room.cmpgt(Vec4::ZERO), rests, Vec4::NEG_INFINITY);
            let edge = Some(rests.max_position()).filter(|edge| room[*edge] > 0.0)?;
            (rests[edge], (up * rests[edge] - corners.on_edges(fractions).lane(edge)) / radius)
        };
        let point = center + up * height - normal * radius;
        Some(CastHit { distance: -height, point: point.into(), normal: normal.into() })
    }

    /// The point that is nearest to the segment which runs `length` along the unit `axis` from `start`.
    #[inline(always)]
    pub fn nearest_to_segment(&self, start: Vec3A, axis: Vec3A, length: f32) -> ClosestPoint {
        let (corners, cosine) = (self.corners.relative_to(start), self.normal.dot(axis));
        let (heights, to_plane) = (corners.along(axis), self.level - self.normal.dot(start));
        // Solve for the whole line first, unless the face is wholly below the segment, as a step is.
        let (mut offset, mut height) = (Vec3A::ZERO, heights.max_element());
        if height >= 0.0 {
            if cosine.abs() > MIN_COSINE && corners.surround_origin(axis) {
                height = to_plane / cosine;
            } else {
                let (edge, fraction);
                (offset, edge, fraction) = corners.lowered(heights, axis).nearest_on_outline();
                height = heights[edge].lerp(heights.yzwx()[edge], fraction);
            }
        }
        // The distance is convex along the line, so beyond an end of the segment, that end is nearest.
        if !(0.0..=length).contains(&height) {
            height = height.max(0.0).min(length);
            let corners = corners.relative_to(axis * height);
            offset = match corners.surround_origin(self.normal) {
                true => self.normal * (to_plane - cosine * height),
                false => corners.nearest_on_outline().0,
            };
        }
        let distance = offset.length();
        let normal =
            if distance > 1e-6 { -offset / distance } else { self.normal * cosine.signum() };
        let point = start + axis * height + offset;
        ClosestPoint { point: point.into(), normal: normal.into(), distance }
    }
}

#[cfg(test)]
mod tests {
    use avian3d::parry::{
        math::Pose,
        query::{self, PointQuery, Ray, RayCast},
        shape::{Segment, Triangle},
    };

    use super::*;

    #[test]
    fn triangles_and_quads_agree_with_parry() {
        let (mut random, mut hit_count) = (fastrand::Rng::with_seed(1), 0);
        let mut vector = || 2.0 * vec3(random.f32(), random.f32(), random.f32()) - 1.0;
        for case in 0..2000 {
            let (a, b, up, start) = (vector(), vector(), vector().normalize(), 1.5 * vector());
            // Every third face is an upright wall.
            let c = if case % 3 == 0 { b + up } else { vector() };
            let mut triangles = vec![Triangle::new(a, b, c)];
            let mut face = Face::triangle([a, b, c].map(Vec3A::from));
            if case % 2 == 0 {
                triangles.push(Triangle::new(a + c - b, a, c));
                face = face.joined_with([a + c - b, a, c].map(Vec3A::from)).unwrap();
            }
            let least = |query: &dyn Fn(&Triangle) -> Option<f32>| {
                triangles.iter().filter_map(query).fold(9.0, f32::min)
            };
            let (segment, ray) = (Segment::new(start, start + up), Ray::new(start, up));
            // Parry's own sphere cast is a centimetre off at a grazing angle, so this one advances by its distances.
            let drop = |it: &Triangle| {
                let gap = |fallen: f32| it.distance_to_local_point(start - fallen * up, true) - 0.5;
                std::iter::successors(Some(-5.0), |fallen| Some(fallen + gap(*fallen)))
                    .take_while(|fallen| *fallen < 5.0)
                    .find(|fallen| gap(*fallen) < 1e-5)
            };
            let expected = vec3(
                least(&|it| query::distance(&Pose::IDENTITY, &segment, &Pose::IDENTITY, it).ok()),
                least(&|it| it.cast_local_ray(&ray, 2.0, true)),
                least(&drop),
            );
            let (start, up) = (start.into(), up.into());
            let found = vec3(
                face.nearest_to_segment(start, up, 1.0).distance,
                face.cast_ray(start, up, 2.0, 0.0).map_or(9.0, |hit| hit.distance),
                face.drop_sphere(start, 0.5, up).map_or(9.0, |hit| hit.distance),
            );
            assert!(found.abs_diff_eq(expected, 0.01), "{case}: {found} is not {expected}");
            hit_count += u32::from(found.max_element() < 9.0);
        }
        assert!(hit_count > 20);
    }

    #[test]
    fn only_flat_convex_pairs_are_joined() {
        let face = Face::triangle([Vec3A::ZERO, Vec3A::X, Vec3A::Y]);
        let joins = |x, y, z| face.joined_with([Vec3A::X, vec3a(x, y, z), Vec3A::Y]).is_some();
        assert!(joins(1.0, 1.0, 0.0));
        assert!(!joins(1.0, 1.0, 0.01) && !joins(3.0, -1.0, 0.0) && !joins(0.2, 0.2, 0.0));
    }
}
