//! Each body's own gravity, and its pull on dynamic bodies.

use avian3d::{
    dynamics::{integrator::VelocityIntegrationData, solver::solver_body::SolverBody},
    prelude::*,
};
use bevy::prelude::*;
use planetwalk_core::{Bodies, Step, WorldPoses};

use crate::{GravityProbe, GravitySample, GravitySampler};

/// The gravity that an entity feels, updated in every tick. Walkers and dynamic bodies get it by
/// themselves, and it can be added to anything else that has a `Transform`.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Deref)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LocalGravity(#[entities] GravitySample);

/// Triggered on an entity with [`LocalGravity`] when another field comes to rule it, the first one
/// included.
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
    bodies: Query<(Entity, &RigidBody), (Changed<RigidBody>, Without<LocalGravity>)>,
    mut commands: Commands,
) {
    for (entity, body) in &bodies {
        if body.is_dynamic() {
            commands.entity(entity).try_insert(LocalGravity::default());
        }
    }
}

pub(crate) fn sample_local_gravity(
    mut feelers: Query<(Entity, &mut LocalGravity, Has<Sleeping>)>,
    layers: Query<(Option<Ref<CollisionLayers>>, Option<&RigidBodyColliders>)>,
    sampler: GravitySampler,
    bodies: Bodies,
    poses: WorldPoses,
    step: Res<Step>,
    substeps: Res<SubstepCount>,
    mut commands: Commands,
) {
    // One acceleration is held over all substeps. Taken at the mean of the places where they
    // apply it, it keeps an orbit; taken at the start, the orbit spirals out.
    let substeps = substeps.0.max(1) as f32;
    let ahead = step.seconds * (substeps - 1.0) / (2.0 * substeps);
    let fields_changed = sampler.is_changed();

    for (entity, mut local, sleeping) in &mut feelers {
        let (memberships, layers_changed) = memberships(entity, &layers);
        let was_asleep = sleeping && !local.is_added();
        if was_asleep && !fields_changed && !layers_changed {
            continue;
        }
        let body = bodies.get(entity);
        let is_dynamic = body.is_some_and(|body| body.kind.is_dynamic());
        let probe = match body {
            Some(body) if is_dynamic => GravityProbe::at(body.center + body.velocity * ahead)
                .with_ahead(ahead)
                .with_carrier(entity),
            Some(body) => GravityProbe::at(body.position).with_carrier(entity),
            None => GravityProbe::at(poses.get(entity).0.translation),
        };
        let mut sample = sampler.sample(probe.with_layers(memberships).with_previous(local.field));
        if sample.field != local.field {
            commands.trigger(RulingFieldChanged { entity, from: local.field, to: sample.field });
        }
        if sleeping && is_dynamic {
            let felt = |sample: &GravitySample| sample.gravity + sample.carrier_acceleration;
            if felt(&sample).distance(felt(&local)) > WAKING_CHANGE * felt(&local).length() {
                commands.queue_silenced(WakeBody(entity));
            } else {
                // Keep the old pull, so that a slow drift adds up to a change.
                sample.gravity = local.gravity;
                sample.carrier_acceleration = local.carrier_acceleration;
            }
        }
        local.set_if_neq(LocalGravity(sample));
    }
}

/// The layers that a body is a member of, itself or through its colliders, and whether they changed.
fn memberships(
    body: Entity,
    layers: &Query<(Option<Ref<CollisionLayers>>, Option<&RigidBodyColliders>)>,
) -> (LayerMask, bool) {
    let of = |entity| layers.get(entity).ok()?.0.map(|own| (own.memberships, own.is_changed()));
    let of_colliders = || {
        let colliders = layers.get(body).ok()?.1?.iter();
        colliders.filter_map(of).reduce(|a, b| (a.0 | b.0, a.1 || b.1))
    };
    of(body).or_else(of_colliders).unwrap_or((LayerMask::DEFAULT, false))
}

pub(crate) fn pull_dynamic_bodies(
    mut bodies: Query<(
        &RigidBody,
        &LocalGravity,
        Option<&GravityScale>,
        &mut VelocityIntegrationData,
        &mut SolverBody,
    )>,
    kinds: Query<&RigidBody>,
    uniform: Res<Gravity>,
    step: Res<Step>,
) {
    for (body, local, scale, mut integration, mut solver_body) in &mut bodies {
        if !body.is_dynamic() || local.field.is_none() {
            continue;
        }
        // Avian adds its uniform gravity to this.
        integration.apply_linear_acceleration(
            (local.gravity - uniform.0) * scale.map_or(1.0, |scale| scale.0),
        );
        let Some(carrier) = local.carrier.filter(|_| local.carrier_acceleration != Vec3::ZERO)
        else {
            continue;
        };
        // A kinematic body changes its velocity all at once, before the step. A crate that caught
        // up only during the step would creep.
        if kinds.get(carrier).is_ok_and(RigidBody::is_kinematic) {
            solver_body.linear_velocity += local.carrier_acceleration * step.seconds;
        } else {
            integration.apply_linear_acceleration(local.carrier_acceleration);
        }
    }
}
