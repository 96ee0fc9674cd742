//! Lets a level's file set avian's `Gravity`.
//!
//! If several levels set it, the one that was spawned last wins. The game's own gravity is restored when the last of
//! them is gone.

use avian3d::prelude::*;
use bevy::prelude::*;

/// Marks the scene of a level that has set avian's `Gravity`.
#[derive(Component)]
pub(crate) struct SetsGravity;

/// The values that `Gravity` returns to as levels are removed.
#[derive(Resource, Default)]
pub(crate) struct GravityOverrides {
    /// The game's own gravity, from before any level set it.
    original: Vec3,
    /// Each scene that has set the gravity, with its value, oldest first.
    scenes: Vec<(Entity, Vec3)>,
}

/// Sets avian's `Gravity` for as long as the entity `scene` exists.
pub(crate) fn override_gravity(world: &mut World, scene: Entity, gravity: Vec3) {
    let before = std::mem::replace(&mut world.get_resource_or_init::<Gravity>().0, gravity);
    let mut stack = world.resource_mut::<GravityOverrides>();
    if stack.scenes.is_empty() {
        stack.original = before;
    }
    stack.scenes.push((scene, gravity));
    world.entity_mut(scene).insert(SetsGravity);
}

/// Restores the previous gravity when a scene is despawned, unless the game has changed `Gravity` in the meantime.
pub(crate) fn restore_gravity(
    removed: On<Remove, SetsGravity>,
    mut stack: ResMut<GravityOverrides>,
    mut gravity: ResMut<Gravity>,
) {
    let is_untouched = stack.scenes.last().is_some_and(|&(_, latest)| latest == gravity.0);
    stack.scenes.retain(|&(scene, _)| scene != removed.entity);
    if is_untouched {
        gravity.0 = stack.scenes.last().map_or(stack.original, |&(_, latest)| latest);
    }
}
