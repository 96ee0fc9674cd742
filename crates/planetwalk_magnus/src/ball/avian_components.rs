//! Generates a ball's `Collider`, `Mass`, `AngularInertia`, `Restitution` and `Friction` from its settings, and keeps
//! them up to date. Components that the game inserted itself are left alone.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_core::settings::repair;

use crate::{
    Ball, BallFlight,
    ball::{
        generated_components::GeneratedComponents,
        properties::{BallComponentsItem, BallProperties},
    },
    flight::step_plan::StepPlan,
};

/// Generates the avian components as soon as a [`Ball`] is inserted.
pub(crate) fn set_up_inserted_ball(inserted: On<Insert, Ball>, mut commands: Commands) {
    commands.entity(inserted.entity).queue_silenced(generate_components);
}

/// Leaves a plain rigid body when [`Ball`] is removed. The last [`StepPlan`] would otherwise be applied in every tick.
pub(crate) fn clean_up_removed_ball(removed: On<Remove, Ball>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(StepPlan, BallFlight)>();
}

/// Generates the avian components again for each ball whose settings, collider or mass changed.
pub(crate) fn update_changed_balls(
    changed: Query<
        Entity,
        (With<Ball>, Or<(Changed<Ball>, Changed<Collider>, Changed<Mass>)>, Allow<Disabled>),
    >,
    mut commands: Commands,
) {
    for ball in &changed {
        commands.entity(ball).queue_silenced(generate_components);
    }
}

/// Inserts or updates each of a ball's avian components that the game has not set itself.
fn generate_components(mut entity: EntityWorldMut) {
    let (Some(mut ball), Some(mut generated)) =
        (entity.get::<Ball>().cloned(), entity.get::<GeneratedComponents>().cloned())
    else {
        return;
    };
    repair(&mut ball);
    // `None` without a collider, and `Some(None)` with a collider that is not a sphere.
    let radius = entity.get::<Collider>().map(|collider| Some(collider.shape().as_ball()?.radius));
    let may_replace_collider =
        radius.is_none_or(|radius| radius.is_some() && radius == generated.radius);
    if may_replace_collider && !entity.contains::<ColliderConstructor>() {
        generated.radius = Some(ball.radius);
        if radius != Some(generated.radius) {
            entity.insert(Collider::sphere(ball.radius));
        }
    }
    insert_unless_overridden(&mut entity, &mut generated.mass, Mass(ball.mass));
    insert_unless_overridden(
        &mut entity,
        &mut generated.restitution,
        Restitution::new(ball.restitution),
    );
    insert_unless_overridden(&mut entity, &mut generated.friction, Friction::new(ball.friction));

    // Compute the angular inertia from the ball's actual mass and radius. Those may come from components that the
    // game inserted, rather than from the `Ball` settings.
    let components = BallComponentsItem {
        settings: &ball,
        collider: entity.get(),
        mass: entity.get(),
        inertia: None,
        restitution: None,
        friction: None,
        locks: None,
        dominance: None,
    };
    let BallProperties { mass, radius, .. } = components.properties();
    let principal = Vec3::splat(ball.inertia_factor * mass * radius * radius);
    let inertia = AngularInertia { principal, local_frame: Quat::IDENTITY };
    insert_unless_overridden(&mut entity, &mut generated.inertia, inertia);
    entity.insert(generated);
    // Wake a sleeping ball: it may have grown into the ground, or become light enough for the wind to move it.
    if entity.contains::<Sleeping>() {
        let ball = entity.id();
        entity.world_scope(|world| _ = WakeBody(ball).apply(world));
    }
}

/// Inserts `value` and records it in `last_generated`, unless the game has given the entity its own `C`.
fn insert_unless_overridden<C: Component + Copy + PartialEq>(
    entity: &mut EntityWorldMut,
    last_generated: &mut Option<C>,
    value: C,
) {
    let current = entity.get::<C>().copied();
    if current.is_none() || current == *last_generated {
        *last_generated = Some(value);
        if current != Some(value) {
            entity.insert(value);
        }
    }
}
