//! Reads each navigator's goal, and decides whether the navigator needs a new path.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::WorldPoses;
use planetwalk_core::PhysicsStep;
use planetwalk_movement::{
    Limp, Suspended, WalkIntent, Walker, WalkerBody, WalkerMotion, WalkerQuery,
};
use planetwalk_moves::{Climb, Mantle, Swim, WaterSampler};

use super::{
    agent::{foothold, is_supported},
    events::NavFailure,
    navigator::{Navigator, NavigatorSettings},
    phase::{Phase, Waiting},
    state::{NavGoal, NavigatorState},
};
use crate::{
    graph::SWIM_DEPTH,
    map::{Abilities, Anchors, AreaPoint, NavMap},
};

/// A goal or a link must move more than this many metres before the agent finds a new path.
pub(super) const MIN_DRIFT: f32 = 0.25;
/// While the agent is moving, it must also move more than this fraction of its distance along the path.
const MIN_DRIFT_FRACTION: f32 = 0.1;
/// An agent that has arrived comes back once it is this many metres further from its goal.
const RETURN_DISTANCE: f32 = 0.5;
/// An agent that is waiting tries again once it is more than this many metres from where it began to.
const RETRY_DISTANCE: f32 = 1.0;
/// A stuck agent rests for this multiple of its patience.
const REST_FACTOR: f32 = 1.5;
/// A stuck agent looks this many times a second whether its way is free.
const LOOKS_PER_SECOND: f32 = 5.0;
/// A goal that is more than this many metres outside every area is nowhere.
const MAX_GOAL_DISTANCE: f32 = 1e6;

/// A query filter for the walkers that are being simulated.
pub(super) type Active = (Without<RigidBodyDisabled>, Without<Suspended>, Without<Limp>);

#[derive(QueryData)]
pub(crate) struct GoalSeeker {
    entity: Entity,
    navigator: &'static Navigator,
    settings: &'static NavigatorSettings,
    walker: &'static Walker,
    motion: &'static WalkerMotion,
    climbs: Has<Climb>,
    swims: Has<Swim>,
    mantles: Has<Mantle>,
}

impl GoalSeekerItem<'_, '_> {
    fn abilities(&self, body: &WalkerBody) -> Abilities {
        // A game that steers by itself gets only a direction, which can't say when to jump or to drop through.
        let steers = self.navigator.steers;
        Abilities {
            radius: body.radius(),
            walk_speed: self.walker.walk_speed,
            jump_height: if steers { self.walker.jump_height } else { 0.0 },
            climbs: self.climbs,
            swims: self.swims,
            mantles: steers && self.mantles,
            drops_through: steers,
            layers: self.settings.layers,
        }
    }
}

/// Raises a point in deep water to where the feet of a swimmer of this `height` float. A swimmer's paths keep to the
/// surface.
pub(super) fn float_up(point: Vec3, height: f32, waters: Option<&WaterSampler>) -> Vec3 {
    let water = waters.and_then(|waters| waters.sample(point));
    water.map_or(point, |water| point + water.up * (water.depth - SWIM_DEPTH * height).max(0.0))
}

/// Updates each navigator's target from its goal, and requests a path if the current one no longer serves.
pub(crate) fn update_goals(
    mut navigators: Query<(GoalSeeker, &mut NavigatorState), Active>,
    map: Res<NavMap>,
    walkers: WalkerQuery,
    poses: WorldPoses,
    anchors: Anchors,
    waters: Option<WaterSampler>,
    with_transform: Query<Option<&WalkerMotion>, With<Transform>>,
    step: Res<PhysicsStep>,
) {
    for (seeker, state) in &mut navigators {
        let (state, goal) = (state.into_inner(), seeker.navigator.goal);
        let is_same_goal = match (std::mem::replace(&mut state.goal, goal), goal) {
            // NaN isn't equal to itself, but such a goal must not count as new in every tick.
            (NavGoal::Point(old), NavGoal::Point(new)) if old.is_nan() && new.is_nan() => true,
            (old, new) => old == new,
        };
        state.contact_distance = 0.0;
        let Some(body) = (goal != NavGoal::None).then(|| walkers.body(seeker.entity)).flatten()
        else {
            if state.phase != Phase::Idle {
                state.halt(Phase::Idle);
                state.end_trip();
            }
            state.target = None;
            continue;
        };
        let anchor = |point: Vec3| {
            let point = float_up(point, body.height(), waters.as_ref().filter(|_| seeker.swims));
            // The agent goes toward a goal outside all areas as far as its own area leads.
            anchors.on_ground(&map, point).or_else(|| {
                let is_somewhere = point.distance(body.feet()) < MAX_GOAL_DISTANCE;
                Some(map.areas_at(body.feet()).last().filter(|_| is_somewhere)?.point_at(point))
            })
        };
        state.target = match goal {
            NavGoal::None => None,
            // A point is converted to its area's local space only once, so that it moves with the area.
            NavGoal::Point(point) => {
                let is_inside = |target: &AreaPoint| {
                    map.area(target.area).is_some_and(|it| it.holds(target.point))
                };
                state
                    .target
                    .filter(|target| is_same_goal && is_inside(target))
                    .or_else(|| anchor(point))
            }
            NavGoal::Entity(other) => {
                let followed = walkers.body(other);
                state.contact_distance = followed.map_or(0.0, |it| it.radius() + body.radius());
                with_transform.get(other).ok().and_then(|motion| {
                    anchor(match followed.zip(motion) {
                        Some((body, motion)) => foothold(&body, motion),
                        None => poses.get(other).0.translation,
                    })
                })
            }
        };

        let abilities = seeker.abilities(&body);
        if state.is_loaded {
            (state.revision, state.connections) =
                (map.graph_set.revision, map.graph_set.connections());
            state.is_loaded = map.areas.iter().any(|area| area.graph.is_none());
            state.abilities = abilities;
        }
        state.trip.forget_old_hindrances(step.seconds);
        // Fall back to a full search now and then, in case the limit has hidden a way.
        let has_limit_expired = state
            .search_limit
            .take_if(|it| it.count_down(step.seconds))
            .is_some_and(|it| it.has_applied);
        if state.phase.is_committed() {
            continue;
        }
        let has_changed = std::mem::replace(&mut state.abilities, abilities) != abilities
            || state.has_ground_changed(&map);
        if has_changed {
            (state.search_limit, state.trip.best_remaining) = (None, None);
        } else {
            (state.revision, state.connections) =
                (map.graph_set.revision, map.graph_set.connections());
        }
        let drift = state.goal_drift(&map);
        let needs_path = match &mut state.phase {
            Phase::Idle | Phase::Planning => true,
            &mut Phase::Arrived { distance } => {
                let goal = state.target.and_then(|target| map.to_world(target));
                let is_displaced = goal.is_some_and(|it| {
                    it.distance(body.feet()) > distance + drift + RETURN_DISTANCE
                });
                drift > MIN_DRIFT.max(seeker.settings.arrival_distance)
                    || is_displaced && is_supported(seeker.motion)
            }
            Phase::Waiting(waiting) => {
                let is_free = waiting.is_way_free(&body, &map, &walkers, step.seconds);
                if is_free {
                    state.trip.hindrances.retain(|it| it.is_link);
                }
                let is_over = waiting.is_over(&body, seeker.settings, &map);
                is_free || is_over || has_changed || has_limit_expired || drift > MIN_DRIFT
            }
            _ => {
                has_changed
                    || drift > MIN_DRIFT.max(MIN_DRIFT_FRACTION * state.remaining)
                    || state.has_link_moved(&map)
            }
        };
        if needs_path {
            // If the goal has moved only a little, the agent keeps walking its old path during the search. For a
            // different goal, neither the old path nor what it has learned applies.
            let is_different_goal = !is_same_goal
                && (matches!(state.phase, Phase::Arrived { .. })
                    || drift > RETRY_DISTANCE.max(0.5 * state.remaining));
            if is_different_goal || state.phase == Phase::Idle {
                state.halt(Phase::Planning);
                state.end_trip();
            }
            state.request_path();
        }
    }
}

impl Waiting {
    /// Advances the wait by one tick, and now and then looks whether the step that was blocked is free.
    fn is_way_free(
        &mut self,
        body: &WalkerBody,
        map: &NavMap,
        walkers: &WalkerQuery,
        delta_secs: f32,
    ) -> bool {
        let looks = |seconds: f32| (seconds * LOOKS_PER_SECOND).floor();
        let is_due = looks(self.seconds + delta_secs) > looks(self.seconds);
        self.seconds += delta_secs;
        let watched =
            self.obstruction.filter(|_| is_due).zip(self.at.and_then(|it| map.area(it.area)));
        watched.is_some_and(|(old, area)| {
            let now = walkers.sweep(body, area.pose.rotation * old.step).obstacle;
            now.is_none_or(|now| now.body != old.body)
        })
    }

    /// Whether the agent has been moved, or was stuck and has rested.
    fn is_over(&self, body: &WalkerBody, settings: &NavigatorSettings, map: &NavMap) -> bool {
        let has_moved = match self.at.and_then(|point| map.to_world(point)) {
            Some(at) => at.distance(body.feet()) > RETRY_DISTANCE,
            // An agent that failed outside every area tries again once it is inside one.
            None => map.areas_at(body.feet()).next().is_some(),
        };
        has_moved
            || self.reason == NavFailure::Stuck && self.seconds > REST_FACTOR * settings.patience
    }
}

impl NavigatorState {
    /// Whether the changes to the map since the last check matter to this agent. A lift that comes and goes on the far
    /// side of the planet is no reason to find a new path.
    fn has_ground_changed(&self, map: &NavMap) -> bool {
        let graph_set = &map.graph_set;
        let are_connections_new = self.connections != graph_set.connections();
        if self.revision == graph_set.revision && !are_connections_new {
            return false;
        } else if self.is_partial() || self.sections.iter().any(|section| section.is_joined) {
            return true;
        }
        let place = match self.phase {
            Phase::Waiting(waiting) => waiting.at,
            _ => None,
        };
        graph_set.has_changed_at(self.revision, |area| {
            self.waypoints_ahead().chain(place).filter(move |it| it.area == area).map(|it| it.point)
        })
    }

    /// Whether one of the game's links on the path has moved, or is closed to the agent now.
    fn has_link_moved(&self, map: &NavMap) -> bool {
        self.sections.windows(2).any(|pair| {
            let (Some(entity), Some(start), Some(end)) =
                (pair[0].link, pair[0].points.last(), pair[1].points.first())
            else {
                return false;
            };
            let tolerance = MIN_DRIFT.max(MIN_DRIFT_FRACTION * (self.remaining - start.remaining));
            !map.graph_set.authored.of_entity(entity).any(|link| {
                let ends = [(link.from, pair[0].area, start), (link.to, pair[1].area, end)];
                self.abilities.can_cross(link, &map.graph_set)
                    && ends.iter().all(|(now, area, planned)| {
                        let now = AreaPoint {
                            area: map.graph_set.graphs[now.graph].area,
                            point: now.at.point,
                        };
                        map.to_area(now, *area)
                            .is_some_and(|it| it.distance(planned.ground) <= tolerance)
                    })
            })
        })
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
