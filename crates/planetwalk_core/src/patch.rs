//! Remembers the triangles of a mesh round one asker, so that it need not search the mesh each tick.

use avian3d::parry::{
    bounding_volume::{Aabb, BoundingVolume},
    shape::{TriMesh, Triangle},
};
use bevy::{ecs::change_detection::Tick, prelude::*};

/// A patch reaches past the box that was asked for by between these shares of its longest side.
const MARGINS: [f32; 2] = [0.2, 0.5];
/// On a fine mesh the margin shrinks, to keep a patch to about this many triangles.
const COMFORTABLE_SIZE: usize = 100;

/// The part of a mesh that is asked for, in the mesh's own space.
pub(crate) struct Wanted {
    pub bounds: Aabb,
    /// The unit direction of a line through the box's middle, or zero for only that point.
    pub axis: Vec3,
    /// Triangles that are further than this from that line may be left out.
    pub radius: f32,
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

/// Four spheres, as their x, y, z and radius, so that they are tested at once.
type Spheres = [Vec4; 4];

fn spheres_round(triangles: &[Triangle]) -> Spheres {
    let sphere = |index: usize| triangles.get(index).map_or(Vec4::NAN, sphere_round);
    let lanes = Mat4::from_cols(sphere(0), sphere(1), sphere(2), sphere(3)).transpose();
    [lanes.x_axis, lanes.y_axis, lanes.z_axis, lanes.w_axis]
}

impl Wanted {
    /// One bit for each sphere that is near enough to the line.
    #[inline]
    fn sift(&self, middle: Vec3, [x, y, z, radius]: &Spheres) -> u32 {
        let (x, y, z, axis) = (x - middle.x, y - middle.y, z - middle.z, self.axis);
        let (along, reach) = (x * axis.x + y * axis.y + z * axis.z, radius + self.radius);
        let (x, y, z) = (x - along * axis.x, y - along * axis.y, z - along * axis.z);
        (x * x + y * y + z * z).cmple(reach * reach).bitmask()
    }

    /// Searches the mesh itself.
    pub(crate) fn for_each(&self, mesh: &TriMesh, mut visit: impl FnMut(&Triangle)) {
        let middle = self.bounds.center();
        for triangle in mesh.bvh().intersect_aabb(&self.bounds).map(|index| mesh.triangle(index)) {
            if self.radius == f32::INFINITY || self.sift(middle, &spheres_round(&[triangle])) != 0 {
                visit(&triangle);
            }
        }
    }
}

/// A cache that never changes an answer, and so needs no saving. It serves the largest mesh that it
/// is asked about.
#[derive(Default)]
pub struct MeshPatch {
    /// The collider, when it was last changed, and the box in its space that the patch covers.
    source: Option<(Entity, Tick, Aabb)>,
    mesh_size: usize,
    margin: f32,
    triangles: Vec<Triangle>,
    /// One round each triangle. They are kept apart, so that sifting them reads little memory.
    spheres: Vec<Spheres>,
    /// A direction away from the triangles, and the furthest that any reaches along it.
    top: (Vec3, f32),
}

/// A [`MeshPatch`] that is lent to a query.
pub enum PatchLoan<'p> {
    /// The query moves it to where it looks.
    Following(&'p mut MeshPatch),
    /// The query uses it only where it is, since another one moves it.
    InPlace(&'p MeshPatch),
}

impl MeshPatch {
    fn covers(&self, (collider, changed): (Entity, Tick), bounds: &Aabb) -> bool {
        self.source.is_some_and(|source| {
            (source.0, source.1) == (collider, changed) && source.2.contains(bounds)
        })
    }

    /// Moves the patch over `bounds`, unless it is there or serves a larger mesh.
    pub(crate) fn follow(&mut self, mesh: &TriMesh, source: (Entity, Tick), bounds: &Aabb) {
        let old = self.source.filter(|old| old.0 == source.0).map(|old| old.2);
        if old.is_none() && mesh.indices().len() <= self.mesh_size {
            // A larger mesh that is no longer asked about gives way in time.
            self.mesh_size -= self.mesh_size / 64;
            return;
        }
        self.mesh_size = mesh.indices().len().saturating_mul(2);
        if self.covers(source, bounds) {
            return;
        }
        let growth = if self.triangles.len() > COMFORTABLE_SIZE { 0.5 } else { 1.5 };
        self.margin = (self.margin * growth).clamp(MARGINS[0], MARGINS[1]);
        let margin = self.margin * bounds.extents().max_element().max(0.0);
        // It reaches furthest the way that the asker is going.
        let way =
            old.map_or(Vec3::ZERO, |old| (bounds.center() - old.center()).normalize_or_zero());
        let half_size = bounds.half_extents() + margin;
        let covered = Aabb::from_half_extents(bounds.center() + way * (0.7 * margin), half_size);

        self.triangles.clear();
        self.triangles
            .extend(mesh.bvh().intersect_aabb(&covered).map(|index| mesh.triangle(index)));
        self.spheres.clear();
        self.spheres.extend(self.triangles.chunks(4).map(spheres_round));
        self.source = Some((source.0, source.1, covered));

        let some = self.triangles.iter().step_by(4);
        let normal = some.map(Triangle::scaled_normal).sum::<Vec3>().normalize_or_zero();
        let reach =
            |face: &Triangle| normal.dot(face.a).max(normal.dot(face.b)).max(normal.dot(face.c));
        self.top = (normal, self.triangles.iter().map(reach).fold(f32::MIN, f32::max));
    }

    /// Whether `bounds` are well clear of the mesh. That takes no look at the triangles.
    pub(crate) fn is_under(&self, source: (Entity, Tick), bounds: &Aabb) -> bool {
        let ((normal, top), middle) = (self.top, bounds.center());
        let lowest = normal.dot(middle) - normal.abs().dot(bounds.half_extents());
        lowest > top + 0.01 + 1e-5 * middle.abs().max_element() && self.covers(source, bounds)
    }

    /// Visits what [`Wanted::for_each`] would, in the same order.
    pub(crate) fn for_each(
        &self,
        mesh: &TriMesh,
        source: (Entity, Tick),
        wanted: &Wanted,
        mut visit: impl FnMut(&Triangle),
    ) {
        if !self.covers(source, &wanted.bounds) {
            return wanted.for_each(mesh, visit);
        }
        let (low, high) = (Vec3A::from(wanted.bounds.mins), Vec3A::from(wanted.bounds.maxs));
        let middle = wanted.bounds.center();
        // Each pass is free of branches, so that the processor can wait for all its memory at once.
        for (spheres, triangles) in self.spheres.chunks(16).zip(self.triangles.chunks(64)) {
            let sifted = spheres.iter().map(|spheres| u64::from(wanted.sift(middle, spheres)));
            let near = sifted.enumerate().fold(0, |all, (group, bits)| all | bits << (4 * group));
            let in_box = set_bits(near).fold(0, |all, index| {
                let Triangle { a, b, c } = triangles[index];
                let (a, b, c) = (Vec3A::from(a), Vec3A::from(b), Vec3A::from(c));
                let is_in_box = (a.min(b).min(c).cmple(high) & a.max(b).max(c).cmpge(low)).all();
                all | u64::from(is_in_box) << index
            });
            set_bits(in_box).for_each(|index| visit(&triangles[index]));
        }
    }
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
    fn a_patch_gives_what_the_mesh_does_and_leaves_out_nothing_near() {
        let wander = |seed: f32| Vec3::from([1.3, 7.1, 3.7].map(|rate| ops::sin(seed * rate)));
        let corners = (0..3000_u16)
            .map(|index| 4.0 * wander((index / 3).into()) + wander(0.37 * f32::from(index)));
        let faces = (0..1000).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
        let mesh = TriMesh::new(corners.collect(), faces.collect()).unwrap();
        let (mut patch, source, mut visited) =
            (MeshPatch::default(), (Entity::PLACEHOLDER, Tick::new(1)), 0);
        for step in (0..400_u16).map(f32::from) {
            let (middle, axis) = (4.0 * wander(0.004 * step), wander(step + 0.5).normalize());
            let bounds = Aabb::from_half_extents(middle, axis.abs() + 0.3);
            let wanted = Wanted { bounds, axis, radius: 0.3 };
            let (mut direct, mut cached) = (Vec::new(), Vec::new());
            wanted.for_each(&mesh, |face| direct.push(*face));
            patch.follow(&mesh, source, &bounds);
            assert!(patch.covers(source, &bounds));
            patch.for_each(&mesh, source, &wanted, |face| cached.push(*face));
            assert_eq!(direct, cached);
            let point = middle + axis * ops::sin(step);
            let mut near =
                mesh.triangles().filter(|face| face.distance_to_local_point(point, true) < 0.3);
            assert!(near.all(|face| direct.contains(&face)));
            visited += direct.len();
        }
        assert!(visited > 400);
    }
}
