//! Divides a collider into cells, each simple enough that a formula gives its submerged volume.
//!
//! A sphere is a single cell. Any other shape is filled with small boxes: its voxels, or the points of a fine lattice
//! that are inside it. A coarse grid merges those into cells, each a box with the volume, the centroid and the variance
//! of what it holds.

use std::f32::consts::PI;

use avian3d::parry::shape::{Shape, Voxels};
use bevy::prelude::*;
use planetwalk_collision::is_inside_mesh;

/// The number of cells along each axis of a shape.
const FINE_RESOLUTION: u32 = 4;
/// The number of cells along each axis of each piece of a compound with many pieces.
const COARSE_RESOLUTION: u32 = 2;
/// A compound with more pieces than this uses the coarse resolution.
const MAX_FINE_PIECES: usize = 4;
/// The number of lattice points along each axis of a cell, in a convex shape.
const CONVEX_SAMPLES: u32 = 2;
/// The same in a triangle mesh, which may have thin decks and walls.
const MESH_SAMPLES: u32 = 4;

/// A small part of a collider's volume.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    /// The cell's centre, in the collider's local space.
    pub center: Vec3,
    pub volume: f32,
    shape: CellShape,
}

#[derive(Clone, Copy)]
enum CellShape {
    Ball {
        radius: f32,
    },
    /// The rows of this matrix are the box's three edge vectors.
    Box {
        edges: Mat3,
    },
}

impl Cell {
    pub fn ball(center: Vec3, radius: f32) -> Self {
        let volume = 4.0 / 3.0 * PI * radius * radius * radius;
        Self { center, volume, shape: CellShape::Ball { radius } }
    }

    /// A cell whose `volume` is spread over an axis-aligned box of this `size`.
    pub fn cuboid(center: Vec3, size: Vec3, volume: f32) -> Self {
        Self { center, volume, shape: CellShape::Box { edges: Mat3::from_diagonal(size) } }
    }

    /// The fraction of the cell that is submerged when its centre is `depth` metres below a surface with the normal
    /// `up`, and that fraction's derivative with respect to depth. `up` is in the collider's local space.
    pub fn submerged(&self, depth: f32, up: Vec3) -> (f32, f32) {
        match self.shape {
            CellShape::Ball { radius } => {
                let relative_depth = (depth / radius).clamp(-1.0, 1.0);
                (
                    0.5 + 0.25 * relative_depth * (3.0 - relative_depth * relative_depth),
                    0.75 * (1.0 - relative_depth * relative_depth) / radius,
                )
            }
            CellShape::Box { edges } => {
                let extent = (edges * up).length().max(1e-6);
                let fraction = 0.5 + depth / extent;
                (
                    fraction.clamp(0.0, 1.0),
                    if (0.0..1.0).contains(&fraction) { extent.recip() } else { 0.0 },
                )
            }
        }
    }
}

/// The cells of a collider's shape, leaving out any with no volume or a non-finite centre.
pub(super) fn divide_into_cells(shape: &dyn Shape) -> Vec<Cell> {
    let mut cells = Vec::new();
    match shape.as_compound() {
        Some(compound) => {
            let resolution = if compound.shapes().len() <= MAX_FINE_PIECES {
                FINE_RESOLUTION
            } else {
                COARSE_RESOLUTION
            };
            for (pose, piece) in compound.shapes() {
                add_cells(
                    piece.as_ref(),
                    Isometry3d::new(pose.translation, pose.rotation),
                    resolution,
                    &mut cells,
                );
            }
        }
        None => add_cells(shape, Isometry3d::IDENTITY, FINE_RESOLUTION, &mut cells),
    }
    cells.retain(|cell| cell.volume.is_normal() && cell.center.is_finite());
    cells
}

/// Divides one shape into a grid of cells. Their volumes add up to the volume from which avian computes the shape's
/// mass.
fn add_cells(shape: &dyn Shape, pose: Isometry3d, resolution: u32, cells: &mut Vec<Cell>) {
    if let Some(ball) = shape.as_ball() {
        return cells.push(Cell::ball(pose.translation.into(), ball.radius));
    }
    let mass_properties = shape.mass_properties(1.0);
    if !mass_properties.mass().is_normal() {
        return;
    }
    let filling = match shape.as_voxels() {
        Some(voxels) => Filling::of_voxels(voxels, resolution),
        None => Filling::of_lattice(shape, resolution),
    };
    let count = filling.centers.len() as f32;
    let groups = filling.group(resolution);
    let means = Vec::from_iter(groups.iter().map(|it| it.iter().sum::<Vec3>() / it.len() as f32));
    // Shift the cells so that their centroid is the centre of mass. Otherwise a fully submerged body of uniform
    // density would feel a torque.
    let moments = groups.iter().zip(&means).map(|(group, mean)| mean * group.len() as f32);
    let center_error = mass_properties.local_com - moments.sum::<Vec3>() / count;
    cells.extend(groups.iter().zip(means).map(|(group, mean)| {
        let squares = group.iter().map(|center| (center - mean) * (center - mean));
        // A box's variance along an edge is a twelfth of the square of its length.
        let variance = squares.sum::<Vec3>() / group.len() as f32;
        let size = (12.0 * variance + filling.size * filling.size).map(f32::sqrt);
        let edges = Mat3::from_diagonal(size) * Mat3::from_quat(pose.rotation.inverse());
        Cell {
            center: pose * (mean + center_error),
            volume: mass_properties.mass() * group.len() as f32 / count,
            shape: CellShape::Box { edges },
        }
    }));
}

/// Equal boxes that together fill a shape.
struct Filling {
    size: Vec3,
    centers: Vec<Vec3>,
}

impl Filling {
    /// A shape that is only a few voxels across has them subdivided, because a single cell would never right itself.
    fn of_voxels(voxels: &Voxels, resolution: u32) -> Self {
        let filled = voxels.voxels().filter(|voxel| !voxel.state.is_empty());
        let (filled, voxel_size) =
            (Vec::from_iter(filled.map(|it| it.center)), voxels.voxel_size());
        let (_, size) = bounds_of(&filled, voxel_size);
        let splits =
            (resolution as f32 / (size / voxel_size).round()).ceil().as_uvec3().max(UVec3::ONE);
        let parts_of = |center: &Vec3| lattice(center - 0.5 * voxel_size, voxel_size, splits);
        Self {
            size: voxel_size / splits.as_vec3(),
            centers: filled.iter().flat_map(parts_of).collect(),
        }
    }

    fn of_lattice(shape: &dyn Shape, resolution: u32) -> Self {
        let (bounds, mesh) = (shape.compute_local_aabb(), shape.as_trimesh());
        let counts = UVec3::splat(resolution * mesh.map_or(CONVEX_SAMPLES, |_| MESH_SAMPLES));
        let points = || lattice(bounds.mins, bounds.extents(), counts);
        let mut centers = Vec::from_iter(points().filter(|&point| match mesh {
            Some(mesh) => is_inside_mesh(mesh, point),
            None => shape.contains_local_point(point),
        }));
        // A mesh that is open, or that faces inward, has no inside. Then treat its whole bounding box as filled.
        if centers.is_empty() {
            centers.extend(points());
        }
        Self { size: bounds.extents() / counts.as_vec3(), centers }
    }

    /// The boxes' centres in each occupied cell of a grid over them all.
    fn group(&self, resolution: u32) -> Vec<Vec<Vec3>> {
        let (min, size) = bounds_of(&self.centers, self.size);
        let mut groups = vec![Vec::new(); resolution.pow(3) as usize];
        for &center in &self.centers {
            let cell = ((center - min) / size * resolution as f32).as_uvec3();
            let UVec3 { x, y, z } = cell.min(UVec3::splat(resolution - 1));
            groups[(x + resolution * (y + resolution * z)) as usize].push(center);
        }
        groups.retain(|group| !group.is_empty());
        groups
    }
}

/// The lowest corner and the size of the box round boxes of one `size` with these `centers`.
fn bounds_of(centers: &[Vec3], size: Vec3) -> (Vec3, Vec3) {
    let min = centers.iter().copied().fold(Vec3::INFINITY, Vec3::min);
    let max = centers.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max);
    (min - 0.5 * size, max - min + size)
}

/// The centres of the boxes that divide the box with the lowest corner `min`, with `counts` along its axes.
fn lattice(min: Vec3, size: Vec3, counts: UVec3) -> impl Iterator<Item = Vec3> + use<> {
    (0..counts.element_product()).map(move |it| {
        let index = uvec3(it % counts.x, it / counts.x % counts.y, it / counts.x / counts.y);
        min + (index.as_vec3() + 0.5) * size / counts.as_vec3()
    })
}
