//! Finds the rim of a compartment: the points over which water gets in.
//!
//! 1. An opening is a voxel of the compartment with an outside voxel next to it, which is called above it here.
//! 2. From each opening, cross the wall beside it. If that ends inside again, the wall is only a bench or a mast.
//! 3. Otherwise lower a box onto each voxel of the crossing. The highest hit is on the rim, at the collider's exact
//!    height.

use bevy::prelude::*;

use super::{
    grid::{FACES, Grid, Space, index_of},
    walls::Walls,
};

/// Of the hits in one crossing, a later one must be this many metres higher to count as the higher.
const LEVEL_TOLERANCE: f32 = 2e-3;

/// A short stretch of a rim.
pub(super) struct RimPoint {
    pub point: Vec3,
    /// The stretch's length in metres.
    pub length: f32,
}

/// The rim of the compartment with these `voxels`, which is empty if it is closed.
pub(super) fn find_rim(grid: &Grid, walls: &Walls, voxels: &[IVec3]) -> Vec<RimPoint> {
    let faces = voxels.iter().flat_map(|voxel| FACES.map(|up| (*voxel, up)));
    let openings = Vec::from_iter(faces.filter(|(it, up)| grid.get(it + up) == Space::Outside));
    let mut rim = Vec::new();
    for &(voxel, up) in &openings {
        for across in FACES.into_iter().filter(|across| across.dot(up) == 0) {
            let length = grid.bounds(voxel).extents().dot(across.cross(up).abs().as_vec3());
            let crest = find_crest(grid, walls, voxel, up, across);
            rim.extend(crest.map(|point| RimPoint { point, length }));
        }
    }
    // An opening at the end of a recess has no wall that can be crossed.
    if rim.is_empty() {
        let boxes = openings.iter().map(|(voxel, _)| grid.bounds(*voxel));
        rim.extend(
            boxes.map(|it| RimPoint { point: it.center(), length: it.extents().min_element() }),
        );
    }
    rim
}

/// Steps 2 and 3 for one opening.
fn find_crest(grid: &Grid, walls: &Walls, from: IVec3, up: IVec3, across: IVec3) -> Option<Vec3> {
    let crossing = (1..).map(|steps| from + across * steps);
    let width = crossing.clone().take_while(|it| grid.get(*it) == Space::Wall).count();
    let is_open = |voxel: IVec3| index_of(voxel).is_some() && grid.get(voxel) != Space::Wall;
    let leads_out = grid.get(from + across * (width as i32 + 1)) == Space::Outside;
    if !leads_out || !crossing.clone().take(width).all(|it| is_open(it + up)) {
        return None;
    }
    let direction = up.as_vec3();
    let hits = crossing.take(width).map(|voxel| {
        let (wall, above) = (grid.bounds(voxel), grid.bounds(voxel + up));
        let travel = -direction * wall.extents();
        let fraction = walls.cast_box(&above, travel).unwrap_or(0.5);
        wall.center() + travel * (fraction - 0.5)
    });
    hits.reduce(|best, hit| if (hit - best).dot(direction) > LEVEL_TOLERANCE { hit } else { best })
}
