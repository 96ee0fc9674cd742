//! Finds the hollows of a voxelized hull, by depression filling as on a terrain.
//!
//! 1. Choose an up, and raise water round the hull. A voxel is hollow if the water gets to it only after rising above
//!    it, or never.
//! 2. Repeat for other ups, since a cabin's door is in its side and a diving bell's in its floor.
//! 3. Hollow voxels that touch form one compartment.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::{math::FloatOrd, prelude::*};

use super::grid::{FACES, Grid, RESOLUTION, Space, VOXEL_COUNT, index_of, voxels};

/// The slopes by which the hull's +Y is tilted for further ups. They find the room in a bow that is higher than the
/// lowest point of the rim.
const TILTS: [f32; 2] = [0.2, 0.6];

/// Marks the inside of each compartment in `grid`, and returns their voxels, from the largest compartment down.
pub(super) fn find_compartments(grid: &mut Grid) -> Vec<Vec<IVec3>> {
    let sideways = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
    let tilted = TILTS.into_iter().flat_map(|tilt| sideways.map(|side| Vec3::Y + side * tilt));
    let mut is_hollow = vec![false; VOXEL_COUNT];
    for up in FACES.map(|it| it.as_vec3()).into_iter().chain(tilted) {
        mark_hollows(grid, up, &mut is_hollow);
    }

    let mut compartments = Vec::new();
    let mut take =
        |voxel: &IVec3| index_of(*voxel).is_some_and(|it| std::mem::take(&mut is_hollow[it]));
    for seed in voxels() {
        let (mut members, mut next) = (Vec::from_iter(Some(seed).filter(&mut take)), 0);
        while let Some(&voxel) = members.get(next) {
            members.extend(FACES.map(|step| voxel + step).into_iter().filter(&mut take));
            next += 1;
        }
        compartments.extend((!members.is_empty()).then_some(members));
    }
    compartments.sort_by_key(|members| Reverse(members.len()));
    for (index, members) in (0..).zip(&compartments) {
        members.iter().for_each(|voxel| grid.set(*voxel, Space::Inside(index)));
    }
    compartments
}

/// Step 1, by the priority-flood algorithm: the water always spreads from the lowest voxel that it has reached.
fn mark_hollows(grid: &Grid, up: Vec3, is_hollow: &mut [bool]) {
    let height = |voxel: IVec3| FloatOrd(grid.bounds(voxel).center().dot(up));
    let mut is_dry = Vec::from_iter(voxels().map(|voxel| grid.get(voxel) != Space::Wall));
    let mut is_held = is_dry.clone();
    // The open layer round the hull leads everywhere from the lowest corner.
    let lowest = IVec3::select(up.cmplt(Vec3::ZERO), IVec3::splat(RESOLUTION + 1), IVec3::ZERO);
    let mut shore = BinaryHeap::from([(Reverse(height(lowest)), lowest.to_array())]);
    let (mut level, mut wet) = (height(lowest), Vec::new());
    while let Some((Reverse(lowest), voxel)) = shore.pop() {
        level = level.max(lowest);
        wet.push((IVec3::from(voxel), lowest));
        while let Some((voxel, own_height)) = wet.pop() {
            if let Some(index) = index_of(voxel) {
                is_held[index] &= own_height < level;
            }
            for next in FACES.map(|step| voxel + step) {
                if index_of(next).is_some_and(|it| std::mem::take(&mut is_dry[it])) {
                    match height(next) {
                        above if above > level => shore.push((Reverse(above), next.to_array())),
                        below => wet.push((next, below)),
                    }
                }
            }
        }
    }
    is_hollow.iter_mut().zip(is_held).for_each(|(is_hollow, is_held)| *is_hollow |= is_held);
}
