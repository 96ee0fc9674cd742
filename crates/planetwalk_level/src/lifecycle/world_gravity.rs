//! A file may set avian's `Gravity`. The latest such level rules, and the game's own comes back after the last.

use avian3d::prelude::*;
use bevy::prelude::*;

/// On the scene of a level that has set the gravity.
#[derive(Component)]
pub(crate) struct SetsGravity;

#[derive(Resource, Default)]
pub(crate) struct WorldGravities {
    games: Vec3,
    scenes: Vec<(Entity, Vec3)>,
}

pub(crate) fn take_over(world: &mut World, scene: Entity, gravity: Vec3) {
    let before = std::mem::replace(&mut world.get_resource_or_init::<Gravity>().0, gravity);
    let mut known = world.resource_mut::<WorldGravities>();
    if known.scenes.is_empty() {
        known.games = before;
    }
    known.scenes.push((scene, gravity));
    world.entity_mut(scene).insert(SetsGravity);
}

pub(crate) fn give_back(
    gone: On<Remove, SetsGravity>,
    mut known: ResMut<WorldGravities>,
    mut gravity: ResMut<Gravity>,
) {
    let is_untouched = known.scenes.last().is_some_and(|latest| latest.1 == gravity.0);
    known.scenes.retain(|scene| scene.0 != gone.entity);
    if is_untouched {
        gravity.0 = known.scenes.last().map_or(known.games, |latest| latest.1);
    }
}
