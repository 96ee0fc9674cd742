//! Reads each navigator's goal, and decides whether the navigator needs a new path.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::WorldPoses;
use planetwalk_movement::{Limp, Suspended, WalkIntent, WalkerQuery};

use super::{
    events::NavFailure,
    navigator::{Navigator, NavigatorSettings},
    state::{NavGoal, NavStatus, NavigatorState},
};
use crate::map::{AreaPoint, GraphSet, NavMap};

/// A goal must move more than this many metres before the agent finds a new path.
const MIN_GOAL_DRIFT: f32 = 0.25;
/// While the agent is moving, its goal must also move more than this fraction of the remaining distance.
const MIN_GOAL_DRIFT_FRACTION: f32 = 0.1;
/// An agent that has failed tries again once it is more than this many metres from where it failed.
const RETRY_DISTANCE: f32 = 1.0;

/// A query filter for the walkers that are being simulated.
pub(super) type Active = (Without<RigidBodyDisabled>, Without<Suspended>, Without<Limp>);

/// Updates each navigator's target from its goal, and requests a path if the current one no longer serves.
pub(crate) fn update_goals(
    mut navigators: Query<
        (Entity, &Navigator, &NavigatorSettings, &Position, &mut NavigatorState),
        Active,
    >,
    map: Res<NavMap>,
    walkers: WalkerQuery,
    poses: WorldPoses,
    with_transform: Query<(), With<Transform>>,
) {
    for (entity, navigator, settings, position, state) in &mut navigators {
        let state = state.into_inner();
        let is_same_goal = match (std::mem::replace(&mut state.goal, navigator.goal), state.goal) {
            // NaN isn't equal to itself, but such a goal must not count as new in every tick.
            (NavGoal::Point(old), NavGoal::Point(new)) if old.is_nan() && new.is_nan() => true,
            (old, new) => old == new,
        };
        state.contact_distance = 0.0;
        state.target = match navigator.goal {
            NavGoal::None => {
                if state.status != NavStatus::Idle {
                    state.stop(NavStatus::Idle);
                }
                continue;
            }
            // A point is converted to its area's local space only once, so that it moves with the area.
            NavGoal::Point(point) => state
                .target
                .filter(|target| is_same_goal && map.area(target.area).is_some())
                .or_else(|| map.to_area_point(point)),
            NavGoal::Entity(other) => {
                let body = walkers.body(other);
                state.contact_distance =
                    body.zip(walkers.body(entity)).map_or(0.0, |(a, b)| a.radius() + b.radius());
                let point = body.map_or_else(|| poses.get(other).0.translation, |body| body.feet());
                map.to_area_point(point).filter(|_| with_transform.contains(other))
            }
        };

        if state.is_loaded {
            state.revision = map.graph_set.revision;
            state.is_loaded = map.areas.iter().any(|area| area.is_pending);
        }
        let drift = state.goal_drift(&map);
        let has_ground_changed =
            state.revision != map.graph_set.revision && state.is_affected_by(&map.graph_set);
        if !has_ground_changed {
            state.revision = map.graph_set.revision;
        }
        let needs_path = match state.status {
            NavStatus::Idle | NavStatus::Planning => true,
            NavStatus::Moving => {
                has_ground_changed
                    || drift > MIN_GOAL_DRIFT.max(MIN_GOAL_DRIFT_FRACTION * state.remaining)
            }
            NavStatus::Arrived => drift > MIN_GOAL_DRIFT.max(settings.arrival_distance),
            NavStatus::Failed(_) => {
                let failed_at = state.failed_at.and_then(|point| map.to_world(point));
                // An agent that failed outside every area tries again once it is inside one.
                let has_moved = failed_at.map_or(map.to_area_point(position.0).is_some(), |it| {
                    it.distance(position.0) > RETRY_DISTANCE
                });
                has_ground_changed || drift > MIN_GOAL_DRIFT || has_moved
            }
        };
        if needs_path {
            // If the goal has moved only a little, the agent keeps walking its old path during the search. For a
            // different goal, neither the old path nor the old status applies.
            let is_different_goal = !is_same_goal
                && (state.status != NavStatus::Moving || drift > 0.5 * state.remaining);
            if is_different_goal || state.status == NavStatus::Idle {
                state.stop(NavStatus::Planning);
            }
            state.request_path();
        }
    }
}

impl NavigatorState {
    /// Whether the changes in a newer `graph_set` matter to this agent. A lift that comes and goes on the far side of
    /// the planet is no reason to find a new path.
    fn is_affected_by(&self, graph_set: &GraphSet) -> bool {
        let waypoints = self.sections.iter().flat_map(|section| {
            section.points.iter().map(|it| AreaPoint { area: section.area, point: it.ground })
        });
        match self.status {
            NavStatus::Moving => graph_set.has_changed_at(self.revision, waypoints),
            NavStatus::Failed(NavFailure::Stuck) => {
                graph_set.has_changed_at(self.revision, self.failed_at.into_iter())
            }
            _ => true,
        }
    }

    /// How many metres the target has moved since the path was found. `f32::MAX` if the target has changed and its old
    /// or new position is unknown.
    pub(super) fn goal_drift(&self, map: &NavMap) -> f32 {
        if self.target == self.planned_target {
            return 0.0;
        }
        let [current, planned] = [self.target, self.planned_target].map(|it| map.to_world(it?));
        current.zip(planned).map_or(f32::MAX, |(current, planned)| current.distance(planned))
    }
}

/// Makes a newly inserted `Navigator` convert its goal to local space again, even if the goal is equal to the old one.
/// On a planet that has moved, the same point in world space is a different spot on the ground.
pub(crate) fn reset_target_on_insert(
    inserted: On<Insert, Navigator>,
    mut states: Query<&mut NavigatorState>,
) {
    if let Ok(mut state) = states.get_mut(inserted.entity) {
        state.target = None;
    }
}

/// Resets the state when a `Navigator` is removed, and clears any movement that it wrote, so that the walker stops.
pub(crate) fn stop_on_remove(
    removed: On<Remove, Navigator>,
    mut walkers: Query<(&mut NavigatorState, &mut WalkIntent)>,
) {
    if let Ok((mut state, mut intent)) = walkers.get_mut(removed.entity)
        && std::mem::take(&mut *state).is_steering
    {
        intent.movement = Vec2::ZERO;
    }
}
