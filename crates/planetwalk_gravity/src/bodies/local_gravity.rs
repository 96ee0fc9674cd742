//! Samples the gravity at each body once in a tick, and reports when a body's dominant field changes.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemChangeTick},
    prelude::*,
};
use planetwalk_collision::{IgnoredBody, WorldPoses, avian_compat::ExternalEdits};
use planetwalk_core::{
    ParallelQueue, PhysicsStep, TickEvents, par_for_each,
    relocation::{Relocate, Relocation},
};

use crate::{GravitySample, GravitySampler, GravitySystems, SamplePoint};

/// A sleeping body wakes when its gravity has changed by more than this fraction since it fell asleep.
const WAKE_GRAVITY_CHANGE_FRACTION: f32 = 0.01;

/// The gravity that an entity feels, updated in every tick. Walkers and dynamic bodies get this component
/// automatically, and you can add it to any other entity that has a `Transform`.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_gravity::*};
/// fn count_floaters(bodies: Query<&LocalGravity>) {
///     info!("{} are weightless", bodies.iter().filter(|gravity| gravity.up().is_none()).count());
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Deref)]
#[type_path = "planetwalk_gravity::local"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LocalGravity(#[entities] GravitySample);

/// Triggered on an entity with [`LocalGravity`] when its dominant ("ruling") gravity field changes, including when it
/// enters its first field. The event is triggered at the end of the tick, in [`GravitySystems::Events`].
#[doc(alias("dominant field changed", "sphere of influence"))]
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RulingFieldChanged {
    /// The entity whose dominant field changed.
    pub entity: Entity,
    /// The previous dominant field, which may have been despawned.
    pub from: Option<Entity>,
    /// The new dominant field, or `None` if only avian's `Gravity` acts.
    pub to: Option<Entity>,
}

/// Whether any entity has [`LocalGravity`], or is a dynamic body that is about to get it.
///
/// This doesn't use change detection. Bevy evaluates a run condition even in ticks when its system set is skipped, so
/// the condition could see a change in such a tick and then never report it again.
pub(crate) fn has_receivers(
    receivers: Query<(), With<LocalGravity>>,
    bodies: Query<&RigidBody, Allow<Disabled>>,
) -> bool {
    !receivers.is_empty() || bodies.iter().any(RigidBody::is_dynamic)
}

/// Adds [`LocalGravity`] to each body that has become dynamic.
pub(crate) fn insert_local_gravity(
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

/// An entity that gravity is sampled for. It need not be a rigid body.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct GravityReceiver {
    entity: Entity,
    local: &'static mut LocalGravity,
    body: Option<ReceiverBody>,
    ignored: Option<&'static IgnoredBody>,
    layers: Option<Ref<'static, CollisionLayers>>,
    colliders: Option<&'static RigidBodyColliders>,
    is_sleeping: Has<Sleeping>,
    is_disabled: Has<RigidBodyDisabled>,
}

/// The components of a rigid body that decide where its gravity is sampled.
#[derive(QueryData)]
pub(crate) struct ReceiverBody {
    rigid_body: &'static RigidBody,
    position: Ref<'static, Position>,
    rotation: &'static Rotation,
    velocity: &'static LinearVelocity,
    center_of_mass: &'static ComputedCenterOfMass,
}

/// Updates each [`LocalGravity`], queues [`RulingFieldChanged`], and wakes the bodies whose gravity has changed.
pub(crate) fn sample_local_gravity(
    mut receivers: Query<GravityReceiver>,
    layers: Query<Ref<CollisionLayers>>,
    sampler: GravitySampler,
    poses: WorldPoses,
    step: Res<PhysicsStep>,
    substeps: Res<SubstepCount>,
    events: Res<TickEvents>,
    edits: ExternalEdits,
    ticks: SystemChangeTick,
    mut wake_queue: Local<ParallelQueue<Entity>>,
    mut commands: Commands,
) {
    // Avian applies the same acceleration in every substep. So sample a dynamic body's gravity `ahead` seconds from
    // now, when the body is at the mean of its positions at the starts of the substeps. That keeps an orbit stable,
    // whereas sampling at the start of the step makes the orbit spiral out.
    let substeps = substeps.0.max(1) as f32;
    let ahead = step.seconds * (substeps - 1.0) / (2.0 * substeps);
    let fields_changed = sampler.is_changed();

    let to_wake = &*wake_queue;
    par_for_each(
        &mut receivers,
        || (),
        |(), mut receiver| {
            let (memberships, layers_changed) =
                layer_memberships(receiver.layers.as_ref(), receiver.colliders, &layers);
            let body = receiver.body.as_ref();
            let is_unmoved = || body.is_some_and(|body| !edits.contains(&body.position));
            let is_up_to_date = !receiver.local.is_added() && !fields_changed && !layers_changed;
            if receiver.is_sleeping && is_up_to_date && is_unmoved() {
                return;
            }
            let (entity, local) = (receiver.entity, &mut receiver.local);
            let is_dynamic =
                !receiver.is_disabled && body.is_some_and(|body| body.rigid_body.is_dynamic());
            // Skip a non-dynamic body that hasn't moved while the fields haven't changed, as it would get the same
            // sample again. But wait until two samples in a row were equal, because hysteresis makes each sample
            // depend on the dominant field of the one before.
            let has_repeated = !local.is_changed() && local.last_changed() != ticks.last_run();
            let is_at_rest = !is_dynamic && body.is_some_and(|body| !body.position.is_changed());
            if is_at_rest && is_up_to_date && has_repeated {
                return;
            }
            let point = match body {
                Some(body) if is_dynamic => {
                    let center = body.position.0 + body.rotation.0 * body.center_of_mass.0;
                    SamplePoint::at(center + body.velocity.0 * ahead)
                        .with_ahead(ahead)
                        .with_body(entity)
                }
                Some(body) => SamplePoint::at(body.position.0).with_body(entity),
                None => SamplePoint::at(poses.get(entity).0.translation),
            };
            let point = point.ignoring(receiver.ignored.and_then(|it| it.0));
            let mut sample =
                sampler.sample(point.with_layers(memberships).with_previous(local.field));
            if sample.field != local.field {
                let change = RulingFieldChanged { entity, from: local.field, to: sample.field };
                events.push(GravitySystems::Events, change);
            }
            if receiver.is_sleeping && is_dynamic {
                let total = |sample: &GravitySample| sample.gravity + sample.carrier_acceleration;
                let (old, new) = (total(local), total(&sample));
                if new.distance(old) > WAKE_GRAVITY_CHANGE_FRACTION * old.length() {
                    to_wake.push(entity, entity);
                } else {
                    // Keep the gravity that the body had when it fell asleep. Later samples are compared with that
                    // value, so even a slow change of gravity eventually wakes the body.
                    sample.gravity = local.gravity;
                    sample.carrier_acceleration = local.carrier_acceleration;
                }
            }
            local.set_if_neq(LocalGravity(sample));
        },
    );
    wake_queue.drain().for_each(|body| commands.queue_silenced(WakeBody(body)));
}

/// The collision layers that a body is a member of, and whether they changed since the calling system last ran.
///
/// The body's own `CollisionLayers` are used if it has any. Otherwise the result is the union of its colliders' layers
/// or, if those have none either, avian's default layer.
pub(crate) fn layer_memberships(
    own: Option<&Ref<CollisionLayers>>,
    colliders: Option<&RigidBodyColliders>,
    layers: &Query<Ref<CollisionLayers>>,
) -> (LayerMask, bool) {
    let read = |layers: &Ref<CollisionLayers>| (layers.memberships, layers.is_changed());
    let from_colliders = || {
        let all = layers.iter_many(colliders?.iter()).map(|layers| read(&layers));
        all.reduce(|a, b| (a.0 | b.0, a.1 || b.1))
    };
    own.map(read).or_else(from_colliders).unwrap_or((LayerMask::DEFAULT, false))
}

impl Relocate for LocalGravity {
    fn relocate(&mut self, by: &Relocation) {
        self.0.gravity = by.direction(self.0.gravity);
    }
}
