//! A conservative voxelization of a hull: a voxel is a wall if any collider touches it, so that no sheet is too thin and
//! no crack leaks.
//!
//! The grid is rectilinear, with its planes closest together where a first, even grid found most walls. So a tall mast
//! takes little resolution from the boat below it.

use avian3d::parry::bounding_volume::{Aabb, BoundingVolume};
use bevy::prelude::*;

use super::walls::Walls;

/// The voxels along each axis of the hull's bounds.
pub(super) const RESOLUTION: i32 = 20;
/// The same with the layer of open voxels that surrounds the hull.
const SIDE: i32 = RESOLUTION + 2;
pub(super) const VOXEL_COUNT: usize = (SIDE * SIDE * SIDE) as usize;
/// The fraction of the planes that are spread evenly, wherever the walls are.
const EVEN_FRACTION: f32 = 0.3;
/// A voxel touches a collider within this many metres. Without that, rounding would lose a sheet that lies on a plane.
const TOUCHING_DISTANCE: f32 = 1e-3;

/// The steps to the voxels that share a face with one.
pub(super) const FACES: [IVec3; 6] =
    [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];

/// What is at a place in a hull's space.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Outside,
    Wall,
    /// In the compartment with this index.
    Inside(u16),
}

pub(super) struct Grid {
    /// The coordinates between voxels along each axis, in rising order.
    planes: [Vec<f32>; 3],
    spaces: Vec<Space>,
}

impl Grid {
    /// A grid in which each voxel is a wall or outside.
    pub fn of(walls: &Walls, bounds: &Aabb) -> Self {
        let even = Self::with_density(walls, bounds, [[1.0; RESOLUTION as usize]; 3]);
        let wall_voxels = Vec::from_iter(voxels().filter(|it| even.get(*it) == Space::Wall));
        let mut density = [[EVEN_FRACTION / RESOLUTION as f32; RESOLUTION as usize]; 3];
        for voxel in &wall_voxels {
            for (axis, slices) in density.iter_mut().enumerate() {
                slices[voxel[axis] as usize - 1] +=
                    (1.0 - EVEN_FRACTION) / wall_voxels.len() as f32;
            }
        }
        Self::with_density(walls, bounds, density)
    }

    /// `density` says how many planes each even slice of `bounds` gets, relative to the others along its axis.
    fn with_density(
        walls: &Walls,
        bounds: &Aabb,
        density: [[f32; RESOLUTION as usize]; 3],
    ) -> Self {
        let planes = std::array::from_fn(|axis| {
            let (min, max) = (bounds.mins[axis], bounds.maxs[axis]);
            let width = (max - min) / RESOLUTION as f32;
            let share = density[axis].iter().sum::<f32>() / RESOLUTION as f32;
            let (mut slice, mut before) = (0, 0.0);
            let inner = (1..RESOLUTION).map(|plane| {
                let wanted = share * plane as f32;
                while before + density[axis][slice] < wanted {
                    before += density[axis][slice];
                    slice += 1;
                }
                min + width * (slice as f32 + (wanted - before) / density[axis][slice])
            });
            [min - width, min].into_iter().chain(inner).chain([max, max + width]).collect()
        });
        let mut grid = Self { planes, spaces: vec![Space::Outside; VOXEL_COUNT] };
        grid.mark_walls(walls, IVec3::ONE, IVec3::splat(RESOLUTION));
        grid
    }

    /// Marks the walls in the block from the voxel `first` to `last`, by halving it until it is empty or one voxel.
    fn mark_walls(&mut self, walls: &Walls, first: IVec3, last: IVec3) {
        let block = self.bounds(first).merged(&self.bounds(last));
        if !walls.overlap(&block.loosened(TOUCHING_DISTANCE)) {
            return;
        }
        if first == last {
            return self.set(first, Space::Wall);
        }
        let axis = (last - first).max_position();
        let (mut end, mut start) = (last, first);
        end[axis] = first[axis].midpoint(last[axis]);
        start[axis] = end[axis] + 1;
        self.mark_walls(walls, first, end);
        self.mark_walls(walls, start, last);
    }

    /// Everything beyond the grid is outside.
    pub fn get(&self, voxel: IVec3) -> Space {
        index_of(voxel).map_or(Space::Outside, |index| self.spaces[index])
    }

    pub fn set(&mut self, voxel: IVec3, space: Space) {
        if let Some(index) = index_of(voxel) {
            self.spaces[index] = space;
        }
    }

    /// The box of a voxel that is in the grid.
    pub fn bounds(&self, voxel: IVec3) -> Aabb {
        let corner =
            |it: IVec3| Vec3::from([0, 1, 2].map(|axis| self.planes[axis][it[axis] as usize]));
        Aabb::new(corner(voxel), corner(voxel + 1))
    }

    /// The voxel that holds `point`, which may be beyond the grid.
    pub fn voxel_at(&self, point: Vec3) -> IVec3 {
        let along = |axis: usize| self.planes[axis].partition_point(|it| *it <= point[axis]);
        IVec3::from([0, 1, 2].map(|axis| along(axis) as i32 - 1))
    }
}

/// The position of `voxel` in [`voxels`], unless it is beyond the grid.
pub(super) fn index_of(voxel: IVec3) -> Option<usize> {
    (voxel.min_element() >= 0 && voxel.max_element() < SIDE)
        .then(|| (voxel.x + SIDE * (voxel.y + SIDE * voxel.z)) as usize)
}

pub(super) fn voxels() -> impl Iterator<Item = IVec3> {
    (0..SIDE * SIDE * SIDE).map(|it| ivec3(it % SIDE, it / SIDE % SIDE, it / SIDE / SIDE))
}
