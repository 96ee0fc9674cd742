//! Finds climbs: from a ledge at a ladder or a climbable wall, follow that surface down to the ground.

use bevy::prelude::*;
use planetwalk_collision::{ClosestPoint, QueryRegion};

use super::{End, LinkFinder, Site};
use crate::graph::Traversal;

/// How far from the ladder a climber's axis is, in agent radii.
const CLIMBER_DISTANCE: f32 = 1.5;
/// How far from a climber's axis the ladder may be, in agent radii.
const MAX_LADDER_DISTANCE: f32 = 3.0;
/// A ladder is followed in steps of one cell, for at most this many.
const MAX_STEPS: u16 = 400;

impl LinkFinder<'_> {
    pub(super) fn find_climbs(&mut self, sites: &[Site]) {
        let (scene, cell) = (self.scene, self.scene.cell_size());
        if scene.ladders.copies().is_empty() {
            return;
        }
        // Each ledge that has a ladder in front of it, with a climber's position and the ladder's offset to the side.
        let mut tops =
            Vec::from_iter(sites.iter().filter(|it| it.outward != Vec3::ZERO).filter_map(|site| {
                let outside = site.node.ground + site.outward * (2.0 * cell) - site.node.up * cell;
                let near = self.nearest_ladder(outside)?;
                let (away, sine) =
                    near.normal.reject_from_normalized(*site.node.up).normalize_and_length();
                let to_ladder = site.node.horizontal_offset(near.point);
                let aside = to_ladder.reject_from_normalized(site.outward).length();
                (sine > 0.5 && away.dot(site.outward) > 0.6 && aside <= 0.75 * cell)
                    .then_some((site, near.point, aside))
            }));
        tops.sort_by(|a, b| a.2.total_cmp(&b.2));
        let mut linked = Vec::<&Site>::new();
        for (site, top, _) in tops {
            let is_repeat =
                |other: &&Site| Site { outward: site.outward, ..**other }.is_like(site, scene);
            if !linked.iter().any(is_repeat)
                && let Some((start, foot)) = self.climb_down(site, top)
            {
                self.add(start, foot, Traversal::Climb);
                self.add(foot, start, Traversal::Climb);
                linked.push(site);
            }
        }
    }

    /// The nearest climbable surface that a climber at `point` could hold.
    fn nearest_ladder(&self, point: Vec3) -> Option<ClosestPoint> {
        let range = MAX_LADDER_DISTANCE * self.scene.body.radius() + 0.5 * self.scene.cell_size();
        let mut nearest: Option<ClosestPoint> = None;
        self.work.add(8);
        self.scene.ladders.for_each_part(
            &QueryRegion::along(point, Vec3::ZERO, Vec3::ZERO, range),
            |part| {
                self.work.add(2);
                let near = part.nearest(Vec3::ZERO, Vec3::ZERO);
                if near.distance < nearest.map_or(range, |it| it.distance) {
                    nearest = Some(near);
                }
            },
        );
        nearest.map(|near| ClosestPoint { point: point + near.point, ..near })
    }

    /// Follows the ladder down from its point `top`. Returns the ends of the climb, at the top and at the foot.
    fn climb_down(&self, site: &Site, top: Vec3) -> Option<(End, End)> {
        let (scene, cell, radius) = (self.scene, self.scene.cell_size(), self.scene.body.radius());
        let mut up = site.node.up;
        // From straight in front, the nearest point shows which way the ladder faces.
        let facing = self.nearest_ladder(top + site.outward * (0.2 * radius))?.normal;
        let away = facing.reject_from_normalized(*up).normalize_or(site.outward);
        let offset = away * (CLIMBER_DISTANCE * radius);
        let mut feet = top + offset + up * (site.node.ground - top).dot(*up);
        // The agent must walk at the ladder head on, so the climb starts straight behind it.
        let behind = site.node.ground + (feet - site.node.ground).reject_from_normalized(away);
        let start = End { node: site.id, point: site.node.project_to_plane(behind) };
        let patch = self.patch_at([start.point, feet], 0.0, up);
        let is_wall = |part: Entity| scene.ladders.copies().iter().all(|it| it.entity != part);
        let overlaps = patch.sweep(start.point - patch.origin, feet - patch.origin, *up);
        if overlaps.iter().any(|it| it.depth > 0.5 && is_wall(it.part.collider)) {
            return None;
        }
        for _ in 0..MAX_STEPS {
            let patch = self.patch_at([feet, feet - up * cell], cell, up);
            let local = feet - patch.origin;
            let water =
                patch.swim_level_below(local, *up).filter(|it| it.point.distance(local) <= cell);
            let solid = patch.ground_among(local, *up, 0.0, cell, |part| !part.is_one_way);
            if let Some(ground) = solid.or(water) {
                let foot = patch.origin + patch.stand(ground, up, solid.is_none())?.ground.point;
                let is_climb = (start.point - foot).dot(*up) > scene.body.step_height();
                return Some((start, self.end_at(foot, solid.is_none()).filter(|_| is_climb)?));
            }
            // A climber holds on with its hands, so its feet may hang below the ladder.
            let lower = feet - up * cell;
            let hold = self
                .nearest_ladder(lower)
                .or_else(|| self.nearest_ladder(lower + up * (0.5 * scene.body.height())))?;
            let next = lower + away * (hold.point + offset - lower).dot(away);
            if !patch.is_free_along(&[local, next - patch.origin], *up) {
                return None;
            }
            (feet, up) = (next, scene.up_at(next)?);
        }
        None
    }
}
