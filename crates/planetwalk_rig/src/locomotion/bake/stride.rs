//! The baked foot data of one clip: where each foot is, when it is planted, and when the footfalls come.
//!
//! A *phase* is a time as a fraction of the clip's duration. A *step count* goes up by one at each footfall. A
//! *footprint* is where the ankle would be if its foot were flat: it is still on the ground all through a contact, while
//! the ankle rolls over it from heel to toe.

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

use crate::leg_ik::ClipFoot;

/// The lowest value of `FootKey::contact`, which a foot has when it is fully lifted in mid-swing.
pub(in crate::locomotion) const SWING_CONTACT: f32 = -2.0;

/// One foot at one time in a clip, in metres along the walker's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::locomotion) struct FootKey {
    /// Positive while the foot is planted. It passes through zero at a steady rate, and is −1 once the foot is in full
    /// swing.
    pub contact: f32,
    pub footprint: Vec3,
    /// The horizontal vector from the animated ankle to the footprint.
    pub to_footprint: Vec3,
    /// The horizontal vector from the footprint to where the ankle is to be, and any lift that spares the knee. In a clip
    /// whose feet don't slide, it undoes `to_footprint`.
    pub roll: Vec3,
    /// The way to the foot's next contact, when the clip plays forward and in reverse.
    pub to_landing: [ToLanding; 2],
}

/// How far a swinging foot has still to go, in metres along its clip's direction of travel. Stride warping scales the two
/// parts differently.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::locomotion) struct ToLanding {
    /// What the leg's swing covers.
    pub by_leg: f32,
    /// What the body's travel covers meanwhile.
    pub by_body: f32,
}

impl From<FootKey> for ClipFoot {
    fn from(key: FootKey) -> Self {
        let FootKey { contact, footprint, to_footprint, roll, .. } = key;
        Self { footprint, to_footprint, roll, swing: smooth_step(-contact), ..default() }
    }
}

/// One foot over a whole clip.
#[derive(Debug)]
pub(in crate::locomotion) struct FootTrack {
    /// Evenly spaced from phase 0 to phase 1.
    pub keys: Vec<FootKey>,
    /// Where the top of the leg is at rest.
    pub hip: Vec3,
    /// The middle of the footprint's path while the foot is planted.
    pub centre: Vec3,
    /// How far the planted footprint gets ahead of `centre` and behind it, in metres.
    pub reach: f32,
}

/// The foot paths and the footfalls of one clip.
#[derive(Debug)]
pub(in crate::locomotion) struct Stride {
    pub feet: Vec<FootTrack>,
    /// When the feet come down, as ascending fractions of the clip's duration: right, left, right and so on. The last
    /// entry is the first footfall again, one cycle later.
    pub footfalls: Vec<f32>,
    /// Whether the footfalls were found in the clip. Otherwise they are assumed to be at phases 0 and 0.5.
    pub has_footfalls: bool,
}

impl FootTrack {
    /// Samples the foot at a phase from 0 to 1.
    pub fn at(&self, phase: f32) -> FootKey {
        let cursor = phase * (self.keys.len() - 1) as f32;
        let index = (cursor as usize).min(self.keys.len() - 2);
        let (from, to, fraction) = (self.keys[index], self.keys[index + 1], cursor - index as f32);
        FootKey {
            contact: from.contact.lerp(to.contact, fraction),
            footprint: from.footprint.lerp(to.footprint, fraction),
            to_footprint: from.to_footprint.lerp(to.to_footprint, fraction),
            roll: from.roll.lerp(to.roll, fraction),
            to_landing: [0, 1].map(|way| ToLanding {
                by_leg: from.to_landing[way].by_leg.lerp(to.to_landing[way].by_leg, fraction),
                by_body: from.to_landing[way].by_body.lerp(to.to_landing[way].by_body, fraction),
            }),
        }
    }
}

impl Stride {
    /// The number of footfalls in one cycle.
    pub fn step_count(&self) -> usize {
        self.footfalls.len() - 1
    }

    /// Returns the phases of the footfalls before and after the step count `steps`.
    pub fn step_phases(&self, steps: f64) -> (f32, f32) {
        let index = steps.floor().rem_euclid(self.step_count() as f64) as usize;
        (self.footfalls[index], self.footfalls[index + 1])
    }

    /// Converts a step count into a phase. The right foot comes down at even counts.
    pub fn phase_at(&self, steps: f64) -> f32 {
        let (from, to) = self.step_phases(steps);
        from.lerp(to, (steps - steps.floor()) as f32).rem_euclid(1.0)
    }

    /// Converts a phase into a step count within the clip's first cycle.
    pub fn steps_at(&self, phase: f32) -> f32 {
        let footfalls = &self.footfalls;
        let phase = footfalls[0] + (phase - footfalls[0]).rem_euclid(1.0);
        let index = footfalls.partition_point(|it| *it <= phase).clamp(1, footfalls.len() - 1) - 1;
        index as f32 + f32::inverse_lerp(footfalls[index], footfalls[index + 1], phase)
    }
}
