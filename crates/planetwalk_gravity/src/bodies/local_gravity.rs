//! Each body's own gravity, and its pull on dynamic bodies.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    prelude::*,
};
use planetwalk_collision::{
    WorldPoses,
    avian_compat::{ExternalEdits, SleepSettings, SleepState, SteppedBody},
};
use planetwalk_core::{ParallelQueue, PhysicsStep, par_for_each};

use crate::{GravitySample, GravitySampler, SamplePoint};

/// The gravity that an entity feels, updated in every tick. Walkers and dynamic bodies get it by
/// themselves, and it can be added to anything else that has a `Transform`.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// fn count_floaters(bodies: Query<&LocalGravity>) {
///     info!("{} are weightless", bodies.iter().filter(|gravity| gravity.up().is_none()).count());
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Deref)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LocalGravity(#[entities] GravitySample);

/// Triggered on an entity with [`LocalGravity`] when another field comes to rule it, the first one
/// included. It comes at the end of the tick, in [`GravitySystems::Events`](crate::GravitySystems).
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RulingFieldChanged {
    /// The body.
    pub entity: Entity,
    /// The field that ruled until now, which may have been despawned.
    pub from: Option<Entity>,
    /// The field that rules now, or `None` for avian's `Gravity`.
    pub to: Option<Entity>,
}

/// A sleeper wakes when its gravity has changed by this share since it fell asleep.
const WAKING_CHANGE: f32 = 0.01;

pub(crate) fn equip_dynamic_bodies(
    bodies: Query<
        (Entity, &RigidBody),
        (Changed<RigidBody>, Without<LocalGravity>, Allow<Disabled>),
    >,
    mut commands: Commands,
) {
    for (entity, body) in &bodies {
        if body.is_dynamic() {
            commands.entity(entity).try_insert(LocalGravity::default());
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Pulled {
    entity: Entity,
    local: &'static mut LocalGravity,
    body: Option<(
        &'static RigidBody,
        Ref<'static, Position>,
        &'static Rotation,
        &'static LinearVelocity,
        &'static ComputedCenterOfMass,
    )>,
    layers: Option<Ref<'static, CollisionLayers>>,
    colliders: Option<&'static RigidBodyColliders>,
    is_sleeping: Has<Sleeping>,
    is_disabled: Has<RigidBodyDisabled>,
}

/// This tick's changes, which are told once its poses are published.
#[derive(Resource, Default)]
pub(crate) struct FieldChanges(ParallelQueue<RulingFieldChanged>);

pub(crate) fn announce_changes(mut changes: ResMut<FieldChanges>, mut commands: Commands) {
    changes.0.drain().for_each(|change| commands.trigger(change));
}

pub(crate) fn sample_local_gravity(
    mut bodies: Query<Pulled>,
    layers: Query<Ref<CollisionLayers>>,
    sampler: GravitySampler,
    poses: WorldPoses,
    step: Res<PhysicsStep>,
    substeps: Res<SubstepCount>,
    (changes, edits): (Res<FieldChanges>, ExternalEdits),
    mut woken: Local<ParallelQueue<Entity>>,
    mut commands: Commands,
) {
    // One acceleration is held over all substeps. Taken at the mean of the places where they
    // apply it, it keeps an orbit; taken at the start, the orbit spirals out.
    let substeps = substeps.0.max(1) as f32;
    let ahead = step.seconds * (substeps - 1.0) / (2.0 * substeps);
    let fields_changed = sampler.is_changed();

    let to_wake = &*woken;
    par_for_each(
        &mut bodies,
        || (),
        |(), mut pulled| {
            let (memberships, layers_changed) =
                memberships(pulled.layers.as_ref(), pulled.colliders, &layers);
            let is_unmoved = || pulled.body.as_ref().is_some_and(|body| !edits.contains(&body.1));
            let is_same = !pulled.local.is_added() && !fields_changed && !layers_changed;
            if pulled.is_sleeping && is_same && is_unmoved() {
                return;
            }
            let (entity, local) = (pulled.entity, &mut pulled.local);
            let is_dynamic =
                !pulled.is_disabled && pulled.body.as_ref().is_some_and(|body| body.0.is_dynamic());
            let asked = match &pulled.body {
                Some((_, position, rotation, velocity, center)) if is_dynamic => {
                    let center = position.0 + rotation.0 * center.0;
                    SamplePoint::at(center + velocity.0 * ahead).with_ahead(ahead).with_body(entity)
                }
                Some((_, position, ..)) => SamplePoint::at(position.0).with_body(entity),
                None => SamplePoint::at(poses.get(entity).0.translation),
            };
            let mut sample =
                sampler.sample(asked.with_layers(memberships).with_previous(local.field));
            if sample.field != local.field {
                let change = RulingFieldChanged { entity, from: local.field, to: sample.field };
                changes.0.push(entity, change);
            }
            if pulled.is_sleeping && is_dynamic {
                let felt = |sample: &GravitySample| sample.gravity + sample.carrier_acceleration;
                if felt(&sample).distance(felt(local)) > WAKING_CHANGE * felt(local).length() {
                    to_wake.push(entity, entity);
                } else {
                    // Keep the old pull, so that a slow drift adds up to a change.
                    sample.gravity = local.gravity;
                    sample.carrier_acceleration = local.carrier_acceleration;
                }
            }
            local.set_if_neq(LocalGravity(sample));
        },
    );
    woken.drain().for_each(|body| commands.queue_silenced(WakeBody(body)));
}

/// The layers that a body is a member of, itself or through its colliders, and whether they changed.
pub(crate) fn memberships(
    own: Option<&Ref<CollisionLayers>>,
    colliders: Option<&RigidBodyColliders>,
    layers: &Query<Ref<CollisionLayers>>,
) -> (LayerMask, bool) {
    let of = |layers: &Ref<CollisionLayers>| (layers.memberships, layers.is_changed());
    let of_colliders = || {
        let all = layers.iter_many(colliders?.iter()).map(|layers| of(&layers));
        all.reduce(|a, b| (a.0 | b.0, a.1 || b.1))
    };
    own.map(of).or_else(of_colliders).unwrap_or((LayerMask::DEFAULT, false))
}

pub(crate) fn pull_dynamic_bodies(
    mut bodies: Query<(&RigidBody, &LocalGravity, Option<&GravityScale>, SteppedBody, SleepState)>,
    kinds: Query<&RigidBody>,
    (uniform, doze): (Res<Gravity>, SleepSettings),
    step: Res<PhysicsStep>,
) {
    for (body, local, scale, mut stepping, mut drowsiness) in &mut bodies {
        if !body.is_dynamic() {
            continue;
        }
        let scale = scale.map_or(1.0, |scale| scale.0);
        drowsiness.stay_awake_if_falling(local.gravity * scale + local.carrier_acceleration, &doze);
        if local.field.is_none() {
            continue;
        }
        // Avian adds its uniform gravity to this.
        stepping.accelerate((local.gravity - uniform.0) * scale);
        let Some(carrier) = local.carrier.filter(|_| local.carrier_acceleration != Vec3::ZERO)
        else {
            continue;
        };
        // A kinematic body changes its velocity all at once, before the step. A crate that caught
        // up only during the step would creep.
        if kinds.get(carrier).is_ok_and(RigidBody::is_kinematic) {
            stepping.add_velocity(local.carrier_acceleration * step.seconds, Vec3::ZERO);
        } else {
            stepping.accelerate(local.carrier_acceleration);
        }
    }
}
