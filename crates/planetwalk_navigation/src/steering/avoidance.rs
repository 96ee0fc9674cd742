//! Local avoidance by sampling velocity obstacles: picks a velocity that keeps an agent clear of other walkers.
//!
//! 1. Sort all walkers into a spatial hash grid, once in each tick.
//! 2. Find the agent's nearest neighbours, and project them onto the agent's own horizontal plane.
//! 3. Keep the preferred velocity if it leads to no collision within the time horizon.
//! 4. Otherwise score a fixed set of candidate velocities. A candidate costs more the more it differs from the
//!    preferred and the current velocity, and the sooner it leads to a collision. Turning left costs extra, so that two
//!    agents that meet head-on both keep to the right.
//! 5. Take the cheapest candidate that doesn't turn off the walkable ground.

use avian3d::prelude::*;
use bevy::{math::FloatPow, platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;

/// The angles of the candidate velocities from the preferred one, in radians. Positive is to the right.
const CANDIDATE_ANGLES: [f32; 11] = [0.0, 0.2, -0.2, 0.45, -0.45, 0.8, -0.8, 1.2, -1.2, 1.7, -1.7];
/// The speeds of the candidate velocities, as fractions of the preferred speed. Standing still is a candidate too.
const CANDIDATE_SPEEDS: [f32; 2] = [1.0, 0.45];
/// An agent avoids only this many of its nearest neighbours.
const MAX_NEIGHBOURS: usize = 8;
/// An agent ignores walkers whose bodies are more than this many of its radii from its centre.
const NEIGHBOUR_RANGE: f32 = 13.0;

/// The distance that an agent keeps from another walker, as a multiple of the sum of their radii.
const SEPARATION: f32 = 1.08;
/// Replaces `SEPARATION` for an agent that a crowd has held up for long enough to make it fully impatient. The value
/// is below 1, so that the agent squeezes past.
const IMPATIENT_SEPARATION: f32 = 0.9;
/// An agent that a crowd has made fully impatient predicts collisions at most this many seconds ahead.
const IMPATIENT_TIME_HORIZON: f32 = 0.1;

// The weights of a candidate's cost. Differing from the preferred velocity by its full length costs 1.
/// The weight of the inverse time to collision: roughly the cost of a collision that is one second away.
const COLLISION_WEIGHT: f32 = 0.8;
/// The weight of the difference from the current velocity.
const VELOCITY_CHANGE_WEIGHT: f32 = 0.25;
/// The weight of the leftward part of the velocity.
const LEFT_TURN_WEIGHT: f32 = 1.0;
/// The seconds added to a time to collision before it is inverted, so that an immediate collision has a finite cost.
const COLLISION_TIME_BIAS: f32 = 0.1;

/// The data that local avoidance needs about one walker, whether or not that walker has a `Navigator`.
#[derive(Clone, Copy)]
pub(super) struct AvoidanceAgent {
    pub entity: Entity,
    pub position: Vec3,
    /// The velocity relative to the ground that the walker is on.
    pub velocity: Vec3,
    pub radius: f32,
    pub height: f32,
    pub layers: CollisionLayers,
    /// The distance to the goal in metres, if the walker is a navigator that is following a path.
    pub remaining: Option<f32>,
    /// The goal's world position, if the walker is a navigator that has arrived.
    pub reached_goal: Option<Vec3>,
}

impl AvoidanceAgent {
    /// Whether `other` should yield to this agent. Of two moving navigators, the one nearer to its goal goes first.
    pub fn has_priority_over(&self, other: &Self) -> bool {
        let rank = |agent: &Self| Some((agent.remaining?, agent.entity.index_u32()));
        rank(self).zip(rank(other)).is_some_and(|(own, other)| own < other)
    }
}

/// A spatial hash grid of all walkers.
#[derive(Default)]
pub(crate) struct Crowd {
    /// Each walker with its cell, sorted by cell.
    agents: Vec<(IVec3, AvoidanceAgent)>,
    /// For each occupied cell, the start and the exclusive end of its walkers in `agents`.
    cells: HashMap<IVec3, (usize, usize)>,
    /// The side of a cell. It is twice the largest neighbour range, so a query needs only 2 × 2 × 2 cells.
    cell_size: f32,
}

/// A walker near an agent.
pub(super) struct Neighbour<'c> {
    pub agent: &'c AvoidanceAgent,
    pub distance_squared: f32,
}

pub(super) type Neighbours<'c> = SmallVec<[Neighbour<'c>; 16]>;

impl Crowd {
    /// Replaces the grid's contents with `agents`, reusing its memory.
    pub(super) fn rebuild(&mut self, agents: impl Iterator<Item = AvoidanceAgent>) {
        self.agents.clear();
        self.agents.extend(agents.map(|agent| (IVec3::ZERO, agent)));
        let max_radius = self.agents.iter().map(|(_, agent)| agent.radius).fold(0.01, f32::max);
        self.cell_size = 2.0 * NEIGHBOUR_RANGE * max_radius;
        for (cell, agent) in &mut self.agents {
            *cell = (agent.position / self.cell_size).floor().as_ivec3();
        }
        self.agents.sort_unstable_by_key(|(cell, it)| (cell.to_array(), it.entity.index_u32()));
        self.cells.clear();
        for (index, (cell, _)) in self.agents.iter().enumerate() {
            let (_, end) = self.cells.entry(*cell).or_insert((index, index));
            *end += 1;
        }
    }

    /// The nearest walkers that `own` could collide with, nearest first. Those on another floor are left out.
    pub(super) fn neighbours(&self, own: &AvoidanceAgent, up: Vec3) -> Neighbours<'_> {
        let corner = (own.position / self.cell_size - 0.5).floor().as_ivec3();
        let cells = (0..8).map(|it| corner.wrapping_add(ivec3(it & 1, (it >> 1) & 1, it >> 2)));
        let mut neighbours = Neighbours::new();
        for &(start, end) in cells.filter_map(|cell| self.cells.get(&cell)) {
            for (_, other) in &self.agents[start..end] {
                let offset = other.position - own.position;
                let distance_squared = offset.length_squared();
                if distance_squared < (NEIGHBOUR_RANGE * own.radius + other.radius).squared()
                    && other.entity != own.entity
                    && own.layers.interacts_with(other.layers)
                    && offset.dot(up).abs() < own.height.midpoint(other.height)
                {
                    neighbours.push(Neighbour { agent: other, distance_squared });
                }
            }
        }
        neighbours.sort_unstable_by(|a, b| {
            let by_distance = a.distance_squared.total_cmp(&b.distance_squared);
            by_distance.then(a.agent.entity.cmp(&b.agent.entity))
        });
        neighbours.truncate(MAX_NEIGHBOURS);
        neighbours
    }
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

/// The velocity to use instead of `preferred`, or `None` if that leads to no collision within `time_horizon` seconds.
///
/// As `impatience` goes from 0 to 1, the agent squeezes past others rather than wait for them. `can_step` says whether
/// there is walkable ground in a direction.
pub(super) fn avoid_neighbours(
    own: &AvoidanceAgent,
    neighbours: &Neighbours,
    preferred: Vec3,
    up: Vec3,
    time_horizon: f32,
    impatience: f32,
    can_step: impl Fn(Vec3) -> bool,
) -> Option<Vec3> {
    let (forward, speed) = preferred.normalize_and_length();
    let right = forward.cross(up);
    let separation = SEPARATION.lerp(IMPATIENT_SEPARATION, impatience);
    let time_horizon = time_horizon.lerp(time_horizon.min(IMPATIENT_TIME_HORIZON), impatience);
    let to_plane = |vector: Vec3| vec2(vector.dot(right), vector.dot(forward));
    let obstacles = neighbours.iter().map(|Neighbour { agent: other, .. }| Obstacle {
        position: to_plane(other.position - own.position),
        velocity: to_plane(other.velocity),
        radius: separation * (own.radius + other.radius),
    });
    let obstacles = SmallVec::<[_; MAX_NEIGHBOURS]>::from_iter(obstacles);
    // The cost of the soonest collision at a given velocity. It falls to exactly zero at the time horizon.
    let collision_cost = |velocity: Vec2| {
        let times = obstacles.iter().filter_map(|obstacle| obstacle.time_to_collision(velocity));
        let soonest = times.fold(time_horizon, f32::min);
        let urgency = |time: f32| (time + COLLISION_TIME_BIAS).recip();
        COLLISION_WEIGHT * (urgency(soonest) - urgency(time_horizon))
    };
    let (preferred, current) = (Vec2::Y * speed, to_plane(own.velocity));
    if speed == 0.0 || collision_cost(preferred) == 0.0 {
        return None;
    }
    let cost = |velocity: Vec2| {
        let deviation = velocity.distance(preferred)
            + VELOCITY_CHANGE_WEIGHT * velocity.distance(current)
            + LEFT_TURN_WEIGHT * (-velocity.x).max(0.0);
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
