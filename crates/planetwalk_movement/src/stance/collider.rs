//! Keeps a walker's `Collider` up to date with its settings and its stance.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_collision::avian_compat::{insert_collider, interpolate_from_spawn, leave_solver};
use planetwalk_core::settings::repair;

use super::{
    capsule::Capsule,
    shape::{BodyShape, Stance},
};
use crate::{Walker, WalkerMotion, WalkerState, pose::history::UsesFixedTicks};

/// The collider that was last generated for a new walker. Walkers of one size share it, because avian reads one shape
/// much faster than a crowd's separate copies.
#[derive(Resource, Default)]
pub(crate) struct SharedCapsule(Collider);

/// Gives the entity the collider and the [`BodyShape`] of a standing walker.
fn insert_standing_collider(entity: &mut EntityWorldMut, mut walker: Walker) {
    repair(&mut walker);
    let mut shape = entity.get::<BodyShape>().cloned().unwrap_or_default();
    let is_collider_pending = entity.contains::<ColliderConstructor>();
    if let Some(collider) =
        shape.fit(walker.size(), Stance::default(), entity.get(), is_collider_pending)
    {
        let shared = &mut entity.resource_mut::<SharedCapsule>().0;
        if !shape.has_generated(&collider) || !shape.has_generated(shared) {
            *shared = collider;
        }
        let collider = shared.clone();
        insert_collider(entity, collider);
    }
    entity.insert(shape);
}

/// Makes a new walker's body kinematic, interpolated and capsule-shaped, also if it was a dynamic ragdoll before.
pub(crate) fn set_up_body(added: On<Add, Walker>, mut commands: Commands) {
    commands.entity(added.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if let Some(walker) = entity.get::<Walker>().cloned() {
            if entity.get::<RigidBody>().is_some_and(RigidBody::is_dynamic) {
                entity.insert((RigidBody::Kinematic, AngularVelocity::ZERO));
            }
            if entity.resource::<UsesFixedTicks>().0 {
                interpolate_from_spawn(&mut entity);
            }
            insert_standing_collider(&mut entity, walker);
            leave_solver(entity);
        }
    });
}

/// When `Walker` is removed, leaves a plain rigid body with its standing size.
pub(crate) fn release_body(
    removed: On<Remove, Walker>,
    mut walkers: Query<(&Walker, &mut WalkerState, &mut WalkerMotion)>,
    mut commands: Commands,
) {
    let Ok((walker, mut state, mut motion)) = walkers.get_mut(removed.entity) else {
        return;
    };
    state.clear_contacts();
    *motion = WalkerMotion::of(&state);
    if std::mem::take(&mut state.stance) != Stance::default() {
        let walker = walker.clone();
        commands.entity(removed.entity).queue_silenced(|mut entity: EntityWorldMut| {
            if entity.contains::<Collider>() {
                insert_standing_collider(&mut entity, walker);
            }
        });
    }
}

/// A run condition: whether [`update_colliders`] has anything to do.
pub(crate) fn any_collider_is_stale(
    edited: Query<
        (),
        (
            With<Walker>,
            Or<(Changed<Walker>, Changed<Collider>, Without<Collider>)>,
            Allow<Disabled>,
        ),
    >,
    stances: Query<(&WalkerState, &BodyShape), (Changed<WalkerState>, Allow<Disabled>)>,
) -> bool {
    !edited.is_empty() || stances.iter().any(|(state, shape)| shape.fitted != state.stance)
}

/// Refits each walker whose settings, collider or stance have changed.
pub(crate) fn update_colliders(
    mut walkers: Query<
        (
            Entity,
            Ref<Walker>,
            &mut WalkerState,
            &mut BodyShape,
            Option<Ref<Collider>>,
            Has<ColliderConstructor>,
        ),
        Allow<Disabled>,
    >,
    mut commands: Commands,
) {
    for (entity, walker, mut state, mut shape, collider, is_collider_pending) in &mut walkers {
        let is_current = collider.as_ref().is_some_and(|collider| !collider.is_changed());
        if is_current && !walker.is_changed() && shape.fitted == state.stance {
            continue;
        }
        let straight = Stance { curl: 0.0, ..state.stance };
        let before = shape.capsule(straight);
        let refitted =
            shape.fit(walker.size(), state.stance, collider.as_deref(), is_collider_pending);
        let after = shape.capsule(straight);
        // The move stage lets the body grow, if it has room.
        if !before.contains(after) && state.is_in_place() && before != Capsule::default() {
            state.stance.capsule = Some(before.intersection(after));
        }
        if let Some(collider) = refitted {
            commands.entity(entity).queue_silenced(|mut entity: EntityWorldMut| {
                insert_collider(&mut entity, collider)
            });
            // A prop asleep on the walker's head would stay in the air when it crouches.
            commands.queue_silenced(WakeBody(entity));
        }
    }
}
