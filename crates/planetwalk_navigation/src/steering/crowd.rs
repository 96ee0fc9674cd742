//! Finds each agent's neighbours among all walkers, with spatial hash grids that are rebuilt in each tick.

use avian3d::prelude::*;
use bevy::{math::FloatPow, platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;

/// An agent avoids only this many of its nearest neighbours.
pub(super) const MAX_NEIGHBOURS: usize = 8;
/// An agent ignores walkers whose bodies are more than this many of its radii from its centre.
const NEIGHBOUR_RANGE: f32 = 13.0;
/// The range for moving strangers, which do none of the avoiding and so must be seen sooner.
const STRANGER_RANGE: f32 = 36.0;
/// A walker counts as moving above this speed in m/s.
const MIN_MOVING_SPEED: f32 = 0.2;

/// Who goes first: the navigator that is nearer to its goal. A lower rank wins.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Rank {
    pub remaining: f32,
    pub tie_break: u32,
}

/// What can be expected of a walker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// A player, or any other walker that no navigator steers.
    Stranger,
    /// A navigator that stands still. `goal` is in world space, if the navigator is as near to that as it can get.
    Settled {
        goal: Option<Vec3>,
    },
    Travelling(Rank),
    /// A navigator that waits for its turn at a link.
    Queueing(Rank),
    /// A navigator that gives way, with its leader's rank.
    Yielding {
        rank: Rank,
        is_at_refuge: bool,
    },
}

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
    pub role: Role,
}

impl AvoidanceAgent {
    pub fn is_moving(&self) -> bool {
        self.velocity.length_squared() > MIN_MOVING_SPEED.squared()
    }

    pub fn is_moving_stranger(&self) -> bool {
        self.role == Role::Stranger && self.is_moving()
    }
}

/// One navigator's request that another get out of its way.
pub(super) struct GiveWayRequest {
    pub asker: AvoidanceAgent,
    pub asked: AvoidanceAgent,
}

/// An agent that is crossing a link, or is about to. All points are in world space.
pub(super) struct LinkUser {
    pub walker: AvoidanceAgent,
    pub ends: [Vec3; 2],
    /// The metres to the link's start, or `None` while crossing.
    pub distance: Option<f32>,
}

/// A spatial hash grid.
#[derive(Default)]
struct Grid {
    /// Each walker with its cell, sorted by cell.
    agents: Vec<(IVec3, AvoidanceAgent)>,
    /// For each occupied cell, the start and the exclusive end of its walkers in `agents`.
    cells: HashMap<IVec3, (usize, usize)>,
    /// The side of a cell. It is twice the largest range, so a query needs only 2 × 2 × 2 cells.
    cell_size: f32,
}

impl Grid {
    fn index(&mut self, range: f32) {
        self.cell_size = 2.0 * range;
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

    /// Adds the walkers within `range` metres that `own` could collide with.
    fn gather<'c>(
        &'c self,
        own: &AvoidanceAgent,
        up: Vec3,
        range: f32,
        found: &mut Neighbours<'c>,
    ) {
        if self.agents.is_empty() {
            return;
        }
        let corner = (own.position / self.cell_size - 0.5).floor().as_ivec3();
        let cells = (0..8).map(|it| corner.wrapping_add(ivec3(it & 1, (it >> 1) & 1, it >> 2)));
        for &(start, end) in cells.filter_map(|cell| self.cells.get(&cell)) {
            for (_, other) in &self.agents[start..end] {
                let offset = other.position - own.position;
                let distance_squared = offset.length_squared();
                if distance_squared < (range + other.radius).squared()
                    && other.entity != own.entity
                    && own.layers.interacts_with(other.layers)
                    && offset.dot(up).abs() < own.height.midpoint(other.height)
                {
                    found.push(Neighbour { agent: other, distance_squared });
                }
            }
        }
    }
}

/// All walkers.
#[derive(Default)]
pub(crate) struct Crowd {
    moving_strangers: Grid,
    others: Grid,
}

/// A walker near an agent.
pub(super) struct Neighbour<'c> {
    pub agent: &'c AvoidanceAgent,
    pub distance_squared: f32,
}

pub(super) type Neighbours<'c> = SmallVec<[Neighbour<'c>; 16]>;

impl Crowd {
    /// Replaces the contents with `agents`, reusing the memory.
    pub(super) fn rebuild(&mut self, agents: impl Iterator<Item = AvoidanceAgent>) {
        self.moving_strangers.agents.clear();
        self.others.agents.clear();
        let mut max_radius = 0.01_f32;
        for agent in agents {
            let grid = if agent.is_moving_stranger() {
                &mut self.moving_strangers
            } else {
                &mut self.others
            };
            grid.agents.push((IVec3::ZERO, agent));
            max_radius = max_radius.max(agent.radius);
        }
        self.moving_strangers.index(STRANGER_RANGE * max_radius);
        self.others.index(NEIGHBOUR_RANGE * max_radius);
    }

    /// The nearest walkers that `own` could collide with, nearest first. Those on another floor are left out.
    pub(super) fn neighbours(&self, own: &AvoidanceAgent, up: Vec3) -> Neighbours<'_> {
        let mut neighbours = Neighbours::new();
        self.others.gather(own, up, NEIGHBOUR_RANGE * own.radius, &mut neighbours);
        self.moving_strangers.gather(own, up, STRANGER_RANGE * own.radius, &mut neighbours);
        neighbours.sort_unstable_by(|a, b| {
            let by_distance = a.distance_squared.total_cmp(&b.distance_squared);
            by_distance.then(a.agent.entity.cmp(&b.agent.entity))
        });
        neighbours.truncate(MAX_NEIGHBOURS);
        neighbours
    }
}
