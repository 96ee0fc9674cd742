//! A dynamic body is pulled toward whatever its field pulls. Without that, cargo that lies in a ship
//! would drive it through space by its weight.

use avian3d::prelude::*;
use bevy::{platform::collections::HashSet, prelude::*};

use crate::{GravitySampler, LocalGravity, SamplePoint, local::memberships};

/// A sleeping body is woken by a reaction that would accelerate it by more than this, in m/s².
const WAKING_ACCELERATION: f32 = 1e-3;

pub(crate) struct Reaction {
    source: Entity,
    pulled: Entity,
    /// The force on the source, and a point on its line.
    force: Vec3,
    point: Vec3,
}

#[derive(Resource, Default)]
pub(crate) struct Reactions(Vec<Reaction>);

pub(crate) fn find_reactions(
    pulled: Query<(
        Entity,
        &LocalGravity,
        Option<&GravityScale>,
        Option<Ref<CollisionLayers>>,
        Option<&RigidBodyColliders>,
    )>,
    bodies: planetwalk_collision::Bodies,
    layers: Query<Ref<CollisionLayers>>,
    sampler: GravitySampler,
    mut reactions: ResMut<Reactions>,
    mut pairs: Local<HashSet<(Entity, Entity)>>,
    mut commands: Commands,
) {
    if !sampler.has_dynamic_sources() {
        return;
    }
    pairs.clear();
    for (entity, local, scale, own_layers, colliders) in &pulled {
        let Some(body) = bodies.get(entity).filter(|body| body.kind.is_dynamic()) else {
            continue;
        };
        let asked = SamplePoint::at(body.center)
            .with_body(entity)
            .with_previous(local.field)
            .with_layers(memberships(own_layers.as_ref(), colliders, &layers).0);
        let scale = scale.map_or(1.0, |scale| scale.0);
        sampler.for_each_dynamic_source(asked, |source, pull| {
            let force = -pull * (scale * body.mass);
            if force.is_finite() && force != Vec3::ZERO {
                pairs.insert((source, entity));
                let reaction = Reaction { source, pulled: entity, force, point: body.center };
                reactions.0.extend((!body.is_asleep).then_some(reaction));
            }
        });
    }
    // Two bodies that pull each other have their reaction already.
    reactions.0.retain(|reaction| !pairs.contains(&(reaction.pulled, reaction.source)));
    for &Reaction { source, force, .. } in &reactions.0 {
        let sleeper = bodies.get(source).filter(|body| body.is_asleep);
        if sleeper.is_some_and(|body| force.length() > WAKING_ACCELERATION * body.mass) {
            commands.queue_silenced(WakeBody(source));
        }
    }
}

pub(crate) fn apply_reactions(mut reactions: ResMut<Reactions>, mut bodies: Query<Forces>) {
    for Reaction { source, force, point, .. } in reactions.0.drain(..) {
        if let Ok(mut forces) = bodies.get_mut(source) {
            forces.non_waking().apply_force_at_point(force, point);
        }
    }
}
