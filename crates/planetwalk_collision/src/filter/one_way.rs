//! The rule for one-way platforms.

use bevy::{platform::collections::HashSet, prelude::*};

/// Each body and one-way platform that it passes through in this tick.
#[derive(Resource, Default)]
pub struct PassingThrough(pub HashSet<(Entity, Entity)>);

/// On a collider that stops only what comes from one side. This is that side, along its own axes.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct OneWay(pub Vec3);

impl OneWay {
    /// Whether it stops something of this `size` that it would push along `normal`, in its own axes, and
    /// that is `depth` inside it.
    pub fn stops(self, normal: Vec3, depth: f32, size: f32) -> bool {
        /// What is beside a platform, and lower than its top, has less than this along its up.
        const ABOVE: f32 = 0.1;
        /// What lies on a platform is no further inside it, in metres and as a share of its size.
        const SUNK: (f32, f32) = (0.03, 0.25);
        normal.dot(self.0) > ABOVE && depth < SUNK.0.min(SUNK.1 * size)
    }
}
