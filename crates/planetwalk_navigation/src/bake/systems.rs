//! Keeps each area's graph up to date.

use std::sync::Arc;

use bevy::{ecs::system::SystemState, prelude::*};
use planetwalk_core::{SettingError, Warnings};

use super::{
    job::{Job, MOST_NODES, Outcome},
    survey::{Sightings, Surveyor, changes},
};
use crate::{NavArea, NavAreaBaked, NavAreaStatus, NavBudget, NavGraph};

/// An area is looked at for changes after this many ticks.
const SURVEY_TICKS: usize = 16;

#[derive(Component, Default)]
pub(crate) struct Baker {
    job: Option<Job>,
    seen: Sightings,
    /// The ticks since the area was last set.
    ticks: usize,
}

pub(crate) fn hire_bakers(
    areas: Query<Entity, (With<NavArea>, Without<Baker>)>,
    mut commands: Commands,
) {
    areas.iter().for_each(|area| _ = commands.entity(area).try_insert(Baker::default()));
}

pub(crate) fn survey_areas(
    mut areas: Query<(Entity, Ref<NavArea>, Option<&NavGraph>, &mut Baker, &mut NavAreaStatus)>,
    surveyor: Surveyor,
    mut commands: Commands,
) {
    for (entity, area, graph, mut baker, mut status) in &mut areas {
        baker.ticks = if area.is_changed() { 0 } else { baker.ticks + 1 };
        let is_busy = baker.job.is_some() || *status == NavAreaStatus::Refused;
        if baker.ticks % SURVEY_TICKS != 0 || is_busy && !area.is_changed() {
            continue;
        }
        let site = match surveyor.survey(entity, &area, &mut baker.seen) {
            Ok(site) => site,
            Err(cause) => {
                baker.job = None;
                *status = refuse(entity, cause, &surveyor.warnings, &mut commands);
                continue;
            }
        };
        if baker.job.as_ref().is_some_and(|job| *job.area() == site.area) {
            continue;
        }
        let round = baker.ticks / SURVEY_TICKS;
        let old = graph.and_then(|graph| Some((&graph.0.chunks, changes(&graph.0, &site, round)?)));
        baker.job = old.as_ref().is_none_or(|(_, changes)| !changes.is_empty()).then(|| {
            Job::new(Arc::new(site), old.map(|(chunks, changes)| (chunks.clone(), changes)))
        });
        status.set_if_neq(if baker.job.is_some() {
            NavAreaStatus::Baking(0.0)
        } else {
            NavAreaStatus::Ready
        });
    }
}

fn refuse(
    area: Entity,
    cause: String,
    warnings: &Warnings,
    commands: &mut Commands,
) -> NavAreaStatus {
    warnings.once::<NavArea>(area, SettingError::new("shape", cause), "It has no graph.");
    commands.entity(area).try_remove::<NavGraph>();
    NavAreaStatus::Refused
}

fn too_large() -> String {
    format!("holds ground for more than {MOST_NODES} nodes, which is the limit")
}

pub(crate) fn advance_bakes(
    mut areas: Query<(Entity, &mut Baker, &mut NavAreaStatus)>,
    (budget, warnings): (Res<NavBudget>, Warnings),
    mut commands: Commands,
) {
    let jobs = areas.iter().filter(|(_, baker, _)| baker.job.is_some()).count() as u64;
    for (entity, mut baker, mut status) in &mut areas {
        let Some(mut job) = baker.job.take() else {
            continue;
        };
        *status = match job.advance((u64::from(budget.bake) / jobs).max(1)) {
            Outcome::Unfinished => NavAreaStatus::Baking(baker.job.insert(job).progress()),
            Outcome::TooLarge => refuse(entity, too_large(), &warnings, &mut commands),
            Outcome::Finished => {
                let effort = job.effort;
                commands.entity(entity).try_insert(NavGraph(Arc::new(job.finish())));
                commands.trigger(NavAreaBaked { entity, effort });
                NavAreaStatus::Ready
            }
        };
    }
}

pub(crate) fn forget_area(removed: On<Remove, NavArea>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(NavGraph, Baker, NavAreaStatus)>();
}

impl NavGraph {
    /// Bakes the [`NavArea`] on `entity` at once, as a server may want to, from the colliders as the latest tick left
    /// them. The error says why it can't be.
    pub fn bake(world: &mut World, entity: Entity) -> Result<Self, String> {
        let area = world.get::<NavArea>(entity).ok_or("The entity has no `NavArea`")?.clone();
        let mut state = SystemState::<Surveyor>::new(world);
        let surveyor = state.get(world).map_err(|_| "The app has no `NavigationPlugin`")?;
        let explain = |cause| format!("The `NavArea` {cause}");
        let mut job = Job::new(
            Arc::new(surveyor.survey(entity, &area, &mut default()).map_err(explain)?),
            None,
        );
        match job.advance(u64::MAX) {
            Outcome::Finished => Ok(Self(Arc::new(job.finish()))),
            _ => Err(explain(too_large())),
        }
    }
}
