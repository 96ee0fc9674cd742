//! The components and events that a game uses to load a level.

use bevy::{asset::AssetPath, prelude::*};

use crate::{GltfLevelError, properties::Rule};

/// Loads a level from a glTF file, and spawns its scene below this entity with its colliders, rigid bodies, joints,
/// gravity and water.
///
/// The entity's `Transform` positions, rotates and scales the level. If the entity is a rigid body or a descendant of
/// one, the level's static colliders become part of that body. The scene is respawned when the file changes, when a
/// `GltfLevel` with another path or other [rules](Self::rule) is inserted, and when the level is moved into another
/// rigid body.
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
#[doc(alias = "map")]
#[require(Transform, Visibility, GltfLevelStatus)]
pub struct GltfLevel {
    pub(crate) path: AssetPath<'static>,
    pub(crate) rules: Vec<Rule>,
}

impl GltfLevel {
    /// A level that shows the file's default scene, or the scene named by a label such as `#Scene1`.
    pub fn new(path: impl Into<AssetPath<'static>>) -> Self {
        Self { path: path.into(), rules: Vec::new() }
    }

    /// Gives a property to each node whose name matches `pattern`, as if the file had that custom property there.
    ///
    /// The pattern must match the whole name, in any letter case. `*` stands for any characters, and `?` for one. The
    /// properties and their values are those of the manual's page on levels.
    ///
    /// A rule wins over everything in the file, and a later rule over an earlier one. A `collider` of `false` also
    /// removes the colliders of the node's descendants, except where another rule gives them one. A rule that matches no
    /// node, or whose property or value is unknown, gives a [warning](GltfLevelReady::warnings).
    ///
    /// ```
    /// # use planetwalk_level::*;
    /// let level = GltfLevel::new("levels/valley.glb")
    ///     .rule("Waterfall*", "collider", false)
    ///     .rule("Lake", "water", "pool")
    ///     .rule("Barrel.0??", "mass", 40.0);
    /// ```
    #[must_use]
    #[doc(alias = "override")]
    pub fn rule(
        mut self,
        pattern: impl Into<String>,
        property: impl Into<String>,
        value: impl ToString,
    ) -> Self {
        let (pattern, property, value) = (pattern.into(), property.into(), value.to_string());
        self.rules.push(Rule { pattern, property, value });
        self
    }

    /// The asset path that the level was created with.
    pub fn path(&self) -> &AssetPath<'static> {
        &self.path
    }
}

/// The loading state of a [`GltfLevel`]. After a failed reload it is `Failed`, and the old scene is still there.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GltfLevelStatus {
    /// The level's file is being read. Newly spawned walkers are held still until it has loaded.
    #[default]
    Loading,
    /// The level's scene has been spawned.
    Ready,
    /// The level could not be loaded or spawned. [`GltfLevelFailed`] gives the reason.
    Failed,
}

/// Triggered on a [`GltfLevel`] each time that its scene has been spawned.
#[derive(EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GltfLevelReady {
    /// The entity that has the [`GltfLevel`].
    pub entity: Entity,
    /// The level's [`GltfSpawnPoint`]s, sorted by name. Their `GlobalTransform`s are up to date.
    pub spawn_points: Vec<Entity>,
    /// A message for each thing in the file that was misspelt or could not be built, with the name of its node.
    /// There is also one for each rule that does nothing, and one if a walker found no spawn point.
    /// These are logged too.
    pub warnings: Vec<String>,
}

/// Triggered on a [`GltfLevel`] that could not be loaded or spawned. The reason is logged too.
#[derive(EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GltfLevelFailed {
    /// The entity that has the [`GltfLevel`].
    pub entity: Entity,
    /// Why the level failed.
    pub reason: GltfLevelError,
}

/// Marks an object of a level that has the custom property `spawn` or the extension `OMI_spawn_point`: a player start
/// position.
///
/// When the level is ready, a walker that is still at the origin is moved so that its feet are at the first spawn point
/// by name, facing along that point's −Z. Further walkers get the following points. If the level has none, they are put
/// on its nearest ground that has room for them.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[doc(alias = "player start")]
pub struct GltfSpawnPoint;
