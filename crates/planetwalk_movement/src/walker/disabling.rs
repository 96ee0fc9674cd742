//! Disables and enables a suspended walker's body and colliders, and holds a disabled walker still.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryFilter},
    prelude::*,
};

use crate::{
    Suspended, WalkIntent, Walker, WalkerMotion, WalkerState, rest::state::wake,
    validity::if_finite,
};

/// Lists what was disabled because of [`Suspended`], so that resuming doesn't enable what the game disabled itself.
///
/// This component is added and removed to match `Suspended`, so a rollback need not restore it. A saved world must
/// include it, because that world also holds the disabled colliders.
#[derive(Component, Default, Reflect)]
#[reflect(Component)]
pub(crate) struct DisabledBySuspension {
    body: bool,
    #[entities]
    colliders: Vec<Entity>,
    /// The colliders that were turned into sensors, so that a seated walker adds no mass to its vehicle. Avian counts
    /// the mass of any collider that isn't a sensor, even a disabled one.
    #[entities]
    sensors: Vec<Entity>,
}

/// Disables the rigid body and the colliders of each suspended walker.
pub(crate) fn disable_suspended(
    walkers: Query<
        (Entity, Has<RigidBodyDisabled>, Option<&RigidBodyColliders>),
        (With<Walker>, With<Suspended>),
    >,
    states: Query<(Has<ColliderDisabled>, Has<Sensor>), With<Collider>>,
    mut commands: Commands,
) {
    for (walker, is_disabled, all) in &walkers {
        let colliders_without = |has: fn((bool, bool)) -> bool| -> Vec<Entity> {
            let all = all.into_iter().flat_map(RigidBodyColliders::iter);
            all.filter(|it| states.get(*it).is_ok_and(|state| !has(state))).collect()
        };
        let colliders = colliders_without(|(is_disabled, _)| is_disabled);
        let sensors = colliders_without(|(_, is_sensor)| is_sensor);
        if is_disabled && colliders.is_empty() && sensors.is_empty() {
            continue;
        }
        colliders.iter().for_each(|it| _ = commands.entity(*it).try_insert(ColliderDisabled));
        sensors.iter().for_each(|it| _ = commands.entity(*it).try_insert(Sensor));
        let mut walker = commands.entity(walker);
        walker.try_insert_if_new(RigidBodyDisabled);
        walker.entry::<DisabledBySuspension>().or_default().and_modify(move |mut disabled| {
            disabled.body |= !is_disabled;
            disabled.colliders.extend(colliders);
            disabled.sensors.extend(sensors);
        });
    }
}

/// Undoes [`disable_suspended`] for entities that are no longer suspended walkers, and match the filter `F`.
pub(crate) fn enable_resumed<F: QueryFilter>(
    walkers: Query<(Entity, &DisabledBySuspension), (Or<(Without<Suspended>, Without<Walker>)>, F)>,
    mut commands: Commands,
) {
    for (walker, disabled) in &walkers {
        commands.entity(walker).try_remove::<DisabledBySuspension>();
        if disabled.body {
            commands.entity(walker).try_remove::<RigidBodyDisabled>();
        }
        disabled.sensors.iter().for_each(|it| _ = commands.entity(*it).try_remove::<Sensor>());
        disabled
            .colliders
            .iter()
            .for_each(|it| _ = commands.entity(*it).try_remove::<ColliderDisabled>());
    }
}

/// Holds walkers with `RigidBodyDisabled` still. Like any disabled body, such a walker is left behind by moving ground,
/// and keeps its velocity for when it is enabled.
pub(crate) fn hold_disabled_still(
    mut walkers: Query<
        (&mut WalkerState, &mut WalkerMotion, &mut WalkIntent, &Position),
        (With<Walker>, With<RigidBodyDisabled>, Without<Suspended>),
    >,
) {
    for (mut state, mut motion, mut intent, position) in &mut walkers {
        state.detach_from_carrier();
        state.clear_contacts();
        state.position = if_finite(position.0).unwrap_or(state.position);
        (state.achieved_velocity, state.contacts.step_lift) = (Vec3::ZERO, 0.0);
        motion.set_if_neq(WalkerMotion::of(&state));
        intent.reborrow().map_unchanged(|intent| &mut intent.jump).set_if_neq(false);
    }
}

/// Wakes and clears the contacts of a walker that gets Bevy's `Disabled`, because its ground and its settings may
/// change while no system sees it.
pub(crate) fn detach_on_disable(
    disabled: On<Add, Disabled>,
    mut walkers: Query<&mut WalkerState, Allow<Disabled>>,
    mut commands: Commands,
) {
    if let Ok(mut state) = walkers.get_mut(disabled.entity) {
        state.detach_from_carrier();
        state.clear_contacts();
        wake(disabled.entity, &mut commands);
    }
}
