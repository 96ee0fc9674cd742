//! Starts each level's load, spawns or respawns its scene, and triggers its events.

use std::sync::{Arc, Weak};

use bevy::{
    asset::{AssetLoadError, AssetPath, LoadState},
    prelude::*,
};
use planetwalk_collision::CollidersPending;

use super::{spawn_points::place_walkers, world_gravity};
use crate::{
    GltfLevel, GltfLevelError, GltfLevelFailed, GltfLevelReady, GltfLevelStatus,
    loader::{LevelFile, LoadedLevel},
    spawn::{SpawnedScene, enclosing_body, spawn, with_poses_from_transforms},
};

/// What has been loaded, spawned and reported for one level so far.
#[derive(Component, Default)]
pub(crate) struct LoadProgress {
    /// The path that `file` was loaded from, which is kept to detect when the level's path changes.
    path: Option<AssetPath<'static>>,
    file: Handle<LevelFile>,
    /// The file contents that were last spawned, or that failed to spawn. A reload allocates new contents, so
    /// comparing pointers detects it.
    attempted_contents: Weak<LoadedLevel>,
    /// The rigid body that the level was inside at the latest attempt to spawn it.
    attempted_body: Option<Entity>,
    /// The latest load error that was reported, so that each is reported only once.
    error: Option<Arc<AssetLoadError>>,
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

/// Starts the load if the level's path is new, and spawns the scene if the file or the enclosing body has changed.
/// Returns the outcome to report, or `None` if nothing has happened.
fn advance(
    world: &mut World,
    level: Entity,
    progress: &mut LoadProgress,
) -> Option<Result<SpawnedScene, GltfLevelError>> {
    let path = &world.get::<GltfLevel>(level)?.path;
    let is_new = progress.path.as_ref() != Some(path);
    if is_new {
        *progress = LoadProgress { path: Some(path.clone()), scene: progress.scene, ..default() };
    }
    let path = progress.path.as_ref()?;
    let Some(server) = world
        .get_resource::<AssetServer>()
        .filter(|_| world.contains_resource::<Assets<LevelFile>>())
    else {
        return is_new.then_some(Err(GltfLevelError::MissingPlugins));
    };
    let server = server.clone();
    if is_new {
        progress.file = server.load(path.without_label().into_owned());
        world.entity_mut(level).insert((GltfLevelStatus::Loading, CollidersPending));
    }
    if let LoadState::Failed(error) = server.load_state(&progress.file)
        && progress.error.as_ref().is_none_or(|reported| !Arc::ptr_eq(reported, &error))
    {
        return Some(Err(GltfLevelError::from_asset_server(progress.error.insert(error))));
    }

    let loaded = world.resource::<Assets<LevelFile>>().get(&progress.file)?.0.clone();
    let (contents, body) = (Arc::downgrade(&loaded), enclosing_body(world, level));
    let is_unchanged =
        progress.attempted_contents.ptr_eq(&contents) && progress.attempted_body == body;
    (progress.attempted_contents, progress.attempted_body) = (contents, body);
    if is_unchanged {
        return None;
    }
    let index = path
        .label()
        .map_or(Some(loaded.default_scene), |it| it.strip_prefix("Scene")?.parse().ok());
    let Some(scene) = index.and_then(|index| loaded.scenes.get(index)) else {
        let label = path.label().unwrap_or("Scene0").to_owned();
        return Some(Err(GltfLevelError::UnknownScene { label, scene_count: loaded.scenes.len() }));
    };
    let spawned =
        with_poses_from_transforms(world, |world| spawn(world, level, &loaded.plan, scene));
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
        Ok(SpawnedScene { spawn_points, warnings, .. }) => {
            warnings.iter().for_each(|warning| warn!("Level {path}: {warning}"));
            world.entity_mut(entity).insert(GltfLevelStatus::Ready);
            _ = world.run_system_cached_with(place_walkers, spawn_points.clone());
            world.trigger(GltfLevelReady { entity, spawn_points, warnings });
        }
        Err(reason) => {
            error!("Level {path} can't be used: {reason}");
            world.entity_mut(entity).insert(GltfLevelStatus::Failed);
            world.trigger(GltfLevelFailed { entity, reason });
        }
    }
    world.flush();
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
