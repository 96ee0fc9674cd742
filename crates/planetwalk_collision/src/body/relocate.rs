//! Relocates some bodies, with their descendants and all the state that they hold.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_core::relocation::{Relocation, Relocations};

use crate::avian_compat::InterpolationReset;

/// How a relocation is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum RelocationLook {
    /// The bodies are drawn in their new places at once.
    Cut,
    /// The bodies are interpolated to their new places, as in any tick.
    Glide,
}

/// Relocates the pose and the velocities of each of `bodies`, and all registered state on it and below it. Call this
/// during a tick, before avian's writeback. A body below another needs an entry of its own.
pub fn relocate_bodies(
    world: &mut World,
    mut bodies: EntityHashMap<Relocation>,
    look: RelocationLook,
) {
    let mut states = world.query::<(
        (&mut Position, &mut Rotation, &mut LinearVelocity, &mut AngularVelocity),
        (&RigidBody, Has<ChildOf>, InterpolationReset),
    )>();
    for (&body, by) in &bodies {
        let Ok(((mut position, mut rotation, mut linear, mut angular), mut rest)) =
            states.get_mut(world, body)
        else {
            continue;
        };
        let (kind, has_parent, interpolation) = &mut rest;
        (position.0, rotation.0) = (by.point(position.0), by.rotation(rotation.0));
        // A body that its parent moves has no velocity, and mustn't get one.
        if kind.is_dynamic() || !*has_parent || linear.0 != Vec3::ZERO {
            (linear.0, angular.0) = (by.velocity(linear.0), by.direction(angular.0));
        }
        match look {
            RelocationLook::Glide => {}
            RelocationLook::Cut if *has_parent => interpolation.reset(),
            RelocationLook::Cut => interpolation.relocate(by),
        }
    }
    let mut stack = Vec::from_iter(bodies.iter().map(|(body, by)| (*body, *by)));
    while let Some((parent, by)) = stack.pop() {
        let children = world.get::<Children>(parent).into_iter().flatten();
        for &child in children.filter(|child| world.get::<RigidBody>(**child).is_none()) {
            bodies.insert(child, by);
            stack.push((child, by));
        }
    }
    Relocations::Each(bodies).apply(world);
}
