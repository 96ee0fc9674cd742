//! Turning in place: the feet of a model that stands and turns stay where they are, and catch up in steps.
//!
//! The feet form two groups that take turns: left and right, or the diagonal pairs of a quadruped. Each group has a
//! *lag*, which is its rotation about the walker's axis from where the idle clip has it.

use std::f32::consts::PI;

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

use super::{bake::stride::Stride, interpolated::Interpolated};
use crate::leg_ik::ClipFoot;

/// A group that lags by more than this many radians is dragged along.
const MAX_LAG: f32 = 0.9;
/// A group steps once it lags by this many radians.
const STEP_LAG: f32 = 0.3;
/// Once the turn is over, a group steps if it lags by this many radians.
const SETTLE_LAG: f32 = 0.1;
/// A turn is over when it is slower than this, in rad/s.
const SETTLE_RATE: f32 = 0.15;
/// A foot lags by at most this distance, in leg lengths. This limits the lag of a long animal.
const MAX_LAG_DISTANCE: f32 = 0.4;
/// How high a foot is lifted, in leg lengths.
const STEP_HEIGHT: f32 = 0.07;

/// The feet of a model that stands.
#[derive(Clone, Copy, Default)]
pub(super) struct TurnSteps {
    /// Each group's lag, in radians to the left.
    lags: [Interpolated; 2],
    /// How far each group is lifted, from 0 to 1.
    lifts: [Interpolated; 2],
    /// The group that is stepping, and its progress from 0 to 1.
    step: Option<(usize, f32)>,
}

/// One tick of a model that stands.
pub(super) struct StandingTick<'a> {
    /// How far the model turned on its ground, in radians to the left.
    pub turn: f32,
    pub seconds: f32,
    pub steps_per_second: f32,
    /// The idle clip's feet.
    pub stride: &'a Stride,
    pub leg_length: f32,
}

impl TurnSteps {
    pub fn advance(&mut self, tick: StandingTick) {
        let radius =
            tick.stride.feet.iter().map(|foot| foot.centre.xz().length()).fold(0.0, f32::max);
        let size = (MAX_LAG_DISTANCE * tick.leg_length / (MAX_LAG * radius)).min(1.0);
        let mut lags =
            self.lags.map(|lag| (lag.current - tick.turn).clamp(-MAX_LAG * size, MAX_LAG * size));
        let mut lifts = [0.0; 2];
        if self.step.is_none() {
            // Of two that lag alike, the foot on the inside of the turn goes first.
            let group = usize::from(if lags[0] == lags[1] {
                lags[0] > 0.0
            } else {
                lags[1].abs() > lags[0].abs()
            });
            let threshold =
                if tick.turn.abs() < SETTLE_RATE * tick.seconds { SETTLE_LAG } else { STEP_LAG };
            self.step = (lags[group].abs() > threshold * size).then_some((group, 0.0));
        }
        if let Some((group, before)) = self.step {
            let after = (before + tick.seconds * tick.steps_per_second).min(1.0);
            lags[group] *=
                (1.0 - smooth_step(after)) / (1.0 - smooth_step(before)).max(f32::EPSILON);
            lifts[group] = ops::sin(PI * after).max(0.0);
            self.step = (after < 1.0).then_some((group, after));
        }
        for group in 0..2 {
            self.lags[group].advance(lags[group]);
            self.lifts[group].advance(lifts[group]);
        }
    }

    /// Moves the foot with this `index` of a standing clip, at `fraction` of the latest tick.
    pub fn apply(
        &self,
        foot: &mut ClipFoot,
        stride: &Stride,
        index: usize,
        leg_length: f32,
        fraction: f32,
    ) {
        let middle =
            stride.feet.iter().map(|foot| foot.hip).sum::<Vec3>() / stride.feet.len() as f32;
        let hip = stride.feet[index].hip - middle;
        let group = usize::from((hip.x > 0.0) != (stride.feet.len() > 2 && hip.z > 0.0));
        let (lag, lift) = (self.lags[group].at(fraction), self.lifts[group].at(fraction));
        foot.shift(Quat::from_rotation_y(lag) * foot.footprint - foot.footprint);
        foot.yaw += lag;
        foot.lift += STEP_HEIGHT * leg_length * lift;
    }
}
