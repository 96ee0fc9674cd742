//! Moves one clip's feet to fit a warped stride. `stride_warping` has the overview.

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

use super::{
    bake::{
        direction_of,
        stride::{FootTrack, ToLanding},
    },
    interpolated::Interpolated,
};
use crate::leg_ik::ClipFoot;

/// The stride on a gradient `g` is `1 / (1 + this * g²)` of that on level ground: 0.6 up 25°.
const SLOPE_SHORTENING: f32 = 3.2;
/// No slope shortens the stride to less than this fraction.
const MIN_SLOPE_SCALE: f32 = 0.42;
/// A step straight to the side is shorter than a forward one by this fraction.
const SIDE_SHORTENING: f32 = 0.5;
/// On a gradient of 0.5 or more, footprints move uphill by this fraction of their reach. The lower leg then needn't
/// stretch as far.
const UPHILL_SHIFT: f32 = 0.4;
/// A planted foot may reach this many times as far as in its clip, or `MIN_REACH` leg lengths if that is more.
const MAX_REACH_SCALE: f32 = 1.15;
const MIN_REACH: f32 = 0.36;
/// Beyond its reach, a foot rises and slows down over this fraction of that reach.
const OVERREACH: f32 = 0.2;
/// How high a foot is lifted beyond its reach, in leg lengths.
const OVERREACH_LIFT: f32 = 0.07;
/// For steps straight to the side, each foot moves outward by this fraction of its reach, so that the two don't cross.
const SIDE_SPREAD: f32 = 0.6;

/// How a model's stride is warped.
#[derive(Clone, Copy)]
pub(super) struct StrideWarp {
    /// The length of a step, as a multiple of that in the clips.
    pub scale: Interpolated,
    /// The horizontal direction in which the ground rises, along the walker's axes. Its length is the gradient.
    pub uphill: Interpolated<Vec3>,
}

impl Default for StrideWarp {
    fn default() -> Self {
        Self { scale: Interpolated::steady(1.0), uphill: default() }
    }
}

/// The warp of one clip at one moment, along the model's axes.
pub(super) struct ClipWarp {
    /// The direction in which the clip travels.
    own_direction: Vec3,
    /// The direction in which it is to travel.
    direction: Vec3,
    scale: f32,
    /// The gradient along `direction`.
    gradient: f32,
}

/// The factor by which steps are shortened on this `gradient`, and when they are skewed by an angle with this sine.
pub(super) fn shortening(gradient: f32, skew_sine: f32) -> f32 {
    (1.0 + SLOPE_SHORTENING * gradient * gradient).recip().max(MIN_SLOPE_SCALE)
        * (1.0 - SIDE_SHORTENING * skew_sine * skew_sine)
}

impl StrideWarp {
    /// The warp at `fraction` of the latest tick, for a clip that travels along `travel_yaw` in a model with this `yaw`.
    pub fn at(&self, fraction: f32, travel_yaw: f32, skew: f32, yaw: Quat) -> ClipWarp {
        let (own_direction, direction) =
            (direction_of(travel_yaw), direction_of(travel_yaw + skew));
        let gradient = self.uphill.at(fraction).dot(yaw * direction);
        ClipWarp { own_direction, direction, scale: self.scale.at(fraction), gradient }
    }
}

impl ClipWarp {
    /// Moves a `foot` of this `track`, and returns what its `contact` value becomes.
    pub fn apply(
        &self,
        foot: &mut ClipFoot,
        contact: f32,
        to_landing: ToLanding,
        track: &FootTrack,
        leg_length: f32,
    ) -> f32 {
        let skew_sine = self.own_direction.cross(self.direction).y;
        let max_reach = (MAX_REACH_SCALE * track.reach).max(MIN_REACH * leg_length)
            * shortening(self.gradient, skew_sine);
        let reach = (self.scale * track.reach).min(max_reach);
        let own = (foot.footprint - track.centre).dot(self.own_direction);

        // In the air the foot's path is scaled to its reach. On the ground it has to keep up with the whole stride.
        let swing_scale = if track.reach > 0.0 { reach / track.reach } else { 1.0 };
        let overreach = (self.scale * own.abs() - max_reach) / (OVERREACH * max_reach);
        let beyond = ops::tanh(overreach.max(0.0));
        let planted = (self.scale * own.abs()).min(max_reach) + OVERREACH * max_reach * beyond;
        let swinging = swing_scale * own.abs();
        let along = swinging + (planted - swinging).max(0.0) * (1.0 - foot.swing);
        let overstretch = smooth_step((self.scale / swing_scale - 1.0) / OVERREACH);
        foot.lift += OVERREACH_LIFT * leg_length * beyond * overstretch * (1.0 - foot.swing);

        foot.to_landing =
            self.direction * (swing_scale * to_landing.by_leg + self.scale * to_landing.by_body);

        let uphill = UPHILL_SHIFT * reach * (2.0 * self.gradient).clamp(-1.0, 1.0);
        let spread =
            SIDE_SPREAD * reach * (self.direction.x.abs() - self.own_direction.x.abs()).max(0.0);
        foot.shift(
            self.direction * (along.copysign(own) + uphill) - self.own_direction * own
                + Vec3::X * spread.copysign(track.hip.x),
        );
        if overstretch > 0.0 { contact.min(-OVERREACH * overreach) } else { contact }
    }
}
