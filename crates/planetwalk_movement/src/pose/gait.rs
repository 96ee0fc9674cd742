//! A walker's step cycle, and its footsteps.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;
use planetwalk_core::settings::{NON_NEGATIVE, slider};

use super::context::PoseContext;
use crate::WalkerMotion;

/// Below this fraction of the walking speed, the feet don't move.
const MIN_STEPPING_FRACTION: f32 = 0.05;
/// A footstep lands this fraction of the walker's radius to the side of the ground contact.
const FOOT_OFFSET: f32 = 0.4;

/// How fast a walker steps.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct GaitSettings {
    /// Steps a second at walking speed, and fewer in proportion below it. Default: 1.8.
    #[reflect(@NON_NEGATIVE, @slider(5.0, "/s"))]
    pub step_rate: f32,
    /// How many times as fast the walker steps at running speed. Default: 2.5.
    #[reflect(@NON_NEGATIVE, @slider(4.0, "×"))]
    pub run_factor: f32,
}

impl Default for GaitSettings {
    fn default() -> Self {
        Self { step_rate: 1.8, run_factor: 2.5 }
    }
}

/// One of two feet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Foot {
    /// The left foot.
    #[default]
    Left,
    /// The right foot.
    Right,
}

/// Where a walker is in its step cycle. One phase drives both the camera's head bob and [`Footstep`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Gait {
    /// The progress through the current step, from 0 to 1. A foot comes down when this wraps around.
    pub phase: f32,
    /// The foot that comes down next.
    pub foot: Foot,
    /// The walker's speed on a scale of 0 at rest and in the air, 1 at walking speed and 2 at running speed.
    pub pace: f32,
    /// The phase that an animation has set with [`Self::drive`].
    driven: Option<f32>,
    /// The stride that [`Self::drive_stride`] has set for the next tick.
    next_stride: Option<f32>,
}

impl Gait {
    /// Lets an animation set the phase. Call this with the phase of the current step whenever the clip has advanced,
    /// and with `None` to give control back. Only the fractional part counts.
    pub fn drive(&mut self, phase: Option<f32>) {
        self.driven =
            phase.filter(|phase| phase.is_finite()).map(|phase| phase.rem_euclid(1.0).fract());
    }

    /// The progress through two steps, from 0 to 2. The left foot comes down at 1, and the right one at 2.
    pub fn stride(&self) -> f32 {
        self.phase + f32::from(self.foot == Foot::Right)
    }

    /// Sets the [stride](Self::stride) for the next tick only. Unlike [`drive`](Self::drive), this says which foot
    /// comes down, and can run backward.
    pub fn drive_stride(&mut self, stride: f32) {
        self.next_stride = stride.is_finite().then(|| stride.rem_euclid(2.0) % 2.0);
    }

    /// Advances the phase by `steps`, unless an animation drives it. Returns the foot that came down.
    fn advance(&mut self, steps: f32) -> Option<Foot> {
        let foot = self.foot;
        if let Some(stride) = self.next_stride.take() {
            self.phase = stride.fract();
            self.foot = if stride < 1.0 { Foot::Left } else { Foot::Right };
            return (self.foot != foot).then_some(foot);
        }
        let phase = match self.driven {
            // The phase has wrapped around only if it fell by more than half a step. A smaller decrease comes from a
            // clip that was blended or rewound.
            Some(driven) => driven + f32::from(driven < self.phase - 0.5),
            None => self.phase + steps,
        };
        self.phase = phase.fract();
        (phase >= 1.0).then(|| {
            self.foot = if foot == Foot::Left { Foot::Right } else { Foot::Left };
            foot
        })
    }

    /// Advances the cycle by one tick. Returns the foot that came down, if one did, and where.
    pub(super) fn update(
        &mut self,
        context: &PoseContext,
        settings: &GaitSettings,
        motion: &WalkerMotion,
    ) -> Option<(Foot, SurfaceHit)> {
        let PoseContext { state, shape, seconds, .. } = *context;
        let speed = motion.velocity.reject_from_normalized(context.up).length();
        self.pace = if motion.is_grounded() && !context.is_gait_silent {
            pace(speed, context)
        } else {
            0.0
        };
        let rate = self.pace.min(1.0) + (self.pace - 1.0).max(0.0) * (settings.run_factor - 1.0);
        let foot = self.advance(rate * settings.step_rate * seconds)?;
        let side = if foot == Foot::Left { -1.0 } else { 1.0 };
        let mut ground = motion.ground.filter(|_| self.pace > 0.0)?;
        let sideways =
            state.body_rotation() * Vec3::X * (side * FOOT_OFFSET * shape.standing.radius);
        ground.point += sideways.reject_from_normalized(ground.normal);
        Some((foot, ground))
    }
}

/// Triggered on a walker when a foot comes down.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Footstep {
    /// The walker.
    pub entity: Entity,
    /// The foot that came down.
    pub foot: Foot,
    /// Where the foot came down, and on which collider. [`WalkSurfaces`](crate::WalkSurfaces) finds its material.
    pub ground: SurfaceHit,
    /// If that collider is a triangle mesh, the index of the triangle under the foot.
    pub triangle: Option<u32>,
}

/// Maps a horizontal `speed` to [`Gait::pace`].
fn pace(speed: f32, context: &PoseContext) -> f32 {
    let walking = speed / context.walk_speed.max(1e-3);
    if walking < MIN_STEPPING_FRACTION {
        0.0
    } else if walking <= 1.0 || context.run_speed <= context.walk_speed {
        walking.min(1.0)
    } else {
        1.0 + f32::inverse_lerp(context.walk_speed, context.run_speed, speed).clamp(0.0, 1.0)
    }
}
