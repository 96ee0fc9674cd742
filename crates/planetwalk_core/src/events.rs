//! The one queue for events that are noticed in the middle of a tick and triggered later in it.
//!
//! An observer that ran at once would see half-updated bodies, and could despawn one that a later system still
//! needs. So systems push their events here, each for the system set that is to trigger it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::{
    ecs::{
        schedule::{InternedSystemSet, ScheduleConfigs},
        system::ScheduleSystem,
        world::CommandQueue,
    },
    prelude::*,
};

/// Events that wait to be triggered. Any thread may push. The queue is empty between ticks, so it needs no rollback.
#[derive(Resource, Default)]
pub struct TickEvents(Mutex<Queue>);

#[derive(Default)]
struct Queue {
    pending: Vec<PendingEvent>,
    /// Emptied buffers, kept so that pushing an event need not allocate.
    spare: Vec<CommandQueue>,
}

struct PendingEvent {
    set: InternedSystemSet,
    /// The sort key: the index of the event's target entity, and then the order in which the events were pushed.
    rank: (u32, usize),
    /// Holds one command, which triggers the event.
    trigger: CommandQueue,
}

impl TickEvents {
    /// Queues `event` until the [`trigger_events`] system of `set` runs.
    ///
    /// Events are triggered in the order of their target entities, and one entity's in the order in which they were
    /// pushed. So the order doesn't depend on how entities were spread over threads.
    pub fn push<E>(&self, set: impl SystemSet, event: E)
    where
        E: EntityEvent + for<'a> Event<Trigger<'a>: Default>,
    {
        let set = set.intern();
        let mut queue = self.lock();
        let rank = (event.event_target().index_u32(), queue.pending.len());
        let mut trigger = queue.spare.pop().unwrap_or_default();
        trigger.push(move |world: &mut World| world.trigger(event));
        queue.pending.push(PendingEvent { set, rank, trigger });
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A system, already placed in `set`, that triggers the [`TickEvents`] that were pushed for that set. It can be part
/// of a [`stage`](crate::stage).
pub fn trigger_events(set: impl SystemSet) -> ScheduleConfigs<ScheduleSystem> {
    let set = set.intern();
    let mut due: Vec<PendingEvent> = Vec::new();
    let has_events =
        move |events: Res<TickEvents>| events.lock().pending.iter().any(|it| it.set == set);
    let trigger = move |world: &mut World| {
        {
            let pending = &mut world.resource::<TickEvents>().lock().pending;
            due.extend(pending.extract_if(.., |event| event.set == set));
            // A new event takes the list's length as its sequence number. Renumber the remaining events, so that they
            // still sort before any that are pushed later.
            pending.iter_mut().enumerate().for_each(|(place, event)| event.rank.1 = place);
        }
        due.sort_unstable_by_key(|event| event.rank);
        due.iter_mut().for_each(|event| event.trigger.apply(world));
        world.resource::<TickEvents>().lock().spare.extend(due.drain(..).map(|it| it.trigger));
    };
    trigger.run_if(has_events).in_set(set)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
    enum Sets {
        Early,
        Late,
    }

    #[derive(EntityEvent)]
    struct Said {
        entity: Entity,
        word: &'static str,
    }

    #[derive(Resource, Default)]
    struct Heard(Vec<&'static str>);

    #[test]
    fn events_wait_for_their_set_and_come_by_entity_and_then_in_order() {
        let mut world = World::new();
        world.init_resource::<TickEvents>();
        world.init_resource::<Heard>();
        world.add_observer(|said: On<Said>, mut heard: ResMut<Heard>| heard.0.push(said.word));
        let mut entities = [(); 2].map(|_| world.spawn_empty().id());
        entities.sort_by_key(|entity| entity.index_u32());
        let push = |world: &World, set: Sets, who: usize, word| {
            world.resource::<TickEvents>().push(set, Said { entity: entities[who], word });
        };
        let trigger = |world: &mut World, set: Sets| {
            Schedule::default().add_systems(trigger_events(set)).run(world);
            std::mem::take(&mut world.resource_mut::<Heard>().0)
        };

        push(&world, Sets::Early, 1, "b");
        push(&world, Sets::Early, 0, "a");
        push(&world, Sets::Late, 1, "d");
        assert_eq!(trigger(&mut world, Sets::Early), ["a", "b"]);
        push(&world, Sets::Late, 1, "e");
        push(&world, Sets::Late, 0, "c");
        assert_eq!(trigger(&mut world, Sets::Late), ["c", "d", "e"]);
        assert!(trigger(&mut world, Sets::Late).is_empty());
    }
}
