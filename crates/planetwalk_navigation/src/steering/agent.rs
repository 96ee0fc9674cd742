//! One navigator's data for one tick of steering, and the checks that the steering behaviours share.

use bevy::prelude::*;
use planetwalk_core::TickEvents;
use planetwalk_movement::{WalkPlan, Walker, WalkerBody, WalkerMotion};
use planetwalk_moves::ClimbableSurfaces;
use planetwalk_moves::{Climb, Swim};

use super::{
    crowd::{AvoidanceAgent, Crowd, GiveWayRequest, LinkUser},
    navigator::NavigatorSettings,
    phase::Phase,
    state::NavigatorState,
};
use crate::{
    map::{NavMap, PlacedArea},
    search::is_forbidden_at,
};

/// An agent that has been airborne for more than this many seconds counts as in ballistic flight, where steering
/// would only spoil its trajectory.
const MIN_FLIGHT_TIME: f32 = 0.25;
/// An agent steps aside only if the ground is walkable this many radii away in that direction.
const SIDESTEP_DISTANCE: f32 = 1.7;
/// How many radii a foothold is from an edge.
const FOOTHOLD_INSET: f32 = 0.1;

/// What all agents share in one tick.
pub(super) struct Scene<'a, 'w, 's> {
    pub map: &'a NavMap,
    pub crowd: &'a Crowd,
    pub link_users: &'a [LinkUser],
    pub ladders: &'a ClimbableSurfaces<'w, 's>,
    pub events: &'a TickEvents,
    pub delta_secs: f32,
}

/// What an agent asks of its walker in one tick, beyond a direction.
#[derive(Clone, Copy, Default)]
pub(super) struct Actions {
    pub jump: bool,
    pub drop_through: bool,
}

/// A navigator that has a path, with everything needed to steer it in this tick. Its methods return and take
/// directions in world space, with a length of 1 for full speed.
pub(super) struct Agent<'a, 'w, 's> {
    pub entity: Entity,
    pub settings: &'a NavigatorSettings,
    pub walker: &'a Walker,
    pub motion: &'a WalkerMotion,
    /// The walker's plan from the previous tick.
    pub previous_plan: &'a WalkPlan,
    pub body: WalkerBody,
    /// The agent as local avoidance sees it, or `None` for a sensor, which avoids nobody.
    pub in_crowd: Option<AvoidanceAgent>,
    /// The full speed of the agent's current gait, in m/s.
    pub speed: f32,
    /// How fast the agent can change its velocity in any direction on the present ground, in m/s².
    pub acceleration: f32,
    /// The area of the path's first section.
    pub area: &'a PlacedArea,
    pub scene: &'a Scene<'a, 'w, 's>,
    pub state: &'a mut NavigatorState,
    pub actions: Actions,
    pub requests: &'a mut Vec<GiveWayRequest>,
}

/// Whether a walker stands or swims, and so is somewhere that a path can start from.
pub(super) fn is_supported(motion: &WalkerMotion) -> bool {
    motion.is_grounded() || motion.mode == Some(Swim::MODE)
}

/// The point from which a walker's path starts. On the edge of a roof its feet are over the street, so this is just
/// beyond where it touches the ground.
pub(super) fn foothold(body: &WalkerBody, motion: &WalkerMotion) -> Vec3 {
    motion.ground.map_or(body.feet(), |ground| {
        let inward = (ground.point - body.feet()).reject_from_normalized(body.up());
        ground.point + inward.clamp_length_max(FOOTHOLD_INSET * body.radius())
    })
}

/// The direction that takes a walker down the ladder that it is on, if it is on one.
pub(super) fn way_off_ladder(motion: &WalkerMotion, plan: &WalkPlan) -> Option<Vec3> {
    plan.facing.filter(|_| motion.mode == Some(Climb::MODE)).map(|facing| -*facing)
}

impl Agent<'_, '_, '_> {
    /// Advances the agent's state machine by one tick, and returns the direction to move in.
    pub fn steer(&mut self) -> Vec3 {
        match self.state.phase {
            Phase::Following(pace) => self.follow(pace, None),
            Phase::Skirting { pace, side } => self.follow(pace, Some(side)),
            Phase::Queueing => self.queue(),
            Phase::Crossing(crossing) => self.cross_link(crossing),
            Phase::GivingWay(giving_way) => self.give_way(giving_way),
            Phase::Idle | Phase::Planning | Phase::Arrived { .. } | Phase::Waiting(_) => Vec3::ZERO,
        }
    }

    /// Whether the agent has been airborne for a while, and isn't in a movement mode such as climbing.
    pub fn is_ballistic(&self) -> bool {
        self.motion.air_time > MIN_FLIGHT_TIME && self.motion.mode.is_none()
    }

    pub fn is_swimming(&self) -> bool {
        self.motion.mode == Some(Swim::MODE)
    }

    pub fn horizontal(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.body.up())
    }

    /// Whether there is ground that the agent may use one step away in the unit `direction`.
    pub fn can_step(&self, direction: Vec3) -> bool {
        let (map, radius) = (self.scene.map, self.body.radius());
        let point = self.body.feet() + direction * (SIDESTEP_DISTANCE * radius);
        let is_forbidden = |graph: usize| {
            is_forbidden_at(
                map.graph_set.graph(graph),
                self.state.abilities,
                self.area.to_local(point),
            )
        };
        map.is_walkable_at(point, radius) && !self.area.graph.is_some_and(is_forbidden)
    }
}
