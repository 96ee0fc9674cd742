//! The baked foot data of one clip: where each foot is, when it is planted, and when the footfalls come.
//!
//! A *phase* is a time as a fraction of the clip's duration. A *step count* goes up by one at each footfall.

use bevy::prelude::*;

/// The lowest value of `FootKey::contact`, which a foot has when it is fully lifted in mid-swing.
pub(super) const SWING_CONTACT: f32 = -2.0;
/// Step counts wrap around at this value. The number of footfalls in a baked clip always divides it, so that no clip
/// jumps when the count wraps.
pub(super) const STEP_COUNT_PERIOD: f32 = 24.0;

/// One foot at one time in a clip.
#[derive(Clone, Copy, Debug)]
pub(super) struct FootKey {
    /// How firmly the foot is on the ground. It is positive while the foot is planted.
    pub contact: f32,
    /// The foot's position, in metres along the walker's axes.
    pub position: Vec3,
    /// The offset that keeps the foot from sliding when the walker moves at a steady speed.
    pub correction: Vec3,
}

/// The foot paths and the footfalls of one clip.
#[derive(Debug)]
pub(super) struct Stride {
    /// For each foot, keys that are evenly spaced from phase 0 to phase 1.
    pub feet: Vec<Vec<FootKey>>,
    /// When the feet come down, as ascending fractions of the clip's duration: right, left, right and so on. The last
    /// entry is the first footfall again, one cycle later.
    pub footfalls: Vec<f32>,
    /// Whether the footfalls were found in the clip. Otherwise they are assumed to be at phases 0 and 0.5.
    pub has_footfalls: bool,
}

impl Stride {
    /// Samples one foot at a phase from 0 to 1. If the clip has no path for that foot, it counts as fully lifted.
    pub fn foot(&self, foot: usize, phase: f32) -> FootKey {
        let Some(keys) = self.feet.get(foot) else {
            return FootKey {
                contact: SWING_CONTACT,
                position: Vec3::ZERO,
                correction: Vec3::ZERO,
            };
        };
        let cursor = phase * (keys.len() - 1) as f32;
        let index = (cursor as usize).min(keys.len() - 2);
        let (from, to, fraction) = (keys[index], keys[index + 1], cursor - index as f32);
        FootKey {
            contact: from.contact.lerp(to.contact, fraction),
            position: from.position.lerp(to.position, fraction),
            correction: from.correction.lerp(to.correction, fraction),
        }
    }

    /// Returns the phases of the footfalls before and after the step count `steps`.
    pub fn step_phases(&self, steps: f32) -> (f32, f32) {
        let index = steps.floor().rem_euclid((self.footfalls.len() - 1) as f32) as usize;
        (self.footfalls[index], self.footfalls[index + 1])
    }

    /// Converts a step count into a phase. The right foot comes down at even counts.
    pub fn phase_at(&self, steps: f32) -> f32 {
        let (from, to) = self.step_phases(steps);
        from.lerp(to, steps - steps.floor()).rem_euclid(1.0)
    }

    /// Converts a phase into a step count within the clip's first cycle.
    pub fn steps_at(&self, phase: f32) -> f32 {
        let footfalls = &self.footfalls;
        let phase = footfalls[0] + (phase - footfalls[0]).rem_euclid(1.0);
        let index = footfalls.partition_point(|it| *it <= phase).clamp(1, footfalls.len() - 1) - 1;
        index as f32 + f32::inverse_lerp(footfalls[index], footfalls[index + 1], phase)
    }
}
