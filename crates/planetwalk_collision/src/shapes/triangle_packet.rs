//! Tests on four triangles at once, with SIMD. Unused lanes hold NaN, which fails every comparison.

use avian3d::parry::{bounding_volume::Aabb, shape::Triangle};
use bevy::{math::BVec4A, prelude::*};
use smallvec::SmallVec;

/// Four vectors in SIMD form: all their x components, then y, then z.
pub(crate) type Lanes = [Vec4; 3];

#[inline]
pub(crate) fn splat(Vec3 { x, y, z }: Vec3) -> Lanes {
    [Vec4::splat(x), Vec4::splat(y), Vec4::splat(z)]
}

#[inline]
fn subtract([x, y, z]: Lanes, [u, v, w]: Lanes) -> Lanes {
    [x - u, y - v, z - w]
}

#[inline]
fn cross([x, y, z]: Lanes, [u, v, w]: Lanes) -> Lanes {
    [y * w - z * v, z * u - x * w, x * v - y * u]
}

#[inline]
fn dot([x, y, z]: Lanes, [u, v, w]: Lanes) -> Vec4 {
    x * u + y * v + z * w
}

/// The z component of the cross product.
#[inline]
fn perp_dot([x, y, _]: Lanes, [u, v, _]: Lanes) -> Vec4 {
    x * v - y * u
}

/// Coordinates in which a line is the z axis.
#[derive(Clone, Copy)]
pub(crate) struct AxisSpace {
    /// The point of the line at which z is zero.
    pub origin: Vec3,
    /// The unit x, y and z axes.
    pub axes: [Vec3; 3],
}

impl AxisSpace {
    /// The space of the line through `origin` along the unit `axis`.
    #[inline]
    pub fn new(origin: Vec3, axis: Vec3) -> Self {
        let (x, y) = axis.any_orthonormal_pair();
        Self { origin, axes: [x, y, axis] }
    }

    /// Converts a direction into this space.
    #[inline]
    pub fn local_vector(&self, vector: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        vec3(x.dot(vector), y.dot(vector), z.dot(vector))
    }

    /// Converts a direction out of this space.
    #[inline]
    pub fn outer_vector(&self, vector: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        x * vector.x + y * vector.y + z * vector.z
    }
}

/// Up to four triangles.
#[derive(Clone, Copy)]
pub(crate) struct TrianglePacket([Lanes; 3]);

impl TrianglePacket {
    const EMPTY: Self = Self([[Vec4::NAN; 3]; 3]);

    #[inline]
    pub fn triangle(&self, lane: usize) -> Triangle {
        let corner = |[x, y, z]: &Lanes| vec3(x[lane], y[lane], z[lane]);
        let [a, b, c] = &self.0;
        Triangle::new(corner(a), corner(b), corner(c))
    }

    /// The triangles in the lanes whose bits are set in `mask`.
    #[inline]
    pub fn triangles(&self, mask: u32) -> impl Iterator<Item = Triangle> {
        (0..4).filter(move |lane| mask >> lane & 1 == 1).map(|lane| self.triangle(lane))
    }

    #[inline]
    pub fn in_space(&self, space: &AxisSpace) -> Self {
        let (origin, [x, y, z]) = (splat(space.origin), space.axes);
        let convert = |corner: Lanes| {
            let offset = subtract(corner, origin);
            [dot(offset, splat(x)), dot(offset, splat(y)), dot(offset, splat(z))]
        };
        let [a, b, c] = self.0;
        Self([convert(a), convert(b), convert(c)])
    }

    /// Each triangle's lowest and highest extent along `direction`.
    #[inline]
    pub fn extent_along(&self, direction: Lanes) -> [Vec4; 2] {
        let [a, b, c] = self.0;
        let (a, b, c) = (dot(a, direction), dot(b, direction), dot(c, direction));
        [a.min(b).min(c), a.max(b).max(c)]
    }

    /// Whether each triangle reaches into the range from `low` to `high` along one coordinate axis.
    #[inline]
    fn overlaps_range(&self, axis: usize, low: f32, high: f32) -> BVec4A {
        let (a, b, c) = (self.0[0][axis], self.0[1][axis], self.0[2][axis]);
        a.min(b).min(c).cmple(Vec4::splat(high)) & a.max(b).max(c).cmpge(Vec4::splat(low))
    }

    /// Whether each triangle's bounding box comes within `half_side` of the z axis, along both x and y.
    #[inline]
    fn overlaps_square(&self, half_side: f32) -> BVec4A {
        self.overlaps_range(0, -half_side, half_side)
            & self.overlaps_range(1, -half_side, half_side)
    }

    /// One bit for each triangle whose bounding box overlaps `bounds`.
    #[inline]
    pub fn overlapping_box(&self, bounds: &Aabb) -> u32 {
        let on = |axis: usize| self.overlaps_range(axis, bounds.mins[axis], bounds.maxs[axis]);
        (on(0) & on(1) & on(2)).bitmask()
    }

    /// One bit for each triangle that may come within `radius` of the z axis.
    ///
    /// This is a separating axis test in the xy plane, along x, y and the normals of the three edges.
    #[inline]
    pub fn near_z_axis(&self, radius: f32) -> u32 {
        let in_square = self.overlaps_square(radius);
        if !in_square.any() {
            return 0;
        }
        let separates = |from: Lanes, to: Lanes, opposite: Lanes| {
            let edge @ [x, y, _] = subtract(to, from);
            let (own, other) = (perp_dot(edge, from), perp_dot(edge, opposite));
            let gap = own.min(other).max(-own.max(other)).max(Vec4::ZERO);
            (gap * gap).cmpgt((x * x + y * y) * (radius * radius))
        };
        let [a, b, c] = self.0;
        (in_square & !(separates(a, b, c) | separates(b, c, a) | separates(c, a, b))).bitmask()
    }

    /// For each triangle, a height on the z axis above which a sphere of `radius` can't touch it. That is negative
    /// infinity for a triangle that is out of the sphere's reach.
    ///
    /// For any upward direction, the triangle lies behind a plane with that normal, and a sphere can't sink lower than
    /// that plane lets it. We try the normals at which it would touch the face and each edge, and take the lowest
    /// result. That is exact unless the sphere would rest on a corner, and is never too low however thin the triangle.
    #[inline]
    pub fn max_rest_height(&self, radius: f32) -> Vec4 {
        let in_square = self.overlaps_square(radius);
        let mut lowest = Vec4::select(in_square, Vec4::INFINITY, Vec4::NEG_INFINITY);
        if !in_square.any() {
            return lowest;
        }
        let [a, b, c] = self.0;
        let mut try_normal = |normal: Lanes| {
            let support = self.extent_along(normal)[1];
            // A tiny normal's squared length may round to zero, which would make the height too low.
            let length = (dot(normal, normal) + f32::MIN_POSITIVE).sqrt();
            let height = (support + radius * length) / normal[2];
            lowest = Vec4::select(height.cmplt(lowest), height, lowest);
        };
        let [x, y, z] = cross(subtract(b, a), subtract(c, a));
        let is_upside_down = z.cmplt(Vec4::ZERO);
        let upward = |it: Vec4| Vec4::select(is_upside_down, -it, it);
        try_normal([upward(x), upward(y), z.abs()]);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            // The normal is a sum of the edge's two perpendiculars: the horizontal one, and the one above the edge.
            let edge @ [x, y, z] = subtract(to, from);
            let (run_squared, across) = (x * x + y * y, perp_dot(from, edge));
            let room = (radius * radius * run_squared - across * across).max(Vec4::ZERO);
            let above = (room / (run_squared + z * z)).sqrt();
            let tilt = above * z;
            try_normal([-across * y - tilt * x, across * x - tilt * y, above * run_squared]);
        }
        lowest
    }

    /// The distance along a ray to each triangle (infinite for a miss), and their unnormalized normals. `None` if all
    /// four are missed.
    #[inline]
    pub fn cast_ray(&self, start: Vec3, direction: Vec3) -> Option<(Vec4, Lanes)> {
        let ([a, b, c], start) = (self.0, splat(start));
        let (a, b, c) = (subtract(a, start), subtract(b, start), subtract(c, start));
        // Neighbouring triangles compute exactly the same value for their shared edge, so no ray slips between them.
        let (is_along_z, direction) = (direction.xy() == Vec2::ZERO, splat(direction));
        let side = |from, to| match is_along_z {
            true => perp_dot(from, to),
            false => dot(direction, cross(from, to)),
        };
        let (u, v, w) = (side(a, b), side(b, c), side(c, a));
        let is_through = (u.min(v).min(w).cmpge(Vec4::ZERO) | u.max(v).max(w).cmple(Vec4::ZERO))
            & !u.is_nan_mask();
        is_through.any().then(|| {
            let normal = cross(subtract(b, a), subtract(c, a));
            let distance = dot(normal, a) / dot(normal, direction);
            let is_hit = is_through & distance.cmpge(Vec4::ZERO);
            (Vec4::select(is_hit, distance, Vec4::INFINITY), normal)
        })
    }
}

/// A list of triangles in packets, of which the first `INLINE` need no allocation.
#[derive(Default)]
pub(crate) struct PackedTriangles<const INLINE: usize> {
    packets: SmallVec<[TrianglePacket; INLINE]>,
    len: usize,
}

impl<const INLINE: usize> PackedTriangles<INLINE> {
    #[inline]
    pub fn packets(&self) -> &[TrianglePacket] {
        &self.packets
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.packets.clear();
        self.len = 0;
    }

    /// Makes room for `count` triangles in all, and no more, because a crowd has many of these lists.
    pub fn reserve_exact(&mut self, count: usize) {
        self.packets.reserve_exact(count.div_ceil(4).saturating_sub(self.packets.len()));
    }

    #[inline]
    pub fn push(&mut self, Triangle { a, b, c }: Triangle) {
        let lane = self.len % 4;
        if lane == 0 {
            self.packets.push(TrianglePacket::EMPTY);
        }
        let packet = &mut self.packets[self.len / 4];
        for ([x, y, z], corner) in packet.0.iter_mut().zip([a, b, c]) {
            (x[lane], y[lane], z[lane]) = corner.into();
        }
        self.len += 1;
    }
}

#[cfg(test)]
mod tests {
    use avian3d::parry::query::PointQuery;

    use super::{super::scatter, *};

    #[test]
    fn no_sphere_above_the_rest_height_touches_and_the_height_is_mostly_exact() {
        let (mut near, mut exact) = (0, 0);
        for seed in 0..3000 {
            let [a, b, c] = [0, 3001, 7007].map(|offset| scatter(seed + offset));
            // Among them are vertical triangles, and some that are only a line or a point.
            let (b, c) = match seed % 10 {
                0 => (b, b.with_z(c.z)),
                1 => (b, b),
                2 => (a, a),
                _ => (b, c),
            };
            let mut list = PackedTriangles::<1>::default();
            list.push(Triangle::new(a, b, c));
            let [height, unused, ..] = list.packets[0].max_rest_height(0.3).to_array();
            assert_eq!(unused, f32::NEG_INFINITY);
            let distance_at = |z: f32| match b == c {
                true if a == b => a.distance(Vec3::Z * z),
                true => Segment3d::new(a, b).closest_point(Vec3::Z * z).distance(Vec3::Z * z),
                false => Triangle::new(a, b, c).distance_to_local_point(Vec3::Z * z, true),
            };
            let mut heights = (-150..150_i16).map(|z| 0.01 * f32::from(z));
            if let Some(touch) = heights.rfind(|z| distance_at(*z) < 0.299) {
                assert!(height >= touch, "{seed}: {height} {touch}");
                assert_eq!(list.packets[0].near_z_axis(0.3), 1, "{seed}");
                near += 1;
                exact += usize::from(height < touch + 0.03);
            }
        }
        assert!(near > 500 && 4 * exact > 3 * near, "{exact} of {near}");
    }
}
