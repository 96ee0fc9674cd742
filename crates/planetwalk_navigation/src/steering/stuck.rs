//! Stuck detection and recovery.
//!
//! An agent that gets no nearer to its goal does one of these:
//!
//! - In a crowd it waits, and backs away if it is blocking an agent that has priority.
//! - Against a movable obstacle, which the graph may not know, it follows the obstacle's wall.
//! - Otherwise it records a stuck point just ahead, and requests a path that avoids that point. This is a setback.
//!
//! The agent gives up when its waiting or its setbacks have used up its patience.

use bevy::prelude::*;

use super::agent::Agent;
use crate::map::AreaPoint;

// Distances, in agent radii.
/// An agent has made progress once the rest of its path has become this much shorter.
const MIN_PROGRESS_DISTANCE: f32 = 0.8;
/// An agent is stuck once it has tried to walk this far without making progress.
const STUCK_DISTANCE: f32 = 4.0;
/// A stuck agent records a "stuck point" this far ahead of itself, which its next path avoids.
const STUCK_POINT_OFFSET: f32 = 1.5;
/// An agent that is making progress forgets the stuck points that are at least this far away.
const STUCK_POINT_RANGE: f32 = 40.0;

/// An agent backs away after it has blocked a higher-priority agent for this many seconds. It then keeps backing away
/// for the same length of time.
pub(super) const STANDOFF_TIME: f32 = 0.3;
/// An agent must try to walk for this many seconds before it counts as stuck. Each setback (needing a new path for
/// being stuck or off its path) also uses up this many seconds of its patience.
const MIN_ATTEMPT_TIME: f32 = 0.35;
/// An agent's `patience` is multiplied by this while other walkers are in its way.
const CROWD_PATIENCE_FACTOR: f32 = 10.0;
/// The most stuck points that an agent remembers.
const MAX_STUCK_POINTS: usize = 6;
/// How strongly an agent that follows a wall steers into it, so as to stay in contact.
const WALL_PRESSURE: f32 = 0.3;

impl Agent<'_> {
    /// Updates the agent's progress, given the `remaining` length and the `direction` of its path. Returns `false` if
    /// the agent should give up.
    ///
    /// `is_crowded` says that other walkers hold the agent up, and `is_blocking` that it holds up one with priority.
    pub fn track_progress(
        &mut self,
        remaining: f32,
        direction: Vec3,
        is_crowded: bool,
        is_blocking: bool,
    ) -> bool {
        let (progress, radius) = (&mut self.state.progress, self.body.radius());
        let delta_secs = self.delta_secs;
        progress.remaining = remaining;
        progress.yield_timer = (progress.yield_timer - delta_secs).max(0.0);
        let best = progress.best_remaining.get_or_insert(remaining);
        if remaining < *best - MIN_PROGRESS_DISTANCE * radius {
            (*best, progress.setbacks) = (remaining, 0.0);
            let feet = self.area.to_local(self.body.feet());
            self.state
                .stuck_points
                .retain(|it| it.point.distance(feet) < STUCK_POINT_RANGE * radius);
        }
        if remaining < progress.checkpoint - MIN_PROGRESS_DISTANCE * radius {
            (progress.checkpoint, progress.crowded_time) = (remaining, 0.0);
            (progress.attempted_distance, progress.attempted_time) = (0.0, 0.0);
        }
        if is_crowded || progress.yield_timer > 0.0 {
            // An agent that blocks another starts to back away each time that `crowded_time` passes a multiple of
            // `STANDOFF_TIME`.
            let standoffs = |time: f32| (time / STANDOFF_TIME).floor();
            let waited = progress.crowded_time;
            if is_blocking && standoffs(waited + delta_secs) > standoffs(waited) {
                progress.yield_timer = STANDOFF_TIME;
            }
            progress.crowded_time += delta_secs;
            return progress.crowded_time < CROWD_PATIENCE_FACTOR * self.settings.patience;
        }
        // Count only the movement that the walker planned. Root motion may make it stand still or step back on purpose.
        // Slippery ground gets the walker going more slowly, which is no obstacle.
        let plan = self.previous_plan;
        let speed = plan.wanted_velocity.dot(direction) * plan.speed_scale * plan.grip.min(1.0);
        let attempted = speed * delta_secs;
        progress.attempted_distance = (progress.attempted_distance + attempted).max(0.0);
        progress.attempted_time += if attempted > 0.0 { delta_secs } else { 0.0 };
        if progress.attempted_distance > STUCK_DISTANCE * radius
            && progress.attempted_time > MIN_ATTEMPT_TIME
            && self.state.ticks_awaiting_path.is_none()
        {
            (progress.attempted_distance, progress.attempted_time) = (0.0, 0.0);
            progress.setbacks += 1.0;
            let ahead = self.body.feet() + direction * (STUCK_POINT_OFFSET * radius);
            let point = AreaPoint { area: self.area.entity, point: self.area.to_local(ahead) };
            self.state.stuck_points.truncate(MAX_STUCK_POINTS - 1);
            self.state.stuck_points.insert(0, point);
            self.state.request_path();
        }
        self.state.progress.setbacks * MIN_ATTEMPT_TIME < self.settings.patience
    }

    /// If a movable obstacle has held the agent up, returns a direction along that obstacle's wall. Otherwise returns
    /// `direction` unchanged.
    pub fn follow_wall(&mut self, direction: Vec3) -> Vec3 {
        let (progress, up) = (&mut self.state.progress, self.body.up());
        let normal = self
            .motion
            .wall
            .and_then(|wall| wall.normal.reject_from_normalized(up).try_normalize())
            .filter(|normal| self.is_wall_movable && normal.dot(direction) < 0.0);
        let Some(normal) = normal else {
            progress.wall_side = 0.0;
            return direction;
        };
        let tangent = normal.cross(up);
        let is_held_up = progress.attempted_distance > 0.5 * STUCK_DISTANCE * self.body.radius()
            || progress.crowded_time > 2.0 * STANDOFF_TIME;
        // The side is chosen once, or the agent would swing back and forth in front of the obstacle.
        if progress.wall_side == 0.0 && is_held_up {
            progress.wall_side = tangent.dot(direction).signum();
        }
        let side = progress.wall_side;
        if side != 0.0 && self.can_step(tangent * side) {
            (tangent * side - WALL_PRESSURE * normal).normalize()
        } else {
            direction
        }
    }
}
