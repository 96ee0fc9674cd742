//! Tells whether the colliders around a resting walker are as they were, without storing them.

use std::hash::BuildHasher;

use bevy::{platform::hash::FixedHasher, prelude::*};
use planetwalk_collision::{BodyMotion, Solid};

/// A hash of the colliders around a walker.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Fingerprint {
    hash: u64,
}

impl Fingerprint {
    /// Adds a collider, and the motion of its body. The order of the calls doesn't matter.
    #[inline]
    pub fn add(&mut self, solid: &Solid, body: Option<BodyMotion>) {
        let bits = |vector: Vec3, extra: f32| {
            let [x, y, z, w] = vector.extend(extra).to_array().map(|it| u128::from(it.to_bits()));
            x << 96 | y << 64 | z << 32 | w
        };
        let pose =
            (bits(solid.position, solid.margin), bits(solid.rotation.xyz(), solid.rotation.w));
        let motion = body.map(|it| (bits(it.velocity, it.mass), bits(it.angular_velocity, 0.0)));
        let hash = FixedHasher.hash_one((solid.entity, solid.changed.get(), pose, motion));
        self.hash = self.hash.wrapping_add(hash);
    }
}
