//! The capsule that is moved, and what it can step on.

use bevy::prelude::*;
use planetwalk_collision::{ClosestPoint, ConvexPart};

use crate::capsule::Capsule;

/// The gap kept between the capsule and everything else, in metres.
pub(crate) const SKIN: f32 = 0.004;
/// A hop is at most this share of the radius, so nothing can get through to the capsule's core.
const HOP: f32 = 0.5;
/// Slack on the slope limit, in radians.
const SLOPE_SLACK: f32 = 0.002;
/// No step, up or down, is more than this share of the height. A higher one could lead through a
/// shelf that the body never touched.
const HIGHEST_STEP: f32 = 0.75;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    /// Where it begins in the world. All other points are relative to this.
    pub origin: Vec3,
    pub up: Vec3,
    pub capsule: Capsule,
    /// Holds every capsule that it may change to.
    pub tallest: Capsule,
    pub step_height: f32,
    pub snap_distance: f32,
    /// The steepest slope that it stands on.
    pub slope: Rot2,
}

impl Body {
    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.slope.cos - SLOPE_SLACK * (self.slope.sin + 0.5 * SLOPE_SLACK)
    }

    pub fn step_up(&self) -> f32 {
        self.step_height.min(HIGHEST_STEP * self.capsule.height)
    }

    pub fn step_down(&self) -> f32 {
        self.snap_distance.min(HIGHEST_STEP * self.capsule.height)
    }

    pub fn longest_hop(&self) -> f32 {
        HOP * self.capsule.radius
    }

    /// How far the steepest slope rises over `run`.
    pub fn rise_over(&self, run: f32) -> f32 {
        run * self.slope.sin / self.slope.cos
    }

    /// How far above and below the capsule its footing is looked for.
    pub fn step_reach(&self) -> f32 {
        let step = self.step_height.max(self.snap_distance).min(HIGHEST_STEP * self.tallest.height);
        step.max(self.rise_over(self.longest_hop()))
    }

    /// The place on a part that is nearest to the capsule's core at `offset`.
    pub fn nearest(&self, part: &ConvexPart, offset: Vec3) -> ClosestPoint {
        let (bottom, top) = (self.capsule.bottom(), self.capsule.top());
        part.nearest_to_segment(offset + self.up * bottom, self.up, top - bottom)
    }
}
