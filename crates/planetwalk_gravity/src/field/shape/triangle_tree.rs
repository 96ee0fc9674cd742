//! Finds the nearest triangle of a mesh, in a time that grows with the logarithm of their number.
//!
//! Seen from high above, thousands of a fine mesh's boxes are about as near as the nearest triangle. So
//! each node of this tree is bounded by a disc that lies along its triangles, and is only as thick as they
//! are curved.

use avian3d::parry::{query::PointQuery, shape::Triangle};
use bevy::prelude::*;

/// A node with no more triangles than this is a leaf.
const LEAF: usize = 4;

#[derive(Clone, Copy, Default)]
struct Slab {
    center: Vec3,
    normal: Vec3,
    radius: f32,
    half_thickness: f32,
}

impl Slab {
    fn round(faces: &[Triangle]) -> Self {
        let corners = || faces.iter().flat_map(|face| *face.vertices());
        let normal = faces.iter().map(Triangle::scaled_normal).sum::<Vec3>().normalize_or(Vec3::Y);
        let (low, high) = extremes(corners());
        let middle = low.midpoint(high);
        let (mut below, mut above, mut radius) = (f32::MAX, f32::MIN, 0.0_f32);
        for offset in corners().map(|corner| corner - middle) {
            (below, above) = (below.min(offset.dot(normal)), above.max(offset.dot(normal)));
            radius = radius.max(offset.reject_from_normalized(normal).length());
        }
        let center = middle + normal * below.midpoint(above);
        Self { center, normal, radius, half_thickness: 0.5 * (above - below) }
    }

    fn distance(&self, point: Vec3) -> f32 {
        let offset = point - self.center;
        let across = offset.reject_from_normalized(self.normal).length() - self.radius;
        vec2(offset.dot(self.normal).abs() - self.half_thickness, across).max(Vec2::ZERO).length()
    }
}

fn extremes(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
}

/// Node `n` has the children `2n` and `2n + 1`, each with half of its triangles. The root is node 1.
pub(crate) struct SlabTree {
    faces: Vec<Triangle>,
    slabs: Vec<Slab>,
}

impl SlabTree {
    pub fn new(mut faces: Vec<Triangle>) -> Self {
        let mut slabs = vec![Slab::default(); 2 * faces.len().div_ceil(LEAF).next_power_of_two()];
        sort_into(&mut slabs, 1, &mut faces);
        Self { faces, slabs }
    }

    /// The nearest point of the mesh, unless that has no triangles.
    pub fn nearest(&self, point: Vec3) -> Option<Vec3> {
        let mut nearest = (f32::INFINITY, None);
        self.search(point, f32::INFINITY, &mut |_, place| {
            if place.distance(point) < nearest.0 {
                nearest = (place.distance(point), Some(place));
            }
            nearest.0
        });
        nearest.1
    }

    /// Visits the triangles within `reach` of a point, each with its nearest place. `visit` returns the
    /// reach from then on.
    pub fn search(
        &self,
        point: Vec3,
        mut reach: f32,
        visit: &mut dyn FnMut(&Triangle, Vec3) -> f32,
    ) {
        self.descend((1, &self.faces), point, &mut reach, visit);
    }

    fn descend(
        &self,
        (node, faces): (usize, &[Triangle]),
        point: Vec3,
        reach: &mut f32,
        visit: &mut dyn FnMut(&Triangle, Vec3) -> f32,
    ) {
        if faces.len() <= LEAF {
            for face in faces {
                let place = face.project_local_point(point, false).point;
                if place.distance(point) <= *reach {
                    *reach = visit(face, place);
                }
            }
            return;
        }
        let (first, second) = faces.split_at(faces.len() / 2);
        let mut children = [(2 * node, first), (2 * node + 1, second)]
            .map(|child| (self.slabs[child.0].distance(point), child));
        if children[1].0 < children[0].0 {
            children.reverse();
        }
        for (distance, child) in children {
            if distance <= *reach {
                self.descend(child, point, reach, visit);
            }
        }
    }
}

fn sort_into(slabs: &mut [Slab], node: usize, faces: &mut [Triangle]) {
    slabs[node] = Slab::round(faces);
    if faces.len() > LEAF {
        let (low, high) = extremes(faces.iter().map(Triangle::center));
        let (axis, half) = ((high - low).max_position(), faces.len() / 2);
        faces.select_nth_unstable_by(half, |a, b| a.center()[axis].total_cmp(&b.center()[axis]));
        let (first, second) = faces.split_at_mut(half);
        sort_into(slabs, 2 * node, first);
        sort_into(slabs, 2 * node + 1, second);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_finds_what_trying_every_triangle_does() {
        let wander =
            |seed: u16| Vec3::from([1.3, 7.1, 3.7].map(|rate| ops::sin(f32::from(seed) * rate)));
        for count in [0, 1, 4, 5, 17, 333] {
            let face = |index: u16| {
                [0, 1, 2].map(|corner| 5.0 * wander(index) + wander(3 * index + corner))
            };
            let faces: Vec<Triangle> = (0..count).map(|index| face(index).into()).collect();
            let tree = SlabTree::new(faces.clone());
            for point in (1000..1100).map(|seed| 9.0 * wander(seed)) {
                let all = faces
                    .iter()
                    .map(|face| face.project_local_point(point, false).point.distance(point));
                assert_eq!(
                    tree.nearest(point).map(|place| place.distance(point)),
                    all.reduce(f32::min)
                );
            }
        }
    }
}
