//! The nearest point of a triangle, which walkers ask for more often than anything else.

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
        let share = -from.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
        let point = from + edge * share.clamp(0.0, 1.0);
        if point.length_squared() < nearest.length_squared() {
            nearest = point;
        }
    }
    nearest
}

#[cfg(test)]
mod tests {
    use avian3d::parry::{query::PointQuery, shape::Triangle};

    use super::*;

    #[test]
    fn it_agrees_with_parry_and_takes_flat_triangles() {
        let wander =
            |seed: u16| Vec3::from([1.3, 7.1, 3.7].map(|rate| ops::sin(f32::from(seed) * rate)));
        for seed in (0..3000).step_by(3) {
            let [a, b, c] = [seed, seed + 1, seed + 2].map(wander);
            let expected = Triangle::new(a, b, c).project_local_point(Vec3::ZERO, false).point;
            assert!(nearest_to_origin([a, b, c].map(Vec3A::from)).distance(expected.into()) < 1e-4);
        }
        let line = [-1.0, 0.5, 2.0].map(|x| Vec3A::new(x, 1.0, 0.0));
        assert_eq!(nearest_to_origin(line), Vec3A::Y);
        assert_eq!(nearest_to_origin([Vec3A::X; 3]), Vec3A::X);
    }
}
