//! Holds events back until the tick is published, as the walker's own are.

use bevy::{ecs::world::CommandQueue, prelude::*};

/// Empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct TickEvents(CommandQueue);

impl TickEvents {
    pub fn push<E: for<'a> Event<Trigger<'a>: Default>>(&mut self, event: E) {
        self.0.push(move |world: &mut World| world.trigger(event));
    }
}

pub(crate) fn has_events(events: Res<TickEvents>) -> bool {
    !events.0.is_empty()
}

pub(crate) fn announce(world: &mut World) {
    std::mem::take(&mut world.resource_mut::<TickEvents>().0).apply(world);
}
