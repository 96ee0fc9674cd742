//! One navigator's data for one tick of steering, and the checks that the steering behaviours share.

use bevy::prelude::*;
use planetwalk_core::TickEvents;
use planetwalk_movement::{WalkPlan, Walker, WalkerBody, WalkerMotion};

use super::{
    avoidance::{AvoidanceAgent, Crowd},
    events::NavFailure,
    navigator::NavigatorSettings,
    state::NavigatorState,
};
use crate::map::{NavMap, PlacedArea};

/// An agent that has been airborne for more than this many seconds counts as in ballistic flight, where steering
/// would only spoil its trajectory.
pub(super) const MIN_FLIGHT_TIME: f32 = 0.25;
/// An agent steps aside only if the ground is walkable this many radii away in that direction.
const SIDESTEP_DISTANCE: f32 = 1.7;

/// A navigator that has a path, with everything needed to steer it in this tick. Its methods return and take
/// directions in world space.
pub(super) struct Agent<'a> {
    pub entity: Entity,
    pub settings: &'a NavigatorSettings,
    pub walker: &'a Walker,
    pub motion: &'a WalkerMotion,
    /// The walker's plan from the previous tick.
    pub previous_plan: &'a WalkPlan,
    pub body: WalkerBody,
    /// The agent as local avoidance sees it, or `None` for a sensor, which avoids nobody.
    pub in_crowd: Option<AvoidanceAgent>,
    /// Whether the agent touches a wall that belongs to another walker, or to a body that it can push.
    pub is_wall_movable: bool,
    /// The full speed of the agent's current gait, in m/s.
    pub speed: f32,
    /// The area of the path's first section.
    pub area: &'a PlacedArea,
    pub map: &'a NavMap,
    pub crowd: &'a Crowd,
    pub events: &'a TickEvents,
    pub delta_secs: f32,
    pub state: &'a mut NavigatorState,
}

impl Agent<'_> {
    /// Whether the agent has been airborne for a while, and isn't in a movement mode such as climbing.
    pub fn is_ballistic(&self) -> bool {
        self.motion.air_time > MIN_FLIGHT_TIME && self.motion.mode.is_none()
    }

    /// Stops the agent with `NavFailure::Stuck`, and returns a zero vector as the direction to move in.
    pub fn give_up(&mut self) -> Vec3 {
        let position = self.map.to_area_point(self.body.position());
        self.state.fail(self.entity, NavFailure::Stuck, position, self.events);
        Vec3::ZERO
    }

    /// Whether the graph has walkable ground one step away in the unit `direction`.
    pub fn can_step(&self, direction: Vec3) -> bool {
        let step = direction * (SIDESTEP_DISTANCE * self.body.radius());
        let point = self.area.to_local(self.body.feet() + step);
        self.area.graph.is_some_and(|graph| self.map.graph_set.graph(graph).is_walkable_at(point))
    }
}
