//! Stands and sweeps the agent's capsule in a [`Patch`].
//!
//! These queries are exact about distances, but know little about steps. So they settle the plain cases at a small
//! fraction of the character controller's cost, and the bake asks the controller about the others.

use bevy::prelude::*;
use planetwalk_collision::ClosestPoint;
use smallvec::SmallVec;

use super::{
    part::Part,
    patch::{Ground, Patch},
};

/// The gap that a capsule needs to everything but its ground, as a fraction of its radius. This covers the character
/// controller's skin width.
pub(crate) const MIN_GAP: f32 = 0.02;
/// The gap that a standing agent keeps to walls where there is room, as a fraction of its radius.
pub(crate) const WALL_GAP: f32 = 0.5;
/// The gap that it is given where there is no room for more, as a fraction of its radius.
const TIGHT_GAP: f32 = 0.06;
/// A contact is with a wall, rather than with a floor or a ceiling, if its normal's up component is nearer to zero
/// than this.
pub(crate) const WALL_NORMAL_UP: f32 = 0.5;
/// A wall is upright if its normal's up component is nearer to zero than this.
const UPRIGHT_NORMAL_UP: f32 = 0.05;
/// A steep part may be only a facet of rough ground if it is no higher than this fraction of the capsule's radius.
const MAX_FACET_HEIGHT: f32 = 0.6;
/// How many times a standing agent is moved away from walls.
const MAX_NUDGES: u8 = 3;
/// The most times that a sweep refines its closest approach to one part.
const MAX_SWEEP_ITERATIONS: u8 = 3;

/// The agent, standing on the ground without overlapping anything.
#[derive(Clone, Copy)]
pub(crate) struct Stance {
    /// The ground straight below the capsule.
    pub ground: Ground,
    pub up: Dir3,
    /// How far the capsule's lowest point is above `ground`, where it rests on a slope or on the edge of a step.
    pub lift: f32,
    /// See [`Node::clearance`](super::Node::clearance).
    pub clearance: f32,
}

impl Stance {
    /// The capsule's lowest point.
    pub fn feet(&self) -> Vec3 {
        self.ground.point + self.up * self.lift
    }
}

/// Something beside a standing capsule.
#[derive(Clone, Copy)]
struct Neighbour {
    /// The horizontal unit direction that leads away from it.
    away: Vec3,
    /// How far the capsule can move toward it, in metres. Negative if they overlap.
    room: f32,
    /// The room that the agent would like to have.
    wanted: f32,
}

/// Where a swept capsule is deepest in one part.
pub(crate) struct Overlap<'p, 's> {
    pub part: &'p Part<'s>,
    pub point: Vec3,
    /// The unit direction that leads out of the part.
    pub normal: Vec3,
    /// The depth as a fraction of the capsule's radius.
    pub depth: f32,
}

impl<'s> Patch<'s> {
    /// Stands the agent on `ground`, or near it if that is close to a wall. `up` need only be about right. A swimmer
    /// `is_afloat`, and needs nothing under it.
    pub fn stand(&self, mut ground: Ground, up: Dir3, is_afloat: bool) -> Option<Stance> {
        let (body, mut best) = (&self.scene.body, None);
        let up = self.scene.up_at(self.origin + ground.point + up * (0.5 * body.height()))?;
        for nudges in 0..=MAX_NUDGES {
            if !body.with_up(up).can_stand_on(ground.normal) {
                break;
            }
            let (stance, fits, neighbours) = self.rest_on(ground, up);
            best = fits.then_some(stance).or(best);
            // On stairs, the risers ahead would push the agent down the whole flight.
            if fits && stance.lift > self.scene.slope_lift(ground.normal, up) && nudges > 0 {
                break;
            }
            // On a narrow ledge, the comfortable position may be past the edge.
            let moved = [f32::INFINITY, TIGHT_GAP * body.radius()].into_iter().find_map(|limit| {
                let nudge = nudge_away(&neighbours, limit)
                    .filter(|it| !fits || it.length() > TIGHT_GAP * body.radius())?;
                if is_afloat {
                    return self.swim_level_below(ground.point + nudge, *up);
                }
                self.ground_near(ground.point + nudge, *up, body.step_height() + nudge.length())
                    .filter(|moved| {
                        let rise = (moved.point - ground.point).dot(ground.normal);
                        rise.abs() <= body.step_height().max(TIGHT_GAP * body.radius())
                    })
            });
            let Some(moved) = moved else { break };
            ground = moved;
        }
        best
    }

    /// The ground that the agent has at a point of `part`. Among small steep facets, such as those of a corrugated roof,
    /// it rests on their ridges.
    pub fn footing(&self, part: &Part, ground: Ground, up: Vec3) -> Ground {
        let radius = self.scene.body.radius();
        let is_walkable = |normal: Vec3| normal.dot(up) >= self.min_ground_cosine;
        if is_walkable(ground.normal) || part.max.y - part.min.y > MAX_FACET_HEIGHT * radius {
            return ground;
        }
        let start = ground.point + up * (2.0 * radius);
        let parts = self.parts_near(&[ground.point], radius);
        self.work.add(4 + 2 * parts.len());
        let hits = parts.iter().filter_map(|it| it.drop_sphere(start, radius, up, 1.01 * radius));
        match hits.min_by(|a, b| a.distance.total_cmp(&b.distance)) {
            Some(hit) if is_walkable(hit.normal) => {
                Ground { point: start - up * (hit.distance + radius), normal: up }
            }
            _ => ground,
        }
    }

    /// Lowers the capsule onto `ground` and the steps around it, whether or not it fits there.
    pub fn rest(&self, ground: Ground, up: Dir3) -> Stance {
        self.rest_on(ground, up).0
    }

    /// Lowers the capsule onto `ground` and the steps around it. Also returns whether it fits, and what is beside it.
    fn rest_on(&self, ground: Ground, up: Dir3) -> (Stance, bool, SmallVec<[Neighbour; 8]>) {
        let body = &self.scene.body;
        let (radius, step, core) = (body.radius(), body.step_height(), self.scene.core_length());
        let height_of =
            |point: Vec3| (point - ground.point).dot(ground.normal) / ground.normal.dot(*up);
        let slope_lift = self.scene.slope_lift(ground.normal, up);
        let (top, reach) = (slope_lift + step + MIN_GAP * radius, (1.0 + 2.0 * WALL_GAP) * radius);
        let ends = [reach + 0.02 * radius, top + radius + core].map(|it| ground.point + up * it);
        let mut parts = self.parts_near(&ends, reach);
        parts.retain(|part| !part.is_one_way);
        self.work.add(4 + 5 * parts.len());

        // The edge of a step holds the capsule up, unless the part goes on rising behind that edge.
        let start = ground.point + up * (top + radius);
        let path = [start, start - up * (top - slope_lift)].map(Vec3A::from);
        let (lowest, slack) =
            (self.to_upright * path[1], core * self.axes.y_axis.distance((*up).into()));
        let support = |part: &&Part| {
            if part.is_box_beyond(lowest, lowest, top - slope_lift, radius + slack)
                || part.is_plane_beyond(&path, radius)
            {
                return None;
            }
            let hit = part.drop_sphere(start, radius, *up, top - slope_lift)?;
            let inward = -hit.normal.reject_from_normalized(*up).normalize_or_zero();
            let above = hit.point + up * (step + MIN_GAP * radius - height_of(hit.point));
            let is_step = || part.cast_ray(above, inward, step.max(radius)).is_none();
            let is_low = height_of(hit.point) <= step + 0.01 * radius;
            (is_low && (body.with_up(up).can_stand_on(hit.normal) || is_step()))
                .then_some(top - hit.distance)
        };
        let lift = parts.iter().filter_map(support).fold(slope_lift, f32::max);

        let (mut fits, mut clearance, mut neighbours) = (true, reach, SmallVec::new());
        let ends = [0.0, core].map(|it| Vec3A::from(ground.point + up * (lift + radius + it)));
        let center = self.to_upright * ends[0];
        let is_far = |part: &Part| {
            part.is_box_beyond(center, center, core, reach + slack)
                || part.is_plane_beyond(&ends, reach)
        };
        for part in parts.into_iter().filter(|part| !is_far(part)) {
            let near = part.nearest_to_core(ground.point + up * (lift + radius), *up, core);
            let (gap, height) = (near.distance - radius, height_of(near.point));
            // All of an upright wall is equally near, so the point may be at its foot.
            let is_high = height > step
                || near.normal.dot(*up).abs() < UPRIGHT_NORMAL_UP
                    && part.distance_to(near.point + up * (1.05 * step - height))
                        < MIN_GAP * radius;
            if !is_high && height <= self.scene.knee_height() && gap > -MIN_GAP * radius {
                continue;
            }
            clearance = clearance.min(near.distance);
            fits &= gap >= if is_high { MIN_GAP } else { -MIN_GAP } * radius;
            let (away, sine) = near.normal.reject_from_normalized(*up).normalize_and_length();
            let is_wall = is_high && near.normal.dot(*up).abs() < WALL_NORMAL_UP;
            if sine > 0.1 && (is_high || gap < -MIN_GAP * radius) {
                let wanted = if is_wall { WALL_GAP } else { TIGHT_GAP } * radius;
                neighbours.push(Neighbour { away, room: gap / sine, wanted });
            }
        }
        (Stance { ground, up, lift, clearance }, fits, neighbours)
    }

    /// Moves the capsule's lowest point in a straight line, and returns each part that comes nearer than [`MIN_GAP`].
    /// The capsule is raised by a little more than that gap, so that ground which it only touches doesn't count.
    pub fn sweep(&self, from: Vec3, to: Vec3, up: Vec3) -> SmallVec<[Overlap<'_, 's>; 4]> {
        let (radius, core) = (self.scene.body.radius(), self.scene.core_length());
        let (needed, raised) = ((1.0 + MIN_GAP) * radius, up * (1.0 + 1.5 * MIN_GAP) * radius);
        let (start, end) = (from + raised, to + raised);
        let parts = self.parts_near(&[start, end, start + up * core, end + up * core], needed);
        let corners = [start, end, start + up * core, end + up * core].map(Vec3A::from);
        let (low, high) = (self.to_upright * corners[0], self.to_upright * corners[1]);
        let reach = needed + core * self.axes.y_axis.distance(up.into());
        let may_touch = |part: &&Part| {
            !part.is_one_way
                && !part.is_box_beyond(low, high, core, reach)
                && !part.is_plane_beyond(&corners, needed)
        };
        let overlaps = parts.into_iter().filter(may_touch).filter_map(|part| {
            let at = |fraction: f32| {
                self.work.add(3);
                part.nearest_to_core(start.lerp(end, fraction), up, core)
            };
            let ClosestPoint { point, normal, distance } =
                closest_approach(at, end - start, needed)?;
            Some(Overlap { part, point, normal, depth: (needed - distance) / radius })
        });
        overlaps.collect()
    }
}

/// The move that gives a capsule the room that it wants, up to `limit` metres, or that centres it between two walls.
fn nudge_away(neighbours: &[Neighbour], limit: f32) -> Option<Vec3> {
    let lack = |it: &Neighbour| it.wanted.min(limit) - it.room;
    let nearest = neighbours.iter().max_by(|a, b| lack(a).total_cmp(&lack(b)))?;
    let length = neighbours.iter().fold(lack(nearest), |length, other| {
        let opposition = -other.away.dot(nearest.away);
        let balance = (other.room - nearest.room) / (1.0 + opposition);
        if opposition > 0.1 && other.room - opposition * length < other.wanted.min(limit) {
            length.min(balance)
        } else {
            length
        }
    });
    (length > 0.0).then(|| nearest.away * length)
}

/// The closest point over a `travel`, if it is nearer than `needed`. `at` gives the closest point at a fraction of the
/// travel.
///
/// The distance to a convex part is a convex function along a line. So the tangents on both sides of its minimum bound
/// it from below, and where they cross is a good place to look next.
fn closest_approach(
    at: impl Fn(f32) -> ClosestPoint,
    travel: Vec3,
    needed: f32,
) -> Option<ClosestPoint> {
    let slope = |it: &ClosestPoint| it.normal.dot(travel);
    let (mut low, mut before) = (0.0, at(0.0));
    if slope(&before) >= 0.0 || before.distance + slope(&before) >= needed {
        return Some(before).filter(|it| it.distance < needed);
    }
    let (mut high, mut after) = (1.0, at(1.0));
    for _ in 0..MAX_SWEEP_ITERATIONS {
        let (falling, rising) = (slope(&before), slope(&after));
        if rising <= 0.0 || before.distance.min(after.distance) <= 0.0 {
            break;
        }
        let offset = after.distance - before.distance - rising * (high - low);
        let crossing = (low + offset / (falling - rising)).max(low).min(high);
        if before.distance + falling * (crossing - low) >= needed {
            return None;
        }
        let next = at(crossing);
        if slope(&next) < 0.0 {
            (low, before) = (crossing, next);
        } else {
            (high, after) = (crossing, next);
        }
    }
    Some(if before.distance < after.distance { before } else { after })
        .filter(|it| it.distance < needed)
}
