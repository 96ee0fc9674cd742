//! The path request queue, which spends each tick's search budget on the agents that need a path.
//!
//! Searches that have already started go first, and then the agents that have waited longest.

use std::cmp::Reverse;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_core::TickEvents;
use planetwalk_movement::{WalkerMotion, WalkerQuery};

use super::{
    events::NavFailure,
    goals::Active,
    navigator::Navigator,
    state::{NavStatus, NavigatorState, PathRequest},
};
use crate::{
    NavBudget,
    map::{AreaPoint, NavMap},
    search::{PathSearch, PathSection, SearchResult, StuckPoint},
};

/// Each request that is served uses up this much of the search budget, in nodes. That accounts for the work of
/// projecting its start and its goal onto the graph.
const LOCATE_WORK: u32 = 100;

/// A search, and the request that describes how far it has got.
///
/// This is only a cache. If the request in the agent's `NavigatorState` differs, as after a rollback, the search is
/// run again from the agent's request.
pub(crate) struct CachedSearch {
    request: PathRequest,
    search: PathSearch,
}

/// Advances the queued path searches until the budget is spent, and gives each finished path to its agent.
pub(crate) fn process_path_requests(
    mut navigators: Query<(Entity, &WalkerMotion, &mut NavigatorState), (With<Navigator>, Active)>,
    map: Res<NavMap>,
    budget: Res<NavBudget>,
    walkers: WalkerQuery,
    events: Res<TickEvents>,
    mut cache: Local<EntityHashMap<CachedSearch>>,
) {
    let mut queue = Vec::new();
    for (entity, _, mut state) in &mut navigators {
        if let Some(ticks) = state.ticks_awaiting_path.filter(|_| state.crossing.is_none()) {
            state.ticks_awaiting_path = Some(ticks.saturating_add(1));
            let priority = (state.request.is_none(), Reverse(ticks), entity.index_u32());
            queue.push((priority, entity));
        }
    }
    queue.sort_unstable();
    let (mut budget_left, mut paused) = (budget.search.max(1), std::mem::take(&mut *cache));
    for (_, entity) in queue {
        let (Ok((_, motion, state)), Some(body), true) =
            (navigators.get_mut(entity), walkers.body(entity), budget_left > 0)
        else {
            continue;
        };
        let (state, feet) = (state.into_inner(), body.feet());
        let goal = state.target.and_then(|target| map.to_world(target));
        // Wait rather than fail if the agent is in the air, or the ground at either end isn't baked yet.
        let is_unbaked = |point: Vec3| map.areas_at(point).any(|area| area.is_pending);
        let is_falling = !motion.is_grounded() && motion.mode.is_none();
        if state.request.is_none()
            && (is_falling || is_unbaked(feet) || goal.is_some_and(is_unbaked))
        {
            continue;
        }

        let new_request = map.to_area_point(feet).ok_or(NavFailure::OffGraph).and_then(|from| {
            Ok(PathRequest {
                from,
                to: state.target.ok_or(NavFailure::GoalOffGraph)?,
                work_units: 0,
            })
        });
        let outcome = state.request.map_or(new_request, Ok).and_then(|request| {
            let mut search = match paused.remove(&entity) {
                Some(cached) if cached.request == request => cached.search,
                _ => start_search(&map, request, body.radius(), &state.stuck_points)?,
            };
            let result = search.advance(request.work_units.saturating_add(budget_left));
            // Work that is repeated after a rollback isn't charged again, so the replay matches the original.
            budget_left =
                budget_left.saturating_sub(search.work_units.saturating_sub(request.work_units));
            let request = PathRequest { work_units: search.work_units, ..request };
            Ok((CachedSearch { request, search }, result))
        });
        budget_left = budget_left.saturating_sub(LOCATE_WORK);
        // A search keeps the graph set that it started with. If it restarted at each change, it might never finish in
        // a level that changes often.
        let revision =
            outcome.as_ref().map_or(map.graph_set.revision, |(it, _)| it.search.revision());
        let has_ground_changed = std::mem::replace(&mut state.revision, revision) != revision;
        if has_ground_changed || state.target != state.planned_target {
            state.progress.best_remaining = None;
        }
        let position = map.to_area_point(body.position());
        match outcome {
            Ok((cached, SearchResult::Pending)) => {
                state.request = Some(cached.request);
                cache.insert(entity, cached);
            }
            Ok((cached, SearchResult::Found(sections))) => {
                state.set_path(sections, cached.request.to)
            }
            Ok((_, SearchResult::NoPath)) => {
                state.fail(entity, NavFailure::Sealed, position, &events)
            }
            Err(reason) => state.fail(entity, reason, position, &events),
        }
    }
}

/// Projects both ends of `request` onto the graphs, and starts a search if they are connected.
fn start_search(
    map: &NavMap,
    request: PathRequest,
    agent_radius: f32,
    stuck_points: &[AreaPoint],
) -> Result<PathSearch, NavFailure> {
    let locate = |end, failure| {
        let locations = map.to_world(end).map(|point| map.locate(point, agent_radius));
        locations.filter(|locations| !locations.is_empty()).ok_or(failure)
    };
    let starts = locate(request.from, NavFailure::OffGraph)?;
    let goals = locate(request.to, NavFailure::GoalOffGraph)?;
    let (start, goal) =
        map.graph_set.first_connected_pair(&starts, &goals).ok_or(NavFailure::Sealed)?;
    let stuck_points = stuck_points
        .iter()
        .filter_map(|it| Some(StuckPoint { graph: map.area(it.area)?.graph?, point: it.point }));
    Ok(PathSearch::new(map.graph_set.clone(), start, goal, stuck_points.collect()))
}

impl NavigatorState {
    /// Starts to follow a newly found path to `target`.
    fn set_path(&mut self, sections: Vec<PathSection>, target: AreaPoint) {
        let length = sections[0].points[0].remaining;
        // Keep the distance that the agent has covered since stuck detection last recorded progress (the checkpoint).
        // Otherwise an agent that often gets a new path would seem stuck.
        let advanced = (self.progress.checkpoint - self.progress.remaining).max(0.0);
        (self.progress.checkpoint, self.progress.remaining) = (length + advanced, length);
        (self.status, self.remaining) = (NavStatus::Moving, length);
        (self.sections, self.next_waypoint, self.planned_target) = (sections, 1, Some(target));
        (self.ticks_awaiting_path, self.request) = (None, None);
    }
}
