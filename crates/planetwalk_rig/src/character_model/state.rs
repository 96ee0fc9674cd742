//! What a character model reports to the game, and what it remembers.

use std::sync::Arc;

use bevy::{asset::AssetLoadError, prelude::*};

use super::{prepared::Prepared, recipe::Recipe};

/// How far a [`CharacterModel`](crate::CharacterModel) has got. It is on the walker.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_rig::*};
/// fn stiffen_legs(characters: Query<&CharacterModelState>, mut legs: Query<&mut LegIk>) {
///     for model in characters.iter().filter_map(CharacterModelState::model) {
///         if let Ok(mut legs) = legs.get_mut(model) {
///             legs.foot_turn = 0.5;
///         }
///     }
/// }
/// ```
#[derive(Component, Default)]
pub struct CharacterModelState {
    /// The settings that were last acted on.
    pub(super) recipe: Recipe,
    /// One file for each of the recipe's paths.
    pub(super) files: Vec<Handle<Gltf>>,
    pub(super) model: Option<Entity>,
    pub(super) phase: Phase,
    /// The `SpineBone` that we put on the walker.
    pub(super) spine: Option<Entity>,
}

/// The steps of setting up a model.
#[derive(Default)]
pub(super) enum Phase {
    #[default]
    Loading,
    Spawning,
    /// The scene is there, below this root entity.
    Spawned(Entity),
    /// The model has its components. It is shown once its clips play.
    SetUp {
        character: Arc<Prepared>,
        /// The position and the scale that the model was last given.
        placement: Option<(Vec3, f32)>,
        is_shown: bool,
    },
    Failed(CharacterModelError),
}

impl CharacterModelState {
    /// Whether the model is shown, and its clips play.
    pub fn is_ready(&self) -> bool {
        matches!(self.phase, Phase::SetUp { is_shown: true, .. })
    }

    /// The walker's child that has the scene, and `Locomotion`, `LocomotionState` and `LegIk` once it is ready. It is
    /// `None` while the files load.
    pub fn model(&self) -> Option<Entity> {
        self.model
    }

    /// Why there is no model. This has been logged too.
    pub fn error(&self) -> Option<&CharacterModelError> {
        match &self.phase {
            Phase::Failed(error) => Some(error),
            _ => None,
        }
    }

    /// The names of the clips in all of the character's files. There are none until its scene has been spawned.
    pub fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.character().into_iter().flat_map(|character| character.library.names())
    }

    pub(super) fn character(&self) -> Option<&Prepared> {
        match &self.phase {
            Phase::SetUp { character, .. } => Some(character),
            _ => None,
        }
    }
}

/// Triggered on a walker when its [`CharacterModel`](crate::CharacterModel) is shown, and again after its file is
/// reloaded.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_rig::*};
/// fn arm(ready: On<CharacterModelReady>, children: Query<&Children>, names: Query<&Name>, mut commands: Commands) {
///     let is_hand = |bone: &Entity| names.get(*bone).is_ok_and(|name| name.as_str() == "hand.R");
///     if let Some(hand) = children.iter_descendants(ready.model).find(is_hand) {
///         commands.spawn((Name::new("sword"), Transform::default(), ChildOf(hand)));
///     }
/// }
/// ```
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CharacterModelReady {
    /// The walker.
    pub entity: Entity,
    /// Its child that has the scene.
    pub model: Entity,
}

/// Why a [`CharacterModel`](crate::CharacterModel) shows nothing.
#[derive(thiserror::Error, Clone, Debug)]
#[non_exhaustive]
pub enum CharacterModelError {
    /// The file or one of its parts is missing or damaged, or uses what Bevy can't read.
    #[error("can't be loaded: {0}")]
    Load(Arc<AssetLoadError>),
    /// The asset server refuses the path, because it leads out of the assets folder.
    #[error("is outside the assets folder")]
    RefusedPath,
    /// The file has no scene, or none with the path's label.
    #[error("has no such scene")]
    NoScene,
    /// The app lacks a plugin that models need.
    #[error("needs Bevy's `GltfPlugin`, `AnimationPlugin` and `WorldSerializationPlugin`")]
    MissingPlugins,
}
