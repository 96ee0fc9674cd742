//! What a rig's clips publish and remember.

use std::sync::Arc;

use bevy::prelude::*;
use planetwalk_movement::{RootMotion, WalkMode};

use super::{
    ClipRole, ModelFacing, RigClip,
    baking::{Baked, BakedClip},
    mix::Mix,
};

/// What a [`Locomotion`](crate::Locomotion) has learnt of its clips, and is showing. It knows nothing until the
/// model and the clips have loaded.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*, planetwalk_rig::*};
/// fn walk_as_the_clip_does(models: Query<(&LocomotionState, &ChildOf)>, mut walkers: Query<&mut Walker>) {
///     for (state, parent) in &models {
///         if let (Some(pace), Ok(mut walker)) = (state.pace(ClipRole::Walk), walkers.get_mut(parent.parent())) {
///             walker.reborrow().map_unchanged(|walker| &mut walker.walk_speed).set_if_neq(pace);
///         }
///     }
/// }
/// ```
#[derive(Component, Default)]
pub struct LocomotionState {
    pub(super) bound: Option<Bound>,
}

/// Clips that are tied to one skeleton.
pub(super) struct Bound {
    /// What it was made from.
    pub source: (Vec<(ClipRole, RigClip)>, ModelFacing, u32),
    pub walker: Entity,
    pub player: Entity,
    /// The player's graph, and the game's own that this is a copy of.
    pub graph: Handle<AnimationGraph>,
    pub games_graph: Option<Handle<AnimationGraph>>,
    pub baked: Arc<Baked>,
    /// One for each baked clip.
    pub nodes: Vec<AnimationNodeIndex>,
    /// What a biped has on its hips beside its legs.
    pub upper_body: Vec<Entity>,
    pub mix: Mix,
    /// The travel of the clips in this frame, to be taken out.
    pub travel: Isometry3d,
}

impl LocomotionState {
    fn clip(&self, role: ClipRole) -> Option<(&Bound, usize, &BakedClip)> {
        let bound = self.bound.as_ref()?;
        let index = bound.baked.find(role)?;
        Some((bound, index, &bound.baked.clips[index]))
    }

    /// Whether it is playing.
    pub fn is_ready(&self) -> bool {
        self.bound.is_some()
    }

    /// The walker's speed in m/s at which a clip is played as it was made.
    pub fn pace(&self, role: ClipRole) -> Option<f32> {
        self.clip(role).and_then(|(bound, _, clip)| Some(clip.pace? * bound.mix.growth))
    }

    /// How much of a clip shows, from 0 to 1.
    pub fn weight(&self, role: ClipRole) -> f32 {
        self.clip(role).map_or(0.0, |(bound, index, _)| bound.mix.layers[index].weight.1)
    }

    /// The travel of the clip for `mode`. Insert it on the walker, which then moves as the clip does and shows it.
    pub fn root_motion(&self, mode: WalkMode) -> Option<RootMotion> {
        self.clip(ClipRole::Mode(mode)).map(|(.., clip)| RootMotion::new(mode, clip.travel.clone()))
    }
}
