//! Finds ground that is narrow enough to lie between the columns, such as a beam, a slat or the top of a wall.

use bevy::prelude::*;

use super::columns::{Columns, Sample};
use crate::graph::{Ground, MIN_GAP, Part};

/// A part is narrow up to this width, in cells. The columns find a wider one at any angle.
const MAX_WIDTH: f32 = 1.5;

/// Narrow ground matters to the floors within this many cells.
pub(super) const REACH: f32 = 2.0;

impl Columns<'_> {
    /// Walkable points in the middle of narrow parts, in each cell whose column has missed such a part. Each comes with
    /// whether it is on a one-way platform.
    pub async fn narrow_ground(&self) -> Vec<(Ground, bool)> {
        let (scene, mut found) = (self.patch.scene, Vec::new());
        let (cell, knee, height) = (scene.cell_size(), scene.knee_height(), scene.body.height());
        let min_normal_up = ops::cos(scene.area.walker.max_slope + self.up_spread) - 0.01;
        // The column has found this ground, or shows that it has no headroom.
        let is_settled = |column, low: f32, high: f32| {
            self.column(column).iter().any(|it: &Sample| {
                it.part.is_some()
                    && it.normal.y >= min_normal_up
                    && (high - knee..low + height).contains(&it.point.y)
            })
        };
        for part in &self.patch.parts {
            self.patch.work.add(1);
            self.patch.work.pause_if_spent().await;
            let lowest_top = match part.face() {
                Some(face)
                    if face.normal.dot((*self.up).into()).abs() < min_normal_up.max(0.01) =>
                {
                    continue;
                }
                Some(_) if part.width() > MAX_WIDTH * cell => continue,
                Some(_) => part.min.y,
                None if part.width() > 4.0 * scene.chunk_size() => continue,
                None => part.max.y,
            };
            for column in self.between(part.min.xz() - 0.5 * cell, part.max.xz() + 0.5 * cell) {
                let has_hit = |it: &Sample| {
                    it.normal.y >= min_normal_up
                        && it
                            .part
                            .is_some_and(|it| std::ptr::eq(&self.patch.parts[it as usize], part))
                };
                if !self.is_near_cube(column, part, REACH * cell)
                    || is_settled(column, lowest_top, part.max.y)
                    || self.column(column).iter().any(has_hit)
                {
                    continue;
                }
                let ground = self.middle_of(part, self.position_of(column)).filter(|ground| {
                    let level = ground.point.dot(*self.up);
                    !is_settled(column, level, level) && !self.is_buried(*ground)
                });
                found.extend(ground.map(|ground| (ground, part.is_one_way)));
            }
        }
        found
    }

    /// Whether something solid lies on `ground` or just over it, as a roof does on a wall.
    fn is_buried(&self, ground: Ground) -> bool {
        let body = &self.patch.scene.body;
        let is_solid = |part: &Part| !part.is_one_way;
        let (above, gap) = (body.height(), MIN_GAP * body.radius());
        self.patch.ground_among(ground.point, *self.up, above, -gap, is_solid).is_some()
    }

    /// The top of `part`, halfway across it, if it is narrow and reaches into the cell around `column`.
    fn middle_of(&self, part: &Part, column: Vec2) -> Option<Ground> {
        let (scene, up) = (self.patch.scene, *self.up);
        let (cell, reach) = (scene.cell_size(), scene.chunk_size());
        let (top, bottom) = ((part.max.y + cell).min(reach), (part.min.y - cell).max(-reach));
        self.patch.work.add(4);
        let start = self.patch.axes * column.extend(top).xzy();
        let near = part.nearest_to_core(start, -up, (top - bottom).max(0.0));
        if ((self.patch.to_upright * near.point).xz() - column).abs().max_element() > 0.5 * cell {
            return None;
        }
        let inward = -near.normal.reject_from_normalized(up).try_normalize()?;
        let (edge, width) = match part.face() {
            Some(face) => (near.point - near.normal * part.margin, face.mean_width()),
            None => {
                let far_side = near.point + inward * (MAX_WIDTH * cell);
                let hit = part.surface_along(far_side, -inward, MAX_WIDTH * cell)?;
                (near.point, MAX_WIDTH * cell - hit.distance)
            }
        };
        // A triangle tapers, so halfway across its widest part may be past it.
        [0.5, 0.1].into_iter().find_map(|fraction| {
            let point = edge + inward * (fraction * width);
            let hit = part.surface_along(point + up * (top - point.dot(up)), -up, top - bottom)?;
            Some(Ground { point: hit.point, normal: hit.normal })
        })
    }
}
