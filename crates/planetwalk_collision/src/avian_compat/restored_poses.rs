//! Lets a game move a body by its `Transform` in the first tick after a load or a rollback.
//!
//! **Works around:** avian ignores the `Transform` of a body whose `Position` has been written since its latest step. A
//! restored `Position` has to count as written, so that avian wakes the body and updates its bounding box. So we hide
//! that write while avian reads `Transform`s.
//!
//! **Can go when** avian can be told that a body has been placed, apart from change detection.

use avian3d::{physics_transform::PhysicsTransformSystems, prelude::*, schedule::LastPhysicsTick};
use bevy::{
    ecs::{entity::EntityHashMap, schedule::InternedScheduleLabel},
    prelude::*,
};
use planetwalk_core::relocation::{Relocations, add_relocator};

/// The pose that each body was restored to. Empty after a tick.
#[derive(Resource, Default)]
struct RestoredPoses(EntityHashMap<(Position, Rotation)>);

/// Says that the `Position` and the `Rotation` of `body` have been restored to agree with its `Transform`.
pub fn mark_restored(world: &mut World, body: Entity) {
    let pose = world.get(body).copied().zip(world.get(body).copied());
    if let (Some(pose), Some(mut restored)) = (pose, world.get_resource_mut::<RestoredPoses>()) {
        restored.0.insert(body, pose);
    }
    // Avian would wake the body only after it has left it out of one step.
    if world.get::<Sleeping>(body).is_some() {
        world.commands().queue_silenced(WakeBody(body));
        world.flush();
    }
}

pub(super) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    add_relocator::<RestoredPoses>(app, |world, relocations: &Relocations| {
        for (body, (position, rotation)) in &mut world.resource_mut::<RestoredPoses>().0 {
            if let Some(by) = relocations.of(*body) {
                (position.0, rotation.0) = (by.point(position.0), by.rotation(rotation.0));
            }
        }
    });
    let sync = PhysicsTransformSystems::TransformToPosition;
    app.init_resource::<RestoredPoses>().add_systems(
        schedule,
        (hide_writes.before(sync), show_writes.after(sync))
            .chain()
            .run_if(|restored: Res<RestoredPoses>| !restored.0.is_empty())
            .in_set(PhysicsSystems::Prepare)
            .ambiguous_with_all(),
    );
}

fn hide_writes(
    restored: Res<RestoredPoses>,
    mut bodies: Query<(&mut Position, &mut Rotation)>,
    last_step: Res<LastPhysicsTick>,
) {
    for (body, pose) in &restored.0 {
        if let Ok((mut position, mut rotation)) = bodies.get_mut(*body)
            && (*position, *rotation) == *pose
        {
            position.set_last_changed(last_step.0);
            rotation.set_last_changed(last_step.0);
        }
    }
}

fn show_writes(
    mut restored: ResMut<RestoredPoses>,
    mut bodies: Query<(&mut Position, &mut Rotation)>,
) {
    for (body, _) in restored.0.drain() {
        if let Ok((mut position, mut rotation)) = bodies.get_mut(body) {
            position.set_changed();
            rotation.set_changed();
        }
    }
}
