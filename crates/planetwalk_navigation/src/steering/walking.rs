//! Steers one agent along the first section of its path for one tick.
//!
//! 1. Find the agent's position on the path, and the direction in which the path leads (`path_following`).
//! 2. Don't steer if the agent is in flight, or is off its path and needs a new one.
//! 3. At the end of the section, start to cross its off-mesh link, or arrive.
//! 4. Track the agent's progress, and give up if it is stuck (`stuck`).
//! 5. Back away from an agent that has priority, or follow the wall of a movable obstacle.
//! 6. Slow down before a sharp bend and before the goal.
//! 7. Adjust the velocity to avoid other walkers (`avoidance`).
//! 8. If the walker can only move the way it faces, slow down while it turns.

use bevy::{math::FloatPow, prelude::*};
use planetwalk_movement::Facing;

use super::{
    agent::Agent,
    avoidance::{AvoidanceAgent, Neighbours, avoid_neighbours},
    events::{NavArrived, NavLinkReached},
    path_following::{Follower, PathGuidance, follow_path},
    state::{NavGoal, NavStatus, Progress},
    stuck::STANDOFF_TIME,
};
use crate::NavigationSystems;

/// An agent has reached the start of a link when less than this many radii of its section remain.
const LINK_START_DISTANCE: f32 = 1.0;
/// Before a sharp bend, an agent slows enough to be able to stop within this many radii.
const BEND_STOPPING_DISTANCE: f32 = 0.4;
/// Another walker can be in an agent's way when it is nearer than this multiple of the sum of their radii.
const CROWDING_DISTANCE: f32 = 2.2;
/// Two agents with the same goal count as touching when they are nearer than this multiple of the sum of their radii.
const TOUCHING_DISTANCE: f32 = 1.4;
/// A walker with `Facing::Movement` can't turn without moving, so it always keeps at least this fraction of full
/// speed. Also, a nearby walker counts as blocked if it is slower than this fraction of the agent's speed.
const MIN_THROTTLE: f32 = 0.15;

impl Agent<'_> {
    /// Returns the direction to move in, with a length of 1 for full speed. Sets `jump` at the start of a link that
    /// needs a jump.
    pub fn walk(&mut self, jump: &mut bool) -> Vec3 {
        let (body, area_rotation) = (self.body, self.area.pose.rotation);
        let (radius, up, speed) = (body.radius(), body.up(), self.speed);
        let follower = Follower {
            feet: self.area.to_local(body.feet()),
            up: area_rotation.inverse() * up,
            radius,
            height: body.height(),
            speed,
            is_cautious: self.state.progress.setbacks > 0.0,
        };
        let section = &self.state.sections[0];
        let guidance = follow_path(&section.points, &mut self.state.next_waypoint, &follower);
        let (link, remaining) = (section.link, guidance.remaining);
        // Add how far the goal has moved since the path was found. That distance is capped, because it is `f32::MAX`
        // for a goal that has left every area.
        self.state.remaining = remaining + self.state.goal_drift(self.map).min(remaining + 1e3);
        if self.is_ballistic() {
            self.state.progress = Progress { remaining, checkpoint: remaining, ..default() };
            return Vec3::ZERO;
        }
        if guidance.is_off_path && self.motion.is_grounded() {
            self.replan_off_path();
            return Vec3::ZERO;
        }
        if let (Some(link), Some(end)) = (link, self.link_end())
            && guidance.section_remaining < LINK_START_DISTANCE * radius
        {
            let event = NavLinkReached { entity: self.entity, link, end };
            self.events.push(NavigationSystems::Steer, event);
            *jump = self.state.sections[0].jump;
            return self.cross_link(default());
        }

        let mut neighbours = self
            .in_crowd
            .filter(|_| self.settings.foresight > 0.0)
            .map_or(default(), |own| self.crowd.neighbours(&own, up));
        // An agent doesn't avoid the walker that it is following.
        neighbours.retain(|it| self.state.goal != NavGoal::Entity(it.agent.entity));
        let distance_to_go = self.state.remaining - self.state.contact_distance;
        if link.is_none()
            && (distance_to_go <= self.settings.arrival_distance
                || self.is_goal_occupied(&neighbours))
        {
            self.state.stop(NavStatus::Arrived);
            self.events.push(NavigationSystems::Steer, NavArrived { entity: self.entity });
            return Vec3::ZERO;
        }

        let path_direction = area_rotation * guidance.direction;
        let others = || neighbours.iter().map(|neighbour| neighbour.agent);
        let is_crowded = others().any(|other| {
            self.is_close_to(other) && (other.position - body.position()).dot(path_direction) > 0.0
        });
        let with_priority = self.in_crowd.and_then(|own| {
            others().find(|other| other.has_priority_over(&own) && self.is_close_to(other))
        });
        let is_blocking =
            with_priority.is_some_and(|other| other.velocity.length() < MIN_THROTTLE * speed);
        if !self.track_progress(remaining, path_direction, is_crowded || is_blocking, is_blocking) {
            return self.give_up();
        }
        let direction = if self.state.progress.yield_timer > 0.0 {
            self.yield_direction(path_direction, with_priority)
        } else {
            self.follow_wall(path_direction)
        };

        let preferred = direction * self.limit_speed(&guidance, distance_to_go);
        let velocity = self.avoid(preferred, &neighbours, distance_to_go);
        let (direction, mut throttle) =
            (velocity.normalize_or_zero(), velocity.length() / speed.max(1e-6));
        if self.walker.facing == Facing::Movement {
            // This walker moves only in the direction that it faces, so at speed it would swing wide of the path.
            let alignment = self.motion.forward.dot(direction).max(0.0);
            throttle = (throttle * alignment.cubed()).max(MIN_THROTTLE);
        }
        direction * throttle
    }

    /// Requests a new path for an agent that has left its current one.
    fn replan_off_path(&mut self) {
        let state = &mut *self.state;
        // Leaving the path is normal in a crowd, so there it doesn't count towards being stuck.
        let is_setback = state.ticks_awaiting_path.is_none() && state.progress.crowded_time == 0.0;
        state.progress.setbacks += f32::from(is_setback);
        state.request_path();
        let waypoint = self.area.pose * state.sections[0].points[state.next_waypoint].ground;
        state.remaining = state.remaining.max(self.body.feet().distance(waypoint));
    }

    /// Whether `other` is within [`CROWDING_DISTANCE`].
    fn is_close_to(&self, other: &AvoidanceAgent) -> bool {
        other.position.distance(self.body.position())
            < CROWDING_DISTANCE * (self.body.radius() + other.radius)
    }

    /// The direction in which to back away from the path and from `other`, or zero if there is no ground to do so.
    fn yield_direction(&self, path_direction: Vec3, other: Option<&AvoidanceAgent>) -> Vec3 {
        let away = other.map_or(path_direction, |other| {
            let offset = self.body.position() - other.position;
            offset.reject_from_normalized(self.body.up()).normalize_or_zero()
        });
        let direction = (away - path_direction).normalize_or_zero();
        if self.can_step(direction) { direction } else { Vec3::ZERO }
    }

    /// The highest speed at which the agent can still brake for the goal, and for a sharp bend ahead.
    fn limit_speed(&self, guidance: &PathGuidance, distance_to_go: f32) -> f32 {
        let deceleration = self.walker.braking.min(self.walker.acceleration);
        // At a deceleration a, the highest speed that can stop within a distance d is √(2ad). For the goal, the
        // factor of 2 is left out, so that the agent brakes at only half of the deceleration that it could manage.
        let bend_limit = if guidance.has_sharp_bend {
            2.0 * BEND_STOPPING_DISTANCE * self.body.radius()
        } else {
            f32::MAX
        };
        self.speed.min((deceleration * bend_limit.min(distance_to_go.max(0.0))).sqrt())
    }

    /// Applies local avoidance to the `preferred` velocity.
    fn avoid(&self, preferred: Vec3, neighbours: &Neighbours, distance_to_go: f32) -> Vec3 {
        let crowded_time = self.state.progress.crowded_time;
        // Walkers that are just standing there will never make way, so after a wait the agent pushes past them.
        let is_pushing_past = crowded_time > STANDOFF_TIME
            && neighbours.iter().map(|neighbour| neighbour.agent).all(|other| {
                other.remaining.is_none() && other.velocity == Vec3::ZERO
                    || !self.is_close_to(other)
            });
        let Some(own) = self.in_crowd.filter(|_| !neighbours.is_empty() && !is_pushing_past) else {
            return preferred;
        };
        // A collision that would happen after the agent has arrived doesn't matter.
        let time_horizon = self.settings.foresight.min(distance_to_go / self.speed);
        let impatience = (crowded_time / STANDOFF_TIME).min(1.0);
        let (up, can_step) = (self.body.up(), |direction| self.can_step(direction));
        avoid_neighbours(&own, neighbours, preferred, up, time_horizon, impatience, can_step)
            .unwrap_or(preferred)
    }

    /// Whether the agent touches another that has arrived at the same goal. They can't all stand on one spot, so this
    /// is as near as the agent can get.
    fn is_goal_occupied(&self, neighbours: &Neighbours) -> bool {
        let radius = self.body.radius();
        // The agent first tries to get around the others for a while. Otherwise they would all stop in a line.
        self.state.progress.crowded_time > STANDOFF_TIME
            && neighbours.iter().any(|neighbour| {
                let other = neighbour.agent;
                let is_same_goal = |reached: Vec3| {
                    let goal = self.state.target.and_then(|target| self.map.to_world(target));
                    // The rest of the path must be nearly straight, or the goal could be behind a wall.
                    goal.is_some_and(|goal| {
                        goal.distance(reached) < radius + other.radius
                            && self.state.remaining
                                < 1.2 * goal.distance(self.body.position()) + radius
                    })
                };
                neighbour.distance_squared < (TOUCHING_DISTANCE * (radius + other.radius)).squared()
                    && other.reached_goal.is_some_and(is_same_goal)
            })
    }
}
