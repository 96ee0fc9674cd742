//! Remembers the triangles of a mesh round one asker, so that it need not search the mesh each tick.
//!
//! It has two levels. The wide one lasts for some metres, and holds only a sphere round each triangle. The
//! focus lasts for a few ticks, and holds the handful of triangles along one line, such as a walker's axis.
//! A crowd's patches don't fit in the processor's cache, so what counts is how little a tick reads.

use std::hint::black_box;

use avian3d::parry::{
    bounding_volume::{Aabb, BoundingVolume},
    shape::{TriMesh, Triangle},
};
use bevy::{ecs::change_detection::Tick, prelude::*};
use smallvec::SmallVec;

use crate::shapes::triangle::least_distance_to_line;

/// A patch reaches past the box that was asked for by between these shares of its longest side.
const MARGINS: [f32; 2] = [0.2, 0.5];
/// On a fine mesh the margin shrinks, to keep a patch to about this many triangles.
const COMFORTABLE_SIZE: usize = 100;
/// The focus is wider than what was asked for by this share of that radius.
const FOCUS_MARGIN: f32 = 0.6;

/// The part of a mesh that is asked for, in the mesh's own space.
pub(crate) struct TriangleQuery {
    pub bounds: Aabb,
    /// The unit direction of a line through the box's middle, or zero for only that point.
    pub axis: Vec3,
    /// Triangles that are further than this from that line may be left out.
    pub radius: f32,
    /// So may those that are further than this along it from the middle.
    pub half_length: f32,
}

/// Four triangles, with a sphere round each as x, y, z and radius, so that they are tested at once.
struct Group {
    spheres: [Vec4; 4],
    corners: [[u32; 3]; 4],
}

/// A sphere round a triangle: its centre, and its radius.
fn sphere_round(triangle: &Triangle) -> Vec4 {
    let (a, b, c) = (Vec3A::from(triangle.a), Vec3A::from(triangle.b), Vec3A::from(triangle.c));
    let center = (a + b + c) / 3.0;
    let furthest = center.distance_squared(a).max(center.distance_squared(b));
    let radius = furthest.max(center.distance_squared(c)).sqrt();
    // The slack covers rounding in the test against it.
    center.extend(1.001 * radius + 1e-6 * center.abs().max_element())
}

fn side_by_side([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let lanes = Mat4::from_cols(a, b, c, d).transpose();
    [lanes.x_axis, lanes.y_axis, lanes.z_axis, lanes.w_axis]
}

/// All that is within a radius of an endless line.
#[derive(Clone, Copy)]
struct Tube {
    middle: Vec3,
    axis: Vec3,
    radius: f32,
}

impl Tube {
    /// One bit for each sphere that reaches into it.
    #[inline]
    fn sift(&self, [x, y, z, radius]: &[Vec4; 4]) -> u32 {
        let Self { middle, axis, .. } = *self;
        let (x, y, z) = (x - middle.x, y - middle.y, z - middle.z);
        let (along, reach) = (x * axis.x + y * axis.y + z * axis.z, radius + self.radius);
        let (x, y, z) = (x - along * axis.x, y - along * axis.y, z - along * axis.z);
        (x * x + y * y + z * z).cmple(reach * reach).bitmask()
    }

    #[inline]
    fn holds(&self, wanted: &TriangleQuery) -> bool {
        let aside = (wanted.bounds.center() - self.middle).reject_from_normalized(self.axis);
        let swing = wanted.axis.distance(self.axis) * wanted.half_length;
        aside.length() + swing + wanted.radius <= self.radius
    }
}

impl TriangleQuery {
    fn tube(&self) -> Tube {
        Tube { middle: self.bounds.center(), axis: self.axis, radius: self.radius }
    }

    #[inline]
    fn box_meets(&self, Triangle { a, b, c }: &Triangle) -> bool {
        let (low, high) = (Vec3A::from(self.bounds.mins), Vec3A::from(self.bounds.maxs));
        let (a, b, c) = (Vec3A::from(*a), Vec3A::from(*b), Vec3A::from(*c));
        (a.min(b).min(c).cmple(high) & a.max(b).max(c).cmpge(low)).all()
    }

    /// Searches the mesh itself.
    pub(crate) fn for_each(&self, mesh: &TriMesh, mut visit: impl FnMut(&Triangle)) {
        let tube = self.tube();
        for triangle in mesh.bvh().intersect_aabb(&self.bounds).map(|index| mesh.triangle(index)) {
            let is_near = || tube.sift(&side_by_side([sphere_round(&triangle); 4])) != 0;
            if self.radius == f32::INFINITY || is_near() {
                visit(&triangle);
            }
        }
    }
}

/// A cache that leaves out no wanted triangle and keeps their order, and so needs no saving. It serves the
/// largest mesh that it is asked about.
#[derive(Component, Default)]
pub struct TriangleCache {
    /// The collider, when it was last changed, and the box in its space that the patch covers.
    source: Option<(Entity, Tick, Aabb)>,
    /// The box that was asked for before. Two questions that take turns must not chase the patch about.
    asked: Option<Aabb>,
    mesh_size: usize,
    margin: f32,
    groups: Vec<Group>,
    /// A direction across the triangles, and the least and the most that they have along it.
    slab: (Vec3, [f32; 2]),
    focus: Option<Tube>,
    in_focus: SmallVec<[Triangle; 6]>,
}

/// A [`TriangleCache`] that is lent to a query.
pub enum CacheAccess<'p> {
    /// The query asks along much the same line in every tick, so the focus follows it.
    Primary(&'p mut TriangleCache),
    /// The query leaves the focus to another one.
    Secondary(&'p mut TriangleCache),
}

impl CacheAccess<'_> {
    /// Visits the triangles of `mesh` that are wanted, and maybe others, in the mesh's own order.
    #[inline]
    pub(crate) fn for_each(
        self,
        mesh: &TriMesh,
        source: (Entity, Tick),
        wanted: &TriangleQuery,
        mut visit: impl FnMut(&Triangle),
    ) {
        let (patch, focuses) = match self {
            Self::Primary(patch) => (patch, wanted.radius.is_finite()),
            Self::Secondary(patch) => (patch, false),
        };
        if !patch.follow(mesh, source, &wanted.bounds) {
            wanted.for_each(mesh, visit);
        } else if focuses {
            patch.focus_on(mesh, wanted);
            patch.in_focus.iter().filter(|face| wanted.box_meets(face)).for_each(visit);
        } else if !patch.is_clear_of(wanted) {
            near(&patch.groups, mesh, wanted.tube(), |face| {
                if wanted.box_meets(&face) {
                    visit(&face);
                }
            });
        }
    }
}

impl TriangleCache {
    /// Reads a little of each part of it, so that the processor waits for them all at once, not in turn.
    #[inline]
    pub fn prefetch(&self) {
        black_box((self.source.is_some(), self.asked.is_some(), self.focus.is_some(), self.slab.1));
        self.in_focus.iter().for_each(|face| _ = black_box(face.c.z));
    }

    /// Moves the patch over `bounds`, and returns whether it is there. It isn't if it serves a larger mesh.
    #[inline]
    fn follow(&mut self, mesh: &TriMesh, source: (Entity, Tick), bounds: &Aabb) -> bool {
        let old = self.source.filter(|old| old.0 == source.0);
        if old.is_none() && mesh.indices().len() <= self.mesh_size {
            // A larger mesh that is no longer asked about gives way in time.
            self.mesh_size -= self.mesh_size / 64;
            return false;
        }
        self.mesh_size = mesh.indices().len().saturating_mul(2);
        let before = self.asked.replace(*bounds);
        if !old.is_some_and(|old| old.1 == source.1 && old.2.contains(bounds)) {
            let before = before.filter(|before| old.is_some() && before.intersects(bounds));
            let both = before.map_or(*bounds, |before| before.merged(bounds));
            self.refill(mesh, source, both, old.map(|old| old.2.center()));
        }
        true
    }

    #[cold]
    fn refill(&mut self, mesh: &TriMesh, source: (Entity, Tick), bounds: Aabb, from: Option<Vec3>) {
        let growth = if 4 * self.groups.len() > COMFORTABLE_SIZE { 0.5 } else { 1.5 };
        self.margin = (self.margin * growth).clamp(MARGINS[0], MARGINS[1]);
        let margin = self.margin * bounds.extents().max_element().max(0.0);
        // It reaches furthest the way that the asker is going.
        let way = from.map_or(Vec3::ZERO, |from| (bounds.center() - from).normalize_or_zero());
        let half_size = bounds.half_extents() + margin;
        let covered = Aabb::from_half_extents(bounds.center() + way * (0.7 * margin), half_size);
        (self.source, self.focus) = (Some((source.0, source.1, covered)), None);

        // Each pass is apart from the others, so that the processor can wait for all its memory at once.
        let found = SmallVec::<[u32; 128]>::from_iter(mesh.bvh().intersect_aabb(&covered));
        let indices = SmallVec::<[[u32; 3]; 128]>::from_iter(
            found.iter().map(|it| mesh.indices()[*it as usize]),
        );
        let faces =
            SmallVec::<[Triangle; 128]>::from_iter(indices.iter().map(|it| triangle(mesh, *it)));
        self.groups.clear();
        self.groups.reserve_exact(indices.len().div_ceil(4));
        self.groups.extend(indices.chunks(4).zip(faces.chunks(4)).map(|(indices, faces)| {
            let sphere = |lane: usize| faces.get(lane).map_or(Vec4::NAN, sphere_round);
            Group {
                spheres: side_by_side(std::array::from_fn(sphere)),
                corners: std::array::from_fn(|lane| indices.get(lane).copied().unwrap_or_default()),
            }
        }));

        let some = faces.iter().step_by(4);
        let normal = some.map(Triangle::scaled_normal).sum::<Vec3>().normalize_or_zero();
        let (low, high) = faces.iter().fold((Vec3A::MAX, Vec3A::MIN), |(low, high), face| {
            let heights = Vec3A::new(normal.dot(face.a), normal.dot(face.b), normal.dot(face.c));
            (low.min(heights), high.max(heights))
        });
        self.slab = (normal, [low.min_element(), high.max_element()]);
    }

    #[inline]
    fn focus_on(&mut self, mesh: &TriMesh, wanted: &TriangleQuery) {
        if self.focus.is_some_and(|focus| focus.holds(wanted)) {
            return;
        }
        let (own, margin) = (wanted.tube(), FOCUS_MARGIN * wanted.radius);
        let way = self.focus.map_or(Vec3::ZERO, |old| own.middle - old.middle);
        let way = way.reject_from_normalized(own.axis).normalize_or_zero();
        let focus =
            Tube { middle: own.middle + way * (0.8 * margin), radius: own.radius + margin, ..own };
        self.focus = Some(focus);
        self.in_focus.clear();
        let reach = 1.01 * focus.radius + 1e-5 * focus.middle.abs().max_element();
        let across = focus.axis.any_orthonormal_pair().into();
        near(&self.groups, mesh, Tube { radius: reach, ..focus }, |face| {
            if least_distance_to_line(&face, focus.middle, across, reach) <= reach {
                self.in_focus.push(face);
            }
        });
    }

    /// Whether what is wanted lies well to one side of the mesh. That takes no look at the triangles.
    #[inline]
    fn is_clear_of(&self, wanted: &TriangleQuery) -> bool {
        let ((normal, [low, high]), middle) = (self.slab, wanted.bounds.center());
        let of_tube = normal.dot(wanted.axis).abs() * wanted.half_length + wanted.radius;
        let spread = normal.abs().dot(wanted.bounds.half_extents()).min(of_tube);
        let (height, spread) =
            (normal.dot(middle), spread + 0.01 + 1e-5 * middle.abs().max_element());
        height - spread > high || height + spread < low
    }
}

/// Visits the triangles whose spheres reach into `tube`.
fn near(groups: &[Group], mesh: &TriMesh, tube: Tube, mut visit: impl FnMut(Triangle)) {
    for groups in groups.chunks(16) {
        let sifted = groups.iter().map(|group| u64::from(tube.sift(&group.spheres)));
        let bits = sifted.enumerate().fold(0, |all, (group, bits)| all | bits << (4 * group));
        let faces = set_bits(bits).map(|bit| triangle(mesh, groups[bit / 4].corners[bit % 4]));
        // Fetched in a pass of their own, as above.
        SmallVec::<[Triangle; 16]>::from_iter(faces).into_iter().for_each(&mut visit);
    }
}

#[inline]
fn triangle(mesh: &TriMesh, [a, b, c]: [u32; 3]) -> Triangle {
    let corners = mesh.vertices();
    Triangle::new(corners[a as usize], corners[b as usize], corners[c as usize])
}

fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use avian3d::parry::query::PointQuery;

    use super::*;

    #[test]
    fn a_patch_keeps_the_order_of_the_mesh_and_leaves_out_nothing_near() {
        let wander = |seed: f32| Vec3::from([1.3, 7.1, 3.7].map(|rate| ops::sin(seed * rate)));
        // A soup of triangles, and then a rough sheet of them.
        for squash in [Vec3::ONE, vec3(1.0, 0.05, 1.0)] {
            let corners = (0..3000_u16).map(|index| {
                squash * (4.0 * wander((index / 3).into()) + wander(0.37 * f32::from(index)))
            });
            let faces = (0..1000).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
            let mesh = TriMesh::new(corners.collect(), faces.collect()).unwrap();
            let (mut patch, source, mut visited) =
                (TriangleCache::default(), (Entity::PLACEHOLDER, Tick::new(1)), 0);
            for step in (0..600_u16).map(f32::from) {
                let middle = 4.0 * wander(0.002 * step);
                for (focuses, turn_rate) in [(true, 0.01), (false, 1.0)] {
                    let axis = wander(turn_rate * step + 0.5).normalize();
                    let bounds = Aabb::from_half_extents(middle, axis.abs() + 0.3);
                    let wanted = TriangleQuery { bounds, axis, radius: 0.3, half_length: 1.3 };
                    let (mut direct, mut cached) = (Vec::new(), Vec::new());
                    wanted.for_each(&mesh, |face| direct.push(*face));
                    let loan = if focuses { CacheAccess::Primary } else { CacheAccess::Secondary };
                    loan(&mut patch).for_each(&mesh, source, &wanted, |face| cached.push(*face));
                    let is_near = |face: &Triangle| {
                        let mut points =
                            [-1.0, -0.5, 0.0, 0.5, 1.0].into_iter().map(|it| middle + axis * it);
                        points.any(|point| face.distance_to_local_point(point, true) < 0.3)
                    };
                    direct.retain(is_near);
                    cached.retain(is_near);
                    assert_eq!(direct, cached);
                    assert_eq!(direct.len(), mesh.triangles().filter(is_near).count());
                    visited += direct.len();
                }
            }
            assert!(visited > 400);
        }
    }
}
