//! Wakes a resting walker when a collider around it appears, disappears, moves or is edited, or a gravity field
//! approaches.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{
    Bodies, CollisionCache, SolidBatch, Solids, SolidsFilter, avian_compat::ColliderKey,
};
use planetwalk_core::{ParallelQueue, max_item_count, par_for_each};
use planetwalk_gravity::{GravitySampler, LocalGravity};

use super::{
    fingerprint::Fingerprint,
    state::{RestInputs, wake},
};
use crate::{WalkerState, move_stage::gravity::sample_point};

/// Records the colliders and the gravity around each walker that is on trial, and wakes each resting one around which
/// they have changed.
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
