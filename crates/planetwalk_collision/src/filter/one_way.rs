//! The rule for one-way platforms.

use bevy::{platform::collections::HashSet, prelude::*};

/// The pairs of a body and a one-way platform that it is passing through in this tick.
#[derive(Resource, Default)]
pub struct PassingThrough(pub HashSet<(Entity, Entity)>);

/// Marks a collider that blocks only what comes from one side. Holds the direction of that side, in the collider's
/// local space.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct OneWay(pub Vec3);

impl OneWay {
    /// Whether the platform blocks a body that is `size` metres across and `depth` metres inside it. `normal` is the
    /// contact's normal in the platform's local space.
    pub fn stops(self, normal: Vec3, depth: f32, size: f32) -> bool {
        /// A contact is on the platform's side or underside if the dot product of its normal and the platform's up
        /// vector is no more than this.
        const MIN_TOP_NORMAL: f32 = 0.1;
        /// The deepest that a resting body can be inside the platform: in metres, and as a fraction of the body's
        /// size. The smaller limit applies. A body that is deeper is passing through.
        const MAX_RESTING_DEPTH: (f32, f32) = (0.03, 0.25);
        normal.dot(self.0) > MIN_TOP_NORMAL
            && depth < MAX_RESTING_DEPTH.0.min(MAX_RESTING_DEPTH.1 * size)
    }
}
