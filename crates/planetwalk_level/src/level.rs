//! What a game sees of a level.

use bevy::{asset::AssetPath, prelude::*};

/// Spawns a glTF file's scene below this entity, with its colliders, bodies, joints, gravity and water.
///
/// The entity's `Transform` places, turns and scales the level. If it is a rigid body or is nested in one,
/// the level's ground is part of that body. The scene is spawned anew when the file changes, when a
/// `GltfLevel` with another path is inserted, and when the level is moved into another rigid body.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_level::*};
/// fn load(mut commands: Commands) {
///     commands.spawn(GltfLevel::new("levels/planet.glb")).observe(|failed: On<GltfLevelFailed>| {
///         error!("No planet today: {}", failed.reason);
///     });
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform, Visibility, GltfLevelStatus)]
pub struct GltfLevel {
    pub(crate) path: AssetPath<'static>,
}

impl GltfLevel {
    /// The file's default scene, or the one that a label such as `#Scene1` names.
    pub fn new(path: impl Into<AssetPath<'static>>) -> Self {
        Self { path: path.into() }
    }

    /// The path that it was given.
    pub fn path(&self) -> &AssetPath<'static> {
        &self.path
    }
}

/// How far a [`GltfLevel`] has got. After a failed reload it is `Failed`, and the old scene is still there.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GltfLevelStatus {
    /// Its file is being read. New walkers wait for it.
    #[default]
    Loading,
    /// Its scene is spawned.
    Ready,
    /// Its file could not be used.
    Failed,
}

/// Triggered on a [`GltfLevel`] each time that its scene has been spawned.
#[derive(EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GltfLevelReady {
    /// The level.
    pub entity: Entity,
    /// Its [`GltfSpawnPoint`]s, in the order of their names. Their `GlobalTransform`s are up to date.
    pub spawn_points: Vec<Entity>,
    /// What was misspelt or could not be built, each with its node's name. These are logged too.
    pub warnings: Vec<String>,
}

/// Triggered on a [`GltfLevel`] whose file could not be used. The reason is logged too.
#[derive(EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GltfLevelFailed {
    /// The level.
    pub entity: Entity,
    /// What is wrong with the file.
    pub reason: String,
}

/// On an object of a level that has the property `spawn`. When the level is ready, a walker that is still
/// at the origin is put with its feet at the first of these, facing its −Z.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct GltfSpawnPoint;
