//! Limits the correction of a sliding foot to what leaves its knee as the animator bent it.
//!
//! Under the body, a foot can be moved a long way by swinging its leg. At either end of a stride the leg is straight and
//! slanted, and a centimetre bends the knee by ten degrees. That shows more than the sliding does.

use std::f32::consts::PI;

use bevy::prelude::*;

/// The most that a correction may bend or straighten a knee, in radians.
const MAX_KNEE_CHANGE: f32 = 0.05;
/// The distance from hip to ankle may change by this much more, in leg lengths. Soft IK takes that up.
const SLACK: f32 = 0.003;
/// The number of times that the range of possible corrections is halved.
const BISECTIONS: u8 = 8;

/// One leg at one moment of a clip.
#[derive(Clone, Copy)]
pub(super) struct LegShape {
    /// The vector from the hip to the knee.
    pub thigh: Vec3,
    /// The vector from the knee to the ankle.
    pub shin: Vec3,
}

impl LegShape {
    /// Shortens a displacement of the ankle, as far as the knee needs.
    pub fn limit(self, correction: Vec3) -> Vec3 {
        let (thigh, shin) = (self.thigh.length(), self.shin.length());
        let bend = ops::atan2(self.thigh.cross(self.shin).length(), self.thigh.dot(self.shin));
        let span = |change: f32| {
            (Vec2::X * thigh + Vec2::from_angle((bend + change).clamp(0.0, PI)) * shin).length()
        };
        let slack = SLACK * (thigh + shin);
        let spans = span(MAX_KNEE_CHANGE) - slack..=span(-MAX_KNEE_CHANGE) + slack;
        let fits = |fraction: f32| {
            spans.contains(&(self.thigh + self.shin + correction * fraction).length())
        };
        if fits(1.0) {
            return correction;
        }
        let steps = (1..=BISECTIONS).map(|it| 0.5_f32.powi(it.into()));
        correction * steps.fold(0.0, |sum, step| if fits(sum + step) { sum + step } else { sum })
    }
}
