//! The settings of locomotion blending.

use bevy::prelude::*;
use planetwalk_core::settings::{FRACTION, NON_NEGATIVE, slider};

use super::{ClipRole, LocomotionState, ModelFacing, RigClip};
use crate::leg_ik::LegState;

/// Locomotion blending: plays idle, walk, run and other animation clips on a model's `AnimationPlayer`. Put this
/// component on the model below a walker, or let a `CharacterModel` do that. It needs the `animation` feature.
///
/// The clips are blended by the walker's motion and timed to its ground speed, and their footfalls drive its `Gait`.
/// The model is turned toward its direction of travel, and any root motion in a clip is cancelled. You can insert this
/// component while the model and the clips are still loading. With a [`LegIk`](crate::LegIk) beside it, the stride is
/// also fitted to the speed and the slope.
///
/// The game may play its own clips on the same player. They replace these on each bone that they key.
///
/// A setting out of range is clamped, and one that is not finite gets its default, with one warning.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_rig::*};
/// fn clips(assets: &AssetServer) -> Locomotion {
///     let clip = |number: u8| assets.load::<AnimationClip>(format!("hero.glb#Animation{number}"));
///     Locomotion::new(clip(0), clip(1), clip(2)).with(ClipRole::Fall, clip(3))
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Clone)]
#[require(Transform, LocomotionState, LegState)]
#[doc(alias = "locomotion blending", alias = "blend tree", alias = "blend space")]
#[doc(alias = "animation controller", alias = "distance matching")]
pub struct Locomotion {
    /// The animation clips, each with its role. Only a walk or a run is required. Default: none.
    #[reflect(ignore)]
    pub clips: Vec<(ClipRole, RigClip)>,
    /// The direction in which the model faces. Default: detected from its walk.
    pub faces: ModelFacing,
    /// The duration of a crossfade from one clip to another, in seconds. Default: 0.18.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub blend_time: f32,
    /// The smoothing time in seconds with which the model turns to step sideways. Default: 0.12.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub turn_time: f32,
    /// The fraction of the model's sideways turn by which a biped's upper body twists back. Default: 0.6.
    #[reflect(@FRACTION)]
    pub twist: f32,
}

impl Default for Locomotion {
    fn default() -> Self {
        Self { clips: Vec::new(), faces: default(), blend_time: 0.18, turn_time: 0.12, twist: 0.6 }
    }
}

impl Locomotion {
    /// Creates settings with idle, walk and run clips.
    pub fn new(
        idle: impl Into<RigClip>,
        walk: impl Into<RigClip>,
        run: impl Into<RigClip>,
    ) -> Self {
        Self::walking(walk).with(ClipRole::Idle, idle).with(ClipRole::Run, run)
    }

    /// Creates settings with only a walk clip.
    pub fn walking(walk: impl Into<RigClip>) -> Self {
        Self::default().with(ClipRole::Walk, walk)
    }

    /// Adds a clip, replacing any that has the same role.
    pub fn with(mut self, role: ClipRole, clip: impl Into<RigClip>) -> Self {
        self.clips.retain(|(other, _)| *other != role);
        self.clips.push((role, clip.into()));
        self
    }
}
