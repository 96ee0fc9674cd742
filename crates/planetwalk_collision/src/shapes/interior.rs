//! Whether a point is inside a triangle mesh, which parry knows only of meshes that were built with special flags.

use avian3d::parry::{
    query::{Ray, RayCast},
    shape::TriMesh,
};
use bevy::prelude::*;

/// A direction that lines up with no grid, so that rays along it don't slip between triangles.
const RAY_DIRECTION: Vec3 = vec3(0.0137, 0.9996, 0.0241);

/// Whether a point in the local space of `mesh` is inside it: a line through the point meets the back of a triangle at
/// both ends. So a sheet has no inside, whichever way it faces.
pub fn is_inside_mesh(mesh: &TriMesh, point: Vec3) -> bool {
    [-RAY_DIRECTION, RAY_DIRECTION].into_iter().all(|direction| {
        let hit = mesh.cast_local_ray_and_get_normal(&Ray::new(point, direction), f32::MAX, false);
        hit.is_some_and(|hit| mesh.is_backface(hit.feature))
    })
}
