//! Fits discs of free ground to the [`Columns`].
//!
//! The free radius of a floor is its distance to the nearest obstacle (`clearance`) or border (`borders`), less a margin.

use std::sync::LazyLock;

use bevy::prelude::*;

use super::{
    clearance::OBSTACLE_MARGIN,
    columns::{Columns, Sample},
};
use crate::graph::MAX_DISC_CELLS;

/// The distance that a disc keeps from the last floor before a drop, in agent radii.
const BORDER_MARGIN: f32 = 1.0;
/// A disc stands for the floors that are at least this many cells inside its rim.
pub(super) const COVER_MARGIN: f32 = 0.35;
/// It also stands for those along a wall that are up to this many cells outside it.
const WALL_STRIP: f32 = 0.75;
/// A disc of at least a cell's radius also stands for the floors by a cliff that are up to this many cells outside it.
const CLIFF_STRIP: f32 = 1.3;
/// Every point of the ground is within this many cells of a column, with a little to spare.
const CELL_REACH: f32 = 0.8;

/// The offsets to the columns that the widest disc depends on, nearest first, with their distances in cells.
static NEAREST_COLUMNS: LazyLock<Vec<(IVec2, f32)>> = LazyLock::new(|| {
    let reach = (MAX_DISC_CELLS + CLIFF_STRIP).ceil() as i32;
    let offsets = (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| ivec2(x, z)));
    let mut offsets = Vec::from_iter(offsets.map(|offset| (offset, offset.as_vec2().length())));
    offsets.sort_by(|a, b| a.1.total_cmp(&b.1));
    offsets
});

impl Columns<'_> {
    /// The index of the floor in the column at `offset` from `center` that can be on a disc around `center`.
    #[inline(always)]
    pub fn floor_on_disc(&self, center: &Sample, offset: IVec2) -> Option<usize> {
        let tolerance = self.patch.scene.max_roughness() * center.normal.y;
        self.indices(center.column + offset)?.find(|index| {
            let floor = &self.samples[*index];
            (floor.point - center.point).dot(center.normal).abs() <= tolerance
                && floor.medium == center.medium
                && floor.is_known
        })
    }

    /// The radius of the widest disc of free ground around `center`, up to `max` metres. If that is below `min`, the
    /// result is some number below `min`.
    pub fn free_radius(&self, center: &Sample, min: f32, max: f32) -> f32 {
        let (cell, agent_radius) = (self.patch.scene.cell_size(), self.patch.scene.body.radius());
        let (mut radius, mut visited) = (max, 0);
        for &(offset, cells) in NEAREST_COLUMNS.iter() {
            let nearest_point = (cells - CELL_REACH) * cell;
            if nearest_point >= radius || radius < min {
                break;
            }
            visited += 1;
            let Some(floor) = self.floor_on_disc(center, offset).map(|it| &self.samples[it]) else {
                radius = nearest_point;
                break;
            };
            if floor.is_border {
                radius = radius.min(cells * cell - BORDER_MARGIN * agent_radius);
            }
            if floor.clearance.is_finite() {
                let obstacle = offset.as_vec2() * cell + floor.to_obstacle * floor.clearance;
                radius = radius.min(obstacle.length() - OBSTACLE_MARGIN * agent_radius);
            }
        }
        self.patch.work.add(1 + visited / 4);
        radius
    }

    /// Assigns `node` to `center`, and to the floors that its disc of `radius` metres stands for.
    ///
    /// Those are well inside the disc, so that discs overlap. But no path needs the strip along a wall or a
    /// cliff, so a floor there may be a little outside.
    pub fn cover(&mut self, center: &Sample, radius: f32, node: u16) {
        let cells = radius / self.patch.scene.cell_size();
        let (inner, outer) = ((cells - COVER_MARGIN).max(0.0), cells + WALL_STRIP);
        let has_cliff = cells >= 1.0 && self.has_ledges;
        let (wall_reach, outer) = (outer, if has_cliff { cells + CLIFF_STRIP } else { outer });
        for &(offset, cells) in NEAREST_COLUMNS.iter().take_while(|(_, cells)| *cells <= outer) {
            let Some(index) = self.floor_on_disc(center, offset) else { continue };
            let floor = &mut self.samples[index];
            let is_on_near_side = floor.to_obstacle.dot(offset.as_vec2()) >= 0.0;
            let is_along_wall = floor.clearance.is_finite()
                && is_on_near_side
                && !floor.may_be_passage
                && !floor.is_border;
            let is_along_cliff = has_cliff && floor.is_by_cliff && floor.clearance.is_infinite();
            if cells <= inner || is_along_wall && cells <= wall_reach || is_along_cliff {
                floor.node.get_or_insert(node);
            }
        }
        self.patch.work.add((0.7 * outer * outer) as usize);
    }
}
