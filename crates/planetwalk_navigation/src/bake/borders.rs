//! Finds the borders among the floors of the [`Columns`]: those where the ground ends, or changes height by more than
//! a step.

use bevy::prelude::*;

use super::{
    columns::{Columns, SIDES, Sample},
    narrow_ground,
};
use crate::graph::Medium;

/// Stairs fall by no more than this many cells from one column to the next.
const MAX_STAIR_DROP: f32 = 1.8;
/// One bit for each of [`SIDES`].
const ALL_SIDES: u8 = 0b1111;

impl Columns<'_> {
    /// Marks the floors that don't continue in all four directions, and the sides on which the ground falls away.
    pub fn find_borders(&mut self) {
        self.patch.work.add(self.samples.len());
        for (index, connected) in self.connected_sides().into_iter().enumerate() {
            let floor = &self.samples[index];
            let is_plain = connected == ALL_SIDES && floor.clearance.is_infinite();
            if !is_plain && floor.medium.is_some() && floor.is_known {
                self.samples[index] = self.with_border(floor, connected);
                self.has_ledges |= self.samples[index].ledges != 0;
            }
        }
        if self.has_ledges {
            self.widen_cliff_strips();
        }
    }

    /// For each floor, one bit for each of [`SIDES`] on which it continues in the next column.
    fn connected_sides(&self) -> Vec<u8> {
        let mut connected = vec![0; self.samples.len()];
        let floors = self.samples.iter().enumerate().filter(|(_, it)| it.medium.is_some());
        for (index, floor) in floors {
            // The connection is mutual, so two sides settle all four.
            for side in [0, 1] {
                for other in self.indices(floor.column + SIDES[side]).unwrap_or(0..0) {
                    if are_connected(floor, &self.samples[other]) {
                        connected[index] |= 1 << side;
                        connected[other] |= 4 << side;
                    }
                }
            }
        }
        connected
    }

    /// `floor`, with what lies on its sides filled in.
    fn with_border(&self, floor: &Sample, connected: u8) -> Sample {
        let (scene, cell) = (self.patch.scene, self.patch.scene.cell_size());
        let stair_heights = 0.1 * scene.body.step_height()..2.05 * scene.body.step_height();
        let in_the_way = -scene.body.step_height()..scene.body.height();
        let is_in_the_way = |other: &Sample| {
            let is_solid = |part: u32| !self.patch.parts[part as usize].is_one_way;
            other.part.is_some_and(is_solid)
                && in_the_way.contains(&(other.point.y - floor.point.y))
        };
        let is_near =
            |other: &Sample| (other.point.y - floor.point.y).abs() < MAX_STAIR_DROP * cell;
        let mut result = Sample { is_by_cliff: true, ..*floor };
        for (side, offset) in SIDES.into_iter().enumerate() {
            let Some(others) = self.indices(floor.column + offset) else { continue };
            let others = &self.samples[others];
            // The obstacle may be only the risers of a staircase.
            result.may_be_passage |= floor.clearance.is_finite()
                && others.iter().any(|other| stair_heights.contains(&floor.height_of(other.point)));
            let ends_at_obstacle =
                floor.clearance < cell * (floor.to_obstacle.dot(offset.as_vec2()) + 0.1);
            if connected & (1 << side) != 0 || ends_at_obstacle {
                continue;
            }
            let is_ledge =
                floor.medium != Some(Medium::Surface) && !others.iter().any(is_in_the_way);
            result.is_border = true;
            result.ledges |= u8::from(is_ledge) << side;
            // Ground that is only a little lower may be stairs.
            result.is_by_cliff &= is_ledge && !others.iter().any(is_near);
        }
        result.is_by_cliff &= result.is_border;
        result
    }

    /// Marks the floor behind each one that is by a cliff.
    fn widen_cliff_strips(&mut self) {
        for index in 0..self.samples.len() {
            if !self.samples[index].is_by_cliff {
                continue;
            }
            let floor = self.samples[index];
            for (side, offset) in SIDES.into_iter().enumerate() {
                let behind =
                    (floor.ledges & (1 << side) != 0).then(|| self.floor_on_disc(&floor, -offset));
                if let Some(behind) = behind.flatten().map(|it| &mut self.samples[it]) {
                    behind.is_by_cliff |= !behind.is_border;
                }
            }
        }
    }

    /// Makes the floors around an upright `point` count as away from any cliff, because narrow ground leads on from there.
    pub fn note_way_on(&mut self, point: Vec3) {
        let (scene, reach) =
            (self.patch.scene, narrow_ground::REACH * self.patch.scene.cell_size());
        for column in self.between(point.xz() - reach, point.xz() + reach) {
            for index in self.indices(column).unwrap_or(0..0) {
                let floor = &mut self.samples[index];
                floor.is_by_cliff &= (floor.point.y - point.y).abs() > 0.5 * scene.body.height();
            }
        }
    }
}

/// Whether a floor continues at a sample of the next column.
fn are_connected(floor: &Sample, other: &Sample) -> bool {
    let (offset, step) = (other.point - floor.point, floor.max_step.min(other.max_step));
    offset.dot(floor.normal).abs() <= step * floor.normal.y
        && offset.dot(other.normal).abs() <= step * other.normal.y
        && other.medium.is_some()
        && other.part.is_some() == floor.part.is_some()
}
