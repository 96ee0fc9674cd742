//! The asset that a level's file is loaded as.

use std::sync::Arc;

use bevy::{prelude::*, world_serialization::WorldAsset};

use crate::physics_description::LevelPlan;

/// A loaded level file. The `Arc` lets the contents be read while the world is changed, and its address identifies one
/// version of the file.
#[derive(Asset, TypePath)]
pub(crate) struct LevelFile(pub Arc<LoadedLevel>);

/// The scenes and the physics plan of one file.
pub(crate) struct LoadedLevel {
    pub plan: LevelPlan,
    pub scenes: Vec<LoadedScene>,
    pub default_scene: usize,
}

/// One scene of a level's file. This is a separate copy, because Bevy's own scene asset is replaced if the game also
/// loads the file as a plain glTF scene.
pub(crate) struct LoadedScene {
    pub world: WorldAsset,
    pub root: Entity,
    /// Each node's index in the file, and its entity in `world`. A parent comes before its children.
    pub nodes: Vec<(usize, Entity)>,
}
