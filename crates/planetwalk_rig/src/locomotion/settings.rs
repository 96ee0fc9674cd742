//! The settings of a rig's clips.

use bevy::prelude::*;
use planetwalk_core::settings::{FRACTION, NON_NEGATIVE, slider};

use super::{ClipRole, LocomotionState, ModelFacing, RigClip};
use crate::legs::Legs;

/// Put on the model below a walker, this plays its clips on the model's `AnimationPlayer`. It needs the
/// `animation` feature.
///
/// It blends them by the walker's motion, times them to its speed over the ground, and has their footfalls drive
/// its `Gait`. It turns the model to face the way it goes, and takes out any travel that a clip has of its own.
/// The model and the clips may still be loading.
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
#[require(Transform, LocomotionState, Legs)]
pub struct Locomotion {
    /// Its clips. Only a walk is needed. Default: none.
    #[reflect(ignore)]
    pub clips: Vec<(ClipRole, RigClip)>,
    /// Which way the model faces. Default: the way that its walk goes.
    pub faces: ModelFacing,
    /// The seconds in which one clip gives way to another. Default: 0.18.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub blend_time: f32,
    /// The smoothing time in seconds with which the model turns to step sideways. Default: 0.12.
    #[reflect(@NON_NEGATIVE, @slider(1.0, "s"))]
    pub turn_time: f32,
    /// The share of that turn that a biped's upper body twists back. Default: 0.6.
    #[reflect(@FRACTION)]
    pub twist: f32,
}

impl Default for Locomotion {
    fn default() -> Self {
        Self { clips: Vec::new(), faces: default(), blend_time: 0.18, turn_time: 0.12, twist: 0.6 }
    }
}

impl Locomotion {
    /// With the three usual clips.
    pub fn new(
        idle: impl Into<RigClip>,
        walk: impl Into<RigClip>,
        run: impl Into<RigClip>,
    ) -> Self {
        Self::walking(walk).with(ClipRole::Idle, idle).with(ClipRole::Run, run)
    }

    /// With a walk alone.
    pub fn walking(walk: impl Into<RigClip>) -> Self {
        Self::default().with(ClipRole::Walk, walk)
    }

    /// Adds a clip, in place of any that has its role.
    pub fn with(mut self, role: ClipRole, clip: impl Into<RigClip>) -> Self {
        self.clips.retain(|(other, _)| *other != role);
        self.clips.push((role, clip.into()));
        self
    }
}
