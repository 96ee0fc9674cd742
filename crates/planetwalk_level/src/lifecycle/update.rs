//! Loads, spawns and respawns each level.

use std::sync::{Arc, Weak};

use bevy::{
    asset::{AssetLoadError, AssetPath, LoadState},
    prelude::*,
};

use crate::{
    GltfLevel, GltfLevelFailed, GltfLevelReady, GltfLevelStatus,
    file::{LevelFile, LoadedLevel, cause_of},
    spawn::{SpawnedScene, enclosing_body, spawn},
    waiting, world_gravity,
};

#[derive(Component, Default)]
pub(crate) struct Progress {
    path: Option<AssetPath<'static>>,
    file: Handle<LevelFile>,
    /// The contents that were last spawned or refused, and the body that the level was in then.
    tried: (Weak<LoadedLevel>, Option<Entity>),
    /// The latest error that was told.
    error: Option<Arc<AssetLoadError>>,
    scene: Option<Entity>,
}

pub(crate) fn update_levels(world: &mut World, levels: &mut QueryState<Entity, With<GltfLevel>>) {
    for level in levels.iter(world).collect::<Vec<_>>() {
        // An observer of an earlier level may have despawned this one.
        let Ok(mut entity) = world.get_entity_mut(level) else {
            continue;
        };
        let mut progress = std::mem::take(&mut *entity.entry::<Progress>().or_default().into_mut());
        let outcome = advance(world, level, &mut progress);
        if let Some(mut kept) = world.get_mut::<Progress>(level) {
            *kept = progress;
        }
        outcome.into_iter().for_each(|outcome| announce(world, level, outcome));
    }
}

/// Returns what there is to tell, if anything.
fn advance(
    world: &mut World,
    level: Entity,
    progress: &mut Progress,
) -> Option<Result<SpawnedScene, String>> {
    let path = &world.get::<GltfLevel>(level)?.path;
    let is_new = progress.path.as_ref() != Some(path);
    if is_new {
        *progress = Progress { path: Some(path.clone()), scene: progress.scene, ..default() };
    }
    let path = progress.path.as_ref()?;
    let Some(server) = world
        .get_resource::<AssetServer>()
        .filter(|_| world.contains_resource::<Assets<LevelFile>>())
    else {
        return is_new
            .then(|| Err("the app lacks Bevy's `AssetPlugin` or its `GltfPlugin`".into()));
    };
    let server = server.clone();
    if is_new {
        progress.file = server.load(path.without_label().into_owned());
        world.entity_mut(level).insert(GltfLevelStatus::Loading);
    }
    if let LoadState::Failed(error) = server.load_state(&progress.file)
        && progress.error.as_ref().is_none_or(|told| !Arc::ptr_eq(told, &error))
    {
        return Some(Err(cause_of(progress.error.insert(error))));
    }

    let loaded = world.resource::<Assets<LevelFile>>().get(&progress.file)?.0.clone();
    let now = (Arc::downgrade(&loaded), enclosing_body(world, level));
    let before = std::mem::replace(&mut progress.tried, now.clone());
    if before.0.ptr_eq(&now.0) && before.1 == now.1 {
        return None;
    }
    let index = path
        .label()
        .map_or(Some(loaded.default_scene), |it| it.strip_prefix("Scene")?.parse().ok());
    let Some(scene) = index.and_then(|index| loaded.scenes.get(index)) else {
        let (label, count) = (path.label().unwrap_or("Scene0"), loaded.scenes.len());
        return Some(Err(format!("it has {count} scenes, and none is `{label}`")));
    };
    let spawned = spawn(world, level, (&loaded.plan, scene));
    if let Ok(spawned) = &spawned {
        progress.scene.replace(spawned.top).into_iter().for_each(|old| _ = world.try_despawn(old));
        spawned.gravity.into_iter().for_each(|it| world_gravity::take_over(world, spawned.top, it));
    }
    Some(spawned)
}

fn announce(world: &mut World, entity: Entity, outcome: Result<SpawnedScene, String>) {
    let Some(path) = world.get::<GltfLevel>(entity).map(|level| level.path.clone()) else {
        return;
    };
    match outcome {
        Ok(SpawnedScene { spawn_points, warnings, .. }) => {
            warnings.iter().for_each(|warning| warn!("Level {path}: {warning}"));
            world.entity_mut(entity).insert(GltfLevelStatus::Ready);
            _ = world.run_system_cached_with(waiting::place_walkers, spawn_points.clone());
            world.trigger(GltfLevelReady { entity, spawn_points, warnings });
        }
        Err(reason) => {
            let reason = reason.trim_end().to_owned();
            error!("Level {path} can't be used: {reason}");
            world.entity_mut(entity).insert(GltfLevelStatus::Failed);
            world.trigger(GltfLevelFailed { entity, reason });
        }
    }
    world.flush();
}

pub(crate) fn clear_removed_level(
    removed: On<Remove, GltfLevel>,
    levels: Query<&Progress>,
    mut commands: Commands,
) {
    if let Some(scene) = levels.get(removed.entity).ok().and_then(|progress| progress.scene) {
        commands.entity(scene).try_despawn();
    }
    commands.entity(removed.entity).try_remove::<(Progress, GltfLevelStatus)>();
}
