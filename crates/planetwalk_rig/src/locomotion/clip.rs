//! The types with which a game describes its animation clips and its model.

use std::f32::consts::{FRAC_PI_2, PI};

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
    /// Walking backward. Without this clip or [`RunBack`](Self::RunBack), the walk is played in reverse.
    WalkBack,
    /// Strafing to the left at a walk. Without a clip for that side, the hips turn toward it.
    WalkLeft,
    /// Strafing to the right at a walk.
    WalkRight,
    /// Running backward.
    RunBack,
    /// Strafing to the left at a run.
    RunLeft,
    /// Strafing to the right at a run.
    RunRight,
    /// Crouching without moving.
    Crouch,
    /// Moving while crouched.
    CrouchWalk,
    /// Rising through the air. This clip is played once, from the moment that its feet leave the ground.
    Jump,
    /// In the air and not rising.
    Fall,
    /// While the walker is in this mode: a built-in move such as `Swim::MODE`, your own, or the mode of a `RootMotion`.
    Mode(WalkMode),
}

impl ClipRole {
    /// Whether the clip is a walk cycle, which is timed by the distance walked.
    pub(crate) fn is_gait(self) -> bool {
        self.direction().is_some()
    }

    /// Whether the clip stands still on the ground.
    pub(super) fn is_standing(self) -> bool {
        matches!(self, Self::Idle | Self::Crouch)
    }

    /// The direction in which a walk cycle travels.
    pub(super) fn direction(self) -> Option<GaitDirection> {
        let direction = GaitDirection::ALL.into_iter().find(|it| it.roles().contains(&self));
        direction.or((self == Self::CrouchWalk).then_some(GaitDirection::Forward))
    }
}

/// One of the four directions that a model can have walk and run clips for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum GaitDirection {
    #[default]
    Forward,
    Back,
    Left,
    Right,
}

impl GaitDirection {
    pub const ALL: [Self; 4] = [Self::Forward, Self::Back, Self::Left, Self::Right];

    /// The walk and the run in this direction.
    pub fn roles(self) -> [ClipRole; 2] {
        use ClipRole::*;
        match self {
            Self::Forward => [Walk, Run],
            Self::Back => [WalkBack, RunBack],
            Self::Left => [WalkLeft, RunLeft],
            Self::Right => [WalkRight, RunRight],
        }
    }

    /// The direction in radians to the left of the front.
    pub fn yaw(self) -> f32 {
        match self {
            Self::Forward => 0.0,
            Self::Back => PI,
            Self::Left => FRAC_PI_2,
            Self::Right => -FRAC_PI_2,
        }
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
    /// Detects the direction from the walk clip, and rounds it to a right angle that is near. If that clip doesn't
    /// tell, the model faces along its own +Z, as glTF models do. This is the default.
    #[default]
    AsItWalks,
    /// The model faces −Z, which is the walker's own front.
    NegZ,
    /// The model faces +Z, as glTF models do, and is turned around to match its walker.
    PosZ,
    /// The model faces −X.
    NegX,
    /// The model faces +X.
    PosX,
}
