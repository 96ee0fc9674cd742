//! The end of a walker's tick.
//!
//! [`WalkerSystems::Events`](crate::WalkerSystems::Events) does this, in order:
//!
//! 1. Marks the end of the simulation, so that what an observer writes counts as written by the game.
//! 2. Triggers `Jumped`, `Bumped`, `HitObstacle` and `Crushed`.
//! 3. Triggers `Landed` and `Footstep`.

use bevy::{
    ecs::{
        change_detection::Tick,
        system::{SystemChangeTick, SystemParam},
    },
    prelude::*,
};

/// Bevy's change tick at the end of the latest simulation tick. Any later write to a walker was made by the game.
#[derive(Resource, Default)]
pub(crate) struct TickEndedAt(pub Tick);

/// Tells the game's writes from the simulation's.
#[derive(SystemParam)]
pub(crate) struct TickEnd<'w> {
    ended_at: Res<'w, TickEndedAt>,
    ticks: SystemChangeTick,
}

impl TickEnd<'_> {
    /// Whether `component` was written since the latest tick ended, other than by being added.
    pub fn was_edited_since(&self, component: &impl DetectChanges) -> bool {
        component.last_changed() != component.added()
            && component.last_changed().is_newer_than(self.ended_at.0, self.ticks.this_run())
    }
}

/// Records the end of the tick. This must run after the last write to a walker, and before any event is triggered.
pub(crate) fn mark_tick_end(mut ended_at: ResMut<TickEndedAt>, ticks: SystemChangeTick) {
    ended_at.0 = ticks.this_run();
}

/// The set under which `Landed` and `Footstep` are queued. They have a set of their own so that a walker gets them
/// after its `Bumped` and `Crushed`, which happen earlier in the tick but may be queued later.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GroundEvents;
