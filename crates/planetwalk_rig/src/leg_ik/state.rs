//! What leg IK remembers from frame to frame.

use bevy::prelude::*;
use planetwalk_collision::CollisionCache;
use planetwalk_core::relocation::{Relocate, Relocation};
use smallvec::SmallVec;

use super::{
    bone_chains::LegChains, foot_events::FootEvents, foot_placement::RenderedBody,
    foot_tracking::FootTracker, hip_glide::HipGlide,
};
use crate::anatomy::Anatomy;

/// The legs of a model that has `LegIk` or `Locomotion`, and the state of their IK.
#[derive(Component, Default)]
#[require(FootEvents)]
pub(crate) struct LegState {
    /// The bones of the legs. It is `None` until they have been found.
    pub chains: Option<LegChains>,
    pub anatomy: Anatomy,
    /// The foot names that `chains` was searched with.
    pub foot_names: Vec<String>,
    /// Counts how often the legs were found or lost, so that locomotion can tell when to bind its clips again.
    pub revision: u32,
    /// The count of hierarchy edits when `chains` was last known to be intact.
    pub(super) checked_at: u32,
    /// The count of hierarchy edits and of the model's entities when a search last found no legs.
    pub(super) failed_search: Option<(u32, usize)>,
    pub(super) history: Option<IkHistory>,
    /// The local bone transforms that IK has computed in this frame, until they are overlaid.
    pub(super) pending_poses: Vec<(Entity, Transform)>,
    pub(super) collision_cache: CollisionCache,
}

/// The result of one frame's foot placement, which the next frame continues from.
pub(super) struct IkHistory {
    /// One tracker for each leg.
    pub feet: SmallVec<[FootTracker; 4]>,
    /// The rendered world pose of the character's root: upright, and at its feet.
    pub root: Isometry3d,
    /// The body that the character moves with.
    pub ground: Option<RenderedBody>,
    /// The character's dominant gravity field.
    pub field: Option<Entity>,
    /// The character's count of teleports. When the count changes, the feet start afresh.
    pub teleports: u32,
    pub glide: HipGlide,
    /// The smoothed value of `LegIk::weight`.
    pub weight: f32,
}

impl Relocate for LegState {
    fn relocate(&mut self, by: &Relocation) {
        if let Some(history) = &mut self.history {
            history.root.relocate(by);
            history.ground.relocate(by);
            history.feet.iter_mut().for_each(|foot| foot.relocate(by));
        }
    }
}
