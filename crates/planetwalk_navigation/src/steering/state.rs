//! A navigator's goal, its status, and everything that it keeps from tick to tick.

use bevy::{ecs::entity::MapEntities, prelude::*};
use planetwalk_core::{
    TickEvents,
    relocation::{Relocate, Relocation},
    settings::{FINITE, out_of_range},
};

use super::events::{NavFailed, NavFailure};
use crate::{NavigationSystems, map::AreaPoint, search::PathSection};

/// The destination of a [`Navigator`](crate::Navigator).
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, MapEntities)]
#[type_path = "planetwalk_navigation::steer::state"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[doc(alias = "destination")]
pub enum NavGoal {
    /// No destination. The navigator stops, and leaves the `WalkIntent` to you.
    #[default]
    None,
    /// A point in world space. From the first tick that reads it, the goal moves with the area that contains it.
    Point(Vec3),
    /// The current position of this entity.
    Entity(#[entities] Entity),
}

/// What a [`Navigator`](crate::Navigator) is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[type_path = "planetwalk_navigation::steer::state"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum NavStatus {
    /// The navigator has no goal.
    #[default]
    Idle,
    /// The navigator is waiting for a bake to finish, for its path search to finish, or to land.
    Planning,
    /// The navigator is following a path.
    Moving,
    /// The navigator has reached its goal.
    Arrived,
    /// The navigator has no path, for this reason.
    Failed(NavFailure),
}

/// The state of a [`Navigator`](crate::Navigator) agent: its status, its path and its progress along that path.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_navigation::steer::state"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavigatorState {
    pub(super) status: NavStatus,
    /// The distance to the goal along the path, in metres.
    pub(super) remaining: f32,
    /// The steering output in world space, with a length of 1 for full speed.
    pub(super) direction: Vec3,
    /// The goal as it was last read from the `Navigator`.
    #[entities]
    pub(super) goal: NavGoal,
    /// The position of the goal in this tick, or `None` if it is in no area.
    #[entities]
    pub(super) target: Option<AreaPoint>,
    /// When following a walker, the sum of both radii: the distance at which the two bodies touch. Otherwise zero.
    pub(super) contact_distance: f32,
    /// The value of `target` for which the current path was found, or the latest failure occurred.
    #[entities]
    pub(super) planned_target: Option<AreaPoint>,
    /// The revision of the graph set for which the current path or failure is known to hold.
    pub(super) revision: u32,
    /// Whether the state comes from a save, whose `revision` means nothing here. The next finished graph is taken to be
    /// the one that it was saved with.
    pub(super) is_loaded: bool,
    /// For how many ticks the agent has waited for a new path, or `None` if it needs none.
    pub(super) ticks_awaiting_path: Option<u32>,
    /// The search in progress, if one has started.
    #[entities]
    pub(super) request: Option<PathRequest>,
    /// The agent's position when it last failed.
    #[entities]
    pub(super) failed_at: Option<AreaPoint>,
    /// The current path. Only the first section is walked, because the agent finds a new path after each link.
    #[entities]
    pub(super) sections: Vec<PathSection>,
    /// The index in the first section of the waypoint that the agent is heading for.
    pub(super) next_waypoint: usize,
    /// Set while the agent crosses the off-mesh link at the end of the first section.
    pub(super) crossing: Option<LinkCrossing>,
    pub(super) progress: Progress,
    /// The points where the agent was stuck on this trip, latest first. New paths avoid them if they can.
    #[entities]
    pub(super) stuck_points: Vec<AreaPoint>,
    /// Whether the navigator wrote a movement into the `WalkIntent` in the latest tick.
    pub(super) is_steering: bool,
}

/// A path search that has started. This is enough to repeat the search up to the same node after a rollback.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PathRequest {
    #[entities]
    pub from: AreaPoint,
    #[entities]
    pub to: AreaPoint,
    /// The work that the search has done so far, in nodes.
    pub work_units: u32,
}

/// The state of an agent that is crossing an off-mesh link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LinkCrossing {
    /// The time spent on the link, not counting ballistic flight.
    pub seconds: f32,
    pub has_left_ground: bool,
}

/// The measurements with which an agent detects that it is stuck or held up by a crowd.
///
/// A checkpoint is the latest moment at which the agent had got noticeably further along its path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Progress {
    /// The remaining length of the path, in metres.
    pub remaining: f32,
    /// The remaining length of the path at the checkpoint, in metres.
    pub checkpoint: f32,
    /// How many metres the agent has tried to walk since the checkpoint or its latest setback.
    pub attempted_distance: f32,
    /// For how many seconds the agent has tried to walk since the checkpoint or its latest setback.
    pub attempted_time: f32,
    /// The shortest remaining length of any path to this goal so far, in metres.
    pub best_remaining: Option<f32>,
    /// How often the agent has needed a new path, for being stuck or off its path, since `best_remaining` improved.
    pub setbacks: f32,
    /// For how many seconds other walkers have been in the way since the checkpoint.
    pub crowded_time: f32,
    /// For how many more seconds the agent backs away from another that has priority.
    pub yield_timer: f32,
    /// The direction in which the agent is following a wall: −1 or 1, or 0 if it isn't following one.
    pub wall_side: f32,
}

impl NavigatorState {
    /// What the navigator is doing, as of the latest tick.
    pub fn status(&self) -> NavStatus {
        self.status
    }

    /// The distance to the goal along the path, in metres. `None` unless the navigator is moving or has arrived.
    pub fn remaining(&self) -> Option<f32> {
        matches!(self.status, NavStatus::Moving | NavStatus::Arrived).then_some(self.remaining)
    }

    /// The direction in world space in which the navigator wants to move. Its length is the fraction of full speed,
    /// at most 1.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// The path without the waypoints that the agent has passed.
    pub(crate) fn remaining_sections(&self) -> Vec<PathSection> {
        let mut sections = self.sections.clone();
        if let Some(first) = sections.first_mut() {
            first.points.drain(..self.next_waypoint.min(first.points.len() - 1));
        }
        sections
    }

    /// Joins the queue for a new path. An agent that is already waiting keeps its position in the queue.
    pub(super) fn request_path(&mut self) {
        self.ticks_awaiting_path.get_or_insert(0);
    }

    /// Sets the status, and discards the path, any search in progress and the records of being stuck.
    pub(super) fn stop(&mut self, status: NavStatus) {
        (self.status, self.sections, self.crossing) = (status, Vec::new(), None);
        (self.ticks_awaiting_path, self.request) = (None, None);
        (self.progress, self.stuck_points) = (default(), Vec::new());
    }

    /// Stops with a failure. Queues a [`NavFailed`] event, unless the agent had already failed for the same reason.
    pub(super) fn fail(
        &mut self,
        entity: Entity,
        reason: NavFailure,
        position: Option<AreaPoint>,
        events: &TickEvents,
    ) {
        if self.status != NavStatus::Failed(reason) {
            events.push(NavigationSystems::Steer, NavFailed { entity, reason });
        }
        self.stop(NavStatus::Failed(reason));
        (self.failed_at, self.planned_target) = (position, self.target);
    }
}

impl NavigatorState {
    /// Prepares a state from a save, or returns `None` if its path can't be followed.
    pub(crate) fn loaded(self) -> Option<Self> {
        let is_walkable = self.sections.iter().all(|section| section.points.len() >= 2)
            && self.sections.first().is_none_or(|first| self.next_waypoint < first.points.len())
            && out_of_range(&self.sections, &FINITE).is_none();
        is_walkable.then_some(Self { is_loaded: true, ..self })
    }
}

impl Relocate for NavGoal {
    fn relocate(&mut self, by: &Relocation) {
        if let Self::Point(point) = self {
            *point = by.point(*point);
        }
    }
}

impl Relocate for NavigatorState {
    fn relocate(&mut self, by: &Relocation) {
        self.direction = by.direction(self.direction);
        self.goal.relocate(by);
    }
}
