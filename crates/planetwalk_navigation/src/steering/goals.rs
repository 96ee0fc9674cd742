//! Reads each navigator's goal, and decides whether it needs a new way.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::WorldPoses;
use planetwalk_movement::{Suspended, WalkIntent, WalkerQuery};

use super::{
    events::NavFailure,
    navigator::{Navigator, NavigatorSettings},
    state::{NavGoal, NavStatus, NavigatorState},
};
use crate::{
    atlas::{Anchored, Atlas},
    maps::Maps,
};

/// It plans again when its goal has moved by this many metres, and by this share of the way that is left.
const GOAL_MOVED: (f32, f32) = (0.25, 0.1);
/// Having failed, it tries again once it is this many metres from there.
const MOVED_ON: f32 = 1.0;

pub(super) type Active = (Without<RigidBodyDisabled>, Without<Suspended>);

pub(crate) fn read_goals(
    mut navigators: Query<
        (Entity, &Navigator, &NavigatorSettings, &Position, &mut NavigatorState),
        Active,
    >,
    (maps, walkers): (Res<Maps>, WalkerQuery),
    (poses, placed): (WorldPoses, Query<(), With<Transform>>),
) {
    for (entity, navigator, settings, position, state) in &mut navigators {
        let state = state.into_inner();
        let was = std::mem::replace(&mut state.goal, navigator.goal);
        let is_same = was == navigator.goal
            || matches!((was, navigator.goal), (NavGoal::Point(a), NavGoal::Point(b)) if a.is_nan() && b.is_nan());
        state.bodies = 0.0;
        state.target = match navigator.goal {
            NavGoal::None => {
                if state.status != NavStatus::Idle {
                    state.stop(NavStatus::Idle);
                }
                continue;
            }
            NavGoal::Point(point) => state
                .target
                .filter(|it| is_same && maps.frame(it.area).is_some())
                .or_else(|| maps.anchor(point)),
            NavGoal::Entity(other) => {
                let body = walkers.body(other);
                state.bodies =
                    body.zip(walkers.body(entity)).map_or(0.0, |(a, b)| a.radius() + b.radius());
                let point = body.map_or_else(|| poses.get(other).0.translation, |body| body.feet());
                maps.anchor(point).filter(|_| placed.contains(other))
            }
        };

        let drift = state.drift(&maps);
        let has_new_ground =
            state.revision != maps.atlas.revision && state.is_concerned_by(&maps.atlas);
        if !has_new_ground {
            state.revision = maps.atlas.revision;
        }
        let needs_way = match state.status {
            NavStatus::Idle | NavStatus::Planning => true,
            NavStatus::Moving => {
                has_new_ground || drift > GOAL_MOVED.0.max(GOAL_MOVED.1 * state.remaining)
            }
            NavStatus::Arrived => drift > GOAL_MOVED.0.max(settings.arrival_distance),
            NavStatus::Failed(_) => {
                let failed_at = state.failed_at.and_then(|it| maps.in_world(it));
                let has_moved_on = failed_at.map_or(maps.anchor(position.0).is_some(), |it| {
                    it.distance(position.0) > MOVED_ON
                });
                has_new_ground || drift > GOAL_MOVED.0 || has_moved_on
            }
        };
        if needs_way {
            // Its old way is of use only for a goal that has moved a little. What it said of another holds no more.
            let is_other_goal =
                !is_same && (state.status != NavStatus::Moving || drift > 0.5 * state.remaining);
            if is_other_goal || state.status == NavStatus::Idle {
                state.stop(NavStatus::Planning);
            }
            state.want_a_way();
        }
    }
}

impl NavigatorState {
    /// A lift that comes and goes on the far side of the planet is no reason to plan again.
    fn is_concerned_by(&self, atlas: &Atlas) -> bool {
        let way = self.legs.iter().flat_map(|leg| {
            leg.points.iter().map(|it| Anchored { area: leg.area, point: it.ground })
        });
        match self.status {
            NavStatus::Moving => atlas.has_changed_at(self.revision, way),
            NavStatus::Failed(NavFailure::Stuck) => {
                atlas.has_changed_at(self.revision, self.failed_at.into_iter())
            }
            _ => true,
        }
    }

    /// How far its target is from the one that it planned for.
    pub(super) fn drift(&self, maps: &Maps) -> f32 {
        if self.target == self.planned_for {
            return 0.0;
        }
        let [now, then] = [self.target, self.planned_for].map(|it| maps.in_world(it?));
        now.zip(then).map_or(f32::MAX, |(now, then)| now.distance(then))
    }
}

/// The same point in the world is another place on a planet that has moved on.
pub(crate) fn anchor_anew(inserted: On<Insert, Navigator>, mut states: Query<&mut NavigatorState>) {
    if let Ok(mut state) = states.get_mut(inserted.entity) {
        state.target = None;
    }
}

pub(crate) fn stop_walking(
    removed: On<Remove, Navigator>,
    mut walkers: Query<(&mut NavigatorState, &mut WalkIntent)>,
) {
    if let Ok((mut state, mut intent)) = walkers.get_mut(removed.entity)
        && std::mem::take(&mut *state).is_steering
    {
        intent.movement = Vec2::ZERO;
    }
}
