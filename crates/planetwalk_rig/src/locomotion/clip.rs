//! What a game says about its clips and its model.

use bevy::prelude::*;
use planetwalk_movement::WalkMode;

/// When a [`Locomotion`](crate::Locomotion) shows a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClipRole {
    /// Standing. Without one, the model stands in its rest pose, with its arms as they hang in its walk.
    Idle,
    /// Moving on the ground.
    Walk,
    /// Moving at nearer this clip's pace than the walk's.
    Run,
    /// Crouching on the spot.
    Crouch,
    /// Moving in a crouch.
    CrouchWalk,
    /// Rising through the air. It is played once.
    Jump,
    /// In the air otherwise.
    Fall,
    /// While this mode has the walker: a move such as `Swim::MODE`, your own, or a `RootMotion`'s.
    Mode(WalkMode),
}

impl ClipRole {
    pub(super) fn is_gait(self) -> bool {
        matches!(self, Self::Walk | Self::Run | Self::CrouchWalk)
    }
}

/// A clip, and how it is played. A plain handle converts to one that loops.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigClip {
    /// The clip.
    pub clip: Handle<AnimationClip>,
    /// The walker's speed in m/s at which it is played as it was made. Without one, that is measured from the
    /// feet of a walk or a run, and other clips keep their own time.
    pub pace: Option<f32>,
    /// Whether it starts again at its end, rather than holding its last pose.
    pub is_looped: bool,
}

impl RigClip {
    /// A clip that is played once.
    pub fn once(clip: Handle<AnimationClip>) -> Self {
        Self { is_looped: false, ..clip.into() }
    }

    /// A loop that is played faster or slower with the walker's speed, and as it was made at `pace` m/s.
    pub fn paced(clip: Handle<AnimationClip>, pace: f32) -> Self {
        Self { pace: Some(pace), ..clip.into() }
    }
}

impl From<Handle<AnimationClip>> for RigClip {
    fn from(clip: Handle<AnimationClip>) -> Self {
        Self { clip, pace: None, is_looped: true }
    }
}

/// Which way a model faces, as it is placed below its walker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum ModelFacing {
    /// The way that its walk goes, to the nearest right angle. The default.
    #[default]
    AsItWalks,
    /// The walker's own front.
    NegZ,
    /// As glTF models do. It is turned round.
    PosZ,
}
