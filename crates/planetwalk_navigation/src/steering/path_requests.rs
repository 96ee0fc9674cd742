//! The path request queue, which spends each tick's search budget on the agents that need a path.
//!
//! Searches that have already started go first, and then the agents that have waited longest. A search for a goal that
//! can't be reached ends at the nearest place that can, which makes a partial path.

use std::cmp::Reverse;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_core::TickEvents;
use planetwalk_movement::{WalkerBody, WalkerMotion, WalkerQuery};
use planetwalk_moves::{Climb, PullUp, WaterSampler};

use super::{
    agent::foothold,
    events::NavFailure,
    goals::{Active, MIN_DRIFT, float_up},
    navigator::Navigator,
    phase::{Pace, Phase, Waiting},
    request::{PathRequest, SearchLimit},
    state::{NavigatorState, Shortfall},
};
use crate::{
    NavBudget,
    map::{Anchors, AreaPoint, NavMap},
    search::{
        FoundPath, PathSearch, Terrain, connected_pair, locate_for, locate_start, nearest_reachable,
    },
};

/// Each request that is served uses up this much of the search budget, in nodes. That accounts for the work of
/// projecting its start and its goal onto the graph.
const LOCATE_WORK: u32 = 100;
/// The work allowed for a search toward a goal that is far from any ground that the agent can reach.
const HOPELESS_WORK: u32 = 4000;
/// After a search that gave up, the next ones may do twice the work that led to its nearest node, and this much more.
const SPARE_WORK: u32 = 500;
/// That limit holds for one second for each so many nodes that the search visited, within the range below.
const WORK_PER_LIMIT_SECOND: f32 = 1000.0;
const LIMIT_SECONDS: [f32; 2] = [1.0, 15.0];
/// An agent in an area without ground waits this many ticks before it fails, which is time for the area to notice a level
/// that has just been spawned.
const EMPTY_AREA_TICKS: u32 = 40;
/// An agent doesn't set off on a partial path whose end is within this many of its radii.
const MIN_PARTIAL_LENGTH: f32 = 2.0;

/// A search, and the request that describes how far it has got.
///
/// This is only a cache. If the request in the agent's `NavigatorState` differs, as after a rollback, the search is
/// run again from the agent's request.
pub(crate) struct CachedSearch {
    request: PathRequest,
    search: PathSearch,
    /// Why the search can't get to the goal, if that was known from the start.
    failure: Option<NavFailure>,
}

/// Advances the queued path searches until the budget is spent, and gives each finished path to its agent.
pub(crate) fn process_path_requests(
    mut navigators: Query<(Entity, &WalkerMotion, &mut NavigatorState), (With<Navigator>, Active)>,
    map: Res<NavMap>,
    budget: Res<NavBudget>,
    walkers: WalkerQuery,
    anchors: Anchors,
    waters: Option<WaterSampler>,
    events: Res<TickEvents>,
    mut cache: Local<EntityHashMap<CachedSearch>>,
) {
    let mut queue = Vec::new();
    for (entity, motion, mut state) in &mut navigators {
        let Some(ticks) = state.ticks_awaiting_path.filter(|_| !state.phase.is_committed()) else {
            continue;
        };
        // No path starts in the air or on a ladder, so wait rather than fail.
        let is_between_places = !motion.is_grounded()
            && motion.mode.is_none_or(|mode| mode == Climb::MODE || mode == PullUp::MODE);
        if state.request.is_some() || !is_between_places {
            state.ticks_awaiting_path = Some(ticks.saturating_add(1));
            queue.push(((state.request.is_none(), Reverse(ticks), entity.index_u32()), entity));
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
        let state = state.into_inner();
        if state.request.is_none() && state.must_wait_for_bake(&map, &body) {
            continue;
        }
        let feet = float_up(
            foothold(&body, motion),
            body.height(),
            waters.as_ref().filter(|_| state.abilities.swims),
        );
        let from = anchors.on_body(&map, feet, motion.ground.map(|ground| ground.body));
        let outcome =
            state.request.take().map_or_else(|| state.new_request(from), Ok).and_then(|request| {
                let mut cached = match paused.remove(&entity) {
                    Some(cached) if cached.request == request => cached,
                    _ => start_search(&map, request)?,
                };
                let done = cached.request.work_units;
                let found = cached.search.advance(done.saturating_add(budget_left));
                // Work that is repeated after a rollback isn't charged again, so the replay matches the original.
                budget_left =
                    budget_left.saturating_sub(cached.search.work_units.saturating_sub(done));
                cached.request.work_units = cached.search.work_units;
                Ok((cached, found))
            });
        budget_left = budget_left.saturating_sub(LOCATE_WORK);
        // A search keeps the graph set that it started with. If it restarted at each change, it might never finish in
        // a level that changes often.
        let graph_set = outcome.as_ref().map_or(&map.graph_set, |(it, _)| &it.search.graph_set);
        (state.revision, state.connections) = (graph_set.revision, graph_set.connections());
        let place = from.and_then(|from| Some(map.area(from.area)?.point_at(body.feet())));
        match outcome {
            Ok((cached, None)) => {
                state.request = Some(cached.request.clone());
                cache.insert(entity, cached);
            }
            Ok((cached, Some(found))) => {
                let shortfall = cached.shortfall(&found, &map);
                state.limit_searches(&cached, &found);
                state.set_shortfall(entity, shortfall, &events);
                state.set_path(found, cached.request.to, place, &map);
            }
            Err(reason) => {
                state.set_shortfall(entity, Some(Shortfall { reason, distance: 0.0 }), &events);
                state.halt(Phase::Waiting(Waiting::new(reason, place)));
                state.planned_target = state.target;
            }
        }
    }
}

/// Projects both ends of `request` onto the graphs, and starts a search to the goal or the nearest place to it.
fn start_search(map: &NavMap, request: PathRequest) -> Result<CachedSearch, NavFailure> {
    let (graph_set, terrains) =
        (&map.graph_set, Terrain::of_map(map, request.abilities, &request.hindrances));
    let starts = locate_start(map, &terrains, &request.abilities, request.from);
    let first = *starts.first().ok_or(NavFailure::OffGraph)?;
    let goal_in = |area| map.to_area(request.to, area).ok_or(NavFailure::GoalOffGraph);
    let goals =
        graph_set.graphs.iter().map(|it| goal_in(it.area)).collect::<Result<Vec<_>, _>>()?;
    let (ends, mut work_units) = (locate_for(map, &terrains, &request.abilities, request.to), 0);
    let (start, end, failure) = match connected_pair(graph_set, &terrains, &starts, &ends) {
        Some((start, end)) => (start, Some(end), None),
        None => {
            let reason =
                if ends.is_empty() { NavFailure::GoalOffGraph } else { NavFailure::Sealed };
            (
                first,
                nearest_reachable(graph_set, &terrains, first, &goals, &mut work_units),
                Some(reason),
            )
        }
    };
    let mut search =
        PathSearch::new(graph_set.clone(), terrains, map.graph_poses(), start, end, goals);
    let max_work = request.max_work.unwrap_or(u32::MAX);
    search.max_work =
        if end.is_some() { max_work } else { max_work.min(work_units + HOPELESS_WORK) };
    search.work_units = work_units;
    Ok(CachedSearch { request, search, failure })
}

impl CachedSearch {
    fn shortfall(&self, found: &FoundPath, map: &NavMap) -> Option<Shortfall> {
        let reason = self.failure.or(found.gave_up_after.map(|_| NavFailure::Sealed))?;
        let gap = found.sections.last().and_then(|last| {
            Some(map.to_area(self.request.to, last.area)?.distance(last.points.last()?.ground))
        });
        Some(Shortfall { reason, distance: gap.unwrap_or(0.0) })
    }
}

impl NavigatorState {
    /// Whether the ground at either end of the trip may be yet to come.
    fn must_wait_for_bake(&self, map: &NavMap, body: &WalkerBody) -> bool {
        let is_early = self.ticks_awaiting_path.is_some_and(|ticks| ticks < EMPTY_AREA_TICKS);
        let goal = self.target.and_then(|target| map.to_world(target));
        goal.into_iter().chain([body.feet()]).any(|point| {
            map.areas_at(point).any(|area| area.graph.is_none())
                || is_early
                    && map.areas_at(point).next().is_none()
                    && map.empty_areas.iter().any(|it| it.contains(point))
        })
    }

    fn new_request(&self, from: Option<AreaPoint>) -> Result<PathRequest, NavFailure> {
        Ok(PathRequest {
            from: from.ok_or(NavFailure::OffGraph)?,
            to: self.target.ok_or(NavFailure::GoalOffGraph)?,
            abilities: self.abilities,
            hindrances: self.trip.hindrances.clone(),
            max_work: self.search_limit.map(|limit| limit.max_work),
            work_units: 0,
        })
    }

    fn limit_searches(&mut self, cached: &CachedSearch, found: &FoundPath) {
        let work = cached.search.work_units;
        self.search_limit = found.gave_up_after.map(|useful| match self.search_limit {
            Some(limit) => {
                SearchLimit { has_applied: limit.has_applied || work >= limit.max_work, ..limit }
            }
            None => SearchLimit {
                max_work: useful.saturating_mul(2).saturating_add(SPARE_WORK),
                seconds_left: (work as f32 / WORK_PER_LIMIT_SECOND)
                    .clamp(LIMIT_SECONDS[0], LIMIT_SECONDS[1]),
                has_applied: false,
            },
        });
    }

    /// Starts to follow a newly found path to `target`, or waits at `place` if it leads no nearer.
    fn set_path(
        &mut self,
        found: FoundPath,
        target: AreaPoint,
        place: Option<AreaPoint>,
        map: &NavMap,
    ) {
        if self.goal_drift(map) > MIN_DRIFT {
            self.trip.best_remaining = None;
        }
        let length = found.sections[0].points[0].remaining;
        self.planned_target = Some(target);
        self.remaining = length + self.shortfall.map_or(0.0, |it| it.distance);
        let phase = match (self.phase, self.shortfall) {
            // An agent that often gets a new path must still notice that it is held up.
            (Phase::Following(pace), _) => Phase::Following(Pace { remaining: None, ..pace }),
            (Phase::Skirting { pace, side }, _) => {
                Phase::Skirting { pace: Pace { remaining: None, ..pace }, side }
            }
            (_, Some(Shortfall { reason, .. }))
                if length < MIN_PARTIAL_LENGTH * self.abilities.radius =>
            {
                return self.halt(Phase::Waiting(Waiting::new(reason, place)));
            }
            _ => Phase::Following(default()),
        };
        self.halt(phase);
        (self.sections, self.next_waypoint) = (found.sections, 1);
    }
}
