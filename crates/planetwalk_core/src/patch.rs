//! Remembers the triangles of a mesh round one asker, so that it need not search the mesh each tick.

use avian3d::parry::{
    bounding_volume::{Aabb, BoundingVolume},
    shape::{TriMesh, Triangle},
};
use bevy::{ecs::change_detection::Tick, prelude::*};

/// A patch is larger than what was asked for by this share of that box's longest side.
const MARGIN: f32 = 0.25;

/// A cache that never changes an answer, and so needs no saving. It serves the largest mesh that it
/// is asked about.
#[derive(Default)]
pub struct MeshPatch {
    /// The collider, when it was last changed, and the box in its space that the patch covers.
    source: Option<(Entity, Tick, Aabb)>,
    mesh_size: usize,
    triangles: Vec<Triangle>,
}

impl MeshPatch {
    /// Visits the triangles whose boxes meet `bounds`, in the order of the mesh's own tree.
    pub(crate) fn for_each(
        &mut self,
        mesh: &TriMesh,
        (collider, changed): (Entity, Tick),
        bounds: &Aabb,
        mut visit: impl FnMut(Triangle),
    ) {
        let is_own = self.source.is_some_and(|source| source.0 == collider);
        if !is_own && mesh.indices().len() <= self.mesh_size {
            // A larger mesh that is no longer asked about gives way in time.
            self.mesh_size -= self.mesh_size / 64;
            return mesh.bvh().intersect_aabb(bounds).for_each(|index| visit(mesh.triangle(index)));
        }
        self.mesh_size = mesh.indices().len().saturating_mul(2);
        if !self
            .source
            .is_some_and(|source| is_own && source.1 == changed && source.2.contains(bounds))
        {
            let covered = bounds.loosened(MARGIN * bounds.extents().max_element().max(0.0));
            self.triangles.clear();
            self.triangles
                .extend(mesh.bvh().intersect_aabb(&covered).map(|index| mesh.triangle(index)));
            self.source = Some((collider, changed, covered));
        }
        let [low, high] = [bounds.mins, bounds.maxs].map(Vec3A::from);
        for triangle in &self.triangles {
            let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(Vec3A::from);
            if (a.min(b).min(c).cmple(high) & a.max(b).max(c).cmpge(low)).all() {
                visit(*triangle);
            }
        }
    }
}
