//! The cubes of the octree over an area, and the tests that decide which of them are worth baking.

use avian3d::{
    parry::{
        bounding_volume::{Aabb, BoundingVolume},
        shape::Triangle,
    },
    prelude::*,
};
use bevy::prelude::*;
use planetwalk_collision::{QueryRegion, Solid};

use crate::graph::{BakeScene, CELLS_PER_CHUNK, Work};

/// In a cube with a longer side than this, in cells, a heightfield or another shape of many parts is judged by its
/// bounding box. Listing its parts would take too long for one frame.
const MAX_LISTED_SIDE: i32 = 2 * CELLS_PER_CHUNK;

/// A cube on the grid of cells, whose side is a power of two.
#[derive(Clone, Copy)]
pub(super) struct Cube {
    /// The corner with the lowest coordinates.
    pub corner: IVec3,
    pub side: i32,
}

impl Cube {
    pub fn of_chunk(coord: IVec3) -> Self {
        Self { corner: coord * CELLS_PER_CHUNK, side: CELLS_PER_CHUNK }
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let side = self.side / 2;
        let offsets = (0..8).map(|octant| ivec3(octant & 1, (octant >> 1) & 1, octant >> 2));
        offsets.map(move |offset| Self { corner: self.corner + offset * side, side })
    }

    /// The cube in the area's local space, grown by `margin` cells.
    pub fn bounds(self, scene: &BakeScene, margin: f32) -> ColliderAabb {
        let half_side = 0.5 * self.side as f32;
        let center = scene.grid_point(self.corner.as_vec3() + half_side);
        ColliderAabb::new(center, Vec3::splat((half_side + margin) * scene.cell_size()))
    }

    /// Whether the surface of a collider or of water may pass through the part of the cube that is in the area.
    pub fn may_have_ground(self, scene: &BakeScene, work: &Work) -> bool {
        let bounds = self.bounds(scene, 0.5);
        let (center, half_size) = (bounds.center(), 0.5 * bounds.size());
        work.add(8);
        if scene.area.shape.depth(center) < -half_size.length() {
            return false;
        }
        let mut found = scene.has_water_surface_near(center, half_size.length());
        let region = QueryRegion { origin: center, center: Vec3::ZERO, half_size, tube: None };
        scene.solids.for_each_solid(bounds, |solid| {
            if found {
                return;
            }
            work.add(16);
            if let Some(mut triangles) = mesh_triangles(&solid, bounds) {
                let local_center = solid.rotation.inverse() * (center - solid.position);
                found = triangles.any(|face| {
                    work.add(1);
                    let normal = face.scaled_normal();
                    let reach = (solid.rotation * normal).abs().dot(half_size + solid.margin);
                    normal.dot(local_center - face.a).abs() <= reach
                });
            } else if self.side > MAX_LISTED_SIDE && !solid.shape.is_convex() {
                found = true;
            } else {
                solid.for_each_part(&region, |part| {
                    work.add(1);
                    found = found || {
                        let near = part.nearest(Vec3::ZERO, Vec3::X);
                        (-half_size.length()..=near.normal.abs().dot(half_size))
                            .contains(&near.distance)
                    };
                });
            }
        });
        found
    }
}

/// Whether meshes have more than `limit` triangles in `bounds`. The cost is bounded by `limit`.
pub(super) fn has_more_triangles(
    scene: &BakeScene,
    bounds: ColliderAabb,
    limit: usize,
    work: &Work,
) -> bool {
    let mut count = 0;
    scene.solids.for_each_solid(bounds, |solid| {
        let is_large = solid.shape.as_trimesh().is_some_and(|it| it.num_triangles() > limit);
        let triangles = mesh_triangles(&solid, bounds).filter(|_| is_large);
        count += triangles.map_or(0, |it| it.take((limit + 1).saturating_sub(count)).count());
    });
    work.add(count / 2);
    count > limit
}

/// If `solid` is a triangle mesh, its triangles that may be in `bounds`, in its own space. Unlike
/// [`Solid::for_each_part`], this can stop early.
fn mesh_triangles<'s>(
    solid: &Solid<'s>,
    bounds: ColliderAabb,
) -> Option<impl Iterator<Item = Triangle> + use<'s>> {
    let (mesh, to_local) = (solid.shape.as_trimesh()?, Mat3::from_quat(solid.rotation.inverse()));
    let local = Aabb::from_half_extents(
        to_local * (bounds.center() - solid.position),
        to_local.abs() * (0.5 * bounds.size()) + solid.margin,
    );
    let leaves = mesh.bvh().leaves(move |node| node.aabb().intersects(&local));
    Some(leaves.map(|index| mesh.triangle(index)))
}
