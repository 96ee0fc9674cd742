//! Local avoidance by sampling velocity obstacles: picks a velocity that keeps an agent clear of other walkers.
//!
//! 1. Project the agent's nearest neighbours onto its own horizontal plane.
//! 2. Keep the preferred velocity if it leads to no collision within the time horizon.
//! 3. Otherwise score a fixed set of candidate velocities. A candidate costs more the more it differs from the
//!    preferred and the current velocity, and the sooner it leads to a collision. Turning left costs extra, so that two
//!    agents that meet head-on both keep to the right.
//! 4. Take the cheapest candidate that doesn't turn off the walkable ground.
//!
//! Navigators share the work of avoiding one another. A moving stranger, such as a player, does none of it, so it gets
//! a wider berth, and no impatience applies to it.

use bevy::{math::FloatPow, prelude::*};
use smallvec::SmallVec;

use super::crowd::{AvoidanceAgent, MAX_NEIGHBOURS, Neighbour, Neighbours};

/// The angles of the candidate velocities from the preferred one, in radians. Positive is to the right.
const CANDIDATE_ANGLES: [f32; 11] = [0.0, 0.2, -0.2, 0.45, -0.45, 0.8, -0.8, 1.2, -1.2, 1.7, -1.7];
/// The speeds of the candidate velocities, as fractions of the preferred speed. Standing still is a candidate too.
const CANDIDATE_SPEEDS: [f32; 2] = [1.0, 0.45];

/// The distance that an agent keeps from another walker, as a multiple of the sum of their radii.
const SEPARATION: f32 = 1.08;
/// Replaces `SEPARATION` for a moving stranger.
const STRANGER_SEPARATION: f32 = 1.6;
/// Replaces `SEPARATION` for an agent that a crowd has held up for long enough to make it fully impatient. The value
/// is below 1, so that the agent squeezes past.
const IMPATIENT_SEPARATION: f32 = 0.9;
/// An agent that a crowd has made fully impatient predicts collisions at most this many seconds ahead.
const IMPATIENT_TIME_HORIZON: f32 = 0.1;

// The weights of a candidate's cost. Differing from the preferred velocity by its full length costs 1.
/// The weight of the inverse time to collision: roughly the cost of a collision that is one second away.
const COLLISION_WEIGHT: f32 = 0.8;
/// Replaces `COLLISION_WEIGHT` for a moving stranger.
const STRANGER_WEIGHT: f32 = 4.0;
/// The weight of the difference from the current velocity.
const VELOCITY_CHANGE_WEIGHT: f32 = 0.25;
/// The weight of the leftward part of the velocity.
const LEFT_TURN_WEIGHT: f32 = 1.0;
/// The seconds added to a time to collision before it is inverted, so that an immediate collision has a finite cost.
const COLLISION_TIME_BIAS: f32 = 0.1;

/// How one agent avoids others in this tick.
pub(super) struct Avoidance {
    pub up: Vec3,
    /// Collisions that are more than this many seconds away don't count.
    pub time_horizon: f32,
    /// As this goes from 0 to 1, the agent squeezes past others rather than wait for them.
    pub impatience: f32,
    /// How fast the agent can change its velocity, in m/s².
    pub acceleration: f32,
}

/// A neighbour as a moving circle in the agent's horizontal plane, with the agent as a point at the origin. X is to
/// the right, and Y is along the preferred velocity.
struct Obstacle {
    position: Vec2,
    velocity: Vec2,
    radius: f32,
}

impl Obstacle {
    /// The seconds until an agent with `velocity` enters the circle, or zero if it is inside and getting closer.
    /// `None` if it misses the circle or is moving away.
    fn time_to_collision(&self, velocity: Vec2) -> Option<f32> {
        let relative = velocity - self.velocity;
        let closing = self.position.dot(relative);
        let clearance = self.position.length_squared() - self.radius.squared();
        let discriminant = closing.squared() - relative.length_squared() * clearance;
        (closing > 0.0 && discriminant > 0.0)
            .then(|| (clearance / (closing + discriminant.sqrt())).max(0.0))
    }
}

/// The velocity to use instead of `preferred`, or `None` if that leads to no collision. `can_step` says whether there is
/// walkable ground in a direction.
pub(super) fn avoid_neighbours(
    own: &AvoidanceAgent,
    neighbours: &Neighbours,
    preferred: Vec3,
    &Avoidance { up, time_horizon, impatience, acceleration }: &Avoidance,
    can_step: impl Fn(Vec3) -> bool,
) -> Option<Vec3> {
    let (forward, speed) = preferred.normalize_and_length();
    let right = forward.cross(up);
    let separation = SEPARATION.lerp(IMPATIENT_SEPARATION, impatience);
    let impatient_horizon = time_horizon.lerp(time_horizon.min(IMPATIENT_TIME_HORIZON), impatience);
    let to_plane = |vector: Vec3| vec2(vector.dot(right), vector.dot(forward));
    let (preferred, current) = (Vec2::Y * speed, to_plane(own.velocity));
    let [mut obstacles, mut strangers] = [(); 2].map(|()| SmallVec::<[_; MAX_NEIGHBOURS]>::new());
    for Neighbour { agent: other, .. } in neighbours {
        let (list, separation) = match other.is_moving_stranger() {
            true => (&mut strangers, 1.0),
            false => (&mut obstacles, separation),
        };
        list.push(Obstacle {
            position: to_plane(other.position - own.position),
            velocity: to_plane(other.velocity),
            radius: separation * (own.radius + other.radius),
        });
    }
    // The cost of a collision after some seconds. It falls to exactly zero at the time horizon.
    let urgency = |time: f32, horizon: f32| {
        (time.min(horizon) + COLLISION_TIME_BIAS).recip() - (horizon + COLLISION_TIME_BIAS).recip()
    };
    let collision_cost = |velocity: Vec2| {
        let times = obstacles.iter().filter_map(|obstacle| obstacle.time_to_collision(velocity));
        let cost = COLLISION_WEIGHT * urgency(times.fold(f32::MAX, f32::min), impatient_horizon);
        strangers.iter().fold(cost, |cost, stranger| {
            // The agent goes on at its old velocity for half of the time that it needs to change it.
            let lag = (0.5 * velocity.distance(current) / acceleration).min(0.5 * time_horizon);
            let position = stranger.position - (current - velocity) * lag;
            // Touching counts on top of coming near, so that the agent still dodges one who is near already.
            let times = [1.05, STRANGER_SEPARATION].map(|separation| {
                let radius = separation * stranger.radius;
                Obstacle { position, radius, ..*stranger }.time_to_collision(velocity)
            });
            let [touch, near] = times.map(|time| urgency(time.unwrap_or(f32::MAX), time_horizon));
            cost + STRANGER_WEIGHT * touch + COLLISION_WEIGHT * near
        })
    };
    if speed == 0.0 || collision_cost(preferred) == 0.0 {
        return None;
    }
    // A stranger keeps to no side.
    let left_turn_weight =
        if strangers.is_empty() { LEFT_TURN_WEIGHT } else { 0.1 * LEFT_TURN_WEIGHT };
    let cost = |velocity: Vec2| {
        let deviation = velocity.distance(preferred)
            + VELOCITY_CHANGE_WEIGHT * velocity.distance(current)
            + left_turn_weight * (-velocity.x).max(0.0);
        let waiting_cost = impatience * f32::from(velocity == Vec2::ZERO);
        deviation / speed + collision_cost(velocity) + waiting_cost
    };
    let candidates = CANDIDATE_SPEEDS.iter().flat_map(|fraction| {
        CANDIDATE_ANGLES.map(|angle| Vec2::from_angle(angle).yx() * (fraction * speed))
    });
    let candidates = candidates.chain([Vec2::ZERO]).map(|velocity| (cost(velocity), velocity));
    let mut candidates = SmallVec::<[_; 24]>::from_iter(candidates);
    candidates.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
    candidates.iter().find_map(|(_, candidate)| {
        let velocity = right * candidate.x + forward * candidate.y;
        // Going straight on or standing still needs no test of the ground.
        (candidate.x == 0.0 || can_step(velocity.normalize_or_zero())).then_some(velocity)
    })
}
