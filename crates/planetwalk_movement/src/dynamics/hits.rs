//! Reports that a walker has run into a wall or a ceiling, once for each impact.

use bevy::prelude::*;
use planetwalk_core::TickEvents;

use super::state::PendingContacts;
use crate::{
    HitObstacle, WalkerState, WalkerSystems,
    move_stage::{contacts::SurfaceContacts, walker_data::WalkerDataItem},
    mover::{Mover, Priority, Touch},
};

/// An impact is reported if it is faster than this, in m/s, beyond what the walker gains in one tick by pushing.
const MIN_HIT_SPEED: f32 = 0.5;
/// A surface is the one that the walker touched in the tick before if the dot product of their normals is above this.
const SAME_SURFACE_COSINE: f32 = 0.9;

/// The hardest new impact of a move, with its point relative to the walker's new origin. `before` is what the walker
/// touched when the move began.
pub(crate) fn detect_hit(
    mover: &Mover,
    data: &WalkerDataItem,
    before: &SurfaceContacts,
) -> Option<HitObstacle> {
    let min_speed = MIN_HIT_SPEED + data.walker.acceleration * data.plan.seconds;
    let is_new = |touch: &Touch| {
        let mut old = [before.wall, before.ceiling].into_iter().flatten();
        data.plan.impulse() != Vec3::ZERO
            || old.all(|old| old.normal.dot(touch.surface.normal) < SAME_SURFACE_COSINE)
    };
    let hits = mover.touches.iter().filter(|it| {
        it.priority >= Priority::Heavy && it.closing_speed() > min_speed && is_new(it)
    });
    let touch = hits.max_by(|a, b| a.closing_speed().total_cmp(&b.closing_speed()))?;
    let mut surface = touch.surface;
    surface.point -= mover.offset;
    let is_ceiling = mover.body.is_ceiling(surface.normal);
    Some(HitObstacle { entity: data.entity, surface, speed: touch.closing_speed(), is_ceiling })
}

/// Queues the tick's [`HitObstacle`] events, with their points in world space at each walker's final position.
pub(crate) fn queue_hits(
    mut contacts: ResMut<PendingContacts>,
    walkers: Query<&WalkerState>,
    events: Res<TickEvents>,
) {
    for hit in contacts.hits.drain() {
        if let Ok(state) = walkers.get(hit.entity) {
            events.push(
                WalkerSystems::Events,
                HitObstacle { surface: state.in_world(hit.surface), ..hit },
            );
        }
    }
}
