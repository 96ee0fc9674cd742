//! The settings of a character model.

use bevy::{asset::AssetPath, prelude::*};
use planetwalk_movement::Walker;

use super::{
    CharacterModelState,
    recipe::{NamedClip, Recipe},
};
use crate::{ClipRole, ModelFacing};

/// An animated character from a glTF file. Put this component on a walker. It needs the `animation` and `gltf`
/// features.
///
/// The file's scene is spawned as the walker's child, scaled to the walker's height and stood on its feet. Its idle,
/// walk, run, jump, fall, crouch and strafing clips are found by name. It gets [`Locomotion`](crate::Locomotion) and
/// [`LegIk`](crate::LegIk), and the walker gets a [`SpineBone`](crate::SpineBone). One line in the log says what was
/// found.
///
/// The methods override each guess, and a wrong name gets a warning that lists the right ones. Changing the component
/// spawns the model again, unless only its scale or offset changed. Removing it despawns the model.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_rig::*};
/// fn spawn(mut commands: Commands) {
///     commands.spawn((Walker::default(), CharacterModel::new("knight.glb")));
///     let avatar = CharacterModel::new("avatar.glb").clips_from("walk.glb").clips_from("moves.glb");
///     commands.spawn((Walker::default(), avatar.clip(ClipRole::Run, "Sprint_B")));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Walker, Visibility, CharacterModelState)]
#[doc(alias = "avatar", alias = "skinned mesh", alias = "Mixamo", alias = "retargeting")]
pub struct CharacterModel {
    pub(super) recipe: Recipe,
    pub(super) scale: Option<f32>,
    pub(super) offset: Vec3,
}

impl CharacterModel {
    /// Uses the `.glb` or `.gltf` file at this asset path. A label, as in `pack.glb#Scene1`, picks one of its scenes.
    pub fn new(path: impl Into<AssetPath<'static>>) -> Self {
        Self {
            recipe: Recipe { paths: vec![path.into()], ..default() },
            scale: None,
            offset: Vec3::ZERO,
        }
    }

    /// The path of the character's file.
    pub fn path(&self) -> &AssetPath<'static> {
        &self.recipe.paths[0]
    }

    /// Also takes the clips of another file, whose bones have the same names. Their prefixes, axes and proportions may
    /// differ. If the file has one clip whose name says nothing, the clip goes by the file's name.
    pub fn clips_from(mut self, path: impl Into<AssetPath<'static>>) -> Self {
        self.recipe.paths.push(path.into());
        self
    }

    /// Plays the clip with this name in `role`. A clip without a name is called `Animation0`, `Animation1` and so on.
    pub fn clip(self, role: ClipRole, name: impl Into<String>) -> Self {
        self.with_role(role, Some(NamedClip { name: name.into(), is_looped: true }))
    }

    /// As [`clip`](Self::clip), but the clip holds its last pose rather than looping. This suits a roll or a pull-up.
    pub fn clip_once(self, role: ClipRole, name: impl Into<String>) -> Self {
        self.with_role(role, Some(NamedClip { name: name.into(), is_looped: false }))
    }

    /// Plays no clip in `role`, whatever the files have.
    pub fn without_clip(self, role: ClipRole) -> Self {
        self.with_role(role, None)
    }

    fn with_role(mut self, role: ClipRole, clip: Option<NamedClip>) -> Self {
        self.recipe.clips.retain(|(other, _)| *other != role);
        self.recipe.clips.push((role, clip));
        self
    }

    /// Sets the walker's speed in m/s at which the clip in `role` plays at its authored rate.
    pub fn pace(mut self, role: ClipRole, pace: f32) -> Self {
        self.recipe.paces.retain(|(other, _)| *other != role);
        self.recipe.paces.push((role, pace));
        self
    }

    /// Scales the file by this factor, rather than to the walker's height. 1 keeps the size that it has in metres.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Moves the model from where it would stand, in metres along the walker's axes.
    pub fn offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// Says in which direction the character faces in its file.
    pub fn faces(mut self, facing: ModelFacing) -> Self {
        self.recipe.faces = facing;
        self
    }

    /// Names the foot bones.
    pub fn feet(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.recipe.feet = names.into_iter().map(|name| name.as_ref().into()).collect();
        self
    }

    /// Names the bone that leans, and at which the upper body begins.
    pub fn spine(mut self, name: impl Into<String>) -> Self {
        self.recipe.spine = Some(name.into());
        self
    }

    /// Names the bone that a first-person camera leaves out, with all that hangs from it.
    pub fn head(mut self, name: impl Into<String>) -> Self {
        self.recipe.head = Some(name.into());
        self
    }
}
