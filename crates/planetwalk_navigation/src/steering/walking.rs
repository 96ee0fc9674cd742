//! Steers one agent along the first section of its path for one tick.
//!
//! 1. Find the agent's position on the path, and the direction in which the path leads (`path_following`).
//! 2. Don't steer if the agent is in flight, or is off its path and needs a new one.
//! 3. At the end of the section, queue for its off-mesh link, start to cross it, or stop.
//! 4. React if the agent is held up (`setbacks`).
//! 5. Slow down before corners and before the end (`braking`).
//! 6. Adjust the velocity to avoid other walkers (`avoidance`).
//! 7. If the walker can only move the way it faces, slow down while it turns.

use bevy::{math::FloatPow, prelude::*};
use planetwalk_movement::Facing;

use super::{
    agent::{Agent, is_supported, way_off_ladder},
    avoidance::{Avoidance, avoid_neighbours},
    crowd::{AvoidanceAgent, Neighbours, Role},
    path_following::{Follower, PathGuidance, follow_path},
    phase::{Pace, Phase},
    state::NavGoal,
};

/// An agent has reached the start of a link when less than this many radii of its section remain.
const LINK_START_DISTANCE: f32 = 1.0;
/// Two agents with the same goal count as touching when they are nearer than this multiple of the sum of their radii.
const TOUCHING_DISTANCE: f32 = 1.4;
/// An agent settles for a place beside another with the same goal, even round a corner from that goal, after this many
/// standoffs.
const STANDOFFS_TO_SETTLE: f32 = 4.0;
/// A walker with `Facing::Movement` can't turn without moving, so it always keeps at least this fraction of full speed.
pub(super) const MIN_THROTTLE: f32 = 0.15;

impl<'a> Agent<'a, '_, '_> {
    /// Steers an agent that is `Following`, or `Skirting` an obstacle on this `side`.
    pub fn follow(&mut self, mut pace: Pace, side: Option<f32>) -> Vec3 {
        // An agent that brushes a ladder may take hold of it.
        if let Some(down) = way_off_ladder(self.motion, self.previous_plan) {
            return down;
        } else if self.is_ballistic() {
            self.state.phase = Phase::Following(default());
            return Vec3::ZERO;
        }
        let guidance = self.find_guidance();
        let (remaining, has_link) = (guidance.remaining, self.state.sections.len() > 1);
        // Add how far the goal has moved since the path was found. That distance is capped, because it is `f32::MAX`
        // for a goal that is gone.
        let to_end = remaining + self.state.goal_drift(self.scene.map).min(remaining + 1e3);
        let shortfall = self.state.shortfall;
        self.state.remaining = to_end + shortfall.map_or(0.0, |it| it.distance);
        if guidance.is_off_path && is_supported(self.motion) {
            return self.leave_path(&guidance, &pace);
        } else if has_link && self.must_queue(guidance.section_remaining) {
            self.state.phase = Phase::Queueing;
            return Vec3::ZERO;
        } else if has_link && guidance.section_remaining < LINK_START_DISTANCE * self.body.radius()
        {
            return self.begin_crossing();
        }

        let neighbours = self.neighbours();
        let (to_stop, tolerance) = match shortfall {
            Some(_) => (remaining, self.body.radius().min(self.settings.arrival_distance)),
            None => (to_end - self.state.contact_distance, self.settings.arrival_distance),
        };
        if !has_link && to_stop <= tolerance || self.is_goal_occupied(&neighbours, &pace) {
            self.state.finish(
                self.entity,
                self.area.point_at(self.body.feet()),
                self.scene.map,
                self.scene.events,
            );
            return Vec3::ZERO;
        }

        let path_direction = self.area.pose.rotation * guidance.direction;
        let blockers = self.blockers(&neighbours, path_direction);
        self.state.trip.note_remaining(remaining, self.body.radius());
        self.measure_pace(&mut pace, remaining, path_direction, !blockers.is_empty());
        let (side, direction) = self.skirt(&pace, side, path_direction);
        self.state.phase =
            side.map_or(Phase::Following(pace), |side| Phase::Skirting { pace, side });
        self.skip_occupied_waypoint(&pace, &blockers);
        self.ask_to_give_way(&pace, &blockers);
        if self.has_setback(&pace, &blockers, path_direction) {
            return Vec3::ZERO;
        }
        let to_stop = if has_link { f32::MAX } else { to_stop };
        self.walk(&guidance, direction, to_stop, &neighbours, &pace)
    }

    /// Advances along the first section, and says where it leads.
    pub fn find_guidance(&mut self) -> PathGuidance {
        let up = self.body.up();
        let follower = Follower {
            feet: self.area.to_local(self.body.feet()),
            up: self.area.pose.rotation.inverse() * up,
            radius: self.body.radius(),
            height: self.body.height(),
            speed: self.speed,
            turning_radius: self.motion.velocity.length_squared() / self.acceleration,
            is_cautious: self.state.trip.frustration > 0.0,
            is_swimming: self.is_swimming(),
        };
        follow_path(&self.state.sections[0].points, &mut self.state.next_waypoint, &follower)
    }

    /// The walkers that the agent avoids, which the one that it follows is not among.
    pub fn neighbours(&self) -> Neighbours<'a> {
        let own = self.in_crowd.filter(|_| self.settings.foresight > 0.0);
        let mut neighbours =
            own.map_or(default(), |own| self.scene.crowd.neighbours(&own, self.body.up()));
        neighbours.retain(|it| self.state.goal != NavGoal::Entity(it.agent.entity));
        neighbours
    }

    /// Goes along the unit `direction` as fast as the path and the neighbours allow.
    pub fn walk(
        &self,
        guidance: &PathGuidance,
        direction: Vec3,
        to_stop: f32,
        neighbours: &Neighbours,
        pace: &Pace,
    ) -> Vec3 {
        let preferred = direction * self.limit_speed(guidance, direction, to_stop);
        self.throttle(self.avoid(preferred, neighbours, to_stop, pace))
    }

    /// The direction that asks the walker for a `velocity`.
    pub fn throttle(&self, velocity: Vec3) -> Vec3 {
        let (direction, mut throttle) =
            (velocity.normalize_or_zero(), (velocity.length() / self.speed.max(1e-6)).min(1.0));
        if self.walker.facing == Facing::Movement {
            // This walker moves only in the direction that it faces, so at speed it would swing wide of the path.
            let alignment = self.motion.forward.dot(direction).max(0.0);
            throttle = (throttle * alignment.cubed()).max(MIN_THROTTLE);
        }
        direction * throttle
    }

    /// Applies local avoidance to the `preferred` velocity.
    fn avoid(&self, preferred: Vec3, neighbours: &Neighbours, to_stop: f32, pace: &Pace) -> Vec3 {
        let Some(own) = self.in_crowd.filter(|_| !neighbours.is_empty()) else {
            return preferred;
        };
        let impatience = (pace.seconds / self.standoff_time()).min(1.0);
        // There may be just enough room to slide past walkers that are only standing there.
        let is_pushing_past = impatience == 1.0
            && neighbours.iter().map(|neighbour| neighbour.agent).all(|other| {
                let is_standing =
                    !matches!(other.role, Role::Travelling(_)) && other.velocity == Vec3::ZERO;
                is_standing || !self.is_close_to(other) && !other.is_moving_stranger()
            });
        if is_pushing_past {
            return preferred;
        }
        let avoidance = Avoidance {
            up: self.body.up(),
            // A collision that would happen after the agent has arrived doesn't matter.
            time_horizon: self.settings.foresight.min(to_stop / preferred.length().max(1e-3)),
            impatience,
            acceleration: self.acceleration,
        };
        avoid_neighbours(&own, neighbours, preferred, &avoidance, |it| self.can_step(it))
            .unwrap_or(preferred)
    }

    /// Whether `other` has stopped as near as it can get to this agent's own goal.
    pub fn shares_goal(&self, other: &AvoidanceAgent) -> bool {
        let Role::Settled { goal: Some(reached) } = other.role else { return false };
        let goal = self.state.target.and_then(|target| self.scene.map.to_world(target));
        goal.is_some_and(|goal| goal.distance(reached) < self.body.radius() + other.radius)
    }

    /// Whether the agent touches another that has stopped at the same goal. They can't all stand on one spot, so this
    /// is as near as the agent can get.
    fn is_goal_occupied(&self, neighbours: &Neighbours, pace: &Pace) -> bool {
        let (radius, standoffs) = (self.body.radius(), pace.seconds / self.standoff_time());
        // The agent first tries to get around the others for a while. Otherwise they would all stop in a line.
        let has_tried = || {
            let goal = self.state.target.and_then(|target| self.scene.map.to_world(target));
            // Unless the rest of the path is nearly straight, the other may be behind a wall.
            let is_straight = goal.is_some_and(|goal| {
                self.state.remaining < 1.2 * goal.distance(self.body.position()) + radius
            });
            standoffs > STANDOFFS_TO_SETTLE || is_straight && self.state.sections.len() == 1
        };
        standoffs > 1.0
            && has_tried()
            && neighbours.iter().any(|it| {
                it.distance_squared < (TOUCHING_DISTANCE * (radius + it.agent.radius)).squared()
                    && self.shares_goal(it.agent)
            })
    }
}
