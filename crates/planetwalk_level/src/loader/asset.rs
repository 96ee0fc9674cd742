//! A level's file, ready to be spawned.

use std::sync::Arc;

use bevy::{prelude::*, world_serialization::WorldAsset};

use crate::plan::LevelPlan;

#[derive(Asset, TypePath)]
pub(crate) struct LevelFile(pub Arc<LoadedLevel>);

pub(crate) struct LoadedLevel {
    pub plan: LevelPlan,
    pub scenes: Vec<LoadedScene>,
    pub default_scene: usize,
}

/// A copy of its own, since a game that loads the same file as a plain scene replaces Bevy's.
pub(crate) struct LoadedScene {
    pub world: WorldAsset,
    pub root: Entity,
    /// Each node's place in the file and its entity. A parent comes before its children.
    pub nodes: Vec<(usize, Entity)>,
}
