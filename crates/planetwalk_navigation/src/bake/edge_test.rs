//! Decides whether the agent can walk between two neighbouring nodes.
//!
//! A sweep of the capsule from one resting position to the other settles nearly all pairs: it touches nothing, or only
//! the edges of steps, or it goes deep into something high. The character controller walks the rest.

use bevy::prelude::*;

use crate::graph::{BakeScene, Medium, Node, Overlap, Patch, Stance, WALL_NORMAL_UP, Work};

/// The sweep says nothing if the two nodes' up directions have a lower cosine than this (14°).
const MIN_UP_COSINE: f32 = 0.97;
/// The capsule surely rolls over something under it that the sweep is at most this deep in, as a fraction of its
/// radius. That is how far a straight line cuts into the edges of ordinary stairs.
const MAX_BUMP_DEPTH: f32 = 0.22;
/// Something higher than a step blocks the agent if the sweep is deeper in it than this, as a fraction of its radius.
const BLOCKING_DEPTH: f32 = 0.55;
/// The ground is checked at least every so many cells. The capsule rolls across a gap of that width.
const GROUND_CHECK_SPACING: f32 = 1.05;
/// The steps of [`Work`] for a test walk: for each metre, and for each metre and nearby part.
const WALK_WORK: f32 = 600.0;
const WALK_WORK_PER_PART: f32 = 40.0;

/// How well the agent gets from one node to another, ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Passage {
    Clear,
    /// The agent gets there, but touches an obstacle.
    Sliding,
    Blocked,
}

/// The sweep couldn't tell, with this many parts nearby.
#[derive(Clone, Copy)]
pub(super) struct Doubt {
    part_count: usize,
}

/// Where the way from `node` to `other` leaves `node`'s disc, roughly. From a small disc, the whole way is tested.
pub(super) fn rim_toward(scene: &BakeScene, node: &Node, other: &Node) -> Vec3 {
    let inset = 0.5 * scene.cell_size();
    let offset =
        node.horizontal_offset(other.ground).clamp_length_max((node.free_radius - inset).max(0.0));
    node.project_to_plane(node.ground + offset)
}

impl Patch<'_> {
    /// The agent, standing where the way to `other` leaves `node`'s disc.
    fn stance_toward(&self, node: &Node, other: &Node) -> Option<Stance> {
        let (center, rim) =
            (node.stance(self.scene, self.origin), rim_toward(self.scene, node, other));
        let mut ground = center.ground;
        ground.point = rim - self.origin;
        if rim == node.ground || node.medium == Medium::Surface {
            return Some(Stance { ground, ..center });
        }
        let ground = self.ground_near(ground.point, *node.up, 1.5 * self.scene.max_roughness())?;
        Some(Stance { ground, up: node.up, lift: self.scene.slope_lift(ground.normal, node.up) })
    }

    /// Judges the way between two nodes by its geometry.
    pub(super) fn judge(&self, a: &Node, b: &Node) -> Result<Passage, Doubt> {
        let scene = self.scene;
        let doubt = || {
            let ends = [a.ground, b.ground, a.origin(), b.origin()].map(|it| it - self.origin);
            Doubt { part_count: self.parts_near(&ends, scene.body.radius()).len() }
        };
        let ends = self.stance_toward(a, b).zip(self.stance_toward(b, a));
        let (from, to) = ends.filter(|_| a.up.dot(*b.up) >= MIN_UP_COSINE).ok_or_else(doubt)?;
        let (up, knee) = ((*a.up + *b.up).normalize(), scene.knee_height());
        let [from_height, to_height] = [from, to].map(|it| it.ground.point.dot(up));
        let (lowest, is_one_step) =
            (from_height.min(to_height), (from_height - to_height).abs() <= knee);
        let overlaps = self.sweep(from.feet(), to.feet(), up);
        let is_blocking = |it: &Overlap| {
            it.depth > BLOCKING_DEPTH && it.point.dot(up) > lowest + 1.05 * scene.body.step_height()
        };
        if overlaps.iter().any(is_blocking) {
            return Ok(Passage::Blocked);
        }

        // How much higher than the sweep the capsule may pass, as it rolls over what the sweep touches.
        let mut lift = 0.0_f32;
        for Overlap { part, point, normal, depth } in &overlaps {
            let (is_below, height) = (normal.dot(up) > WALL_NORMAL_UP, point.dot(up) - lowest);
            let is_low = || part.extent_along(up)[1] - lowest <= knee;
            lift = lift.max(if is_below && *depth <= MAX_BUMP_DEPTH {
                depth * scene.body.radius() / normal.dot(up)
            } else if is_one_step && height <= knee && (is_below || is_low()) {
                height
            } else {
                return Err(doubt());
            });
        }
        let is_overhead = |it: &Overlap| it.normal.dot(up) < 0.0;
        let raised = [from, to].map(|it| it.feet() + up * lift);
        let lacks_headroom =
            || lift > 0.0 && self.sweep(raised[0], raised[1], up).iter().any(is_overhead);
        let travel = to.feet() - from.feet();
        let run = travel.reject_from_normalized(up).length();
        let is_too_steep = !is_one_step
            && travel.dot(up).abs() > run * ops::tan(scene.area.walker.max_slope + 0.02);
        if is_too_steep || lacks_headroom() || !self.has_ground(from, to, run, [a, b]) {
            return Err(doubt());
        }
        Ok(Passage::Clear)
    }

    /// Whether there is ground, or water for a swimmer, all the way between two stances that are `run` metres apart.
    fn has_ground(&self, from: Stance, to: Stance, run: f32, nodes: [&Node; 2]) -> bool {
        let (scene, up) = (self.scene, *from.up);
        let count = (run / (GROUND_CHECK_SPACING * scene.cell_size())).ceil().max(1.0);
        let is_swum = nodes.iter().any(|node| node.medium == Medium::Surface);
        (1..count as u16).all(|index| {
            let point = from.ground.point.lerp(to.ground.point, f32::from(index) / count);
            is_swum && self.swim_level_below(point, up).is_some()
                || self.ground_near(point, up, scene.knee_height()).is_some()
        })
    }
}

impl Doubt {
    /// Settles the doubt by walking the agent from each node to the other.
    pub fn walk(self, scene: &BakeScene, a: &Node, b: &Node, work: &Work) -> Passage {
        if a.medium == Medium::Surface || b.medium == Medium::Surface {
            return Passage::Blocked;
        }
        let walk = |from: &Node, to: &Node| {
            let per_metre = WALK_WORK + WALK_WORK_PER_PART * self.part_count as f32;
            work.add((per_metre * from.origin().distance(to.origin())) as usize);
            let end = scene.walk(&scene.body.with_up(from.up).at(from.origin()), to.origin())?;
            Some(if end.obstacle.is_some() { Passage::Sliding } else { Passage::Clear })
        };
        // The way up is the more likely to fail, and then the way down needs no test.
        let [low, high] = if a.height_of(b.ground) > 0.0 { [a, b] } else { [b, a] };
        walk(low, high).and_then(|up| Some(up.max(walk(high, low)?))).unwrap_or(Passage::Blocked)
    }
}
