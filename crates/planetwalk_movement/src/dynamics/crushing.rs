//! Detects that a walker is pinned between two things, and reports when that becomes a crush.

use bevy::prelude::*;
use planetwalk_core::TickEvents;

use super::state::{PendingContacts, PinnedBy};
use crate::{
    Crushed, WalkerState, WalkerSystems,
    mover::{Crush, Mover},
};

/// A body crushes a walker once it penetrates by more than this fraction of the walker's radius.
const MIN_CRUSH_DEPTH: f32 = 0.04;

/// Updates `pin` after a move. Returns the event if a crush has just begun, with points that are relative to the
/// walker's new origin.
pub(crate) fn detect_crush(
    pin: &mut Option<PinnedBy>,
    mover: &Mover,
    walker: Entity,
    radius: f32,
) -> Option<Crushed> {
    let was_crush = pin.take().is_some_and(|pin| pin.is_crush);
    *pin = mover.intruder.map(|by| PinnedBy { by, is_crush: was_crush });
    let Crush { mut by, mut against, depth } = mover.crush?;
    let is_crush = was_crush || depth > MIN_CRUSH_DEPTH * radius;
    *pin = Some(PinnedBy { by: by.body, is_crush });
    by.point -= mover.offset;
    against.point -= mover.offset;
    (is_crush && !was_crush).then_some(Crushed { entity: walker, by, against })
}

/// Queues the tick's [`Crushed`] events, with their points in world space at each walker's final position.
pub(crate) fn queue_crushes(
    mut contacts: ResMut<PendingContacts>,
    walkers: Query<&WalkerState>,
    events: Res<TickEvents>,
) {
    for Crushed { entity, by, against } in contacts.crushes.drain() {
        if let Ok(state) = walkers.get(entity) {
            let (by, against) = (state.in_world(by), state.in_world(against));
            events.push(WalkerSystems::Events, Crushed { entity, by, against });
        }
    }
}
