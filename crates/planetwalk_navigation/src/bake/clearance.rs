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
/// A disc stands for the floors that are at least this many cells inside its rim.
pub(super) const COVER_MARGIN: f32 = 0.35;
/// It also stands for those along a wall that are up to this many cells outside it.
const WALL_STRIP: f32 = 0.75;
/// A disc of at least a cell's radius also stands for the floors on a brink that are up to this many cells outside it.
const BRINK_STRIP: f32 = 1.3;
/// Stairs fall by no more than this many cells from one column to the next.
const MAX_STAIR_DROP: f32 = 1.8;
/// Every point of the ground is within this many cells of a column, with a little to spare.
const CELL_REACH: f32 = 0.8;
/// A surface above the head is a ceiling, and no obstacle, if its normal's up component is below this.
const CEILING_NORMAL_UP: f32 = -0.95;
/// Two obstacles are on the same side of a floor, or in one corner, if the cosine between their directions is above this.
const SAME_SIDE_COSINE: f32 = -0.2;
/// A ceiling must be above the head by this fraction of the agent's height.
const MIN_HEADROOM: f32 = 0.01;

/// The offsets to the columns that the widest disc depends on, nearest first, with their distances in cells.
static NEAREST_COLUMNS: LazyLock<Vec<(IVec2, f32)>> = LazyLock::new(|| {
    let reach = (MAX_DISC_CELLS + BRINK_STRIP).ceil() as i32;
    let offsets = (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| ivec2(x, z)));
    let mut offsets = Vec::from_iter(offsets.map(|offset| (offset, offset.as_vec2().length())));
    offsets.sort_by(|a, b| a.1.total_cmp(&b.1));
    offsets
});

impl Columns<'_> {
    /// An obstacle that is further than this from a column, in metres, is clear of any agent in that column's cell.
    pub fn obstacle_range(&self) -> f32 {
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
        // One bit for each band of heights that has a floor. That rules out most floors and ceilings at once.
        let scale = 32.0 / scene.chunk_size();
        let level_of = |height: f32| ((height * scale + 32.0) as u32).min(63);
        let floors = self.samples.iter().filter(|it| it.medium.is_some() && it.is_known);
        let levels = floors.fold(0_u64, |levels, floor| levels | 1 << level_of(floor.point.y));
        let is_lone_sheet = self.find_lone_sheets(min_normal_up);
        for (part, part_index) in self.patch.parts.iter().zip(0..) {
            if part.is_one_way || is_lone_sheet[part_index as usize] {
                continue;
            }
            let heights = part.min.y - head - height_slack..part.max.y - knee + height_slack;
            if levels
                & (u64::MAX << level_of(heights.start))
                & (u64::MAX >> (63 - level_of(heights.end)))
                == 0
            {
                continue;
            }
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

    /// For each part, whether it is a walkable triangle that is alone in the columns that hit it, as most of a terrain
    /// is. Such a part is over no floor, and where it is beside a lower one, that has a border.
    fn find_lone_sheets(&self, min_normal_up: f32) -> Vec<bool> {
        let mut is_alone = vec![None; self.patch.parts.len()];
        for column in self.samples.chunk_by(|a, b| a.column == b.column) {
            for part in column.iter().filter_map(|sample| sample.part) {
                *is_alone[part as usize].get_or_insert(true) &=
                    column.len() == 1 && column[0].normal.y >= min_normal_up;
            }
        }
        let parts = self.patch.parts.iter().zip(is_alone);
        parts.map(|(part, is_alone)| part.face.is_some() && is_alone == Some(true)).collect()
    }

    /// The changed `floor`, if `part` is a low ceiling over it or its nearest obstacle so far.
    fn with_obstacle(&self, floor: &Sample, part: &Part, side_slack: f32) -> Option<Sample> {
        let (scene, limit) = (self.patch.scene, self.obstacle_range());
        let outside = (part.min.xz() - floor.point.xz()).max(floor.point.xz() - part.max.xz());
        if outside.max(Vec2::ZERO).length_squared() > (limit + side_slack) * (limit + side_slack) {
            return None;
        }
        let feet = self.ground(floor).point;
        let ends = [feet, feet + self.up * scene.body.height()].map(Vec3A::from);
        if part.is_plane_beyond(&ends, limit + side_slack) {
            return None;
        }
        self.patch.work.add(3);
        let (up, knee) = (self.up_above(feet)?, scene.knee_height());
        let (knee_point, height) = (feet + up * knee, scene.body.height());
        let blocked = Sample { medium: None, is_owned: false, clearance: 0.0, ..*floor };
        if part.face.is_none() && part.nearest(knee_point, *up).distance < 0.0 {
            return Some(blocked);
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
            // The floor is in a slot that the agent can't enter, such as the inside of a wall that is a mesh.
            if to_obstacle.dot(floor.to_obstacle) < -0.98
                && near.distance + floor.clearance < 1.8 * scene.body.radius()
            {
                return Some(blocked);
            }
            let may_be_passage = floor.may_be_passage
                || floor.clearance.is_finite()
                    && to_obstacle.dot(floor.to_obstacle) < SAME_SIDE_COSINE;
            Some(match near.distance < floor.clearance {
                true => Sample {
                    clearance: near.distance.max(0.0),
                    to_obstacle,
                    may_be_passage,
                    ..*floor
                },
                false => Sample { may_be_passage, ..*floor },
            })
        }
    }

    /// Marks the floors that don't continue in all four directions, and the sides on which the ground falls away.
    pub fn find_borders(&mut self) {
        let scene = self.patch.scene;
        let cell = scene.cell_size();
        let stair_heights = 0.1 * scene.body.step_height()..2.05 * scene.body.step_height();
        self.patch.work.add(self.samples.len());
        for index in 0..self.samples.len() {
            let floor = &self.samples[index];
            if floor.medium.is_none() || !floor.is_known {
                continue;
            }
            let (mut is_border, mut ledges, mut is_brink, mut is_at_stairs) =
                (false, 0, true, false);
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
                // The obstacle may be only the risers of a staircase.
                is_at_stairs |= floor.clearance.is_finite()
                    && others
                        .iter()
                        .any(|other| stair_heights.contains(&floor.height_of(other.point)));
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
                // Ground that is only a little lower may be stairs.
                let is_near =
                    |other: &Sample| (other.point.y - floor.point.y).abs() < MAX_STAIR_DROP * cell;
                is_brink &= is_ledge && !others.iter().any(is_near);
            }
            self.has_ledges |= ledges != 0;
            let floor = &mut self.samples[index];
            floor.may_be_passage |= is_at_stairs;
            (floor.is_border, floor.ledges, floor.is_on_brink) =
                (is_border, ledges, is_border && is_brink);
        }
        if self.has_ledges {
            self.widen_brinks();
        }
    }

    /// Marks the floor behind each one that is on a brink.
    fn widen_brinks(&mut self) {
        for index in 0..self.samples.len() {
            if !self.samples[index].is_on_brink {
                continue;
            }
            let floor = self.samples[index];
            for (side, offset) in SIDES.into_iter().enumerate() {
                let behind =
                    (floor.ledges & (1 << side) != 0).then(|| self.floor_on_disc(&floor, -offset));
                if let Some(behind) = behind.flatten().map(|it| &mut self.samples[it]) {
                    behind.is_on_brink |= !behind.is_border;
                }
            }
        }
    }

    /// Makes the floors around an upright `point` count as no brink, because narrow ground leads on from there.
    pub fn note_way_on(&mut self, point: Vec3) {
        let (scene, reach) = (self.patch.scene, 2.0 * self.patch.scene.cell_size());
        for column in self.between(point.xz() - reach, point.xz() + reach) {
            for index in self.indices(column).unwrap_or(0..0) {
                let floor = &mut self.samples[index];
                floor.is_on_brink &= (floor.point.y - point.y).abs() > 0.5 * scene.body.height();
            }
        }
    }

    /// The index of the floor in the column at `offset` from `center` that can be on a disc around `center`.
    #[inline(always)]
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

    /// Assigns `node` to `center`, and to the floors that its disc of `radius` metres stands for.
    ///
    /// Those are well inside the disc, so that discs overlap. But no path needs the strip along a wall or a
    /// brink, so a floor there may be a little outside.
    pub fn cover(&mut self, center: &Sample, radius: f32, node: u16) {
        let cells = radius / self.patch.scene.cell_size();
        let (inner, outer) = ((cells - COVER_MARGIN).max(0.0), cells + WALL_STRIP);
        let has_brink = cells >= 1.0 && self.has_ledges;
        let (wall_reach, outer) = (outer, if has_brink { cells + BRINK_STRIP } else { outer });
        for &(offset, cells) in NEAREST_COLUMNS.iter().take_while(|(_, cells)| *cells <= outer) {
            let Some(index) = self.floor_on_disc(center, offset) else { continue };
            let floor = &mut self.samples[index];
            let is_on_near_side = floor.to_obstacle.dot(offset.as_vec2()) >= 0.0;
            let is_along_wall = floor.clearance.is_finite()
                && is_on_near_side
                && !floor.may_be_passage
                && !floor.is_border;
            let is_along_brink = has_brink && floor.is_on_brink && floor.clearance.is_infinite();
            if cells <= inner || is_along_wall && cells <= wall_reach || is_along_brink {
                floor.node.get_or_insert(node);
            }
        }
        self.patch.work.add((0.7 * outer * outer) as usize);
    }
}
