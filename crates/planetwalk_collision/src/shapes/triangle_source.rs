//! Finds the triangles of a mesh or a heightfield in a region, with no cache.

use avian3d::parry::{
    bounding_volume::Aabb,
    shape::{HeightField, Shape, TriMesh, Triangle, TypedShape},
};
use bevy::prelude::*;
use smallvec::SmallVec;

/// The part of a mesh that a query needs, in the mesh's local space.
pub(crate) struct TriangleQuery {
    pub bounds: Aabb,
    /// Narrows the box to a tube through its centre, with this unit axis and radius.
    pub tube: Option<(Vec3, f32)>,
    /// Triangles that are further than this from the centre, along the tube's axis, may be left out.
    pub half_length: f32,
}

impl TriangleQuery {
    /// Whether the triangle's bounding sphere reaches into the tube.
    #[inline]
    fn may_need(&self, face: &Triangle) -> bool {
        self.tube.is_none_or(|(axis, radius)| {
            let center = face.center();
            let corners = [face.a, face.b, face.c].map(|corner| center.distance_squared(corner));
            // The sphere is slightly enlarged, so that rounding can't lose the triangle.
            let size = 1.001 * Vec3::from(corners).max_element().sqrt()
                + 1e-6 * center.abs().max_element();
            (center - self.bounds.center()).reject_from_normalized(axis).length() <= radius + size
        })
    }
}

/// A shape that is made of triangles.
#[derive(Clone, Copy)]
pub(crate) enum TriangleSource<'a> {
    Mesh(&'a TriMesh),
    HeightField(&'a HeightField),
}

impl<'a> TriangleSource<'a> {
    #[inline]
    pub fn of(shape: &'a dyn Shape) -> Option<Self> {
        match shape.as_typed_shape() {
            TypedShape::TriMesh(mesh) => Some(Self::Mesh(mesh)),
            TypedShape::HeightField(field) => Some(Self::HeightField(field)),
            _ => None,
        }
    }

    /// The number of triangles.
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.indices().len(),
            Self::HeightField(field) => 2 * field.nrows() * field.ncols(),
        }
    }

    /// The number of triangles in a square metre, on average and assuming that they form one sheet.
    pub fn density(self) -> f32 {
        let size = match self {
            Self::Mesh(mesh) => mesh.local_aabb().extents(),
            Self::HeightField(field) => field.local_aabb().extents().with_y(0.0),
        };
        self.len() as f32 / size.dot(size.yzx())
    }

    /// Visits the triangles that `query` needs, and maybe others. Any two always come in the same order.
    pub fn for_each(self, query: &TriangleQuery, mut visit: impl FnMut(&Triangle)) {
        let mut offer = |face: &Triangle| {
            if query.may_need(face) {
                visit(face);
            }
        };
        match self {
            Self::Mesh(mesh) => {
                mesh.bvh().intersect_aabb(&query.bounds).for_each(|it| offer(&mesh.triangle(it)));
            }
            Self::HeightField(field) => {
                field.map_elements_in_local_aabb(&query.bounds, &mut |_, face| offer(face));
            }
        }
    }

    /// Adds the triangles that may overlap `bounds` to `found`, in the order of [`for_each`](Self::for_each).
    pub fn collect_in(self, bounds: &Aabb, found: &mut SmallVec<[Triangle; 160]>) {
        match self {
            Self::Mesh(mesh) => {
                // These are separate passes so that the CPU can overlap the cache misses within each.
                let faces = SmallVec::<[u32; 160]>::from_iter(mesh.bvh().intersect_aabb(bounds));
                let indices = faces.iter().map(|face| mesh.indices()[*face as usize]);
                let indices = SmallVec::<[[u32; 3]; 160]>::from_iter(indices);
                let vertex = |index: u32| mesh.vertices()[index as usize];
                found.extend(
                    indices.iter().map(|&[a, b, c]| Triangle::new(vertex(a), vertex(b), vertex(c))),
                );
            }
            Self::HeightField(field) => {
                field.map_elements_in_local_aabb(bounds, &mut |_, face| found.push(*face));
            }
        }
    }
}
