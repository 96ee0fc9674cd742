//! Caches the triangles of a mesh or a heightfield near one body, so that they need not be searched for in every tick.
//!
//! The triangles stay in their collider's local space, so the cache serves on a spinning planet or a ship too. It has
//! two levels:
//!
//! 1. The patch covers a box of a few metres.
//! 2. The focus lasts for a few ticks, and holds the handful of triangles in a tube around one line, such as a
//!    character's vertical axis.
//!
//! A crowd's caches don't fit in the CPU's cache, so the aim is to read as little memory as possible in each tick.

use std::hint::black_box;

use avian3d::parry::{
    bounding_volume::{Aabb, BoundingVolume},
    shape::Triangle,
};
use bevy::{ecs::change_detection::Tick, prelude::*};
use smallvec::SmallVec;

use crate::shapes::{
    triangle_packet::{AxisSpace, PackedTriangles, TrianglePacket, splat},
    triangle_source::{TriangleQuery, TriangleSource},
};

/// The smallest and largest margin by which the patch exceeds the queried box, as fractions of the queried box's
/// longest side.
const MARGINS: [f32; 2] = [0.2, 0.5];
/// On a fine mesh the margin shrinks, to keep the patch to about this many triangles.
const TARGET_TRIANGLE_COUNT: usize = 100;
/// The focus is wider than the query's tube by this fraction of the query's radius.
const FOCUS_MARGIN: f32 = 0.6;
/// The focus is wider by at most this many metres, which is a few ticks of walking.
const MAX_FOCUS_MARGIN: f32 = 0.3;

/// A collider's entity, and when its shape was last changed.
pub(crate) type ShapeVersion = (Entity, Tick);

/// The triangles of one mesh near a body. If the body is near several meshes, the cache serves the largest.
///
/// It returns every triangle that a query needs, in the same order as the mesh itself does, so it changes no result.
/// It takes no memory until the body comes near a mesh.
#[derive(Default)]
pub struct TriangleCache(Option<Box<Patch>>);

/// The triangles in a box.
#[derive(Default)]
pub(crate) struct Patch {
    /// The mesh, and the box in its local space that the patch covers.
    source: Option<(ShapeVersion, Aabb)>,
    /// The previous query's box. A refill covers it too, so that two queries that alternate don't evict each other.
    previous_query: Option<Aabb>,
    /// Another mesh takes over the cache only if it has more triangles than this.
    mesh_size: usize,
    margin: f32,
    triangles: PackedTriangles<0>,
    /// The average normal of the triangles, and their lowest and highest extent along it.
    slab: (Vec3, [f32; 2]),
    /// The longest side of any triangle's bounding box. Rounding errors grow with it.
    pub max_triangle_size: f32,
    focus: Option<Tube>,
    in_focus: PackedTriangles<2>,
}

/// An infinite cylinder.
#[derive(Clone, Copy)]
struct Tube {
    center: Vec3,
    axis: Vec3,
    radius: f32,
}

impl Tube {
    #[inline]
    fn of(query: &TriangleQuery) -> Option<Self> {
        query.tube.map(|(axis, radius)| Self { center: query.bounds.center(), axis, radius })
    }

    #[inline]
    fn contains(&self, other: &Self, half_length: f32) -> bool {
        let lateral_offset = (other.center - self.center).reject_from_normalized(self.axis);
        let tilt_offset = other.axis.distance(self.axis) * half_length;
        lateral_offset.length() + tilt_offset + other.radius <= self.radius
    }

    /// Returns a test that gives one bit for each triangle of a packet that may be in the tube.
    #[inline]
    fn overlap_test(&self) -> impl Fn(&TrianglePacket) -> u32 + use<> {
        let space = AxisSpace::new(self.center, self.axis);
        // The radius is slightly enlarged, so that rounding can't lose a triangle.
        let radius = 1.01 * self.radius + 1e-3 + 1e-5 * self.center.abs().max_element();
        move |packet| packet.in_space(&space).near_z_axis(radius)
    }
}

/// How a query may use a [`TriangleCache`].
pub enum CacheAccess<'p> {
    /// The query runs along nearly the same line in every tick, so the cache keeps its focus on that line.
    Primary(&'p mut TriangleCache),
    /// The query uses only the patch, and leaves the focus where the primary query put it.
    Secondary(&'p mut TriangleCache),
}

impl CacheAccess<'_> {
    /// Visits the triangles of `source` that `query` needs, and maybe others, in the source's own order.
    #[inline]
    pub(crate) fn for_each(
        self,
        source: TriangleSource,
        version: ShapeVersion,
        query: &TriangleQuery,
        mut visit: impl FnMut(&Triangle),
    ) {
        let (cache, is_primary) = match self {
            Self::Primary(cache) => (cache, query.tube.is_some()),
            Self::Secondary(cache) => (cache, false),
        };
        let Some(patch) = cache.patch(source, version, &query.bounds) else {
            return source.for_each(query, visit);
        };
        if !is_primary && patch.is_outside_slab(query) {
            return;
        }
        let in_tube = Tube::of(query).map(|tube| tube.overlap_test());
        let packets = if is_primary { patch.focus_on(query) } else { patch.triangles.packets() };
        for packet in packets {
            let in_box = packet.overlapping_box(&query.bounds);
            if in_box != 0 {
                let mask = in_tube.as_ref().map_or(in_box, |in_tube| in_box & in_tube(packet));
                packet.triangles(mask).for_each(|face| visit(&face));
            }
        }
    }
}

impl TriangleCache {
    /// Touches each cache line that a primary query reads, so that the CPU loads them all in parallel rather than one
    /// after another.
    #[inline]
    pub fn prefetch(&self) {
        if let Some(patch) = &self.0 {
            black_box((patch.source.is_some(), patch.focus.is_some(), patch.slab.1));
            patch.in_focus.packets().iter().for_each(|packet| _ = black_box(packet.triangle(0)));
        }
    }

    /// A patch of `source` that covers `bounds`, or `None` if the cache is serving a larger mesh instead.
    #[inline]
    pub(crate) fn patch(
        &mut self,
        source: TriangleSource,
        version: ShapeVersion,
        bounds: &Aabb,
    ) -> Option<&mut Patch> {
        let patch = self.0.get_or_insert_default();
        let old = patch.source.filter(|(old, _)| old.0 == version.0);
        if old.is_none() && source.len() <= patch.mesh_size {
            // Decay the remembered size, so that a larger mesh that is no longer nearby is eventually evicted.
            patch.mesh_size -= patch.mesh_size / 64;
            return None;
        }
        patch.mesh_size = source.len().saturating_mul(2);
        let before = patch.previous_query.replace(*bounds);
        if !old.is_some_and(|(old, covered)| old == version && covered.contains(bounds)) {
            let before = before.filter(|before| old.is_some() && before.intersects(bounds));
            let both = before.map_or(*bounds, |before| before.merged(bounds));
            patch.refill(source, version, both, old.map(|(_, covered)| covered.center()));
        }
        Some(patch)
    }
}

impl Patch {
    #[cold]
    fn refill(
        &mut self,
        source: TriangleSource,
        version: ShapeVersion,
        bounds: Aabb,
        old_center: Option<Vec3>,
    ) {
        let growth = if self.triangles.len() > TARGET_TRIANGLE_COUNT { 0.5 } else { 1.5 };
        self.margin = (self.margin * growth).clamp(MARGINS[0], MARGINS[1]);
        let margin = self.margin * bounds.extents().max_element().max(0.0);
        // Shift the box along the body's travel, so that the body stays in it for longer.
        let travel =
            old_center.map_or(Vec3::ZERO, |old| (bounds.center() - old).normalize_or_zero());
        let half_size = bounds.half_extents() + margin;
        let covered = Aabb::from_half_extents(bounds.center() + travel * (0.7 * margin), half_size);
        (self.source, self.focus) = (Some((version, covered)), None);

        let mut faces = SmallVec::<[Triangle; 160]>::new();
        source.collect_in(&covered, &mut faces);
        self.triangles.clear();
        self.triangles.reserve_exact(faces.len());
        faces.iter().for_each(|face| self.triangles.push(*face));

        let size = |face: &Triangle| {
            (face.a - face.b).abs().max((face.b - face.c).abs()).max((face.c - face.a).abs())
        };
        self.max_triangle_size = faces.iter().map(size).fold(Vec3::ZERO, Vec3::max).max_element();

        let sample = faces.iter().step_by(4);
        let normal = sample.map(Triangle::scaled_normal).sum::<Vec3>().normalize_or_zero();
        let (mut low, mut high) = (Vec4::MAX, Vec4::MIN);
        for packet in self.triangles.packets() {
            let [own_low, own_high] = packet.extent_along(splat(normal));
            low = Vec4::select(own_low.cmplt(low), own_low, low);
            high = Vec4::select(own_high.cmpgt(high), own_high, high);
        }
        self.slab = (normal, [low.min_element(), high.max_element()]);
    }

    /// The packets that hold at least the triangles in the query's tube.
    #[inline]
    pub fn focus_on(&mut self, query: &TriangleQuery) -> &[TrianglePacket] {
        let Some(tube) = Tube::of(query) else {
            return self.triangles.packets();
        };
        if !self.focus.is_some_and(|focus| focus.contains(&tube, query.half_length)) {
            self.refocus(tube);
        }
        self.in_focus.packets()
    }

    fn refocus(&mut self, tube: Tube) {
        let margin = (FOCUS_MARGIN * tube.radius).min(MAX_FOCUS_MARGIN);
        let travel = self.focus.map_or(Vec3::ZERO, |old| tube.center - old.center);
        let ahead = travel.reject_from_normalized(tube.axis).normalize_or_zero() * (0.8 * margin);
        let focus = Tube { center: tube.center + ahead, radius: tube.radius + margin, ..tube };
        self.focus = Some(focus);
        self.in_focus.clear();
        let in_tube = focus.overlap_test();
        for packet in self.triangles.packets() {
            packet.triangles(in_tube(packet)).for_each(|face| self.in_focus.push(face));
        }
    }

    /// Whether the query lies wholly above or below the triangles. This early out reads none of them.
    #[inline]
    fn is_outside_slab(&self, query: &TriangleQuery) -> bool {
        let ((normal, [low, high]), center) = (self.slab, query.bounds.center());
        let of_tube = query.tube.map_or(f32::INFINITY, |(axis, radius)| {
            normal.dot(axis).abs() * query.half_length + radius
        });
        let spread = normal.abs().dot(query.bounds.half_extents()).min(of_tube);
        let (height, spread) =
            (normal.dot(center), spread + 0.01 + 1e-5 * center.abs().max_element());
        height - spread > high || height + spread < low
    }
}

#[cfg(test)]
mod tests {
    use avian3d::parry::{query::PointQuery, shape::TriMesh};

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
                    let query = TriangleQuery { bounds, tube: Some((axis, 0.3)), half_length: 1.3 };
                    let (mut direct, mut cached) = (Vec::new(), Vec::new());
                    TriangleSource::Mesh(&mesh).for_each(&query, |face| direct.push(*face));
                    let access =
                        if is_primary { CacheAccess::Primary } else { CacheAccess::Secondary };
                    access(&mut cache).for_each(
                        TriangleSource::Mesh(&mesh),
                        source,
                        &query,
                        |face| cached.push(*face),
                    );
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
