//! A navigator's goal, its status, and everything that it keeps from tick to tick.

use bevy::{ecs::entity::MapEntities, prelude::*};
use planetwalk_core::{
    TickEvents,
    relocation::{Relocate, Relocation},
    settings::{FINITE, out_of_range},
};

use super::{
    events::{NavArrived, NavFailed, NavFailure},
    phase::{NavStatus, Phase, Waiting},
    request::{PathRequest, SearchLimit},
    trip::Trip,
};
use crate::{
    NavigationSystems,
    map::{Abilities, AreaPoint, NavMap},
    search::PathSection,
};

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

/// The state of a [`Navigator`](crate::Navigator) agent: its status, its path and its progress along that path.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_navigation::steer::state"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavigatorState {
    #[entities]
    pub(super) phase: Phase,
    /// The distance to the goal along the path, in metres.
    pub(super) remaining: f32,
    /// The steering output in world space, with a length of 1 for full speed.
    pub(super) direction: Vec3,
    /// The goal as it was last read from the `Navigator`.
    #[entities]
    pub(super) goal: NavGoal,
    /// The position of the goal in this tick, or `None` if it is nowhere.
    #[entities]
    pub(super) target: Option<AreaPoint>,
    /// When following a walker, the sum of both radii: the distance at which the two bodies touch. Otherwise zero.
    pub(super) contact_distance: f32,
    /// The value of `target` for which the current path was found, or the latest failure occurred.
    #[entities]
    pub(super) planned_target: Option<AreaPoint>,
    /// The revision of the graph set for which the current path or failure is known to hold.
    pub(super) revision: u32,
    /// The same for the graph set's connections.
    pub(super) connections: u32,
    /// The abilities for which the current path was found.
    pub(super) abilities: Abilities,
    /// Whether the state comes from a save, whose `revision` means nothing here. The next finished graph is taken to be
    /// the one that it was saved with.
    pub(super) is_loaded: bool,
    /// For how many ticks the agent has waited for a new path, or `None` if it needs none.
    pub(super) ticks_awaiting_path: Option<u32>,
    /// The search in progress, if one has started.
    #[entities]
    pub(super) request: Option<PathRequest>,
    /// Set after a search that visited much of the map in vain.
    pub(super) search_limit: Option<SearchLimit>,
    /// Set if the latest search found no path all the way to the goal.
    pub(super) shortfall: Option<Shortfall>,
    /// The current path. Only the first section is walked, because the agent finds a new path after each link.
    #[entities]
    pub(super) sections: Vec<PathSection>,
    /// The index in the first section of the waypoint that the agent is heading for.
    pub(super) next_waypoint: usize,
    #[entities]
    pub(super) trip: Trip,
    /// Whether the navigator wrote a movement into the `WalkIntent` in the latest tick.
    pub(super) is_steering: bool,
}

/// Why a path doesn't lead all the way to its goal.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Shortfall {
    pub reason: NavFailure,
    /// The straight distance from the path's end to the goal, in metres.
    pub distance: f32,
}

impl NavigatorState {
    /// What the navigator is doing, as of the latest tick.
    pub fn status(&self) -> NavStatus {
        self.phase.status()
    }

    /// Whether the navigator can't get to its goal, and only goes as near as it can or has done so.
    #[doc(alias("partial path", "PathPartial"))]
    pub fn is_partial(&self) -> bool {
        self.shortfall.is_some()
    }

    /// The distance to the goal along the path, in metres. After a partial path, the rest counts as a straight line.
    /// `None` unless the navigator is moving or has arrived.
    pub fn remaining(&self) -> Option<f32> {
        matches!(self.status(), NavStatus::Moving | NavStatus::Arrived).then_some(self.remaining)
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

    /// The waypoints of all sections that the agent has yet to pass.
    pub(super) fn waypoints_ahead(&self) -> impl Iterator<Item = AreaPoint> {
        let all = self.sections.iter().flat_map(|section| {
            section.points.iter().map(|it| AreaPoint { area: section.area, point: it.ground })
        });
        all.skip(self.next_waypoint)
    }

    /// The start and the end in world space of the link after the first section, if there is one.
    pub(super) fn link_ends(&self, map: &NavMap) -> Option<[Vec3; 2]> {
        let [before, after, ..] = &self.sections[..] else { return None };
        let start = map.area(before.area)?.pose * before.points.last()?.ground;
        Some([start, map.area(after.area)?.pose * after.points.first()?.ground])
    }

    /// Joins the queue for a new path. An agent that is already waiting keeps its position in the queue.
    pub(super) fn request_path(&mut self) {
        self.ticks_awaiting_path.get_or_insert(0);
    }

    /// Enters a phase without a path, and drops any search in progress.
    pub(super) fn halt(&mut self, phase: Phase) {
        (self.phase, self.sections) = (phase, Vec::new());
        (self.ticks_awaiting_path, self.request) = (None, None);
    }

    /// Forgets all that was learned about the goal.
    pub(super) fn end_trip(&mut self) {
        (self.trip, self.shortfall, self.search_limit) = (default(), None, None);
    }

    /// Stops at the end of the path with the agent's `feet` there: at the goal, or as near to it as the path leads.
    pub(super) fn finish(
        &mut self,
        entity: Entity,
        feet: AreaPoint,
        map: &NavMap,
        events: &TickEvents,
    ) {
        if let Some(Shortfall { reason, .. }) = self.shortfall {
            return self.halt(Phase::Waiting(Waiting::new(reason, Some(feet))));
        }
        let goal = self.target.and_then(|target| map.to_area(target, feet.area));
        self.halt(Phase::Arrived { distance: goal.map_or(0.0, |goal| goal.distance(feet.point)) });
        self.end_trip();
        events.push(NavigationSystems::Steer, NavArrived { entity });
    }

    /// Records what a search has found. Queues a [`NavFailed`] event, unless the previous search failed in the same way.
    pub(super) fn set_shortfall(
        &mut self,
        entity: Entity,
        new: Option<Shortfall>,
        events: &TickEvents,
    ) {
        let old = std::mem::replace(&mut self.shortfall, new);
        if let Some(Shortfall { reason, .. }) =
            new.filter(|new| old.is_none_or(|old| old.reason != new.reason))
        {
            events.push(NavigationSystems::Steer, NavFailed { entity, reason });
        }
    }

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
