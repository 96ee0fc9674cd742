//! A bounding volume hierarchy that finds the nearest triangle of a mesh in logarithmic time.
//!
//! Axis-aligned boxes prune badly here: seen from high above a fine mesh, thousands of boxes are about as near as the
//! nearest triangle. So each node is bounded by a flat cylinder that lies along its triangles, and that is only as
//! thick as their curvature requires.
//!
//! 1. Building splits the triangles in half at the median of their longest axis, until a leaf is small enough.
//! 2. A search visits the nearer child first, and skips each node whose cylinder is beyond the best distance so far.

use avian3d::parry::{query::PointQuery, shape::Triangle};
use bevy::prelude::*;

/// A node with no more triangles than this is a leaf.
const MAX_LEAF_TRIANGLES: usize = 4;
/// The index of the root node. Index 0 is unused, so that node `n` has the children `2n` and `2n + 1`.
const ROOT: usize = 1;

/// A cylinder that contains some triangles. Its axis is their area-weighted mean normal.
#[derive(Clone, Copy, Default)]
struct BoundingCylinder {
    center: Vec3,
    axis: Vec3,
    radius: f32,
    half_height: f32,
}

impl BoundingCylinder {
    fn around(triangles: &[Triangle]) -> Self {
        let vertices = || triangles.iter().flat_map(|triangle| *triangle.vertices());
        let axis =
            triangles.iter().map(Triangle::scaled_normal).sum::<Vec3>().normalize_or(Vec3::Y);
        let (min, max) = min_and_max(vertices());
        let middle = min.midpoint(max);
        let (mut bottom, mut top, mut radius) = (f32::MAX, f32::MIN, 0.0_f32);
        for offset in vertices().map(|vertex| vertex - middle) {
            (bottom, top) = (bottom.min(offset.dot(axis)), top.max(offset.dot(axis)));
            radius = radius.max(offset.reject_from_normalized(axis).length());
        }
        let center = middle + axis * bottom.midpoint(top);
        Self { center, axis, radius, half_height: 0.5 * (top - bottom) }
    }

    /// The distance from `point` to the cylinder, which is zero inside it.
    fn distance(&self, point: Vec3) -> f32 {
        let offset = point - self.center;
        let radial = offset.reject_from_normalized(self.axis).length() - self.radius;
        vec2(offset.dot(self.axis).abs() - self.half_height, radial).max(Vec2::ZERO).length()
    }
}

/// The opposite corners of the axis-aligned box around `points`.
fn min_and_max(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(point), max.max(point)))
}

/// A balanced binary tree over the triangles of a mesh. Node `n` has the children `2n` and `2n + 1`, which own the
/// first and the second half of its triangles.
pub(crate) struct TriangleTree {
    triangles: Vec<Triangle>,
    /// The bounds of each node, by its index.
    bounds: Vec<BoundingCylinder>,
}

impl TriangleTree {
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        let leaf_count = triangles.len().div_ceil(MAX_LEAF_TRIANGLES).next_power_of_two();
        let mut bounds = vec![BoundingCylinder::default(); 2 * leaf_count];
        build_node(&mut bounds, ROOT, &mut triangles);
        Self { triangles, bounds }
    }

    /// The point of the mesh that is nearest to `point`, or `None` if the mesh has no triangles.
    pub fn nearest_point(&self, point: Vec3) -> Option<Vec3> {
        let (mut nearest, mut min_distance) = (None, f32::INFINITY);
        self.for_each_within(point, f32::INFINITY, &mut |_, on_triangle| {
            if on_triangle.distance(point) < min_distance {
                (nearest, min_distance) = (Some(on_triangle), on_triangle.distance(point));
            }
            min_distance
        });
        nearest
    }

    /// Calls `visit` with each triangle within `max_distance` of `point`, and with that triangle's nearest point.
    /// `visit` returns the maximum distance for the rest of the search.
    pub fn for_each_within(
        &self,
        point: Vec3,
        mut max_distance: f32,
        visit: &mut dyn FnMut(&Triangle, Vec3) -> f32,
    ) {
        self.search_node(ROOT, &self.triangles, point, &mut max_distance, visit);
    }

    /// Searches the subtree of `node`, which owns `triangles`.
    fn search_node(
        &self,
        node: usize,
        triangles: &[Triangle],
        point: Vec3,
        max_distance: &mut f32,
        visit: &mut dyn FnMut(&Triangle, Vec3) -> f32,
    ) {
        if triangles.len() <= MAX_LEAF_TRIANGLES {
            for triangle in triangles {
                let on_triangle = triangle.project_local_point(point, false).point;
                if on_triangle.distance(point) <= *max_distance {
                    *max_distance = visit(triangle, on_triangle);
                }
            }
            return;
        }
        let (first, second) = triangles.split_at(triangles.len() / 2);
        let mut children = [(2 * node, first), (2 * node + 1, second)]
            .map(|(child, triangles)| (self.bounds[child].distance(point), child, triangles));
        if children[1].0 < children[0].0 {
            children.reverse();
        }
        for (distance, child, triangles) in children {
            if distance <= *max_distance {
                self.search_node(child, triangles, point, max_distance, visit);
            }
        }
    }
}

/// Computes the bounds of `node` and its descendants, and reorders `triangles` so that each child owns one half.
fn build_node(bounds: &mut [BoundingCylinder], node: usize, triangles: &mut [Triangle]) {
    bounds[node] = BoundingCylinder::around(triangles);
    if triangles.len() > MAX_LEAF_TRIANGLES {
        let (min, max) = min_and_max(triangles.iter().map(Triangle::center));
        let (axis, half) = ((max - min).max_position(), triangles.len() / 2);
        triangles
            .select_nth_unstable_by(half, |a, b| a.center()[axis].total_cmp(&b.center()[axis]));
        let (first, second) = triangles.split_at_mut(half);
        build_node(bounds, 2 * node, first);
        build_node(bounds, 2 * node + 1, second);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_finds_what_trying_every_triangle_does() {
        let scatter =
            |seed: u16| Vec3::from([1.3, 7.1, 3.7].map(|rate| ops::sin(f32::from(seed) * rate)));
        for count in [0, 1, 4, 5, 17, 333] {
            let vertices = |index: u16| {
                [0, 1, 2].map(|corner| 5.0 * scatter(index) + scatter(3 * index + corner))
            };
            let triangles: Vec<Triangle> = (0..count).map(|index| vertices(index).into()).collect();
            let tree = TriangleTree::new(triangles.clone());
            for point in (1000..1100).map(|seed| 9.0 * scatter(seed)) {
                let distances = triangles
                    .iter()
                    .map(|it| it.project_local_point(point, false).point.distance(point));
                assert_eq!(
                    tree.nearest_point(point).map(|nearest| nearest.distance(point)),
                    distances.reduce(f32::min)
                );
            }
        }
    }
}
