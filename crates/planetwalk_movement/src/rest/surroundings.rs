//! Wakes a resting walker when a collider around it appears, disappears, moves or is edited, or a gravity field
//! approaches.

use std::hash::BuildHasher;

use avian3d::prelude::*;
use bevy::{platform::hash::FixedHasher, prelude::*};
use planetwalk_collision::{
    Bodies, BodyMotion, CollisionCache, Solid, SolidBatch, Solids, SolidsFilter,
    avian_compat::ColliderKey,
};
use planetwalk_core::{ParallelQueue, max_item_count, par_for_each};
use planetwalk_gravity::{GravitySampler, LocalGravity};

use super::state::{RestInputs, wake};
use crate::{WalkerState, move_stage::gravity::sample_point};

/// A hash of the colliders around a walker.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Fingerprint {
    hash: u64,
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

/// Records the colliders and the gravity around each walker that is on trial, and wakes each resting one around which they have changed.
pub(crate) fn wake_disturbed_walkers(
    mut walkers: Query<(
        Entity,
        &mut RestInputs,
        &mut CollisionCache,
        (&WalkerState, &LocalGravity),
        (Option<&CollisionLayers>, Option<&CollisionMargin>, Option<&ColliderKey>),
    )>,
    solids: Solids,
    bodies: Bodies,
    sampler: GravitySampler,
    mut disturbed: Local<ParallelQueue<Entity>>,
    mut commands: Commands,
) {
    let (occupied, queue) = (solids.occupied_layers(max_item_count(&mut walkers)), &*disturbed);
    let have_fields_changed = sampler.is_changed();
    par_for_each(
        &mut walkers,
        || SolidBatch::new(&solids, &occupied),
        |solids, (entity, mut inputs, mut cache, (state, gravity), (layers, margin, key))| {
            let filter = SolidsFilter::for_body(entity, layers).with_margin(margin).near(key);
            let mut now = Fingerprint::default();
            solids.for_each_solid(inputs.reach, &filter, Some(&mut cache.statics), |solid| {
                now.add(solid, (!solid.is_static).then(|| bodies.get(solid.body)).flatten());
            });
            // A move samples gravity as it will be when the tick ends, which shows an approaching field a tick before
            // `LocalGravity` does.
            let is_pulled = (have_fields_changed || inputs.gravity_ahead.is_none()) && {
                let point = sample_point(entity, layers, gravity, state.position);
                let ahead = sampler.sample(point.with_ahead(inputs.seconds));
                *inputs.gravity_ahead.get_or_insert(ahead) != ahead
            };
            if is_pulled || *inputs.surroundings.get_or_insert(now) != now {
                queue.push(entity, entity);
            }
        },
    );
    disturbed.drain().for_each(|walker| wake(walker, &mut commands));
}
