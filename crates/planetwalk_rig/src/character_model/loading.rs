//! Loads a character's files, and spawns and despawns its model.

use bevy::{
    asset::{AssetPath, LoadState},
    ecs::entity_disabling::Disabled,
    prelude::*,
    world_serialization::{WorldInstanceReady, WorldInstanceSpawner},
};
use planetwalk_core::{SettingError, Warnings};

use super::{CharacterModel, CharacterModelError, CharacterModelState, state::Phase};
use crate::{SpineBone, spine::StandingSpine};

/// Starts again for each character whose settings have changed or whose model was despawned, and spawns each whose files
/// have loaded.
pub(super) fn load_models(
    mut walkers: Query<(Entity, Ref<CharacterModel>, &mut CharacterModelState)>,
    models: Query<(), Allow<Disabled>>,
    files: Res<Assets<Gltf>>,
    server: Res<AssetServer>,
    warnings: Warnings,
    mut commands: Commands,
) {
    for (walker, settings, mut state) in &mut walkers {
        let has_lost_model = state.model.is_some_and(|model| !models.contains(model));
        if has_lost_model || settings.is_changed() && settings.recipe != state.recipe {
            remove_model(walker, &state, &mut commands);
            // By its labels alone, a file would be read once for each.
            let load = |path: &AssetPath<'static>| server.load(path.without_label().into_owned());
            let files = settings.recipe.paths.iter().map(load).collect();
            *state = CharacterModelState { recipe: settings.recipe.clone(), files, ..default() };
        }
        if !matches!(state.phase, Phase::Loading) {
            continue;
        }
        let results = state.files.iter().map(|file| loaded(file, &files, &server));
        let Some(results) = results.collect::<Option<Vec<_>>>() else {
            continue;
        };
        for (path, result) in state.recipe.paths.iter().zip(&results).skip(1) {
            if let Err(error) = result {
                let error = SettingError::new(format!("clips_from(\"{path}\")"), error.to_string());
                warnings.once::<CharacterModel>(walker, error, "Its clips are left out.");
            }
        }
        match results[0]
            .clone()
            .and_then(|file| scene_of(file, settings.path()).ok_or(CharacterModelError::NoScene))
        {
            Ok(scene) => {
                let model = (WorldAssetRoot(scene.clone()), Visibility::Hidden, ChildOf(walker));
                (state.model, state.phase) = (Some(commands.spawn(model).id()), Phase::Spawning);
            }
            Err(error) => fail(walker, &settings, &mut state, error, &warnings),
        }
    }
}

/// Returns `None` while the file is loading. A missing texture doesn't hold it up.
fn loaded<'a>(
    handle: &Handle<Gltf>,
    files: &'a Assets<Gltf>,
    server: &AssetServer,
) -> Option<Result<&'a Gltf, CharacterModelError>> {
    match server.load_state(handle) {
        LoadState::Failed(error) => Some(Err(CharacterModelError::Load(error))),
        _ if *handle == Handle::default() => Some(Err(CharacterModelError::RefusedPath)),
        _ => files.get(handle).map(Ok),
    }
}

/// The scene that the label of `path` names, or else the file's default one.
fn scene_of<'a>(file: &'a Gltf, path: &AssetPath) -> Option<&'a Handle<WorldAsset>> {
    let Some(label) = path.label() else {
        return file.default_scene.as_ref().or(file.scenes.first());
    };
    let has_label =
        |scene: &&Handle<WorldAsset>| scene.path().and_then(AssetPath::label) == Some(label);
    file.scenes.iter().find(has_label).or(file.named_scenes.get(label))
}

fn fail(
    walker: Entity,
    settings: &CharacterModel,
    state: &mut CharacterModelState,
    error: CharacterModelError,
    warnings: &Warnings,
) {
    let setting = SettingError::new(format!("new(\"{}\")", settings.path()), error.to_string());
    warnings.once::<CharacterModel>(walker, setting, "The walker has no model.");
    state.phase = Phase::Failed(error);
}

/// Fails each new character. This observer is only in an app that can't load or animate them.
pub(super) fn fail_without_plugins(
    inserted: On<Insert, CharacterModel>,
    mut walkers: Query<(&CharacterModel, &mut CharacterModelState)>,
    warnings: Warnings,
) {
    if let Ok((settings, mut state)) = walkers.get_mut(inserted.entity) {
        fail(inserted.entity, settings, &mut state, CharacterModelError::MissingPlugins, &warnings);
    }
}

/// Notes that a model's scene has been spawned, for the first time or after its file was reloaded.
pub(super) fn note_spawned_scene(
    ready: On<WorldInstanceReady>,
    parents: Query<&ChildOf>,
    mut walkers: Query<&mut CharacterModelState>,
    spawner: Res<WorldInstanceSpawner>,
) {
    let parent_of = |entity: Entity| parents.get(entity).ok().map(ChildOf::parent);
    let mut scene = spawner.iter_instance_entities(ready.instance_id);
    if let Some(mut state) = parent_of(ready.entity).and_then(|walker| walkers.get_mut(walker).ok())
        && state.model == Some(ready.entity)
        && let Some(root) = scene.find(|entity| parent_of(*entity) == Some(ready.entity))
    {
        state.phase = Phase::Spawned(root);
    }
}

/// Despawns the model when its `CharacterModel` is removed.
pub(super) fn despawn_model(
    removed: On<Remove, CharacterModel>,
    mut walkers: Query<&mut CharacterModelState>,
    mut commands: Commands,
) {
    if let Ok(mut state) = walkers.get_mut(removed.entity) {
        remove_model(removed.entity, &std::mem::take(&mut state), &mut commands);
    }
}

fn remove_model(walker: Entity, state: &CharacterModelState, commands: &mut Commands) {
    if let Some(model) = state.model {
        commands.entity(model).try_despawn();
    }
    if let Some(spine) = state.spine {
        commands.entity(walker).queue_silenced(move |mut walker: EntityWorldMut| {
            // The game may have put its own there since.
            if walker.get() == Some(&SpineBone(spine)) {
                walker.remove::<(SpineBone, StandingSpine)>();
            }
        });
    }
}
