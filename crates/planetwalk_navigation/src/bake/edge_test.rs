//! Decides whether the agent can walk between two neighbouring nodes.
//!
//! A sweep of the capsule from one resting position to the other settles nearly all pairs: it touches nothing, or only
//! the edges of steps, or it goes deep into something high. The character controller walks the rest.

use bevy::{math::FloatPow, prelude::*};
use smallvec::SmallVec;

use crate::graph::{
    BakeScene, Ground, MIN_GAP, Medium, Node, Overlap, Part, Patch, Stance, WALL_NORMAL_UP, Work,
};

/// The sweep says nothing if the two nodes' up directions have a lower cosine than this (14°).
const MIN_UP_COSINE: f32 = 0.97;
/// The least up component of the normal of a stair's tread (20°).
const MIN_TREAD_COSINE: f32 = 0.94;
/// The capsule surely rolls over something under it that the sweep is at most this deep in, as a fraction of its
/// radius. That is how far a straight line cuts into the edges of ordinary stairs.
const MAX_BUMP_DEPTH: f32 = 0.4;
/// Something higher than a step blocks the agent if the sweep is deeper in it than this, as a fraction of its radius.
const BLOCKING_DEPTH: f32 = 0.55;
/// The ground is checked at least every so many cells. The capsule rolls across a gap of that width.
const GROUND_CHECK_SPACING: f32 = 1.05;
/// A capsule stands on the edge of a crack that is up to this many radii away.
const MAX_CRACK_REACH: f32 = 0.7;
/// How many times the way is halved in the search for a cliff.
const CLIFF_BISECTIONS: u8 = 4;
/// With more parts than this nearby, a test walk would take longer than a frame, so a doubtful way counts as blocked.
const MAX_WALKED_PARTS: usize = 1000;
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

/// A way that only a test walk can judge.
#[derive(Clone, Copy)]
pub(super) struct Doubt {
    /// The origin and the up direction of the agent at each end, the lower one first.
    ends: [(Vec3, Dir3); 2],
    /// The number of parts near the way.
    part_count: usize,
}

/// Where the way from `node` to `other` leaves `node`'s disc, roughly. From a small disc, the whole way is tested.
pub(super) fn rim_toward(scene: &BakeScene, node: &Node, other: &Node) -> Vec3 {
    let inset = 0.5 * scene.cell_size();
    let offset =
        node.horizontal_offset(other.ground).clamp_length_max((node.free_radius - inset).max(0.0));
    node.project_to_plane(node.ground + offset)
}

/// Whether two nodes are on one surface, and so near that what each knows of its surroundings covers the way between.
pub(super) fn is_plainly_clear(scene: &BakeScene, a: &Node, b: &Node) -> bool {
    let (length, radius) = (a.ground.distance(b.ground), scene.body.radius());
    let is_flush = a.height_of(b.ground).abs().max(b.height_of(a.ground).abs()) < 0.2 * radius;
    let has_ground =
        length - a.free_radius - b.free_radius <= GROUND_CHECK_SPACING * scene.cell_size();
    // The nearest that an obstacle can be to the way is where the two circles of clearance cross.
    let crossing =
        (length.squared() + a.clearance.squared() - b.clearance.squared()) / (2.0 * length);
    let gap_squared = a.clearance.squared() - crossing.squared();
    is_flush && has_ground && gap_squared >= (1.05 * radius).squared() && a.medium == b.medium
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
        Some(Stance { ground, lift: self.scene.slope_lift(ground.normal, node.up), ..center })
    }

    /// Judges the way between two nodes by its geometry.
    pub(super) fn judge(&self, a: &Node, b: &Node) -> Result<Passage, Doubt> {
        let Some((from, to)) = self.stance_toward(a, b).zip(self.stance_toward(b, a)) else {
            return Ok(Passage::Blocked);
        };
        let is_swum = a.medium == Medium::Surface || b.medium == Medium::Surface;
        let is_one_step =
            (to.ground.point - from.ground.point).dot(*from.up).abs() <= self.scene.knee_height();
        if is_swum {
            return Ok(self.judge_between(from, to, true).unwrap_or(Passage::Blocked));
        } else if self.has_cliff(from, to) {
            return Ok(Passage::Blocked);
        } else if is_one_step && let Some(passage) = self.judge_between(from, to, false) {
            return Ok(passage);
        }
        // A node with a disc was placed without regard to the edge of a step that the capsule may rest on.
        let mut ends = [(a, from), (b, to)].map(|(node, it)| {
            if node.clearance > self.scene.body.radius() * 2.0 || node.free_radius > 0.0 {
                self.rest(it.ground, it.up)
            } else {
                it
            }
        });
        let is_new = !is_one_step || ends[0].lift != from.lift || ends[1].lift != to.lift;
        is_new.then(|| self.judge_between(ends[0], ends[1], false)).flatten().ok_or_else(|| {
            ends.sort_by(|a, b| a.feet().dot(*from.up).total_cmp(&b.feet().dot(*from.up)));
            let half_height = 0.5 * self.scene.body.height();
            let origins = ends.map(|it| it.feet() + it.up * half_height);
            Doubt {
                ends: [0, 1].map(|it| (self.origin + origins[it], ends[it].up)),
                part_count: self.parts_near(&origins, half_height).len(),
            }
        })
    }

    /// Whether the ground between two stances jumps by more than a step. Bisects toward the greater change of height.
    fn has_cliff(&self, from: Stance, to: Stance) -> bool {
        let (scene, up) = (self.scene, *from.up);
        let rise = |a: Vec3, b: Vec3| (b - a).dot(up).abs();
        let (mut a, mut b) = (from.ground.point, to.ground.point);
        let (step, slope) = (scene.body.step_height(), ops::tan(scene.area.walker.max_slope));
        for _ in (0..CLIFF_BISECTIONS).take_while(|_| up.dot(*to.up) >= MIN_UP_COSINE) {
            let ground = (rise(a, b) > step)
                .then(|| self.ground_near(a.midpoint(b), up, 0.5 * rise(a, b) + step));
            let Some(Ground { point, .. }) = ground.flatten() else { break };
            (a, b) = if rise(a, point) > rise(point, b) { (a, point) } else { (point, b) };
            if rise(a, b) > 1.03 * step + slope * (b - a).reject_from_normalized(up).length() {
                return true;
            }
        }
        false
    }

    /// What a sweep between two stances shows, if anything.
    fn judge_between(&self, from: Stance, to: Stance, is_swum: bool) -> Option<Passage> {
        let scene = self.scene;
        if from.up.dot(*to.up) < MIN_UP_COSINE {
            return None;
        }
        let (up, knee) = ((*from.up + *to.up).normalize(), scene.knee_height());
        let [from_height, to_height] = [from, to].map(|it| it.ground.point.dot(up));
        let (lowest, is_one_step) =
            (from_height.min(to_height), (from_height - to_height).abs() <= knee);
        let overlaps = self.sweep(from.feet(), to.feet(), up);
        let above_step = |it: &Overlap| {
            // All of an upright wall is equally near, so the point may be at its foot.
            let shortfall = lowest + 1.05 * scene.body.step_height() - it.point.dot(up);
            let point = it.point + up * shortfall.max(0.0);
            let is_on = |it: &Overlap| it.part.distance_to(point) < MIN_GAP * scene.body.radius();
            (shortfall < 0.0 || overlaps.iter().any(is_on)).then_some(point)
        };
        if overlaps.iter().any(|it| it.depth > BLOCKING_DEPTH && above_step(it).is_some()) {
            return Some(Passage::Blocked);
        }

        if is_swum && (from.lift > 0.0 || to.lift > 0.0 || !is_one_step) {
            // The swimmer wades out, up a bank that it can stand on.
            let body = scene.body.with_up(from.up);
            return overlaps
                .iter()
                .all(|it| body.can_stand_on(it.normal))
                .then_some(Passage::Clear);
        }

        // How much higher than the sweep the capsule may pass, as it rolls over what the sweep touches.
        let mut lift = 0.0_f32;
        for Overlap { part, point, normal, depth } in &overlaps {
            let (is_below, height) = (normal.dot(up) > WALL_NORMAL_UP, point.dot(up) - lowest);
            let is_low = || part.extent_along(up) - lowest <= knee;
            lift = lift.max(if is_below && *depth <= MAX_BUMP_DEPTH {
                depth * scene.body.radius() / normal.dot(up)
            } else if is_one_step && height <= knee && (is_below || is_low()) {
                height
            } else {
                let mut posts = overlaps.iter().filter_map(above_step);
                return posts.any(|it| self.is_pinched(from, to, it)).then_some(Passage::Blocked);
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
        (!is_too_steep && self.has_ground(from, to, is_swum) && !lacks_headroom())
            .then_some(Passage::Clear)
    }

    /// Whether the way leads between `post`, which is a point of an obstacle, and something too near it for the capsule.
    /// A test walk can wriggle through such a gap if its sides are thin.
    fn is_pinched(&self, from: Stance, to: Stance, post: Vec3) -> bool {
        let (radius, up, ends) = (self.scene.body.radius(), *from.up, [from.feet(), to.feet()]);
        let widest = radius..=radius + self.scene.core_length();
        let is_level = |point: Vec3| ends.iter().all(|it| widest.contains(&(point - *it).dot(up)));
        let straddles = |[a, b]: [Vec3; 2], [c, d]: [Vec3; 2]| {
            let side = up.cross(b - a);
            side.dot(c - a) * side.dot(d - a) < 0.0
        };
        let is_other_side = |part: &&Part| {
            let near = part.nearest_to_core(post, up, 0.0);
            !part.is_one_way
                && near.distance < (2.0 - MIN_GAP) * radius
                && is_level(near.point)
                && straddles(ends, [post, near.point])
                && straddles([post, near.point], ends)
        };
        is_level(post) && self.parts_near(&[post], 2.0 * radius).iter().any(is_other_side)
    }

    /// Whether there is ground, or water for a swimmer, all the way between two stances, and it rises by no more than a
    /// step at a time.
    fn has_ground(&self, from: Stance, to: Stance, is_swum: bool) -> bool {
        let (scene, up, knee) = (self.scene, *from.up, self.scene.knee_height());
        let offset = to.ground.point - from.ground.point;
        let is_one_surface = [from, to]
            .iter()
            .all(|it| offset.dot(it.ground.normal).abs() <= knee * it.ground.normal.dot(up));
        let run = offset.reject_from_normalized(up).length();
        let count = (run / (GROUND_CHECK_SPACING * scene.cell_size())).ceil();
        let count = count.max(if is_one_surface { 1.0 } else { 3.0 });
        let mut points = SmallVec::<[Vec3; 8]>::from_iter([from.ground.point, to.ground.point]);
        for index in 1..count as u16 {
            let point = from.ground.point + offset * (f32::from(index) / count);
            let water = || self.swim_level_below(point, up).filter(|_| is_swum);
            // Start above both ends, or the ray could find a surface that is buried in a wall of stacked blocks.
            let above = knee + offset.dot(up).abs();
            let ground_at = |point| self.ground_among(point, up, above, knee, |_| true);
            // The capsule rolls across a crack if there is ground on both sides.
            let across = offset.normalize_or_zero() * (MAX_CRACK_REACH * scene.body.radius());
            let beside_crack = || ground_at(point - across).and(ground_at(point + across));
            let Some(ground) = ground_at(point).or_else(water).or_else(beside_crack) else {
                return false;
            };
            let is_walkable = scene.body.with_up(from.up).can_stand_on(ground.normal);
            points.extend(is_walkable.then_some(ground.point));
        }
        // Several steps in a row are plain stairs only if their treads are about level.
        let are_treads = [from, to].iter().all(|it| it.ground.normal.dot(up) >= MIN_TREAD_COSINE);
        is_one_surface
            || are_treads && {
                points.sort_by(|a, b| a.dot(up).total_cmp(&b.dot(up)));
                points.windows(2).all(|pair| (pair[1] - pair[0]).dot(up) <= knee)
            }
    }
}

impl Doubt {
    fn rise(&self) -> f32 {
        (self.ends[1].0 - self.ends[0].0).dot(*self.ends[0].1)
    }

    /// Whether the way climbs by no more than a step.
    pub fn is_level(&self, scene: &BakeScene) -> bool {
        self.rise() <= scene.knee_height()
    }

    /// Whether both ways climb much the same step, so that one test walk tells about both.
    pub fn is_same_climb(&self, other: &Self, scene: &BakeScene) -> bool {
        let [own, middle] = [self, other].map(|it| it.ends[0].0.midpoint(it.ends[1].0));
        !self.is_level(scene)
            && (self.rise() - other.rise()).abs() < 0.15 * scene.body.radius()
            && own.distance(middle) < scene.cell_size()
    }

    /// Settles the doubt by walking the agent from each end to the other.
    pub fn walk(self, scene: &BakeScene, work: &Work) -> Passage {
        if self.part_count > MAX_WALKED_PARTS {
            return Passage::Blocked;
        }
        let walk = |(from, up): (Vec3, Dir3), to: Vec3, is_return: bool| {
            let per_metre = WALK_WORK + WALK_WORK_PER_PART * self.part_count as f32;
            work.add((per_metre * from.distance(to)) as usize);
            let end = scene.walk(&scene.body.with_up(up).at(from), to, is_return)?;
            Some(if end.obstacle.is_some() { Passage::Sliding } else { Passage::Clear })
        };
        // The way up is the more likely to fail, and then the way down needs no test.
        let [low, high] = self.ends;
        walk(low, high.0, false)
            .and_then(|up| Some(up.max(walk(high, low.0, true)?)))
            .unwrap_or(Passage::Blocked)
    }
}
