//! Keeps the registered state of some entities, to go back to.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;

use planetwalk_collision::avian_compat::{set_tick_transform, tick_transform};
use planetwalk_core::rollback::CapturedComponents;

/// The state of some entities between two ticks. Restore it, give the same intents, and the same
/// ticks follow.
///
/// It lives in memory, and names entities of the world that it was taken from. It holds all that the
/// plugins keep from tick to tick, each entity's parent, the time on `Time<Physics>`, and what a game has added to the app's
/// [`RollbackList`](super::RollbackList).
///
/// ```
/// # use {avian3d::prelude::*, bevy::prelude::*, bevy_planetwalk::rollback::*};
/// fn try_ten_ticks(world: &mut World, player: Entity, lift: Entity) {
///     let before = TickSnapshot::capture(world, [player, lift]);
///     (0..10).for_each(|_| world.run_schedule(bevy::app::FixedMain));
///     before.restore(world);
/// }
/// ```
pub struct TickSnapshot {
    entities: Vec<Kept>,
    clock: Option<Duration>,
}

struct Kept {
    entity: Entity,
    parent: Option<Entity>,
    transform: Option<Transform>,
    components: CapturedComponents,
}

impl TickSnapshot {
    /// Keeps the state of those of `entities` that exist. Give it the walkers, and whatever moves
    /// near them: their ground, and the gravity fields.
    pub fn capture(world: &World, entities: impl IntoIterator<Item = Entity>) -> Self {
        let existing = entities.into_iter().filter_map(|entity| world.get_entity(entity).ok());
        let keep = |entity: EntityRef| Kept {
            entity: entity.id(),
            parent: entity.get().map(ChildOf::parent),
            transform: tick_transform(entity),
            components: CapturedComponents::capture(world, entity),
        };
        let clock = world.get_resource().map(Time::<Physics>::elapsed);
        Self { entities: existing.map(keep).collect(), clock }
    }

    /// Puts the state back. It spawns and despawns nothing, so an entity that is gone stays gone.
    pub fn restore(&self, world: &mut World) {
        // A clock can't be turned back, so it is made anew with its pause and its speed.
        if let (Some(elapsed), Some(mut clock)) =
            (self.clock, world.get_resource_mut::<Time<Physics>>())
        {
            *clock = Time::new_with(*clock.context());
            clock.advance_to(elapsed);
            clock.advance_by(Duration::ZERO);
        }
        for kept in &self.entities {
            let parent = kept.parent.filter(|parent| world.get_entity(*parent).is_ok());
            let Ok(mut entity) = world.get_entity_mut(kept.entity) else {
                continue;
            };
            match parent {
                _ if parent == entity.get().map(ChildOf::parent) => {}
                Some(parent) => _ = entity.insert(ChildOf(parent)),
                None => _ = entity.remove::<ChildOf>(),
            }
            kept.components.restore(&mut entity);
            if let Some(transform) = kept.transform.filter(|_| !entity.is_despawned()) {
                set_tick_transform(&mut entity, transform);
            }
        }
    }
}
