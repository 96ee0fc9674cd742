//! Newton's third law for gravity: a dynamic body is pulled toward each body that its field pulls.
//!
//! Without this reaction, the weight of the cargo on a ship's deck would propel the ship through space.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, platform::collections::HashSet, prelude::*};
use planetwalk_collision::{Bodies, IgnoredBody};

use super::{local_gravity::layer_memberships, stowed_cargo::Stowage};
use crate::{GravitySampler, LocalGravity, SamplePoint, gravity_factor};

/// A sleeping body is woken by a reaction that would accelerate it by more than this, in m/s².
const WAKE_ACCELERATION: f32 = 1e-3;

/// The force with which a pulled body pulls back on the source of its gravity.
pub(crate) struct Reaction {
    /// The dynamic body that has the field.
    source: Entity,
    /// The dynamic body that the field pulls.
    pulled: Entity,
    /// The force on the source, in newtons.
    force: Vec3,
    /// The point where the force acts, which is the pulled body's centre of mass.
    point: Vec3,
}

/// The reaction forces that [`find_reactions`] has found in this tick. A second system applies them, because the
/// first reads velocities, and avian's `Forces` borrows those mutably.
#[derive(Resource, Default)]
pub(crate) struct Reactions(Vec<Reaction>);

/// The components that decide which fields pull a body, and how hard.
#[derive(QueryData)]
pub(crate) struct PulledBody {
    entity: Entity,
    local: &'static LocalGravity,
    scale: Option<&'static GravityScale>,
    ignored: Option<&'static IgnoredBody>,
    layers: Option<Ref<'static, CollisionLayers>>,
    colliders: Option<&'static RigidBodyColliders>,
}

/// Whether any gravity field is on a dynamic body. Only dynamic bodies are pulled back by the bodies that they pull.
pub(crate) fn has_dynamic_sources(sampler: GravitySampler) -> bool {
    sampler.has_dynamic_sources()
}

/// Finds the reaction force for each case of a dynamic body's field pulling an awake dynamic body. Wakes a sleeping
/// body if the reaction on it is strong enough.
pub(crate) fn find_reactions(
    pulled_bodies: Query<PulledBody>,
    bodies: Bodies,
    layers: Query<Ref<CollisionLayers>>,
    sampler: GravitySampler,
    stowage: Stowage,
    mut reactions: ResMut<Reactions>,
    mut pulling_pairs: Local<HashSet<(Entity, Entity)>>,
    mut commands: Commands,
) {
    pulling_pairs.clear();
    for PulledBodyItem { entity, local, scale, ignored, layers: own_layers, colliders } in
        &pulled_bodies
    {
        let Some(body) =
            bodies.get(entity).filter(|body| body.kind.is_dynamic() && !stowage.is_stowed(local))
        else {
            continue;
        };
        let point = SamplePoint::at(body.center)
            .with_body(entity)
            .ignoring(ignored.and_then(|it| it.0))
            .with_previous(local.field)
            .with_layers(layer_memberships(own_layers.as_ref(), colliders, &layers).0);
        let scale = gravity_factor(scale);
        sampler.for_each_dynamic_source(point, |source, gravity| {
            let force = -gravity * (scale * body.mass);
            if force.is_finite() && force != Vec3::ZERO {
                pulling_pairs.insert((source, entity));
                let reaction = Reaction { source, pulled: entity, force, point: body.center };
                reactions.0.extend((!body.is_asleep).then_some(reaction));
            }
        });
    }
    // When two bodies pull each other, each pull already serves as the reaction to the other.
    reactions.0.retain(|reaction| !pulling_pairs.contains(&(reaction.pulled, reaction.source)));
    for &Reaction { source, force, .. } in &reactions.0 {
        let sleeping_source = bodies.get(source).filter(|body| body.is_asleep);
        if sleeping_source.is_some_and(|body| force.length() > WAKE_ACCELERATION * body.mass) {
            commands.queue_silenced(WakeBody(source));
        }
    }
}

/// Applies this tick's reactions as forces that don't wake their bodies.
pub(crate) fn apply_reactions(mut reactions: ResMut<Reactions>, mut bodies: Query<Forces>) {
    for Reaction { source, force, point, .. } in reactions.0.drain(..) {
        if let Ok(mut forces) = bodies.get_mut(source) {
            forces.non_waking().apply_force_at_point(force, point);
        }
    }
}
