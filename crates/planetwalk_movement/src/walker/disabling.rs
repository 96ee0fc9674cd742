//! Switches a suspended walker's body and colliders off and on, and holds a disabled walker still.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use crate::{
    Suspended, WalkIntent, Walker, WalkerMotion, WalkerState, requests::usable, rest::Rest,
};

/// What was switched off for [`Suspended`], as against by the game. It follows that marker, so a
/// rollback need not restore it. A saved world must, since it holds what was switched off.
#[derive(Component, Default, Reflect)]
#[reflect(Component)]
pub(crate) struct SwitchedOff {
    body: bool,
    #[entities]
    colliders: Vec<Entity>,
    /// Avian adds any other collider to the mass of a vehicle, even a disabled one.
    #[entities]
    sensors: Vec<Entity>,
}

pub(crate) fn switch_off(
    walkers: Query<
        (Entity, Has<RigidBodyDisabled>, Option<&RigidBodyColliders>),
        (With<Walker>, With<Suspended>),
    >,
    states: Query<(Has<ColliderDisabled>, Has<Sensor>), With<Collider>>,
    mut commands: Commands,
) {
    for (walker, is_disabled, all) in &walkers {
        let lacking = |has: fn((bool, bool)) -> bool| -> Vec<Entity> {
            let all = all.into_iter().flat_map(RigidBodyColliders::iter);
            all.filter(|it| states.get(*it).is_ok_and(|state| !has(state))).collect()
        };
        let (colliders, sensors) = (lacking(|state| state.0), lacking(|state| state.1));
        if is_disabled && colliders.is_empty() && sensors.is_empty() {
            continue;
        }
        colliders.iter().for_each(|it| _ = commands.entity(*it).try_insert(ColliderDisabled));
        sensors.iter().for_each(|it| _ = commands.entity(*it).try_insert(Sensor));
        let mut walker = commands.entity(walker);
        walker.try_insert_if_new(RigidBodyDisabled);
        walker.entry::<SwitchedOff>().or_default().and_modify(move |mut off| {
            off.body |= !is_disabled;
            off.colliders.extend(colliders);
            off.sensors.extend(sensors);
        });
    }
}

pub(crate) fn switch_on(
    walkers: Query<(Entity, &SwitchedOff), Or<(Without<Suspended>, Without<Walker>)>>,
    mut commands: Commands,
) {
    for (walker, off) in &walkers {
        commands.entity(walker).try_remove::<SwitchedOff>();
        if off.body {
            commands.entity(walker).try_remove::<RigidBodyDisabled>();
        }
        off.sensors.iter().for_each(|it| _ = commands.entity(*it).try_remove::<Sensor>());
        off.colliders
            .iter()
            .for_each(|it| _ = commands.entity(*it).try_remove::<ColliderDisabled>());
    }
}

/// Like any disabled body it stays behind its ground, and keeps its velocity for later.
pub(crate) fn hold_still(
    mut walkers: Query<
        (&mut WalkerState, &mut WalkerMotion, &mut WalkIntent, &Position),
        (With<Walker>, With<RigidBodyDisabled>, Without<Suspended>),
    >,
) {
    for (mut state, mut motion, mut intent, position) in &mut walkers {
        state.let_go();
        state.lose_touch();
        state.position = usable(position.0).unwrap_or(state.position);
        (state.achieved_velocity, state.step_lift) = (Vec3::ZERO, 0.0);
        motion.set_if_neq(WalkerMotion::of(&state));
        intent.reborrow().map_unchanged(|intent| &mut intent.jump).set_if_neq(false);
    }
}

/// Its ground and its settings may change while no system sees it.
pub(crate) fn leave_the_world(
    disabled: On<Add, Disabled>,
    mut walkers: Query<(&mut WalkerState, &mut Rest), Allow<Disabled>>,
) {
    if let Ok((mut state, mut rest)) = walkers.get_mut(disabled.entity) {
        state.let_go();
        state.lose_touch();
        rest.forget();
    }
}
