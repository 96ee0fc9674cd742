//! Finds climbs: from a ledge or a one-way floor at a ladder or a climbable wall, follow that surface down to the ground.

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
/// How far to the side of a climber a floor's last node may be, in agent radii.
const MAX_SIDE_DISTANCE: f32 = 4.0;
/// A walker takes hold only of a surface whose normal has at least this horizontal part (35° from upright).
const MIN_LADDER_SINE: f32 = 0.82;

/// A place where a climber gets off a ladder, above its foot.
struct Exit<'a> {
    site: &'a Site,
    end: End,
    /// The climber's feet, when they are level with the site.
    feet: Vec3,
    /// The horizontal unit direction that the ladder faces.
    away: Vec3,
    /// How badly the site lines up with the ladder, in metres.
    misalignment: f32,
}

impl LinkFinder<'_> {
    pub(super) fn find_climbs(&mut self, sites: &[Site]) {
        let scene = self.scene;
        if scene.ladders.copies().is_empty() {
            return;
        }
        let mut exits = Vec::from_iter(sites.iter().filter_map(|site| self.exit_at(site)));
        exits.sort_by(|a, b| a.misalignment.total_cmp(&b.misalignment));
        let mut linked = Vec::<&Site>::new();
        for exit in exits {
            let is_repeat = |other: &&Site| {
                Site { outward: exit.site.outward, ..**other }.is_like(exit.site, scene)
            };
            if !linked.iter().any(is_repeat)
                && let Some(foot) = self.climb_down(&exit)
            {
                self.add(foot, exit.end, Traversal::Climb);
                // Nobody can take hold of a ladder through the floor.
                if exit.site.outward != Vec3::ZERO {
                    self.add(exit.end, foot, Traversal::Climb);
                }
                linked.push(exit.site);
            }
        }
    }

    /// The way off a ladder onto `site`, if it has one: over the top, to the side, or up through a one-way floor.
    fn exit_at<'a>(&self, site: &'a Site) -> Option<Exit<'a>> {
        let (node, cell, radius) = (&site.node, self.scene.cell_size(), self.scene.body.radius());
        let near =
            self.nearest_ladder(node.ground + site.outward * (2.0 * cell) - node.up * cell)?;
        // Just in front of a corner, the nearest point shows which way the ladder faces.
        let probe = near.point + (near.normal + site.outward) * (0.1 * radius);
        let normal = if near.normal.dot(site.outward) > 0.6 {
            self.nearest_ladder(probe)?.normal
        } else {
            near.normal
        };
        let (away, sine) = normal.reject_from_normalized(*node.up).normalize_and_length();
        let feet = near.point
            + away * (CLIMBER_DISTANCE * radius)
            + node.up * (node.ground - near.point).dot(*node.up);
        let (to_feet, facing) = (feet - node.ground, away.dot(site.outward));
        let aside = to_feet.reject_from_normalized(away);
        let (point, misalignment, limit) = if site.outward == Vec3::ZERO {
            (node.ground, to_feet.length(), 1.5 * cell)
        } else if facing > 0.6 {
            // The agent must walk at the ladder head on, so the climb starts straight behind it.
            (node.project_to_plane(node.ground + aside), aside.length(), 0.75 * cell)
        } else {
            // The thin side of a ladder is no face to climb.
            let is_flat_toward = |side: f32| {
                let point = feet - node.up * cell + node.up.cross(away) * (0.8 * side * radius);
                self.nearest_ladder(point).is_some_and(|it| it.normal.dot(normal) > 0.995)
            };
            let is_beside = facing > -0.6
                && aside.length() <= MAX_SIDE_DISTANCE * radius
                && (is_flat_toward(1.0) || is_flat_toward(-1.0));
            // A way over the top is better, if there is one.
            (is_beside.then_some(node.ground)?, cell + to_feet.dot(away).abs(), 2.0 * cell)
        };
        let end = End { node: site.id, point };
        (sine > MIN_LADDER_SINE && misalignment <= limit).then_some(Exit {
            site,
            end,
            feet,
            away,
            misalignment,
        })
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

    /// Follows the ladder down from an exit, to the end of the climb at its foot.
    fn climb_down(&self, exit: &Exit) -> Option<End> {
        let (scene, cell, radius) = (self.scene, self.scene.cell_size(), self.scene.body.radius());
        let Exit { end: start, mut feet, away, .. } = *exit;
        let (mut up, offset) = (exit.site.node.up, away * (CLIMBER_DISTANCE * radius));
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
            let solid = patch.ground_among(local, *up, 0.1 * cell, cell, |part| !part.is_one_way);
            if let Some(ground) = solid.or(water) {
                let foot = patch.origin + patch.stand(ground, up, solid.is_none())?.ground.point;
                let is_climb = (start.point - foot).dot(*up) > scene.body.step_height();
                return self.end_at(foot, solid.is_none()).filter(|_| is_climb);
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
