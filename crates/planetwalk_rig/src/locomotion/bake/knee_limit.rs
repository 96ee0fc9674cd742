//! Limits the correction of a sliding foot to what leaves its knee as the animator bent it.
//!
//! Under the body, a foot can be moved a long way by swinging its leg. At either end of a stride the leg is straight and
//! slanted, and a centimetre bends the knee by ten degrees. That shows more than the sliding does. So a foot that is
//! held back rises instead, and what that can't make up for is left to slide.

use std::f32::consts::PI;

use bevy::{math::FloatPow, prelude::*};

use crate::leg_ik::MAX_EXTENSION;

/// What a correction may do to a leg.
#[derive(Clone, Copy)]
pub(super) struct KneeLimit {
    /// The most that it bends or straightens the knee, in radians.
    angle: f32,
    /// The most that it lifts the foot to keep the leg from stretching, in leg lengths.
    lift: f32,
}

impl KneeLimit {
    pub const BIPED: Self = Self { angle: 0.035, lift: 0.06 };
    /// In an animal's leg, with its many bent joints, sliding shows more than bending does.
    pub const ANIMAL: Self = Self { angle: 0.7, lift: 0.12 };
}

/// The distance from hip to ankle may shrink and grow by this much more, in leg lengths. Soft IK takes that up.
const SLACKS: [f32; 2] = [0.001, 0.002];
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
    /// Shortens a horizontal displacement of the ankle, and adds a lift, as far as the knee needs.
    pub fn limit(self, correction: Vec3, limit: KneeLimit) -> Vec3 {
        let leg = self.thigh + self.shin;
        let (thigh, shin) = (self.thigh.length(), self.shin.length());
        let bend = ops::atan2(self.thigh.cross(self.shin).length(), self.thigh.dot(self.shin));
        let span = |change: f32| {
            (Vec2::X * thigh + Vec2::from_angle((bend + change).clamp(0.0, PI)) * shin).length()
        };
        let [shrink, grow] = SLACKS.map(|slack| slack * (thigh + shin));
        let spans = span(limit.angle) - shrink
            ..=span(-limit.angle).min(leg.length().max(MAX_EXTENSION * (thigh + shin)));
        let lifted = |fraction: f32| {
            let stretched = leg + correction * fraction;
            let max_drop =
                (spans.end().squared() - stretched.xz().length_squared()).max(0.0).sqrt();
            correction * fraction
                + Vec3::Y * (-stretched.y - max_drop).min(limit.lift * (thigh + shin)).max(0.0)
        };
        let fits = |fraction: f32| {
            let span = (leg + lifted(fraction)).length();
            *spans.start() <= span && span < spans.end() + grow
        };
        let steps = (1..=BISECTIONS).map(|it| 1.0 / (1_u32 << it) as f32);
        let bisected =
            || steps.fold(0.0, |sum, step| if fits(sum + step) { sum + step } else { sum });
        lifted(if fits(1.0) { 1.0 } else { bisected() })
    }
}
