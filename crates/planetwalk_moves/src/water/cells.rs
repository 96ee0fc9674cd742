//! Cuts a collider into cells, each of which is simple enough to say how much of it is under water.

use std::f32::consts::PI;

use avian3d::parry::shape::Shape;
use bevy::prelude::*;

/// A shape is cut into this many cells along each axis, and each piece of a large compound into fewer.
const FINE: u32 = 4;
const COARSE: u32 = 2;
const FEW_PIECES: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Cell {
    /// In the collider's space.
    pub center: Vec3,
    pub volume: f32,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    Ball {
        radius: f32,
    },
    /// Its rows are the edges.
    Box {
        edges: Mat3,
    },
}

impl Cell {
    /// The share of it that is under a surface with the normal `up`, when its centre is at `depth`. Also
    /// how fast that grows with the depth.
    pub fn submerged(&self, depth: f32, up: Vec3) -> (f32, f32) {
        match self.form {
            Form::Ball { radius } => {
                let sunk = (depth / radius).clamp(-1.0, 1.0);
                (0.5 + 0.25 * sunk * (3.0 - sunk * sunk), 0.75 * (1.0 - sunk * sunk) / radius)
            }
            Form::Box { edges } => {
                let extent = (edges * up).length().max(1e-6);
                let share = 0.5 + depth / extent;
                (
                    share.clamp(0.0, 1.0),
                    if (0.0..1.0).contains(&share) { extent.recip() } else { 0.0 },
                )
            }
        }
    }
}

pub(super) fn cells_of(shape: &dyn Shape) -> Vec<Cell> {
    let mut cells = Vec::new();
    match shape.as_compound() {
        Some(compound) => {
            let count = if compound.shapes().len() <= FEW_PIECES { FINE } else { COARSE };
            for (pose, piece) in compound.shapes() {
                cut(
                    piece.as_ref(),
                    Isometry3d::new(pose.translation, pose.rotation),
                    count,
                    &mut cells,
                );
            }
        }
        None => cut(shape, Isometry3d::IDENTITY, FINE, &mut cells),
    }
    cells.retain(|cell| cell.volume.is_normal() && cell.center.is_finite());
    cells
}

/// The cells add up to the volume that avian gives the shape its mass by.
fn cut(shape: &dyn Shape, pose: Isometry3d, count: u32, cells: &mut Vec<Cell>) {
    if let Some(ball) = shape.as_ball() {
        let (radius, center) = (ball.radius, pose.translation.into());
        let volume = 4.0 / 3.0 * PI * radius * radius * radius;
        return cells.push(Cell { center, volume, form: Form::Ball { radius } });
    }
    let (bounds, whole) = (shape.compute_local_aabb(), shape.mass_properties(1.0));
    let size = bounds.extents() / count as f32;
    let grid = |count: u32| {
        (0..count.pow(3)).map(move |it| {
            uvec3(it % count, it / count % count, it / count / count).as_vec3() + 0.5
        })
    };
    // Eight points in each cell tell how much of it is filled, and where.
    let filled = |contains: &dyn Fn(Vec3) -> bool| {
        Vec::from_iter(grid(count).filter_map(|cell| {
            let points = grid(2).map(|corner| bounds.mins + (cell + 0.5 * (corner - 1.0)) * size);
            let inside = points.filter(|point| contains(*point));
            let (sum, weight) =
                inside.fold((Vec3::ZERO, 0.0), |(sum, weight), it| (sum + it, weight + 1.0));
            (weight > 0.0).then(|| (sum / weight, weight))
        }))
    };
    // A mesh may not know its inside.
    let found =
        Some(filled(&|point| shape.contains_local_point(point))).filter(|found| !found.is_empty());
    let found = found.unwrap_or_else(|| filled(&|_| true));
    let weight: f32 = found.iter().map(|(_, weight)| weight).sum();
    // An even body that is wholly under water must feel no torque.
    let miss =
        whole.local_com - found.iter().map(|(center, own)| center * own).sum::<Vec3>() / weight;
    let edges = Mat3::from_diagonal(size) * Mat3::from_quat(pose.rotation.inverse());
    cells.extend(found.iter().map(|(center, own)| Cell {
        center: pose * (center + miss),
        volume: whole.mass() * own / weight,
        form: Form::Box { edges },
    }));
}
