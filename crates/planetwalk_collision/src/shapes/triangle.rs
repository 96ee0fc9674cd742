//! Distances to a triangle. These are the hottest queries when characters walk on meshes.

use avian3d::parry::shape::Triangle;
use bevy::prelude::*;

/// The point of the triangle that is nearest to the origin.
#[inline]
pub(crate) fn nearest_to_origin([a, b, c]: [Vec3A; 3]) -> Vec3A {
    let normal = (b - a).cross(c - a);
    let edges = [(a, b), (b, c), (c, a)];
    let is_beyond = |from: Vec3A, to: Vec3A| (to - from).cross(from).dot(normal) >= 0.0;
    let is_beyond = [is_beyond(a, b), is_beyond(b, c), is_beyond(c, a)];
    if is_beyond == [false; 3] {
        return normal * (a.dot(normal) / normal.length_squared());
    }
    let mut nearest = a;
    for ((from, to), _) in edges.into_iter().zip(is_beyond).filter(|(_, is_beyond)| *is_beyond) {
        let edge = to - from;
        let fraction = -from.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
        let point = from + edge * fraction.clamp(0.0, 1.0);
        if point.length_squared() < nearest.length_squared() {
            nearest = point;
        }
    }
    nearest
}

/// A cheap lower bound on the distance from the triangle to a line.
///
/// The line passes through `point`, and is perpendicular to both unit vectors of `across`. If the distance is known
/// to exceed `limit`, this returns early with a looser bound.
#[inline]
pub(crate) fn least_distance_to_line(
    face: &Triangle,
    point: Vec3,
    across: [Vec3; 2],
    limit: f32,
) -> f32 {
    let flat = |corner: Vec3| vec2(across[0].dot(corner - point), across[1].dot(corner - point));
    let (a, b, c) = (flat(face.a), flat(face.b), flat(face.c));
    let outside_box = a.min(b).min(c).max(-a.max(b).max(c)).max_element();
    if outside_box > limit {
        return outside_box;
    }
    // Projected along itself, the line is a point at the 2D origin. Find how far that point lies outside each of the
    // triangle's edges, for either winding order, and take the largest distance.
    let winding = (b - a).perp_dot(c - a).signum();
    let (x, y) = (Vec3A::new(a.x, b.x, c.x), Vec3A::new(a.y, b.y, c.y));
    let (run, rise) = (x.yzx() - x, y.yzx() - y);
    let lengths = (run * run + rise * rise).map(f32::sqrt).max(Vec3A::splat(1e-12));
    (winding * (run * y - rise * x) / lengths).max_element().max(outside_box)
}

#[cfg(test)]
mod tests {
    use avian3d::parry::query::PointQuery;

    use super::{super::scatter, *};

    #[test]
    fn it_agrees_with_parry_and_takes_flat_triangles() {
        for seed in (0..3000).step_by(3) {
            let [a, b, c] = [seed, seed + 1, seed + 2].map(scatter);
            let expected = Triangle::new(a, b, c).project_local_point(Vec3::ZERO, false).point;
            assert!(nearest_to_origin([a, b, c].map(Vec3A::from)).distance(expected.into()) < 1e-4);
        }
        let line = [-1.0, 0.5, 2.0].map(|x| Vec3A::new(x, 1.0, 0.0));
        assert_eq!(nearest_to_origin(line), Vec3A::Y);
        assert_eq!(nearest_to_origin([Vec3A::X; 3]), Vec3A::X);
    }
}
