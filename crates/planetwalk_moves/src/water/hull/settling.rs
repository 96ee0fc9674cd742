//! Waits for a hull's colliders to be still before its shape is made again. Otherwise a rudder or an oar would have that
//! done in every tick.

use bevy::prelude::*;

/// A collider that has moved within its hull counts once all have been still for this many seconds.
const SETTLING_TIME: f32 = 0.25;
/// A smaller change to a collider's position, rotation or scale is rounding error.
const POSE_TOLERANCE: f32 = 1e-4;

/// The poses of a hull's colliders in its own space. A save holds no such poses, and so leaves this out too.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_moves::water"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SettledPoses {
    /// The poses that the hull's shape is made from.
    settled: Vec<Transform>,
    /// The poses as they were last seen.
    latest: Vec<Transform>,
    /// The seconds until `latest` count as settled.
    wait: f32,
}

impl SettledPoses {
    pub(super) fn poses(&self) -> &[Transform] {
        &self.settled
    }

    /// Takes in the `current` poses after a tick of `seconds`. Those of colliders that `are_new` count at once.
    pub(super) fn update(&mut self, current: Vec<Transform>, are_new: bool, seconds: f32) {
        if are_new || current.len() != self.settled.len() {
            *self = Self { settled: current.clone(), latest: current, wait: 0.0 };
        } else if are_near(&current, &self.latest) {
            self.wait = (self.wait - seconds).max(0.0);
            if self.wait == 0.0 && !are_near(&current, &self.settled) {
                self.settled = current;
            }
        } else {
            (self.latest, self.wait) = (current, SETTLING_TIME);
        }
    }
}

fn are_near(a: &[Transform], b: &[Transform]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.compute_affine().abs_diff_eq(b.compute_affine(), POSE_TOLERANCE))
}
