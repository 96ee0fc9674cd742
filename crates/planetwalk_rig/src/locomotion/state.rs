//! What locomotion blending reports to the game, and what it remembers.

use std::sync::Arc;

use bevy::prelude::*;
use planetwalk_movement::{RootMotion, WalkMode};

use super::{
    ClipRole, ModelFacing, RigClip,
    action::PlayingAction,
    bake::{BakedClip, BakedClips},
    blend_state::BlendState,
    graph::ModelGraph,
};
use crate::skeleton::Skeleton;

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
    pub(super) graph: Option<ModelGraph>,
    /// The actions that are showing, oldest first.
    pub(super) actions: Vec<PlayingAction>,
    /// The model as it was before it was animated.
    pub(super) skeleton: Skeleton,
}

/// A set of clips that is bound to one skeleton.
pub(super) struct ClipBinding {
    /// When these inputs change, the clips are bound again.
    pub source: BindingSource,
    pub walker: Entity,
    pub baked: Arc<BakedClips>,
    /// The lowest bones of a biped's upper body. It is empty for other models.
    pub upper_body: Vec<Entity>,
    pub blend: BlendState,
    /// The blended root motion of the clips in this frame, which is cancelled after animation.
    pub root_motion: Isometry3d,
    /// How far an action or one of the game's own clips has taken over the legs in this frame, from 0 to 1.
    pub leg_override: f32,
}

impl ClipBinding {
    /// The length of the longest leg at the model's current scale, in metres.
    pub fn leg_length(&self) -> f32 {
        self.baked.sampler.leg_length * self.blend.relative_scale
    }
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

    /// The angle in radians by which the model is turned to the left, so that it faces its walker's front.
    #[cfg(feature = "gltf")]
    pub(crate) fn facing(&self) -> f32 {
        self.binding.as_ref().map_or(0.0, |binding| binding.baked.facing)
    }

    /// Whether a clip plays this role.
    #[cfg(feature = "gltf")]
    pub(crate) fn has_clip(&self, role: ClipRole) -> bool {
        self.clip(role).is_some()
    }

    /// The positions of the feet in the idle clip, in metres along the walker's axes.
    #[doc(hidden)]
    pub fn standing_feet(&self) -> impl Iterator<Item = Vec3> {
        self.clip(ClipRole::Idle).into_iter().flat_map(|(binding, _, clip)| {
            clip.stride.feet.iter().map(|foot| foot.centre * binding.blend.relative_scale)
        })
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
        self.clip(ClipRole::Mode(mode)).map(|(binding, _, clip)| {
            RootMotion::new(mode, clip.root_motion.clone().scaled(binding.blend.relative_scale))
        })
    }
}
