//! Measures each floor's distance to the nearest obstacle between the agent's knee and its head.

use bevy::{math::FloatPow, prelude::*};

use super::columns::{Columns, Sample};
use crate::graph::Part;

/// The distance that a disc keeps from obstacles, in agent radii.
pub(super) const OBSTACLE_MARGIN: f32 = 1.15;
/// A surface above the head is a ceiling, and no obstacle, if its normal's up component is below this.
const CEILING_NORMAL_UP: f32 = -0.95;
/// Two obstacles are on the same side of a floor, or in one corner, if the cosine between their directions is above this.
const SAME_SIDE_COSINE: f32 = -0.2;
/// A ceiling must be above the head by this fraction of the agent's height.
const MIN_HEADROOM: f32 = 0.01;
/// A part is behind a floor's obstacle if it is further, and the cosine between their directions is above this.
const BEHIND_COSINE: f32 = 0.7;
/// Two obstacles are on opposite sides of a floor if the cosine between their directions is below this.
const OPPOSITE_COSINE: f32 = -0.98;
/// The agent surely can't enter a slot that is narrower than this many of its radii.
const MAX_SLOT_WIDTH: f32 = 1.8;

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
        let is_terrain = self.find_terrain(min_normal_up);
        for (part, part_index) in self.patch.parts.iter().zip(0..) {
            self.patch.work.add(1);
            self.patch.work.pause_if_spent().await;
            if part.is_one_way || is_terrain[part_index as usize] {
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
            // Most parts are the ground itself, which the plane of a walkable face shows without a query.
            let plane = part.face().and_then(|face| {
                let normal = self.patch.to_upright * face.normal;
                let slope = normal / normal.y;
                let height = face.level / normal.y + part.margin / normal.y.abs();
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
            self.patch.work.add(1 + column_count / 8);
        }
    }

    /// For each part, whether it is a walkable face that is alone in the columns that hit it, as most of a terrain
    /// is. Such a part is over no floor, and where it is beside a lower one, that has a border.
    fn find_terrain(&self, min_normal_up: f32) -> Vec<bool> {
        let mut is_alone = vec![None; self.patch.parts.len()];
        for column in self.samples.chunk_by(|a, b| a.column == b.column) {
            for part in column.iter().filter_map(|sample| sample.part) {
                *is_alone[part as usize].get_or_insert(true) &=
                    column.len() == 1 && column[0].normal.y >= min_normal_up;
            }
        }
        let parts = self.patch.parts.iter().zip(is_alone);
        parts.map(|(part, is_alone)| part.face().is_some() && is_alone == Some(true)).collect()
    }

    /// The changed `floor`, if `part` is a low ceiling over it or its nearest obstacle so far.
    fn with_obstacle(&self, floor: &Sample, part: &Part, side_slack: f32) -> Option<Sample> {
        let (scene, limit) = (self.patch.scene, self.obstacle_range());
        let to_box = floor.point.xz().max(part.min.xz()).min(part.max.xz()) - floor.point.xz();
        let box_distance_squared = to_box.length_squared();
        // A dense mesh has thousands of triangles behind the one that matters.
        let is_behind_obstacle = box_distance_squared >= floor.clearance.squared()
            && part.min.y < floor.point.y + scene.body.height()
            && to_box.dot(floor.to_obstacle)
                >= BEHIND_COSINE
                    * (box_distance_squared * floor.to_obstacle.length_squared()).sqrt();
        if box_distance_squared > (limit + side_slack).squared() || is_behind_obstacle {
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
        if part.face().is_none() && part.distance_to(knee_point) < 0.0 {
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
            if to_obstacle.dot(floor.to_obstacle) < OPPOSITE_COSINE
                && near.distance + floor.clearance < MAX_SLOT_WIDTH * scene.body.radius()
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
}
