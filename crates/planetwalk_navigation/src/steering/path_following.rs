//! Path following by pure pursuit: the agent heads for a point a little further along its section.
//!
//! 1. Skip the waypoints that the agent has passed.
//! 2. Project the agent onto the current segment, and measure how far it is from the path.
//! 3. Head for a look-ahead point. That point is further away on open ground, and never beyond a hairpin corner.
//! 4. Look further ahead for a sharp bend, so that the agent can slow down in time.
//!
//! Everything here is in the area's local space. A waypoint is "tight" if it is near a wall or a drop.

use bevy::prelude::*;

use crate::search::Waypoint;

// Distances, in agent radii.
/// The least distance along the path to the look-ahead point, and the distance that is used near tight waypoints.
const LOOK_AHEAD_DISTANCE: f32 = 1.3;
/// A waypoint counts as passed once the agent is within this distance of it.
const WAYPOINT_RADIUS: f32 = 0.5;
/// How far along the path the agent looks for a sharp bend.
const BEND_LOOK_DISTANCE: f32 = 4.0;
/// The agent is off its path when it is further than this to the side of a segment with a tight end.
const OFF_PATH_DISTANCE_TIGHT: f32 = 3.0;
/// The agent is off its path when it is further than this to the side of a segment on open ground.
const OFF_PATH_DISTANCE_OPEN: f32 = 8.0;

/// The agent is off its path when it is more than this fraction of its height above or below it.
const OFF_PATH_HEIGHT: f32 = 0.75;
/// On open ground, the look-ahead point is at least as far away as the agent moves in this many seconds.
const LOOK_AHEAD_TIME: f32 = 0.15;
/// A bend is sharp if the cosine of its angle is below this (37°).
const SHARP_BEND_COSINE: f32 = 0.8;
/// A corner is a hairpin, which is never cut, if the cosine of its angle is below this (73°).
const HAIRPIN_COSINE: f32 = 0.3;

/// The agent that follows a path, in the area's local space.
pub(super) struct Follower {
    pub feet: Vec3,
    pub up: Vec3,
    pub radius: f32,
    pub height: f32,
    pub speed: f32,
    /// The radius of the tightest circle that the agent can follow at its present speed.
    pub turning_radius: f32,
    /// A swimmer isn't off its path for being below it.
    pub is_swimming: bool,
    /// Whether the agent has been stuck or off its path, and so doesn't cut corners at waypoints near a wall or a
    /// drop.
    pub is_cautious: bool,
}

/// What the path tells its follower in this tick.
pub(super) struct PathGuidance {
    /// The horizontal unit vector towards the look-ahead point, or zero.
    pub direction: Vec3,
    /// The distance to the end of the section, in metres.
    pub section_remaining: f32,
    /// The distance to the end of the whole path, in metres.
    pub remaining: f32,
    pub is_off_path: bool,
    /// Whether the agent is off its path for being far below it.
    pub has_fallen: bool,
    /// Whether a hairpin, or a sharp bend at a tight waypoint, lies just ahead.
    pub has_sharp_bend: bool,
}

/// A point further along the path.
struct LookAhead {
    point: Vec3,
    /// Whether the segment that holds the point ends at a tight waypoint.
    is_tight: bool,
    /// Whether the point was held back at a corner that must not be cut.
    is_at_corner: bool,
}

/// Advances `next`, the index of the waypoint to head for, past those that the agent has passed, and says where to go.
pub(super) fn follow_path(points: &[Waypoint], next: &mut usize, agent: &Follower) -> PathGuidance {
    // When an agent rounds the edge of a cube planet, its feet hardly move. So steer the body's centre instead, along
    // a copy of the path that is raised by half the agent's height.
    let raised = |point: &Waypoint| point.ground + point.up * (0.5 * agent.height);
    let (center, last) = (agent.feet + agent.up * (0.5 * agent.height), points.len() - 1);
    let horizontal = |vector: Vec3| vector.reject_from_normalized(agent.up);
    // In these closures, a segment is identified by the index of the waypoint at its end.
    let fraction_along = |index: usize| {
        let (from, to) = (raised(&points[index - 1]), raised(&points[index]));
        let segment = horizontal(to - from);
        if segment.length_squared() < 1e-6 {
            1.0
        } else {
            (center - from).dot(segment) / segment.length_squared()
        }
    };
    let closest_on = |index: usize| {
        let (from, to) = (raised(&points[index - 1]), raised(&points[index]));
        from.lerp(to, fraction_along(index).clamp(0.0, 1.0))
    };
    let distance_from = |index: usize| horizontal(center - closest_on(index)).length();
    let min_look_ahead = LOOK_AHEAD_DISTANCE * agent.radius;
    let has_passed = |index: usize| {
        let distance = horizontal(raised(&points[index]) - center).length();
        if agent.is_cautious && points[index].is_tight {
            return distance < 0.5 * WAYPOINT_RADIUS * agent.radius
                || distance < min_look_ahead && fraction_along(index) >= 1.0;
        }
        let has_cut_corner =
            distance < min_look_ahead && distance_from(index + 1) < distance_from(index);
        fraction_along(index) >= 1.0 || distance < WAYPOINT_RADIUS * agent.radius || has_cut_corner
    };
    *next = ((*next).clamp(1, last)..last).find(|index| !has_passed(*index)).unwrap_or(last);

    let (from, to, closest) = (&points[*next - 1], &points[*next], closest_on(*next));
    let lateral_error = horizontal(center - closest).length();
    let depth = if agent.is_swimming { 0.0 } else { (closest - center).dot(agent.up) };
    let is_tight = from.is_tight || to.is_tight;

    let is_hairpin = |index: usize| {
        let [from, corner, to] =
            [index - 1, index, (index + 1).min(last)].map(|it| raised(&points[it]));
        let incoming = horizontal(corner - from).normalize_or_zero();
        incoming.dot(horizontal(to - corner).normalize_or_zero()) < HAIRPIN_COSINE
    };
    // Finds the point `distance` metres further along the path, or the first corner before it that must not be cut.
    let look_ahead = |mut distance: f32| {
        let mut point = closest;
        for (waypoint, index) in points[*next..].iter().zip(*next..) {
            let length = point.distance(raised(waypoint));
            if length >= distance || is_hairpin(index) || agent.is_cautious && waypoint.is_tight {
                return LookAhead {
                    point: point.move_towards(raised(waypoint), distance),
                    is_tight: waypoint.is_tight,
                    is_at_corner: length < distance && index < last,
                };
            }
            // Look only a short distance past a tight waypoint, or the agent would cut the corner into the obstacle.
            let max_distance = if waypoint.is_tight { min_look_ahead } else { f32::MAX };
            (point, distance) = (raised(waypoint), (distance - length).min(max_distance));
        }
        LookAhead { point, is_tight: false, is_at_corner: false }
    };
    let distance = if is_tight { 0.0 } else { LOOK_AHEAD_TIME * agent.speed + lateral_error };
    // An agent that turned back to the path more sharply than it can turn away again would weave about it.
    let weaving = (lateral_error * agent.turning_radius).sqrt();
    let target = look_ahead(distance.max(min_look_ahead).max(weaving)).point;
    let direction = horizontal(target - center).normalize_or_zero();

    let further = look_ahead(BEND_LOOK_DISTANCE * agent.radius);
    let bend_cosine = horizontal(further.point - center).normalize_or(direction).dot(direction);
    let remaining = to.remaining + horizontal(to.ground - agent.feet).length();
    let max_lateral_error = if is_tight { OFF_PATH_DISTANCE_TIGHT } else { OFF_PATH_DISTANCE_OPEN };
    PathGuidance {
        direction,
        section_remaining: remaining - points[last].remaining,
        remaining,
        is_off_path: lateral_error > max_lateral_error * agent.radius
            || depth.abs() > OFF_PATH_HEIGHT * agent.height,
        has_fallen: depth > OFF_PATH_HEIGHT * agent.height,
        has_sharp_bend: further.is_at_corner
            || (is_tight || further.is_tight) && bend_cosine < SHARP_BEND_COSINE,
    }
}
