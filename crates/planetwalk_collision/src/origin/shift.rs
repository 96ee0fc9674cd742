//! Shifts the world, and keeps the total of all shifts.

use avian3d::prelude::*;
use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap, entity_disabling::Disabled},
    math::DVec3,
    prelude::*,
};
use planetwalk_core::relocation::{Relocation, Relocations};

use crate::avian_compat::{last_step, mark_restored, shift_avian_state, tick_transform};

/// Where the origin of `Transform`s and `Position`s lies in *absolute* coordinates: those from before any shift.
///
/// ```
/// # use {bevy::{math::DVec3, prelude::*}, planetwalk_collision::*};
/// fn spawn_beacon(mut commands: Commands, origin: Res<WorldOrigin>) {
///     commands.spawn(Transform::from_translation(origin.to_world(DVec3::X * 1e6)));
/// }
/// ```
#[derive(Resource, Default, Debug)]
pub struct WorldOrigin {
    offset: DVec3,
    /// For each root entity whose translation the latest shift had to round: the rounded value, and the exact one. So
    /// what stands far away is still in its place when the origin comes back.
    rounded: EntityHashMap<(Vec3, DVec3)>,
}

/// Triggered after each shift of the origin. Use it to shift the positions that you keep outside `Transform` and
/// `Position`.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_collision::*};
/// #[derive(Resource)]
/// struct Checkpoint(Vec3);
///
/// App::new().add_observer(|event: On<OriginShifted>, mut checkpoint: ResMut<Checkpoint>| {
///     checkpoint.0 += event.shift;
/// });
/// ```
#[derive(Event, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OriginShifted {
    /// What was added to every position.
    pub shift: Vec3,
}

impl WorldOrigin {
    /// The origin's absolute position, in metres.
    pub fn offset(&self) -> DVec3 {
        self.offset
    }

    /// The absolute position of a point in the world.
    pub fn to_absolute(&self, point: Vec3) -> DVec3 {
        self.offset + point.as_dvec3()
    }

    /// Where an absolute position is in the world now.
    pub fn to_world(&self, absolute: DVec3) -> Vec3 {
        (absolute - self.offset).as_vec3()
    }

    /// The [`offset`](Self::offset) of `world`, which is zero before the app has started.
    #[doc(hidden)]
    pub fn of(world: &World) -> DVec3 {
        world.get_resource().map_or(DVec3::ZERO, Self::offset)
    }
}

/// The entity that sits at the origin, and shows when the game shifts it.
#[derive(Resource)]
pub(super) struct OriginMarker(pub Entity);

/// What the game has done of a shift already.
#[derive(Clone, Copy)]
pub(super) struct MadeByHand {
    /// When it moved the root `Transform`s.
    pub at: Tick,
    /// How much of the shift has reached the `GlobalTransform`s.
    pub propagated: Vec3,
}

pub(super) fn apply_shift(world: &mut World, shift: DVec3, by_hand: Option<MadeByHand>) {
    let (by, marker) = (Relocation::shift(shift), world.resource::<OriginMarker>().0);
    shift_avian_state(world, &by);
    match by_hand {
        Some(_) => shift_unwritten_positions(world, &by),
        None => shift_poses(world, shift, marker),
    }
    let remaining = shift.as_vec3() - by_hand.map_or(Vec3::ZERO, |made| made.propagated);
    let mut globals = world.query_filtered::<(Entity, &mut GlobalTransform), Allow<Disabled>>();
    for (_, mut global) in globals.iter_mut(world).filter(|(entity, _)| *entity != marker) {
        let mut affine = global.affine();
        affine.translation += Vec3A::from(remaining);
        *global = affine.into();
    }
    world.resource_mut::<WorldOrigin>().offset -= shift;
    Relocations::Everything { by, made_at: by_hand.map(|made| made.at) }.apply(world);
    if by_hand.is_some() {
        keep_transform_writes(world);
    }
    world.trigger(OriginShifted { shift: shift.as_vec3() });
    world.flush();
}

/// Shifts each root `Transform` and each `Position`.
///
/// `Position` isn't marked as changed. Avian would wake every body, and ignore what the game has written to `Transform`.
fn shift_poses(world: &mut World, shift: DVec3, marker: Entity) {
    let old = std::mem::take(&mut world.resource_mut::<WorldOrigin>().rounded);
    let mut rounded = EntityHashMap::new();
    let mut all = world.query_filtered::<(
        Entity,
        AnyOf<(&mut Transform, &mut Position)>,
        Has<ChildOf>,
    ), Allow<Disabled>>();
    for (entity, (transform, position), has_parent) in all.iter_mut(world) {
        let known = old.get(&entity);
        let exact = |point: Vec3| match known {
            Some(&(rounded, exact)) if rounded == point => exact + shift,
            _ => point.as_dvec3() + shift,
        };
        if let Some(mut transform) = transform.filter(|_| !has_parent && entity != marker) {
            let exact = exact(transform.translation);
            transform.translation = exact.as_vec3();
            if transform.translation.as_dvec3() != exact {
                rounded.insert(entity, (transform.translation, exact));
            }
        }
        if let Some(mut position) = position {
            position.bypass_change_detection().0 = exact(position.0).as_vec3();
        }
    }
    world.resource_mut::<WorldOrigin>().rounded = rounded;
}

/// Shifts each `Position` that the game hasn't shifted along with the `Transform`s.
fn shift_unwritten_positions(world: &mut World, by: &Relocation) {
    let (last_step, now) = (last_step(world), world.change_tick());
    let mut all = world.query_filtered::<(EntityRef, Ref<Position>), Allow<Disabled>>();
    let unshifted = all.iter(world).filter(|(entity, position)| {
        // A write may also have come before the shift. The `Transform` of a root shows which.
        let root = tick_transform(*entity)
            .map(|it| it.translation)
            .filter(|_| !entity.contains::<ChildOf>());
        !position.last_changed().is_newer_than(last_step, now)
            || root
                .is_some_and(|root| root.distance(by.point(position.0)) < root.distance(position.0))
    });
    for entity in Vec::from_iter(unshifted.map(|(entity, _)| entity.id())) {
        if let Some(mut position) = world.get_mut::<Position>(entity) {
            position.bypass_change_detection().0 = by.point(position.0);
        }
    }
}

/// If the game has shifted a `Position` too, avian would ignore whatever else it has done to that body's `Transform`.
/// Of the two, the one that is still nearer to where the body was drawn has only been shifted.
fn keep_transform_writes(world: &mut World) {
    let (last_step, now) = (last_step(world), world.change_tick());
    let mut roots = world.query_filtered::<(EntityRef, Ref<Position>, Ref<Rotation>, &GlobalTransform), Without<ChildOf>>();
    let only_shifted = roots.iter(world).filter(|(entity, position, rotation, drawn)| {
        let from_drawn = |point: Vec3| point.distance(drawn.translation());
        position.last_changed().is_newer_than(last_step, now)
            && !rotation.last_changed().is_newer_than(last_step, now)
            && tick_transform(*entity)
                .is_some_and(|it| from_drawn(position.0) <= from_drawn(it.translation))
    });
    for body in Vec::from_iter(only_shifted.map(|(entity, ..)| entity.id())) {
        mark_restored(world, body);
    }
}
