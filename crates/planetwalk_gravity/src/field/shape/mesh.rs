//! The signed distance from a point to a trimesh, a heightfield or voxels, by angle-weighted pseudonormals.
//!
//! 1. Find the nearest point of the surface. All three kinds of shape are converted to triangles in a
//!    [`TriangleTree`], because parry's own query tests every cell of a heightfield.
//! 2. Sum the normals of the triangles that meet at that point, each weighted by the angle that it spans there.
//! 3. The query point is inside the shape if it lies behind that summed normal.
//!
//! A mesh that is open, or that faces inward, has no inside and pulls from both sides.

use std::{f32::consts::PI, sync::Arc};

use avian3d::parry::{
    bounding_volume::Aabb,
    shape::{SharedShape, TriMesh, Triangle, TypedShape},
};
use bevy::{platform::collections::HashMap, prelude::*};

use super::triangle_tree::TriangleTree;

/// A mesh counts as closed if the total length of its open edges is less than this fraction of the square root of its
/// area. That tolerates the small holes that a modelled planet may have.
const MAX_OPEN_EDGE_FRACTION: f32 = 0.5;
/// The size of the grid on which vertices are welded, as a fraction of the mesh's longest side. If it were too small,
/// rounding would make a closed mesh's seams look like open edges.
const WELD_GRID_FRACTION: f32 = 1e-5;
/// Points nearer together than this many metres count as the same point of the surface. The tolerance grows by as
/// much again for each metre from the mesh's origin. If it were too small, rounding would hide some of the triangles
/// that meet at an edge or a vertex, and the sign of the distance could be wrong there.
const SURFACE_TOLERANCE: f32 = 1e-5;

/// Which points count as inside a mesh, and so have a negative distance from it.
enum Interior {
    /// No point is inside, because the mesh is open or faces inward.
    None,
    /// The points that a closed mesh encloses.
    Enclosed,
    /// The points straight under a heightfield.
    Beneath,
}

/// A trimesh, a heightfield or voxels, prepared for signed distance queries.
pub(crate) struct FieldMesh {
    /// The collider's shape that the triangles came from.
    pub source: SharedShape,
    tree: TriangleTree,
    bounds: Aabb,
    interior: Interior,
}

/// Caches each [`FieldMesh`] that is in use, because building one is slow. The key is the address of the source shape,
/// which can't be reused while the cached mesh keeps that shape alive.
#[derive(Default)]
pub(crate) struct FieldMeshCache(HashMap<usize, Arc<FieldMesh>>);

impl FieldMeshCache {
    /// The mesh for `shape`, or `None` if the shape isn't a trimesh, a heightfield or voxels.
    pub fn get_or_build(&mut self, shape: &SharedShape) -> Option<Arc<FieldMesh>> {
        let address = Arc::as_ptr(&shape.0).addr();
        if !self.0.contains_key(&address) {
            self.0.insert(address, Arc::new(FieldMesh::new(shape)?));
        }
        self.0.get(&address).cloned()
    }

    /// Drops the meshes that no field refers to any more.
    pub fn remove_unused(&mut self) {
        self.0.retain(|_, mesh| Arc::strong_count(mesh) > 1);
    }
}

impl FieldMesh {
    fn new(source: &SharedShape) -> Option<Self> {
        let (triangles, interior) = match source.as_typed_shape() {
            TypedShape::TriMesh(mesh) => {
                let interior =
                    if encloses_a_solid(mesh) { Interior::Enclosed } else { Interior::None };
                (mesh.triangles().collect(), interior)
            }
            TypedShape::HeightField(field) => (field.triangles().collect(), Interior::Beneath),
            TypedShape::Voxels(voxels) => {
                let (vertices, faces) = voxels.to_trimesh();
                let triangles =
                    faces.iter().map(|face| face.map(|index| vertices[index as usize]).into());
                (triangles.collect(), Interior::Enclosed)
            }
            _ => return None,
        };
        let (tree, bounds) = (TriangleTree::new(triangles), source.compute_local_aabb());
        Some(Self { source: source.clone(), tree, bounds, interior })
    }

    /// The outward unit direction at `point`, and the distance from the surface, which is negative inside the mesh.
    pub fn signed_distance(&self, point: Vec3) -> (Vec3, f32) {
        let Some(nearest) = self.tree.nearest_point(point) else {
            return (Vec3::ZERO, 0.0);
        };
        let (away, distance) = (point - nearest).normalize_and_length();
        let tolerance = SURFACE_TOLERANCE * (1.0 + nearest.abs().max_element());
        let in_bounds = point.cmpge(self.bounds.mins) & point.cmple(self.bounds.maxs);
        let can_be_inside = match self.interior {
            Interior::None => false,
            Interior::Enclosed => in_bounds.all(),
            Interior::Beneath => in_bounds.x && in_bounds.z && point.y <= self.bounds.maxs.y,
        };
        if !can_be_inside && distance > tolerance {
            return (away, distance);
        }
        let mut pseudonormal = Vec3::ZERO;
        self.tree.for_each_within(nearest, tolerance, &mut |triangle, _| {
            pseudonormal += angle_weighted_normal(triangle, nearest, tolerance);
            tolerance
        });
        match pseudonormal.normalize_or_zero() {
            // If the point is on the surface, the direction `away` from the surface is only rounding error, so use
            // the pseudonormal instead.
            normal if distance <= tolerance => (normal, 0.0),
            normal if normal.dot(away) < 0.0 => (-away, -distance),
            _ => (away, distance),
        }
    }
}

/// The triangle's normal, times the angle that the triangle spans at `point`. That is the corner's angle if `point` is
/// within `tolerance` of a vertex, and π otherwise.
fn angle_weighted_normal(triangle: &Triangle, point: Vec3, tolerance: f32) -> Vec3 {
    let Triangle { a, b, c } = *triangle;
    let at_corner = [(a, b, c), (b, c, a), (c, a, b)]
        .into_iter()
        .find(|(corner, ..)| corner.distance(point) <= tolerance);
    triangle.normal().unwrap_or_default()
        * at_corner.map_or(PI, |(corner, next, last)| (next - corner).angle_between(last - corner))
}

/// Whether `mesh` faces outward and is closed, apart from small holes.
///
/// Edges are matched by the positions of their ends and not by their indices, because a render mesh duplicates its
/// vertices along its seams.
fn encloses_a_solid(mesh: &TriMesh) -> bool {
    let bounds = mesh.local_aabb();
    let (center, grid) = (bounds.center(), WELD_GRID_FRACTION * bounds.extents().max_element());
    // Sum the signed lengths of the triangles' sides along each edge. Two triangles that share an edge run along it
    // in opposite directions and cancel, so only open edges are left with a non-zero sum.
    let mut edge_sums: HashMap<[[i32; 3]; 2], f32> = HashMap::new();
    let (mut area, mut volume) = (0.0, 0.0);
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.vertices().map(|vertex| vertex - center);
        (area, volume) = (area + triangle.area(), volume + a.dot(b.cross(c)));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let [start, end] = [from, to].map(|at| (at / grid).round().as_ivec3().to_array());
            let length = from.distance(to) * if start < end { 1.0 } else { -1.0 };
            *edge_sums.entry([start.min(end), start.max(end)]).or_default() += length;
        }
    }
    let open_length: f32 = edge_sums.values().map(|length| length.abs()).sum();
    volume > 0.0 && open_length < MAX_OPEN_EDGE_FRACTION * area.sqrt()
}
