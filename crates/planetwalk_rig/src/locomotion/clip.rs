//! The types with which a game describes its animation clips and its model.

use bevy::prelude::*;
use planetwalk_movement::WalkMode;

/// The purpose of an animation clip, which decides when a [`Locomotion`](crate::Locomotion) plays it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClipRole {
    /// Standing still. Without an idle clip, the model stands in its rest pose, with its arms as they hang in its walk.
    Idle,
    /// Moving on the ground.
    Walk,
    /// Moving on the ground at a speed that is nearer to this clip's authored speed than to the walk clip's.
    Run,
    /// Crouching without moving.
    Crouch,
    /// Moving while crouched.
    CrouchWalk,
    /// Rising through the air. This clip is played once.
    Jump,
    /// In the air and not rising.
    Fall,
    /// While the walker is in this mode: a built-in move such as `Swim::MODE`, your own, or the mode of a `RootMotion`.
    Mode(WalkMode),
}

impl ClipRole {
    /// Whether the clip is a walk cycle, which is timed by the distance walked.
    pub(super) fn is_gait(self) -> bool {
        matches!(self, Self::Walk | Self::Run | Self::CrouchWalk)
    }
}

/// An animation clip, and how it is played. A plain handle converts into a clip that loops.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigClip {
    /// The animation asset.
    pub clip: Handle<AnimationClip>,
    /// The walker's speed in m/s at which the clip plays at its authored rate. With `None`, the speed of a walk or a
    /// run is measured from its feet, and any other clip always plays at its authored rate.
    pub pace: Option<f32>,
    /// Whether the clip starts again at its end, rather than holding its last pose.
    pub is_looped: bool,
}

impl RigClip {
    /// Creates a clip that is played once.
    pub fn once(clip: Handle<AnimationClip>) -> Self {
        Self { is_looped: false, ..clip.into() }
    }

    /// Creates a looping clip whose playback rate follows the walker's speed. At `pace` m/s it plays at its authored
    /// rate.
    pub fn paced(clip: Handle<AnimationClip>, pace: f32) -> Self {
        Self { pace: Some(pace), ..clip.into() }
    }
}

impl From<Handle<AnimationClip>> for RigClip {
    fn from(clip: Handle<AnimationClip>) -> Self {
        Self { clip, pace: None, is_looped: true }
    }
}

/// The direction in which a model faces, as it is placed below its walker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[type_path = "planetwalk_rig::locomotion::role"]
#[non_exhaustive]
pub enum ModelFacing {
    /// Detects the direction from the walk clip, rounded to the nearest right angle. If that clip doesn't tell, the
    /// model faces along its own +Z, as glTF models do. This is the default.
    #[default]
    AsItWalks,
    /// The model faces −Z, which is the walker's own front.
    NegZ,
    /// The model faces +Z, as glTF models do, and is turned around to match its walker.
    PosZ,
}
