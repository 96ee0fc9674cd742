//! What a rig's legs remember from frame to frame.

use bevy::prelude::*;
use planetwalk_collision::TriangleCache;
use smallvec::SmallVec;

use super::{anatomy::Anatomy, cues::Cues, track::Track};

#[derive(Component, Default)]
#[require(Cues)]
pub(crate) struct Legs {
    pub anatomy: Option<Anatomy>,
    /// The names that it was found from.
    pub names: Vec<String>,
    /// Counts how often it was found or lost.
    pub revision: u32,
    pub(super) memory: Option<Memory>,
    /// The bones to pose in this frame.
    pub(super) shown: Vec<(Entity, Transform)>,
    pub(super) patch: TriangleCache,
}

pub(super) struct Memory {
    pub tracks: SmallVec<[Track; 4]>,
    /// The level frame in the world, as it was drawn.
    pub level: Isometry3d,
    /// The body that the owner moves with, and where that was drawn.
    pub ground: Option<(Entity, Isometry3d)>,
    pub field: Option<Entity>,
    pub teleports: u32,
    pub weight: f32,
}
