//! Measures how much free ground there is around each floor of the [`Columns`].
//!
//! 1. Find each floor's distance to the nearest obstacle between the agent's knee and its head.
//! 2. Mark the floors at which the ground ends, or changes height by more than a step.
//! 3. The free radius of a floor is then its distance to the nearest such obstacle or border, less a margin.

use std::sync::LazyLock;

use bevy::prelude::*;

use super::columns::{Columns, SIDES, Sample};
use crate::graph::{Face, MAX_DISC_CELLS, Medium, Part};

/// The distance that a disc keeps from obstacles, in agent radii.
const OBSTACLE_MARGIN: f32 = 1.15;
/// The distance that a disc keeps from the last floor before a drop, in agent radii.
const BORDER_MARGIN: f32 = 1.0;
/// Every point of the ground is within this many cells of a column, with a little to spare.
const CELL_REACH: f32 = 0.8;
/// A surface above the head is a ceiling, and no obstacle, if its normal's up component is below this.
const CEILING_NORMAL_UP: f32 = -0.95;
/// A ceiling must be above the head by this fraction of the agent's height.
const MIN_HEADROOM: f32 = 0.01;

/// The offsets to the columns that the widest disc depends on, nearest first, with their distances in cells.
static NEAREST_COLUMNS: LazyLock<Vec<(IVec2, f32)>> = LazyLock::new(|| {
    let reach = (MAX_DISC_CELLS + CELL_REACH).ceil() as i32;
    let offsets = (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| ivec2(x, z)));
    let mut offsets = Vec::from_iter(offsets.map(|offset| (offset, offset.as_vec2().length())));
    offsets.sort_by(|a, b| a.1.total_cmp(&b.1));
    offsets
});

impl Columns<'_> {
    /// An obstacle that is further than this from a column, in metres, is clear of any agent in that column's cell.
    fn obstacle_range(&self) -> f32 {
        let scene = self.patch.scene;
        0.71 * scene.cell_size() + OBSTACLE_MARGIN * scene.body.radius()
    }

    /// Sets each floor's clearance. One that is inside a collider is no longer a floor.
    pub async fn measure_clearance(&mut self) {
        let (scene, range) = (self.patch.scene, self.obstacle_range());
        // The head is higher where the agent takes a step.
        let (knee, head) = (scene.knee_height(), scene.body.height() + scene.body.step_height());
        let [height_slack, side_slack] = [range, head].map(|it| it * ops::sin(self.up_spread));
        let min_normal_up = ops::cos((scene.area.walker.max_slope - self.up_spread).max(0.0));
        for (part, part_index) in self.patch.parts.iter().zip(0..) {
            if part.is_one_way {
                continue;
            }
            let heights = part.min.y - head - height_slack..part.max.y - knee + height_slack;
            // Most parts are the ground itself, which the plane of a walkable triangle shows without a query.
            let plane = part.face.and_then(|Face { corners, normal }| {
                let (normal, corner) =
                    (self.patch.to_upright * normal, self.patch.to_upright * corners[0]);
                let slope = normal / normal.y;
                let height = slope.dot(corner) + part.margin / normal.y.abs();
                (normal.y.abs() >= min_normal_up).then_some((Vec3::from(slope), height - knee))
            });
            let (reach, mut column_count) = (range + side_slack, 0);
            for column in self.between(part.min.xz() - reach, part.max.xz() + reach) {
                column_count += 1;
                for index in self.indices(column).unwrap_or(0..0) {
                    let floor = &self.samples[index];
                    let is_clear = !heights.contains(&floor.point.y)
                        || plane.is_some_and(|(slope, height)| slope.dot(floor.point) >= height)
                        || floor.part == Some(part_index)
                        || !floor.is_known
                        || floor.medium.is_none();
                    if !is_clear && let Some(floor) = self.with_obstacle(floor, part, side_slack) {
                        self.samples[index] = floor;
                    }
                }
            }
            self.patch.work.add(2 + column_count / 8);
            self.patch.work.pause_if_spent().await;
        }
    }

    /// The changed `floor`, if `part` is a low ceiling over it or its nearest obstacle so far.
    fn with_obstacle(&self, floor: &Sample, part: &Part, side_slack: f32) -> Option<Sample> {
        let (scene, limit) = (self.patch.scene, floor.clearance.min(self.obstacle_range()));
        let outside = (part.min.xz() - floor.point.xz()).max(floor.point.xz() - part.max.xz());
        if outside.max(Vec2::ZERO).length() - side_slack > limit {
            return None;
        }
        self.patch.work.add(3);
        let feet = self.ground(floor).point;
        let (up, knee) = (self.up_above(feet)?, scene.knee_height());
        let (knee_point, height) = (feet + up * knee, scene.body.height());
        if part.face.is_none() && part.nearest(knee_point, *up).distance < 0.0 {
            return Some(Sample { medium: None, is_owned: false, clearance: 0.0, ..*floor });
        }
        let near = part.nearest_to_core(knee_point, *up, height - knee);
        let is_ground = near.distance > 0.0 && scene.body.with_up(up).can_stand_on(near.normal);
        let is_overhead = near.normal.dot(*up) < CEILING_NORMAL_UP
            || part.min.y - self.up_spread * limit > floor.point.y + height;
        let headroom = (near.point - feet).dot(*up) - height - MIN_HEADROOM * height;
        if is_ground || near.distance >= limit {
            None
        } else if is_overhead && headroom > 0.0 {
            Some(Sample { max_step: floor.max_step.min(headroom), ..*floor })
        } else {
            let to_obstacle = -(self.patch.to_upright * near.normal).xz();
            Some(Sample { clearance: near.distance.max(0.0), to_obstacle, ..*floor })
        }
    }

    /// Marks the floors that don't continue in all four directions, and the sides on which the ground falls away.
    pub fn find_borders(&mut self) {
        let scene = self.patch.scene;
        let cell = scene.cell_size();
        self.patch.work.add(self.samples.len());
        for index in 0..self.samples.len() {
            let floor = &self.samples[index];
            if floor.medium.is_none() || !floor.is_known {
                continue;
            }
            let (mut is_border, mut ledges) = (false, 0);
            let is_alike = |other: &Sample| other.part.is_some() == floor.part.is_some();
            let continues_at = |other: &Sample| {
                let (offset, knee) =
                    (other.point - floor.point, floor.max_step.min(other.max_step));
                offset.dot(floor.normal).abs() <= knee * floor.normal.y
                    && offset.dot(other.normal).abs() <= knee * other.normal.y
                    && other.medium.is_some()
                    && is_alike(other)
            };
            for (side, offset) in SIDES.into_iter().enumerate() {
                let Some(others) = self.indices(floor.column + offset) else { continue };
                let others = &self.samples[others];
                if others.iter().any(continues_at)
                    || floor.clearance < cell * (floor.to_obstacle.dot(offset.as_vec2()) + 0.1)
                {
                    continue;
                }
                let in_the_way = -scene.body.step_height()..scene.body.height();
                let is_in_the_way = |other: &Sample| {
                    let is_solid = |part: u32| !self.patch.parts[part as usize].is_one_way;
                    other.part.is_some_and(is_solid)
                        && in_the_way.contains(&(other.point.y - floor.point.y))
                };
                is_border = true;
                let is_ledge =
                    floor.medium != Some(Medium::Surface) && !others.iter().any(is_in_the_way);
                ledges |= u8::from(is_ledge) << side;
            }
            (self.samples[index].is_border, self.samples[index].ledges) = (is_border, ledges);
        }
    }

    /// The index of the floor in the column at `offset` from `center` that can be on a disc around `center`.
    fn floor_on_disc(&self, center: &Sample, offset: IVec2) -> Option<usize> {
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

    /// Assigns `node` to `center`, and to the floors within `radius` metres of it.
    pub fn cover(&mut self, center: &Sample, radius: f32, node: u16) {
        let max_cells = radius.max(0.0) / self.patch.scene.cell_size();
        for &(offset, _) in NEAREST_COLUMNS.iter().take_while(|(_, cells)| *cells <= max_cells) {
            if let Some(index) = self.floor_on_disc(center, offset) {
                self.samples[index].node.get_or_insert(node);
            }
        }
        self.patch.work.add((0.7 * max_cells * max_cells) as usize);
    }
}
