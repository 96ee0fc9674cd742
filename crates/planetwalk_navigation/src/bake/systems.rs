//! The systems that keep each area's graph up to date, and the blocking [`NavGraph::bake`].

use std::{sync::Arc, task::Poll};

use bevy::{ecs::system::SystemState, prelude::*};
use planetwalk_core::{SettingError, Warnings};

use super::{
    changes::find_changed_regions,
    error::NavBakeError,
    job::BakeJob,
    snapshot::{ColliderPoses, SceneSource},
};
use crate::{NavArea, NavAreaBaked, NavAreaStatus, NavBudget, NavGraph, NavShape};

/// The number of ticks between two checks of an area for changes.
const CHECK_INTERVAL_TICKS: usize = 16;

/// The bake in progress on an area, and what is needed to detect the next change.
#[derive(Component, Default)]
pub(crate) struct BakeState {
    job: Option<BakeJob>,
    collider_poses: ColliderPoses,
    /// The number of ticks since the `NavArea` component last changed.
    ticks: usize,
    /// The shape that a fitted area was given at its latest check.
    fitted_shape: Option<NavShape>,
}

pub(crate) fn insert_bake_state(
    areas: Query<Entity, (With<NavArea>, Without<BakeState>)>,
    mut commands: Commands,
) {
    areas.iter().for_each(|area| _ = commands.entity(area).try_insert(BakeState::default()));
}

/// Checks each area for changes at intervals, and starts a full or partial bake where one is needed.
pub(crate) fn start_bakes(
    mut areas: Query<(Entity, Ref<NavArea>, Option<&NavGraph>, &mut BakeState, &mut NavAreaStatus)>,
    source: SceneSource,
    mut commands: Commands,
) {
    for (entity, area, graph, mut state, mut status) in &mut areas {
        let is_fitted = area.shape == NavShape::Fitted;
        if is_fitted && source.is_waiting(entity) {
            // The level's colliders reach avian in the tick after it has loaded, so check in the one after that.
            (state.ticks, state.fitted_shape) = (CHECK_INTERVAL_TICKS - 2, None);
            status.set_if_neq(NavAreaStatus::Baking(0.0));
            continue;
        }
        state.ticks = if area.is_changed() { 0 } else { state.ticks + 1 };
        let is_baking_or_refused = state.job.is_some() || *status == NavAreaStatus::Refused;
        if state.ticks % CHECK_INTERVAL_TICKS != 0 || is_baking_or_refused && !area.is_changed() {
            continue;
        }
        let scene =
            match source.snapshot(entity, &area, state.fitted_shape, &mut state.collider_poses) {
                Ok(scene) => scene,
                Err(error) => {
                    state.job = None;
                    *status = refuse(entity, &error, &source.warnings, &mut commands);
                    continue;
                }
            };
        state.fitted_shape = is_fitted.then_some(scene.area.shape);
        // A game that writes the same `NavArea` in every tick must not restart the bake each time.
        if state.job.as_ref().is_some_and(|job| job.area == scene.area) {
            continue;
        }
        let check_count = state.ticks / CHECK_INTERVAL_TICKS;
        let previous = graph.and_then(|graph| {
            Some((&graph.0.chunks, find_changed_regions(&graph.0, &scene, check_count)?))
        });
        state.job = match previous {
            None => Some(BakeJob::full(scene)),
            Some((_, changes)) if changes.is_empty() => None,
            Some((chunks, changes)) => Some(BakeJob::partial(scene, chunks.clone(), changes)),
        };
        // Only a later check that finds no change can tell that the ground isn't merely still to come.
        if state.job.is_none()
            && graph.is_some_and(|it| it.node_count() == 0)
            && !source.is_any_loading()
        {
            let cause = match is_fitted {
                true => {
                    "has no ground to stand on among the colliders of its entity and that entity's descendants"
                }
                false => "has no ground to stand on within its shape",
            };
            let outcome = "Check its place and size, its layers, and that there is gravity.";
            source.warnings.once::<NavArea>(entity, SettingError::new("", cause), outcome);
        }
        status.set_if_neq(if state.job.is_some() {
            NavAreaStatus::Baking(0.0)
        } else {
            NavAreaStatus::Ready
        });
    }
}

/// Logs why an area can't be baked, removes its graph, and returns its new status.
fn refuse(
    area: Entity,
    error: &NavBakeError,
    warnings: &Warnings,
    commands: &mut Commands,
) -> NavAreaStatus {
    warnings.once::<NavArea>(area, error.to_setting_error(), "It has no graph.");
    commands.entity(area).try_remove::<NavGraph>();
    NavAreaStatus::Refused
}

/// Divides this frame's budget equally among the bakes in progress, and inserts the graphs that are finished.
pub(crate) fn advance_bakes(
    mut areas: Query<(Entity, &mut BakeState, &mut NavAreaStatus)>,
    budget: Res<NavBudget>,
    warnings: Warnings,
    mut commands: Commands,
) {
    let job_count = areas.iter().filter(|(_, state, _)| state.job.is_some()).count() as u64;
    for (entity, mut state, mut status) in &mut areas {
        let Some(mut job) = state.job.take() else {
            continue;
        };
        *status = match job.advance((u64::from(budget.bake) / job_count).max(1)) {
            Poll::Ready(Err(error)) => refuse(entity, &error, &warnings, &mut commands),
            Poll::Ready(Ok(graph)) => {
                commands.entity(entity).try_insert(NavGraph(Arc::new(graph)));
                commands.trigger(NavAreaBaked { entity, effort: job.work.units() });
                NavAreaStatus::Ready
            }
            Poll::Pending => NavAreaStatus::Baking(state.job.insert(job).work.progress()),
        };
    }
}

pub(crate) fn clean_up_removed_area(removed: On<Remove, NavArea>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(NavGraph, BakeState, NavAreaStatus)>();
}

impl NavGraph {
    /// Bakes the navigation graph of the [`NavArea`] on `entity` in one blocking call, as a server may want to. The
    /// bake uses the colliders as the latest tick left them.
    ///
    /// # Errors
    ///
    /// Fails if the area or the plugin is missing, or if the area is invalid or too large. See [`NavBakeError`].
    pub fn bake(world: &mut World, entity: Entity) -> Result<Self, NavBakeError> {
        let area =
            world.get::<NavArea>(entity).ok_or(NavBakeError::MissingArea { entity })?.clone();
        let mut state = SystemState::<SceneSource>::new(world);
        let source = state.get(world).map_err(|_| NavBakeError::MissingPlugin)?;
        let mut job = BakeJob::full(source.snapshot(entity, &area, None, &mut default())?);
        loop {
            if let Poll::Ready(graph) = job.advance(u64::MAX) {
                return Ok(Self(Arc::new(graph?)));
            }
        }
    }
}
