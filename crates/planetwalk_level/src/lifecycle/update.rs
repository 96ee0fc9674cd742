//! Starts each level's load, spawns or respawns its scene, and triggers its events.

use std::sync::{Arc, Weak};

use bevy::prelude::*;
use planetwalk_collision::CollidersPending;

use super::{
    spawn_points::{place_walkers, place_walkers_on_ground, sync_placed_walkers},
    world_gravity,
};
use crate::{
    GltfLevel, GltfLevelError, GltfLevelFailed, GltfLevelReady, GltfLevelStatus,
    loader::{FileRequest, LoadedLevel, PendingPlan},
    spawn::{SpawnedScene, enclosing_body, spawn, with_poses_from_transforms},
};

/// What has been loaded, spawned and reported for one level so far.
#[derive(Component, Default)]
pub(crate) struct LoadProgress {
    /// The path and the rules that `file` was requested for, which are kept to detect when they change.
    requested: Option<GltfLevel>,
    file: Option<FileRequest>,
    /// The latest contents of the file, and their plan. A reload allocates new contents, so comparing pointers detects
    /// it.
    planned: Option<(Weak<LoadedLevel>, PendingPlan)>,
    /// Whether `planned` has been spawned, or has failed to spawn.
    is_attempted: bool,
    /// The rigid body that the level was inside at the latest attempt to spawn it.
    attempted_body: Option<Entity>,
    /// The level's child that holds the spawned scene.
    scene: Option<Entity>,
}

/// Advances every level's loading, and reports those that have become ready or have failed.
pub(crate) fn update_levels(world: &mut World, levels: &mut QueryState<Entity, With<GltfLevel>>) {
    for level in levels.iter(world).collect::<Vec<_>>() {
        // An observer of an earlier level may have despawned this one.
        let Ok(mut entity) = world.get_entity_mut(level) else {
            continue;
        };
        let mut progress =
            std::mem::take(&mut *entity.entry::<LoadProgress>().or_default().into_mut());
        let outcome = advance(world, level, &mut progress);
        if let Some(mut stored) = world.get_mut::<LoadProgress>(level) {
            *stored = progress;
        }
        outcome.into_iter().for_each(|outcome| report_outcome(world, level, outcome));
    }
    if world.contains_resource::<AfterLoading>()
        && !is_loading(world)
        && let Some(AfterLoading(action)) = world.remove_resource()
    {
        action(world);
    }
}

/// Something to do as soon as no level is loading, such as restoring a saved game.
#[derive(Resource)]
pub struct AfterLoading(pub Box<dyn FnOnce(&mut World) + Send + Sync>);

/// Whether any level is loading.
pub fn is_loading(world: &mut World) -> bool {
    let mut levels = world.query_filtered::<&GltfLevelStatus, With<GltfLevel>>();
    levels.iter(world).any(|status| *status == GltfLevelStatus::Loading)
}

/// Starts the load if the level's path or rules are new, and spawns the scene if the file or the enclosing body has
/// changed. Returns the outcome to report, or `None` if nothing has happened.
fn advance(
    world: &mut World,
    level: Entity,
    progress: &mut LoadProgress,
) -> Option<Result<SpawnedScene, GltfLevelError>> {
    let wanted = world.get::<GltfLevel>(level)?;
    if progress.requested.as_ref() != Some(wanted) {
        let request = FileRequest::start(world, &wanted.path);
        *progress =
            LoadProgress { requested: Some(wanted.clone()), scene: progress.scene, ..default() };
        match request {
            Ok(request) => progress.file = Some(request),
            Err(error) => return Some(Err(error)),
        }
        world.entity_mut(level).insert((GltfLevelStatus::Loading, CollidersPending));
    }
    let (GltfLevel { path, rules }, file) =
        progress.requested.as_ref().zip(progress.file.as_mut())?;
    if let Err(error) = file.poll(world) {
        return Some(Err(error));
    }

    let loaded = file.contents(world)?;
    let contents = Arc::downgrade(&loaded);
    if progress.planned.as_ref().is_none_or(|(planned, _)| !planned.ptr_eq(&contents)) {
        (progress.planned, progress.is_attempted) = (Some((contents, loaded.plan(rules))), false);
    }
    let (plan, body) = (progress.planned.as_ref()?.1.get()?, enclosing_body(world, level));
    if progress.is_attempted && progress.attempted_body == body {
        return None;
    }
    (progress.is_attempted, progress.attempted_body) = (true, body);
    let index = path
        .label()
        .map_or(Some(loaded.default_scene), |it| it.strip_prefix("Scene")?.parse().ok());
    let Some(scene) = index.and_then(|index| loaded.scenes.get(index)) else {
        let label = path.label().unwrap_or("Scene0").to_owned();
        return Some(Err(GltfLevelError::UnknownScene { label, scene_count: loaded.scenes.len() }));
    };
    let spawned = plan.as_ref().map_err(Clone::clone).and_then(|plan| {
        with_poses_from_transforms(world, |world| spawn(world, level, plan, scene))
    });
    if let Ok(spawned) = &spawned {
        progress.scene.replace(spawned.top).into_iter().for_each(|old| _ = world.try_despawn(old));
        spawned
            .gravity
            .into_iter()
            .for_each(|it| world_gravity::override_gravity(world, spawned.top, it));
    }
    Some(spawned)
}

/// Logs the outcome, sets the level's status, and triggers [`GltfLevelReady`] or [`GltfLevelFailed`].
fn report_outcome(
    world: &mut World,
    entity: Entity,
    outcome: Result<SpawnedScene, GltfLevelError>,
) {
    let Some(path) = world.get::<GltfLevel>(entity).map(|level| level.path.clone()) else {
        return;
    };
    world.entity_mut(entity).remove::<CollidersPending>();
    match outcome {
        Ok(SpawnedScene { spawn_points, mut warnings, .. }) => {
            world.entity_mut(entity).insert(GltfLevelStatus::Ready);
            _ = world.run_system_cached_with(place_walkers, spawn_points.clone());
            warnings.extend(place_remaining_walkers(world));
            warnings.iter().for_each(|warning| warn!("Level {path}: {warning}"));
            _ = world.run_system_cached(sync_placed_walkers);
            world.trigger(GltfLevelReady { entity, spawn_points, warnings });
        }
        Err(reason) => {
            error!("Level {path} can't be used: {reason}");
            world.entity_mut(entity).insert(GltfLevelStatus::Failed);
            let mut levels = world.query::<(&GltfLevel, &GltfLevelStatus)>();
            let ready = levels.iter(world).find(|(_, status)| **status == GltfLevelStatus::Ready);
            if let Some(other) = ready.map(|(level, _)| level.path.clone())
                && let Some(warning) = place_remaining_walkers(world)
            {
                warn!("Level {other}: {warning}");
            }
            world.trigger(GltfLevelFailed { entity, reason });
        }
    }
    world.flush();
}

/// Puts the walkers that got no spawn point on the ground, unless a level that is still loading may have one. Returns a
/// warning if there were such walkers.
fn place_remaining_walkers(world: &mut World) -> Option<String> {
    // Gravity fields are placed by commands.
    world.flush();
    (!is_loading(world)).then(|| place_walkers_on_ground(world))?
}

/// Despawns a level's scene when its [`GltfLevel`] is removed.
pub(crate) fn clear_removed_level(
    removed: On<Remove, GltfLevel>,
    levels: Query<&LoadProgress>,
    mut commands: Commands,
) {
    if let Some(scene) = levels.get(removed.entity).ok().and_then(|progress| progress.scene) {
        commands.entity(scene).try_despawn();
    }
    commands
        .entity(removed.entity)
        .try_remove::<(LoadProgress, GltfLevelStatus, CollidersPending)>();
}
