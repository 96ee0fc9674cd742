//! Divides a collider into cells, each simple enough that a formula gives its submerged volume.
//!
//! A sphere is a single cell. Any other shape is covered with a grid of boxes, which are weighted by how much of each
//! the shape fills.

use std::f32::consts::PI;

use avian3d::parry::shape::Shape;
use bevy::prelude::*;

/// The number of cells along each axis of a shape.
const FINE_RESOLUTION: u32 = 4;
/// The number of cells along each axis of each piece of a compound with many pieces.
const COARSE_RESOLUTION: u32 = 2;
/// A compound with more pieces than this uses the coarse resolution.
const MAX_FINE_PIECES: usize = 4;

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
        let (radius, center) = (ball.radius, pose.translation.into());
        let volume = 4.0 / 3.0 * PI * radius * radius * radius;
        return cells.push(Cell { center, volume, shape: CellShape::Ball { radius } });
    }
    let (bounds, mass_properties) = (shape.compute_local_aabb(), shape.mass_properties(1.0));
    let size = bounds.extents() / resolution as f32;
    let grid = |resolution: u32| {
        (0..resolution.pow(3)).map(move |it| {
            uvec3(it % resolution, it / resolution % resolution, it / resolution / resolution)
                .as_vec3()
                + 0.5
        })
    };
    // Eight sample points in each cell estimate how much of it the shape fills, and the centre of that part.
    let sample_cells = |contains: &dyn Fn(Vec3) -> bool| {
        Vec::from_iter(grid(resolution).filter_map(|cell| {
            let points = grid(2).map(|corner| bounds.mins + (cell + 0.5 * (corner - 1.0)) * size);
            let inside = points.filter(|point| contains(*point));
            let (sum, weight) =
                inside.fold((Vec3::ZERO, 0.0), |(sum, weight), it| (sum + it, weight + 1.0));
            (weight > 0.0).then(|| (sum / weight, weight))
        }))
    };
    // A triangle mesh may report no point as inside. Then treat its whole bounding box as filled.
    let samples = Some(sample_cells(&|point| shape.contains_local_point(point)))
        .filter(|samples| !samples.is_empty());
    let samples = samples.unwrap_or_else(|| sample_cells(&|_| true));
    let weight: f32 = samples.iter().map(|(_, weight)| weight).sum();
    // Shift the cells so that their centroid is the centre of mass. Otherwise a fully submerged body of uniform
    // density would feel a torque.
    let center_error = mass_properties.local_com
        - samples.iter().map(|(center, cell_weight)| center * cell_weight).sum::<Vec3>() / weight;
    let edges = Mat3::from_diagonal(size) * Mat3::from_quat(pose.rotation.inverse());
    cells.extend(samples.iter().map(|(center, cell_weight)| Cell {
        center: pose * (center + center_error),
        volume: mass_properties.mass() * cell_weight / weight,
        shape: CellShape::Box { edges },
    }));
}
