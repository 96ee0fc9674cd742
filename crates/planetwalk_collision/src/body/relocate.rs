//! Moves bodies at once, with their descendants and the state that they hold.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_core::{
    Lineage,
    relocation::{Relocation, Relocations},
};

use crate::{
    TrackedPose,
    avian_compat::{InterpolationReset, mark_restored, set_tick_transform, tick_transform},
};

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

/// Puts a body at a world pose at once, between ticks, and brings the poses of its descendants up to date.
pub fn place_body(world: &mut World, body: Entity, position: Vec3, rotation: Quat) {
    let local = |world: &World, entity| world.get_entity(entity).ok().and_then(tick_transform);
    let ancestors = world.lineage(body).skip(1).filter_map(|it| local(world, it));
    let parent = ancestors.reduce(|below, above| above * below);
    let Some(own) = local(world, body) else {
        return;
    };
    let scale = own.scale * parent.map_or(Vec3::ONE, |parent| parent.scale);
    let pose = Transform { translation: position, rotation, scale };
    let new = parent.map_or(pose, |it| GlobalTransform::from(pose).reparented_to(&it.into()));
    set_tick_transform(&mut world.entity_mut(body), new.with_scale(own.scale));
    let mut stack = vec![(body, pose)];
    while let Some((entity, pose)) = stack.pop() {
        let children = world.get::<Children>(entity).into_iter().flatten();
        stack.extend(children.map(|it| (*it, pose * local(world, *it).unwrap_or_default())));
        if let Some(mut position) = world.get_mut::<Position>(entity) {
            position.0 = pose.translation;
        }
        if let Some(mut rotation) = world.get_mut::<Rotation>(entity) {
            rotation.0 = pose.rotation;
        }
        mark_restored(world, entity);
        if let Some(mut tracked) = world.get_mut::<TrackedPose>(entity) {
            *tracked = default();
        }
    }
}
