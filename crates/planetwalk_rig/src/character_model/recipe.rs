//! What a `CharacterModel` asks for. Models with equal recipes share their preparation.

use bevy::asset::AssetPath;

use crate::{ClipRole, ModelFacing};

/// The settings that a model is spawned from.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Recipe {
    /// The character's file, and then those that only give clips.
    pub paths: Vec<AssetPath<'static>>,
    /// The roles that are not guessed. `None` leaves one empty.
    pub clips: Vec<(ClipRole, Option<NamedClip>)>,
    pub paces: Vec<(ClipRole, f32)>,
    pub faces: ModelFacing,
    pub feet: Vec<String>,
    pub spine: Option<String>,
    pub head: Option<String>,
}

/// A clip that the game has chosen for a role.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct NamedClip {
    pub name: String,
    pub is_looped: bool,
}
