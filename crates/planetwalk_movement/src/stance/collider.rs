//! Keeps a walker's collider in step with its settings and its stance.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_collision::avian_compat::interpolate_from_spawn;
use planetwalk_core::settings::repair;

use crate::{
    Walker, WalkerMotion, WalkerState,
    pose::FixedTicks,
    shape::{BodyShape, Stance},
};

/// The collider that was last made for a new walker. Avian reads one shape much quicker than a crowd's copies of it.
#[derive(Resource, Default)]
pub(crate) struct LatestCapsule(Collider);

fn fit_standing(entity: &mut EntityWorldMut, mut walker: Walker) {
    repair(&mut walker);
    let mut shape = entity.get::<BodyShape>().cloned().unwrap_or_default();
    let is_awaited = entity.contains::<ColliderConstructor>();
    if let Some(collider) = shape.fit(walker.size(), Stance::default(), entity.get(), is_awaited) {
        let latest = &mut entity.resource_mut::<LatestCapsule>().0;
        if !shape.has_made(&collider) || !shape.has_made(latest) {
            *latest = collider;
        }
        let collider = latest.clone();
        entity.insert(collider);
    }
    entity.insert(shape);
}

/// Makes a body a walker's, also one that was a ragdoll until now.
pub(crate) fn take_up_body(added: On<Add, Walker>, mut commands: Commands) {
    commands.entity(added.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if let Some(walker) = entity.get::<Walker>().cloned() {
            if entity.get::<RigidBody>().is_some_and(RigidBody::is_dynamic) {
                entity.insert((RigidBody::Kinematic, AngularVelocity::ZERO));
            }
            if entity.resource::<FixedTicks>().0 {
                interpolate_from_spawn(&mut entity);
            }
            fit_standing(&mut entity, walker);
        }
    });
}

/// Leaves a plain body of full size.
pub(crate) fn give_back_body(
    removed: On<Remove, Walker>,
    mut walkers: Query<(&Walker, &mut WalkerState, &mut WalkerMotion)>,
    mut commands: Commands,
) {
    let Ok((walker, mut state, mut motion)) = walkers.get_mut(removed.entity) else {
        return;
    };
    state.lose_touch();
    *motion = WalkerMotion::of(&state);
    if std::mem::take(&mut state.stance) != Stance::default() {
        let walker = walker.clone();
        commands.entity(removed.entity).queue_silenced(|mut entity: EntityWorldMut| {
            if entity.contains::<Collider>() {
                fit_standing(&mut entity, walker);
            }
        });
    }
}

pub(crate) fn fit_shapes(
    mut walkers: Query<
        (
            Entity,
            Ref<Walker>,
            &WalkerState,
            &mut BodyShape,
            Option<Ref<Collider>>,
            Has<ColliderConstructor>,
        ),
        Allow<Disabled>,
    >,
    mut commands: Commands,
) {
    for (entity, walker, state, mut shape, collider, is_awaited) in &mut walkers {
        let is_current = collider.as_ref().is_some_and(|collider| !collider.is_changed());
        if is_current && !walker.is_changed() && shape.fitted == state.stance {
            continue;
        }
        if let Some(collider) =
            shape.fit(walker.size(), state.stance, collider.as_deref(), is_awaited)
        {
            commands.entity(entity).insert(collider);
        }
    }
}
