//! An in-memory snapshot of some entities, for rolling back.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;

use planetwalk_collision::avian_compat::{set_tick_transform, tick_transform};
use planetwalk_core::rollback::CapturedComponents;

/// The state of some entities between two ticks. Restore it and give the same intents, and the same ticks follow.
///
/// A snapshot lives in memory, and refers to the entities of the world that it was taken from. It holds everything
/// that the plugins keep from tick to tick, each entity's parent, the time on `Time<Physics>`, and the components
/// that the game has added to the app's [`RollbackList`](super::RollbackList).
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
    entities: Vec<EntitySnapshot>,
    clock: Option<Duration>,
}

struct EntitySnapshot {
    entity: Entity,
    parent: Option<Entity>,
    transform: Option<Transform>,
    components: CapturedComponents,
}

impl TickSnapshot {
    /// Captures those of `entities` that exist. Pass the walkers and whatever moves near them, such as their
    /// platforms and the gravity fields.
    pub fn capture(world: &World, entities: impl IntoIterator<Item = Entity>) -> Self {
        let existing = entities.into_iter().filter_map(|entity| world.get_entity(entity).ok());
        let capture = |entity: EntityRef| EntitySnapshot {
            entity: entity.id(),
            parent: entity.get().map(ChildOf::parent),
            transform: tick_transform(entity),
            components: CapturedComponents::capture(world, entity),
        };
        let clock = world.get_resource().map(Time::<Physics>::elapsed);
        Self { entities: existing.map(capture).collect(), clock }
    }

    /// Puts the state back. Nothing is spawned or despawned, so an entity that is gone stays gone.
    pub fn restore(&self, world: &mut World) {
        // Bevy's clocks can't run backward, so we make a new one with the same pause state and speed.
        if let (Some(elapsed), Some(mut clock)) =
            (self.clock, world.get_resource_mut::<Time<Physics>>())
        {
            *clock = Time::new_with(*clock.context());
            clock.advance_to(elapsed);
            clock.advance_by(Duration::ZERO);
        }
        for snapshot in &self.entities {
            let parent = snapshot.parent.filter(|parent| world.get_entity(*parent).is_ok());
            let Ok(mut entity) = world.get_entity_mut(snapshot.entity) else {
                continue;
            };
            match parent {
                _ if parent == entity.get().map(ChildOf::parent) => {}
                Some(parent) => _ = entity.insert(ChildOf(parent)),
                None => _ = entity.remove::<ChildOf>(),
            }
            snapshot.components.restore(&mut entity);
            if let Some(transform) = snapshot.transform.filter(|_| !entity.is_despawned()) {
                set_tick_transform(&mut entity, transform);
            }
        }
    }
}
