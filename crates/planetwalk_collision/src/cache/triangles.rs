//! Caches the triangles of a mesh near one body, so that the mesh's tree need not be searched in every tick.
//!
//! The cache has two levels:
//!
//! 1. The wide level covers a box of a few metres, and holds only each triangle's indices and bounding sphere.
//! 2. The focus lasts for a few ticks, and holds the handful of whole triangles in a tube around one line, such as a
//!    character's vertical axis.
//!
//! A crowd's caches don't fit in the CPU's cache, so the aim is to read as little memory as possible in each tick.

use std::hint::black_box;

use avian3d::parry::{
    bounding_volume::{Aabb, BoundingVolume},
    shape::{TriMesh, Triangle},
};
use bevy::{ecs::change_detection::Tick, prelude::*};
use smallvec::SmallVec;

use crate::shapes::triangle::least_distance_to_line;

/// The smallest and largest margin by which the cached box exceeds the queried box, as fractions of the queried box's
/// longest side.
const MARGINS: [f32; 2] = [0.2, 0.5];
/// On a fine mesh the margin shrinks, to keep the cache to about this many triangles.
const TARGET_TRIANGLE_COUNT: usize = 100;
/// The focus (the tube whose triangles are cached whole) is wider than the query's tube by this fraction of the
/// query's radius.
const FOCUS_MARGIN: f32 = 0.6;

/// The part of a mesh that a query needs: a box, narrowed by a tube through its centre. All in the mesh's local
/// space.
pub(crate) struct TriangleQuery {
    pub bounds: Aabb,
    /// The unit direction of the tube's axis. Zero makes the tube a sphere.
    pub axis: Vec3,
    /// Triangles that are further than this from the axis may be left out.
    pub radius: f32,
    /// Triangles that are further than this from the centre, along the axis, may be left out.
    pub half_length: f32,
}

/// Four triangles, with their bounding spheres stored as lanes of x, y, z and radius for a SIMD test.
struct TriangleGroup {
    spheres: [Vec4; 4],
    corners: [[u32; 3]; 4],
}

/// A triangle's bounding sphere: the centre in `xyz`, and the radius in `w`.
fn bounding_sphere(triangle: &Triangle) -> Vec4 {
    let (a, b, c) = (Vec3A::from(triangle.a), Vec3A::from(triangle.b), Vec3A::from(triangle.c));
    let center = (a + b + c) / 3.0;
    let furthest = center.distance_squared(a).max(center.distance_squared(b));
    let radius = furthest.max(center.distance_squared(c)).sqrt();
    // Slightly enlarged, so that rounding in the overlap test can't lose the triangle.
    center.extend(1.001 * radius + 1e-6 * center.abs().max_element())
}

fn transpose([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let lanes = Mat4::from_cols(a, b, c, d).transpose();
    [lanes.x_axis, lanes.y_axis, lanes.z_axis, lanes.w_axis]
}

/// An infinite cylinder.
#[derive(Clone, Copy)]
struct Tube {
    center: Vec3,
    axis: Vec3,
    radius: f32,
}

impl Tube {
    /// One bit for each of four spheres that overlaps the tube.
    #[inline]
    fn overlap_mask(&self, [x, y, z, radius]: &[Vec4; 4]) -> u32 {
        let Self { center, axis, .. } = *self;
        let (x, y, z) = (x - center.x, y - center.y, z - center.z);
        let (along, max_distance) = (x * axis.x + y * axis.y + z * axis.z, radius + self.radius);
        let (x, y, z) = (x - along * axis.x, y - along * axis.y, z - along * axis.z);
        (x * x + y * y + z * z).cmple(max_distance * max_distance).bitmask()
    }

    #[inline]
    fn contains(&self, query: &TriangleQuery) -> bool {
        let lateral_offset =
            (query.bounds.center() - self.center).reject_from_normalized(self.axis);
        let tilt_offset = query.axis.distance(self.axis) * query.half_length;
        lateral_offset.length() + tilt_offset + query.radius <= self.radius
    }
}

impl TriangleQuery {
    fn tube(&self) -> Tube {
        Tube { center: self.bounds.center(), axis: self.axis, radius: self.radius }
    }

    #[inline]
    fn box_overlaps(&self, Triangle { a, b, c }: &Triangle) -> bool {
        let (low, high) = (Vec3A::from(self.bounds.mins), Vec3A::from(self.bounds.maxs));
        let (a, b, c) = (Vec3A::from(*a), Vec3A::from(*b), Vec3A::from(*c));
        (a.min(b).min(c).cmple(high) & a.max(b).max(c).cmpge(low)).all()
    }

    /// Visits the triangles by searching the mesh's own tree, with no cache.
    pub(crate) fn for_each(&self, mesh: &TriMesh, mut visit: impl FnMut(&Triangle)) {
        let tube = self.tube();
        for triangle in mesh.bvh().intersect_aabb(&self.bounds).map(|index| mesh.triangle(index)) {
            let is_near = || tube.overlap_mask(&transpose([bounding_sphere(&triangle); 4])) != 0;
            if self.radius == f32::INFINITY || is_near() {
                visit(&triangle);
            }
        }
    }
}

/// The triangles of one mesh near a body. If the body is near several meshes, the cache serves the largest.
///
/// It returns every triangle that a query needs, in the same order as the mesh's tree does, so it changes no result.
#[derive(Component, Default)]
pub struct TriangleCache {
    /// The mesh's collider, when that was last changed, and the box in its local space that the cache covers.
    source: Option<(Entity, Tick, Aabb)>,
    /// The previous query's box. A refill covers it too, so that two queries that alternate don't evict each other.
    previous_query: Option<Aabb>,
    mesh_size: usize,
    margin: f32,
    groups: Vec<TriangleGroup>,
    /// The average normal of the cached triangles, and their lowest and highest extent along it.
    slab: (Vec3, [f32; 2]),
    focus: Option<Tube>,
    in_focus: SmallVec<[Triangle; 6]>,
}

/// How a query may use a [`TriangleCache`].
pub enum CacheAccess<'p> {
    /// The query runs along nearly the same line in every tick, so the cache keeps whole triangles in a tube around
    /// that line (its focus).
    Primary(&'p mut TriangleCache),
    /// The query uses only the cache's wide box of triangles, and leaves the focus tube where the primary query put
    /// it.
    Secondary(&'p mut TriangleCache),
}

impl CacheAccess<'_> {
    /// Visits the triangles of `mesh` that `query` needs, and maybe others, in the order of the mesh's tree.
    #[inline]
    pub(crate) fn for_each(
        self,
        mesh: &TriMesh,
        source: (Entity, Tick),
        query: &TriangleQuery,
        mut visit: impl FnMut(&Triangle),
    ) {
        let (cache, is_primary) = match self {
            Self::Primary(cache) => (cache, query.radius.is_finite()),
            Self::Secondary(cache) => (cache, false),
        };
        if !cache.cover(mesh, source, &query.bounds) {
            query.for_each(mesh, visit);
        } else if is_primary {
            cache.focus_on(mesh, query);
            cache.in_focus.iter().filter(|face| query.box_overlaps(face)).for_each(visit);
        } else if !cache.is_outside_slab(query) {
            for_each_in_tube(&cache.groups, mesh, query.tube(), |face| {
                if query.box_overlaps(&face) {
                    visit(&face);
                }
            });
        }
    }
}

impl TriangleCache {
    /// Touches each cache line of this value, so that the CPU loads them all in parallel rather than one after
    /// another.
    #[inline]
    pub fn prefetch(&self) {
        black_box((
            self.source.is_some(),
            self.previous_query.is_some(),
            self.focus.is_some(),
            self.slab.1,
        ));
        self.in_focus.iter().for_each(|face| _ = black_box(face.c.z));
    }

    /// Makes the cache cover `bounds`. Returns `false` if it is serving a larger mesh instead.
    #[inline]
    fn cover(&mut self, mesh: &TriMesh, source: (Entity, Tick), bounds: &Aabb) -> bool {
        let old = self.source.filter(|old| old.0 == source.0);
        if old.is_none() && mesh.indices().len() <= self.mesh_size {
            // Decay the remembered size, so that a larger mesh that is no longer nearby is eventually evicted.
            self.mesh_size -= self.mesh_size / 64;
            return false;
        }
        self.mesh_size = mesh.indices().len().saturating_mul(2);
        let before = self.previous_query.replace(*bounds);
        if !old.is_some_and(|old| old.1 == source.1 && old.2.contains(bounds)) {
            let before = before.filter(|before| old.is_some() && before.intersects(bounds));
            let both = before.map_or(*bounds, |before| before.merged(bounds));
            self.refill(mesh, source, both, old.map(|old| old.2.center()));
        }
        true
    }

    #[cold]
    fn refill(&mut self, mesh: &TriMesh, source: (Entity, Tick), bounds: Aabb, from: Option<Vec3>) {
        let growth = if 4 * self.groups.len() > TARGET_TRIANGLE_COUNT { 0.5 } else { 1.5 };
        self.margin = (self.margin * growth).clamp(MARGINS[0], MARGINS[1]);
        let margin = self.margin * bounds.extents().max_element().max(0.0);
        // Shift the box along the body's travel, so that the body stays in it for longer.
        let travel = from.map_or(Vec3::ZERO, |from| (bounds.center() - from).normalize_or_zero());
        let half_size = bounds.half_extents() + margin;
        let covered = Aabb::from_half_extents(bounds.center() + travel * (0.7 * margin), half_size);
        (self.source, self.focus) = (Some((source.0, source.1, covered)), None);

        // These are separate passes so that the CPU can overlap the cache misses within each.
        let found = SmallVec::<[u32; 128]>::from_iter(mesh.bvh().intersect_aabb(&covered));
        let indices = SmallVec::<[[u32; 3]; 128]>::from_iter(
            found.iter().map(|it| mesh.indices()[*it as usize]),
        );
        let faces =
            SmallVec::<[Triangle; 128]>::from_iter(indices.iter().map(|it| triangle(mesh, *it)));
        self.groups.clear();
        self.groups.reserve_exact(indices.len().div_ceil(4));
        self.groups.extend(indices.chunks(4).zip(faces.chunks(4)).map(|(indices, faces)| {
            let sphere = |lane: usize| faces.get(lane).map_or(Vec4::NAN, bounding_sphere);
            TriangleGroup {
                spheres: transpose(std::array::from_fn(sphere)),
                corners: std::array::from_fn(|lane| indices.get(lane).copied().unwrap_or_default()),
            }
        }));

        let sample = faces.iter().step_by(4);
        let normal = sample.map(Triangle::scaled_normal).sum::<Vec3>().normalize_or_zero();
        let (low, high) = faces.iter().fold((Vec3A::MAX, Vec3A::MIN), |(low, high), face| {
            let heights = Vec3A::new(normal.dot(face.a), normal.dot(face.b), normal.dot(face.c));
            (low.min(heights), high.max(heights))
        });
        self.slab = (normal, [low.min_element(), high.max_element()]);
    }

    #[inline]
    fn focus_on(&mut self, mesh: &TriMesh, query: &TriangleQuery) {
        if self.focus.is_some_and(|focus| focus.contains(query)) {
            return;
        }
        let (own, margin) = (query.tube(), FOCUS_MARGIN * query.radius);
        let travel = self.focus.map_or(Vec3::ZERO, |old| own.center - old.center);
        let travel = travel.reject_from_normalized(own.axis).normalize_or_zero();
        let focus = Tube {
            center: own.center + travel * (0.8 * margin),
            radius: own.radius + margin,
            ..own
        };
        self.focus = Some(focus);
        self.in_focus.clear();
        let max_distance = 1.01 * focus.radius + 1e-5 * focus.center.abs().max_element();
        let perpendiculars = focus.axis.any_orthonormal_pair().into();
        for_each_in_tube(&self.groups, mesh, Tube { radius: max_distance, ..focus }, |face| {
            if least_distance_to_line(&face, focus.center, perpendiculars, max_distance)
                <= max_distance
            {
                self.in_focus.push(face);
            }
        });
    }

    /// Whether the query lies wholly above or below the cached triangles. This early out reads none of them.
    #[inline]
    fn is_outside_slab(&self, query: &TriangleQuery) -> bool {
        let ((normal, [low, high]), center) = (self.slab, query.bounds.center());
        let of_tube = normal.dot(query.axis).abs() * query.half_length + query.radius;
        let spread = normal.abs().dot(query.bounds.half_extents()).min(of_tube);
        let (height, spread) =
            (normal.dot(center), spread + 0.01 + 1e-5 * center.abs().max_element());
        height - spread > high || height + spread < low
    }
}

/// Visits the triangles whose bounding spheres overlap `tube`.
fn for_each_in_tube(
    groups: &[TriangleGroup],
    mesh: &TriMesh,
    tube: Tube,
    mut visit: impl FnMut(Triangle),
) {
    for groups in groups.chunks(16) {
        let masks = groups.iter().map(|group| u64::from(tube.overlap_mask(&group.spheres)));
        let bits = masks.enumerate().fold(0, |all, (group, bits)| all | bits << (4 * group));
        let faces = set_bits(bits).map(|bit| triangle(mesh, groups[bit / 4].corners[bit % 4]));
        // Load all the triangles before visiting any, so that their cache misses overlap.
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
    fn the_cache_keeps_the_order_of_the_mesh_and_leaves_out_nothing_near() {
        let scatter = |seed: f32| Vec3::from([1.3, 7.1, 3.7].map(|rate| ops::sin(seed * rate)));
        // A soup of triangles, and then a rough sheet of them.
        for squash in [Vec3::ONE, vec3(1.0, 0.05, 1.0)] {
            let corners = (0..3000_u16).map(|index| {
                squash * (4.0 * scatter((index / 3).into()) + scatter(0.37 * f32::from(index)))
            });
            let faces = (0..1000).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
            let mesh = TriMesh::new(corners.collect(), faces.collect()).unwrap();
            let (mut cache, source, mut visited) =
                (TriangleCache::default(), (Entity::PLACEHOLDER, Tick::new(1)), 0);
            for step in (0..600_u16).map(f32::from) {
                let center = 4.0 * scatter(0.002 * step);
                for (is_primary, turn_rate) in [(true, 0.01), (false, 1.0)] {
                    let axis = scatter(turn_rate * step + 0.5).normalize();
                    let bounds = Aabb::from_half_extents(center, axis.abs() + 0.3);
                    let query = TriangleQuery { bounds, axis, radius: 0.3, half_length: 1.3 };
                    let (mut direct, mut cached) = (Vec::new(), Vec::new());
                    query.for_each(&mesh, |face| direct.push(*face));
                    let access =
                        if is_primary { CacheAccess::Primary } else { CacheAccess::Secondary };
                    access(&mut cache).for_each(&mesh, source, &query, |face| cached.push(*face));
                    let is_near = |face: &Triangle| {
                        let mut points =
                            [-1.0, -0.5, 0.0, 0.5, 1.0].into_iter().map(|it| center + axis * it);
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
