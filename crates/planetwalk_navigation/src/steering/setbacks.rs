//! What an agent does when it gets no nearer to its goal.
//!
//! 1. It asks the navigators that are in its way to give way (see `giving_way`).
//! 2. It follows the wall of a movable obstacle, which the graph may not know.
//! 3. If that doesn't help, it has a *setback*: it notes a hindrance there, and searches for a path that avoids it.
//!    A hindrance that it meets again costs several times as much, so it tries ever longer detours. A fall from the path and a
//!    failed link are setbacks too.
//! 4. Once setbacks have used up its patience, it reports that it is stuck, waits a while, and starts again.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    agent::Agent,
    crowd::{AvoidanceAgent, Neighbours, Role},
    events::{NavFailed, NavFailure},
    path_following::PathGuidance,
    phase::{Obstruction, Pace, Phase, Waiting},
    trip::MIN_PROGRESS_DISTANCE,
};
use crate::NavigationSystems;

// Distances, in agent radii.
/// An agent has a setback once it has tried to walk this far without making progress.
const STUCK_DISTANCE: f32 = 4.0;
/// An obstacle that isn't a walker is taken to be this far ahead.
const OBSTACLE_OFFSET: f32 = 1.5;
/// The length of the step that a stuck agent watches.
const WATCHED_STEP: f32 = 3.0;
/// An agent that has fallen avoids this much of the ground there, since it can't tell exactly where it slipped.
const FALL_HINDRANCE_RADIUS: f32 = 6.0;
/// A failed link stands for all links that start this near to it, as the baked jumps onto one ledge do.
const LINK_HINDRANCE_RADIUS: f32 = 4.0;

// Distances between two walkers, as multiples of the sum of their radii.
/// Another walker can be in an agent's way when it is nearer than this.
const CROWDING_DISTANCE: f32 = 2.2;
/// It is in the way if it is ahead, and at most this far to the side.
const LANE_WIDTH: f32 = 1.1;

// Times, in seconds.
/// An agent waits for others for this long, beyond the time that it needs to make progress when it is free.
const STANDOFF_TIME: f32 = 0.2;
/// An agent tries to walk for at least this long before it has a setback.
const MIN_ATTEMPT_TIME: f32 = 0.35;

/// A walker that won't give way causes a setback after this many standoffs.
const STRANGER_STANDOFFS: f32 = 3.0;
/// Navigators, which do give way, cause a setback after this many standoffs.
const CROWD_STANDOFFS: f32 = 10.0;
/// An agent's `patience` is multiplied by this while other navigators are in its way.
const CROWD_PATIENCE_FACTOR: f32 = 10.0;
/// An obstacle uses up at least this fraction of an agent's patience, since the walks between its tries take time too.
const OBSTACLE_PATIENCE_FRACTION: f32 = 0.17;
/// A fall from the path or a failed link uses up this fraction of an agent's patience.
pub(super) const FALL_PATIENCE_FRACTION: f32 = 0.34;
/// How strongly an agent that follows a wall steers into it, so as to stay in contact.
const WALL_PRESSURE: f32 = 0.3;

/// The walkers in an agent's way, nearest first.
pub(super) type Blockers<'c> = SmallVec<[&'c AvoidanceAgent; 4]>;

impl Agent<'_, '_, '_> {
    /// The seconds without progress after which other walkers count as holding the agent up.
    pub fn standoff_time(&self) -> f32 {
        let distance = MIN_PROGRESS_DISTANCE * self.body.radius();
        STANDOFF_TIME
            + distance / self.speed.max(1e-3)
            + (2.0 * distance / self.acceleration).sqrt()
    }

    /// Whether `other` is within [`CROWDING_DISTANCE`].
    pub fn is_close_to(&self, other: &AvoidanceAgent) -> bool {
        other.position.distance(self.body.position())
            < CROWDING_DISTANCE * (self.body.radius() + other.radius)
    }

    /// The neighbours that are in the way along the unit `direction`.
    pub fn blockers<'c>(&self, neighbours: &Neighbours<'c>, direction: Vec3) -> Blockers<'c> {
        let is_in_lane = |other: &&AvoidanceAgent| {
            let offset = self.horizontal(other.position - self.body.position());
            offset.dot(direction) > 0.0
                && self.is_close_to(other)
                && offset.reject_from_normalized(direction).length()
                    < LANE_WIDTH * (self.body.radius() + other.radius)
        };
        neighbours.iter().map(|it| it.agent).filter(is_in_lane).collect()
    }

    /// Adds this tick to `pace`, given the `remaining` length and the `direction` of the path.
    pub fn measure_pace(&self, pace: &mut Pace, remaining: f32, direction: Vec3, is_blocked: bool) {
        pace.gained += pace.remaining.replace(remaining).map_or(0.0, |old| old - remaining);
        if pace.gained > MIN_PROGRESS_DISTANCE * self.body.radius() {
            *pace = Pace { remaining: Some(remaining), ..default() };
        }
        // Count only the movement that the walker planned. Root motion may make it stand still or step back on purpose.
        let (plan, seconds) = (self.previous_plan, self.scene.delta_secs);
        let attempted = plan.wanted_velocity.dot(direction) * plan.speed_scale * seconds;
        pace.attempted = (pace.attempted + attempted).max(0.0);
        let is_dodging = self.state.direction.dot(direction) <= 0.0;
        if attempted > 0.0 || is_blocked || is_dodging {
            pace.seconds += seconds;
        }
    }

    /// Passes over a waypoint that the agent is next to, if a walker keeps it from getting there and the path then turns
    /// away from that walker.
    pub fn skip_occupied_waypoint(&mut self, pace: &Pace, blockers: &Blockers) {
        let ahead = &self.state.sections[0].points[self.state.next_waypoint..];
        let (Some(blocker), [next, after, ..]) = (blockers.first(), ahead) else { return };
        let [next, after] = [next, after].map(|it| self.area.pose * it.ground - self.body.feet());
        let is_skipped = pace.seconds > self.standoff_time()
            && next.length() < OBSTACLE_OFFSET * self.body.radius()
            && after.dot(self.horizontal(blocker.position - self.body.position())) <= 0.0;
        self.state.next_waypoint += usize::from(is_skipped);
    }

    /// Whether `pace` shows that something other than walkers holds the agent up.
    pub fn is_obstructed(&self, pace: &Pace) -> bool {
        // With nothing in its way, the agent may only be slow to turn round.
        let turning_time = match self.motion.wall {
            Some(_) => 0.0,
            None => 2.0 * self.speed / self.acceleration,
        };
        pace.attempted > STUCK_DISTANCE * self.body.radius()
            && pace.seconds > MIN_ATTEMPT_TIME.max(self.standoff_time()) + turning_time
    }

    /// Has a setback if `pace` calls for one, and returns whether it did.
    pub fn has_setback(&mut self, pace: &Pace, blockers: &Blockers, direction: Vec3) -> bool {
        if self.state.ticks_awaiting_path.is_some() {
            return false;
        }
        let (feet, radius) = (self.body.feet(), self.body.radius());
        let standoffs = pace.seconds / self.standoff_time();
        let is_unyielding = |other: &&&AvoidanceAgent| {
            other.role == Role::Stranger || self.state.trip.displaced_by == Some(other.entity)
        };
        let (blocker, frustration) = match (blockers.iter().find(is_unyielding), blockers.first()) {
            (Some(other), _) if standoffs > STRANGER_STANDOFFS => (Some(other), pace.seconds),
            (None, Some(other)) if standoffs > CROWD_STANDOFFS => {
                (Some(other), pace.seconds / CROWD_PATIENCE_FACTOR)
            }
            (_, None) if self.is_obstructed(pace) => {
                (None, pace.seconds.max(OBSTACLE_PATIENCE_FRACTION * self.settings.patience))
            }
            _ => return false,
        };
        self.state.phase = Phase::Following(default());
        if blockers.iter().any(|it| matches!(it.role, Role::Queueing(_))) {
            return false;
        }
        let (offset, size) = blocker
            .map_or((direction * (OBSTACLE_OFFSET * radius), radius), |it| {
                (self.horizontal(it.position - self.body.position()), radius + it.radius)
            });
        self.note_hindrance(feet + offset, size, false);
        self.set_back(frustration, Some(offset.normalize_or_zero()));
        true
    }

    /// Requests a new path for an agent that has left its current one.
    pub fn leave_path(&mut self, guidance: &PathGuidance, pace: &Pace) -> Vec3 {
        let waypoint = self.state.sections[0].points[self.state.next_waypoint].ground;
        let (waypoint, radius) = (self.area.pose * waypoint, self.body.radius());
        self.state.remaining = self.state.remaining.max(self.body.feet().distance(waypoint));
        if self.state.ticks_awaiting_path.is_some() {
            return Vec3::ZERO;
        } else if guidance.has_fallen {
            self.note_hindrance(waypoint, FALL_HINDRANCE_RADIUS * radius, false);
            self.set_back(FALL_PATIENCE_FRACTION * self.settings.patience, None);
        } else {
            // Leaving the path is normal in a crowd.
            let is_alone = self.neighbours().is_empty();
            self.set_back(f32::from(is_alone) * MIN_ATTEMPT_TIME.max(pace.seconds), None);
        }
        Vec3::ZERO
    }

    pub fn note_failed_link(&mut self, start: Vec3) {
        self.note_hindrance(start, LINK_HINDRANCE_RADIUS * self.body.radius(), true);
    }

    fn note_hindrance(&mut self, point: Vec3, radius: f32, is_link: bool) {
        self.state.trip.add_hindrance(self.area.point_at(point), radius, is_link);
    }

    /// Uses up some seconds of patience, and requests a new path. With no patience left the agent waits instead, and
    /// watches the step in the `blocked` direction.
    pub fn set_back(&mut self, seconds: f32, blocked: Option<Vec3>) {
        let trip = &mut self.state.trip;
        trip.frustration += seconds;
        if trip.frustration < self.settings.patience {
            return self.state.request_path();
        }
        let reason = NavFailure::Stuck;
        trip.frustration = 0.0;
        if !std::mem::replace(&mut trip.is_stuck, true) {
            self.scene
                .events
                .push(NavigationSystems::Steer, NavFailed { entity: self.entity, reason });
        }
        let step = blocked.map(|direction| direction * (WATCHED_STEP * self.body.radius()));
        let obstruction = step.and_then(|step| {
            let body = self.scene.ladders.query.sweep(&self.body, step).obstacle?.body;
            Some(Obstruction { body, step: self.area.pose.rotation.inverse() * step })
        });
        let waiting = Waiting::new(reason, Some(self.area.point_at(self.body.feet())));
        self.state.halt(Phase::Waiting(Waiting { obstruction, ..waiting }));
    }

    /// The side on which the agent follows the wall of a movable obstacle, if it does, and the direction to go in.
    pub fn skirt(&self, pace: &Pace, side: Option<f32>, direction: Vec3) -> (Option<f32>, Vec3) {
        let is_held_up = pace.attempted > 0.5 * STUCK_DISTANCE * self.body.radius()
            || pace.seconds > 2.0 * self.standoff_time();
        let wall = self.motion.wall.filter(|wall| {
            (side.is_some() || is_held_up)
                && !self.scene.ladders.query.is_firm(&self.body, wall.body)
        });
        let normal = wall.and_then(|wall| self.horizontal(wall.normal).try_normalize());
        let Some(normal) = normal.filter(|normal| normal.dot(direction) < 0.0) else {
            return (None, direction);
        };
        let tangent = normal.cross(self.body.up());
        // The side is chosen once, or the agent would swing back and forth in front of the obstacle.
        let side = side.unwrap_or(tangent.dot(direction).signum());
        let along = (tangent * side - WALL_PRESSURE * normal).normalize();
        (Some(side), if self.can_step(tangent * side) { along } else { direction })
    }
}
