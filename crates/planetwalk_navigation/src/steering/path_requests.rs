//! Shares out a tick's searching, to those who have waited longest.

use std::cmp::Reverse;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_movement::{WalkerMotion, WalkerQuery};

use super::{
    events::NavFailure,
    goals::Active,
    navigator::Navigator,
    state::{NavStatus, NavigatorState, Request},
};
use crate::{
    NavBudget,
    atlas::Anchored,
    maps::Maps,
    search::{Found, Search},
};

/// Finding the two ends on the graph is as much work as visiting this many nodes.
const LOCATING_EFFORT: u32 = 100;

/// The searches that are under way, and the requests that they are at. It is only a cache.
type Searches = EntityHashMap<(Request, Search)>;

pub(crate) fn plan_ways(
    mut navigators: Query<(Entity, &WalkerMotion, &mut NavigatorState), (With<Navigator>, Active)>,
    (maps, budget, walkers): (Res<Maps>, Res<NavBudget>, WalkerQuery),
    mut searches: Local<Searches>,
    mut commands: Commands,
) {
    let mut queue = Vec::new();
    for (entity, _, mut state) in &mut navigators {
        if let Some(ticks) = state.wanting.filter(|_| state.crossing.is_none()) {
            state.wanting = Some(ticks.saturating_add(1));
            queue.push((state.request.is_none(), Reverse(ticks), entity.index_u32(), entity));
        }
    }
    queue.sort_unstable();
    let (mut left, mut paused) = (budget.search.max(1), std::mem::take(&mut *searches));
    for (.., entity) in queue {
        let (Ok((_, motion, state)), Some(body), true) =
            (navigators.get_mut(entity), walkers.body(entity), left > 0)
        else {
            continue;
        };
        let (state, feet) = (state.into_inner(), body.feet());
        let goal = state.target.and_then(|target| maps.in_world(target));
        let is_awaited = |point: Vec3| maps.frames_at(point).any(|frame| frame.is_awaited);
        let is_falling = !motion.is_grounded() && motion.mode.is_none();
        if state.request.is_none()
            && (is_falling || is_awaited(feet) || goal.is_some_and(is_awaited))
        {
            continue;
        }

        let ends = maps.anchor(feet).ok_or(NavFailure::OffGraph).and_then(|from| {
            Ok(Request { from, to: state.target.ok_or(NavFailure::GoalOffGraph)?, effort: 0 })
        });
        let outcome = state.request.map_or(ends, Ok).and_then(|request| {
            let known = paused.remove(&entity).filter(|it| it.0 == request);
            let mut search = known.map_or_else(
                || begin(&maps, request, body.radius(), &state.snags),
                |it| Ok(it.1),
            )?;
            let found = search.advance(request.effort.saturating_add(left));
            left = left.saturating_sub(search.effort.saturating_sub(request.effort));
            Ok((Request { effort: search.effort, ..request }, search, found))
        });
        left = left.saturating_sub(LOCATING_EFFORT);
        // A search goes on with the atlas that it began with, or a busy level would never let it end.
        let revision =
            outcome.as_ref().map_or(maps.atlas.revision, |(_, search, _)| search.revision());
        let is_new_ground = std::mem::replace(&mut state.revision, revision) != revision;
        if is_new_ground || state.target != state.planned_for {
            state.effort.record = None;
        }
        let here = maps.anchor(body.position());
        match outcome {
            Ok((request, search, Found::NotYet)) => {
                state.request = Some(request);
                searches.insert(entity, (request, search));
            }
            Ok((request, _, Found::Way(legs))) => {
                let length = legs[0].points[0].left;
                // What it has made of the old way counts on the new one.
                let made = (state.effort.nearest - state.effort.left).max(0.0);
                (state.effort.nearest, state.effort.left) = (length + made, length);
                (state.status, state.remaining, state.planned_for) =
                    (NavStatus::Moving, length, Some(request.to));
                (state.legs, state.next, state.wanting, state.request) = (legs, 1, None, None);
            }
            Ok((.., Found::Nothing)) => state.fail(entity, NavFailure::Sealed, here, &mut commands),
            Err(reason) => state.fail(entity, reason, here, &mut commands),
        }
    }
}

fn begin(
    maps: &Maps,
    request: Request,
    radius: f32,
    snags: &[Anchored],
) -> Result<Search, NavFailure> {
    let places = |end, reason| {
        let places = maps.in_world(end).map(|point| maps.locate(point, radius));
        places.filter(|places| !places.is_empty()).ok_or(reason)
    };
    let (starts, goals) = (
        places(request.from, NavFailure::OffGraph)?,
        places(request.to, NavFailure::GoalOffGraph)?,
    );
    let (from, to) = maps.atlas.first_joined(&starts, &goals).ok_or(NavFailure::Sealed)?;
    let snags = snags.iter().filter_map(|snag| Some((maps.frame(snag.area)?.graph?, snag.point)));
    Ok(Search::new(maps.atlas.clone(), from, to, snags.collect()))
}
