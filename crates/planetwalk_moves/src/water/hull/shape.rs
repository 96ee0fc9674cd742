//! A hull's inside in its own space: which compartment a point is in, and the cells that displace water.

use std::collections::BTreeMap;

use avian3d::parry::bounding_volume::{Aabb, BoundingVolume};
use bevy::prelude::*;

use super::{
    compartments::find_compartments,
    grid::{FACES, Grid, Space, voxels},
    rim::{RimPoint, find_rim},
    walls::Walls,
};
use crate::water::cells::{Cell, divide_into_cells};

/// A buoyancy cell spans this many voxels along each axis.
const VOXELS_PER_CELL: i32 = 4;
/// A point in a nook too narrow for a voxel is inside if it has walls in at least this many of the six axis directions.
const ENCLOSING_WALLS: usize = 5;
/// The steps of the R3 low-discrepancy sequence. It scatters the samples in a voxel, so that a flat wall isn't rounded
/// the same way all over.
const SCATTER: Vec3 = vec3(0.819_172_5, 0.671_043_6, 0.549_700_5);

/// A hollow that floods as a whole.
pub(super) struct Compartment {
    /// The air in it.
    pub cells: Vec<Cell>,
    pub bounds: Aabb,
    pub rim: Vec<RimPoint>,
}

pub(super) struct HullShape {
    walls: Walls,
    /// `None` for a sensor, whose inside is the collider itself.
    grid: Option<Grid>,
    pub bounds: Aabb,
    /// There is at least one.
    pub compartments: Vec<Compartment>,
    /// The walls, which displace water even when the hull is full.
    pub wall_cells: Vec<Cell>,
}

impl HullShape {
    /// The shape whose inside is the volume of a sensor.
    pub fn filling(walls: Walls) -> Option<Self> {
        let bounds = walls.bounds()?;
        let cells = divide_into_cells(&*walls.0.first()?.shape);
        let compartments = vec![Compartment { cells, bounds, rim: Vec::new() }];
        Some(Self { walls, grid: None, bounds, compartments, wall_cells: Vec::new() })
    }

    /// The shape whose inside is what `walls` enclose, or `None` if that is nothing.
    pub fn enclosed_by(walls: Walls) -> Option<Self> {
        let bounds = walls.bounds()?;
        let mut grid = Grid::of(&walls, &bounds);
        let compartments = Vec::from_iter(find_compartments(&mut grid).iter().filter_map(|it| {
            let bounds = it.iter().map(|it| grid.bounds(*it)).reduce(|a, b| a.merged(&b))?;
            Some(Compartment { cells: Vec::new(), bounds, rim: find_rim(&grid, &walls, it) })
        }));
        if compartments.is_empty() {
            return None;
        }
        let mut shape =
            Self { walls, grid: Some(grid), bounds, compartments, wall_cells: Vec::new() };
        for ((compartment, _), moments) in shape.measure_cells()? {
            match compartment.map(|it| &mut shape.compartments[usize::from(it)]) {
                Some(Compartment { cells, bounds, .. }) => {
                    cells.push(moments.cell());
                    bounds.merge(&moments.bounds);
                }
                None => shape.wall_cells.push(moments.cell()),
            }
        }
        Some(shape)
    }

    /// The compartment that `point` is in. The walls count as part of the largest.
    pub fn compartment_at(&self, point: Vec3) -> Option<usize> {
        match self.space_at(point) {
            Space::Outside => None,
            Space::Wall => Some(0),
            Space::Inside(compartment) => Some(compartment.into()),
        }
    }

    /// Whether `to` is in this compartment, with no wall between it and `from`. A sensor has no opening to lead in by.
    pub fn leads_into(&self, compartment: usize, from: Vec3, to: Vec3) -> bool {
        !self.walls.separate(from, to) && self.compartment_at(to) == Some(compartment)
    }

    fn space_at(&self, point: Vec3) -> Space {
        let Self { walls, bounds, .. } = self;
        if !bounds.contains_local_point(point) {
            return Space::Outside;
        }
        let Some(grid) = &self.grid else {
            let is_inside = walls.solids_contain(point) || walls.meshes_contain(point);
            return if is_inside { Space::Inside(0) } else { Space::Outside };
        };
        let voxel = grid.voxel_at(point);
        if grid.get(voxel) != Space::Wall || walls.solids_contain(point) {
            return grid.get(voxel);
        }
        // The point is near a wall, and belongs with any open voxel that it can see.
        let around = (0..27).map(|it| ivec3(it % 3, it / 3 % 3, it / 9) - 1);
        let steps = FACES.into_iter().chain(around.filter(|step| step.length_squared() > 1));
        let mut open = steps.map(|step| voxel + step).filter(|it| grid.get(*it) != Space::Wall);
        if let Some(seen) = open.find(|it| !walls.separate(point, grid.bounds(*it).center())) {
            return grid.get(seen);
        }
        if walls.meshes_contain(point) {
            return Space::Wall;
        }
        let is_walled =
            |it: &&IVec3| walls.separate(point, point + it.as_vec3() * bounds.extents());
        if FACES.iter().filter(is_walled).count() < ENCLOSING_WALLS {
            return Space::Outside;
        }
        let distance =
            |it: &Compartment| point.clamp(it.bounds.mins, it.bounds.maxs).distance(point);
        let nearest = (0..).zip(self.compartments.iter().map(distance));
        nearest.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Space::Outside, |it| Space::Inside(it.0))
    }

    /// What each block of voxels holds of each compartment, and under `None` of the walls. A voxel with a wall in it is
    /// sampled in eight parts.
    fn measure_cells(&self) -> Option<BTreeMap<(Option<u16>, [i32; 3]), Moments>> {
        let (grid, mut cells) = (self.grid.as_ref()?, BTreeMap::new());
        let mut scatter = Vec3::splat(0.5);
        for voxel in voxels() {
            let mut add = |space, part: Aabb| {
                let compartment = match space {
                    Space::Outside => return,
                    Space::Wall => None,
                    Space::Inside(compartment) => Some(compartment),
                };
                let block = ((voxel - 1) / VOXELS_PER_CELL).to_array();
                cells.entry((compartment, block)).or_insert_with(|| Moments::near(part)).add(part);
            };
            if grid.get(voxel) != Space::Wall {
                add(grid.get(voxel), grid.bounds(voxel));
                continue;
            }
            for part in grid.bounds(voxel).split_at_center() {
                add(self.space_at(part.mins + scatter * part.extents()), part);
                scatter = (scatter + SCATTER).fract();
            }
        }
        Some(cells)
    }
}

/// The volume of some boxes, and its first and second moments about `origin` along each axis.
struct Moments {
    origin: Vec3,
    bounds: Aabb,
    volume: f32,
    first: Vec3,
    second: Vec3,
}

impl Moments {
    fn near(bounds: Aabb) -> Self {
        Self { origin: bounds.center(), bounds, volume: 0.0, first: Vec3::ZERO, second: Vec3::ZERO }
    }

    fn add(&mut self, part: Aabb) {
        let (offset, size, volume) = (part.center() - self.origin, part.extents(), part.volume());
        self.bounds.merge(&part);
        self.volume += volume;
        self.first += offset * volume;
        self.second += (offset * offset + size * size / 12.0) * volume;
    }

    /// The box with the same volume, centroid and variance.
    fn cell(&self) -> Cell {
        let mean = self.first / self.volume;
        let variance = (self.second / self.volume - mean * mean).max(Vec3::ZERO);
        Cell::cuboid(self.origin + mean, (12.0 * variance).map(f32::sqrt), self.volume)
    }
}
