//! Wakes a resting walker when a collider around it appears, disappears, moves or is edited.

use std::hash::BuildHasher;

use bevy::{platform::hash::FixedHasher, prelude::*};
use planetwalk_collision::{BodyMotion, NearbyStatics, Solid};

use super::state::Rest;
use crate::move_stage::{run_mover::MoverRunner, walker_data::WalkerDataItem};

/// A hash of the colliders around a walker.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Fingerprint {
    hash: u64,
    /// Whether any of the colliders could move later in the tick without waking the walker.
    pub has_movable: bool,
}

impl Fingerprint {
    /// Adds a collider, and the motion of its body. The order of the calls doesn't matter.
    #[inline]
    fn add(&mut self, solid: &Solid, body: Option<BodyMotion>) {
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

impl Rest {
    /// Records the colliders around a walker that is on trial, or wakes a resting one if they have changed. `carrier` is
    /// the body that the walker stands on.
    #[inline]
    pub(crate) fn check_surroundings(
        &mut self,
        runner: &mut MoverRunner,
        data: &WalkerDataItem,
        carrier: impl Fn() -> Option<Entity>,
        statics: &mut NearbyStatics,
    ) {
        let (Self::OnTrial(inputs, _) | Self::Resting(inputs)) = self else {
            return;
        };
        let (mut now, bodies) = (Fingerprint::default(), &runner.scene.platforms.bodies);
        runner.solids.for_each_solid(inputs.reach, &data.filter(), Some(statics), |solid| {
            now.add(solid, (!solid.is_static).then(|| bodies.get(solid.body)).flatten());
            now.has_movable |= !solid.is_static && Some(solid.body) != carrier();
        });
        if *inputs.surroundings.get_or_insert(now) != now {
            *self = Self::Awake;
        }
    }
}
