//! What locomotion blending reports to the game, and what it remembers.

use std::sync::Arc;

use bevy::prelude::*;
use planetwalk_movement::{RootMotion, WalkMode};

use super::{
    ClipRole, ModelFacing, RigClip,
    baking::{BakedClip, BakedClips},
    blend_state::BlendState,
    rest_pose::RestPose,
};

/// What a [`Locomotion`](crate::Locomotion) has measured in its clips, and which of them it is playing. It is empty
/// until the model and the clips have loaded.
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
    pub(super) binding: Option<ClipBinding>,
    pub(super) rest_pose: RestPose,
}

/// A set of clips that is bound to one skeleton and its `AnimationPlayer`.
pub(super) struct ClipBinding {
    /// When these inputs change, the clips are bound again.
    pub source: BindingSource,
    pub walker: Entity,
    pub player: Entity,
    /// The graph on the player: a copy of `original_graph`, with a node added for each clip.
    pub graph: Handle<AnimationGraph>,
    /// The graph that the game had put on the player, which is restored when the clips stop.
    pub original_graph: Option<Handle<AnimationGraph>>,
    pub baked: Arc<BakedClips>,
    /// The graph node of each baked clip.
    pub nodes: Vec<AnimationNodeIndex>,
    /// The children of a biped's hips that are not legs. It is empty for other models.
    pub upper_body: Vec<Entity>,
    pub blend: BlendState,
    /// The blended root motion of the clips in this frame, which is cancelled after animation.
    pub root_motion: Isometry3d,
}

/// The inputs that a [`ClipBinding`] was made from.
pub(super) struct BindingSource {
    pub clips: Vec<(ClipRole, RigClip)>,
    pub faces: ModelFacing,
    /// The revision of the model's legs, which changes when its skeleton is replaced.
    pub leg_revision: u32,
}

impl LocomotionState {
    /// Returns the binding, and the index and the baked data of the clip with this role.
    fn clip(&self, role: ClipRole) -> Option<(&ClipBinding, usize, &BakedClip)> {
        let binding = self.binding.as_ref()?;
        let index = binding.baked.find(role)?;
        Some((binding, index, &binding.baked.clips[index]))
    }

    /// Whether the model and the clips have loaded, and the clips are playing.
    pub fn is_ready(&self) -> bool {
        self.binding.is_some()
    }

    /// The walker's speed in m/s at which a clip plays at its authored rate.
    pub fn pace(&self, role: ClipRole) -> Option<f32> {
        self.clip(role).and_then(|(binding, _, clip)| {
            Some(clip.authored_speed? * binding.blend.relative_scale)
        })
    }

    /// The blend weight of a clip, from 0 to 1.
    pub fn weight(&self, role: ClipRole) -> f32 {
        self.clip(role)
            .map_or(0.0, |(binding, index, _)| binding.blend.layers[index].weight.current)
    }

    /// Returns the root motion of the clip for `mode`. Insert it on the walker, which then moves as the clip does while
    /// the model plays that clip.
    pub fn root_motion(&self, mode: WalkMode) -> Option<RootMotion> {
        self.clip(ClipRole::Mode(mode))
            .map(|(.., clip)| RootMotion::new(mode, clip.root_motion.clone()))
    }
}
