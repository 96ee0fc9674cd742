//! Reports collisions between walkers, once for each time that they meet.

use bevy::prelude::*;
use planetwalk_core::TickEvents;

use super::state::{Bump, PendingContacts};
use crate::{BumpSide, Bumped, WalkerState, WalkerSystems, mover::Touch, stance::shape::BodyShape};

/// A bump is on the walker's feet if the dot product of its normal and the walker's up vector is above this, and on
/// its head if that product is below the negative of this.
const MIN_VERTICAL_NORMAL: f32 = 0.5;
/// A collision between walkers is reported as a bump only if their closing speed is above this, in m/s.
const MIN_BUMP_SPEED: f32 = 0.1;
/// Two walkers have separated, and can bump again, when the gap between them is this fraction of their summed radii.
const SEPARATION_GAP: f32 = 0.7;

type Walkers<'w, 's> = Query<'w, 's, (Entity, &'static mut WalkerState, &'static BodyShape)>;

/// Forgets the bumps of walkers that have separated, and queues a [`Bumped`] for both sides of each new one.
pub(crate) fn queue_bumps(
    mut contacts: ResMut<PendingContacts>,
    mut walkers: Walkers,
    events: Res<TickEvents>,
    mut separated: Local<Vec<(Entity, Entity)>>,
) {
    for (entity, state, _) in &walkers {
        let others = state.dynamics.bumps.iter().map(|bump| (entity, bump.other));
        separated.extend(others.filter(|&(own, other)| !are_close(&walkers, own, other)));
    }
    for (own, other) in separated.drain(..) {
        if let Ok((_, mut state, _)) = walkers.get_mut(own) {
            state.dynamics.bumps.retain(|bump| bump.other != other);
        }
    }
    for (entity, touch) in contacts.touches.drain() {
        for bumped in record_bump(&mut walkers, entity, &touch).into_iter().flatten() {
            events.push(WalkerSystems::Events, bumped);
        }
    }
}

/// Records on both walkers that `entity` ran into another. Returns an event for each, unless the bump is too gentle or
/// has been reported already.
fn record_bump(walkers: &mut Walkers, entity: Entity, touch: &Touch) -> Option<[Bumped; 2]> {
    let (other, normal) = (touch.surface.body, touch.surface.normal);
    let speed = Some(touch.closing_speed()).filter(|speed| *speed > MIN_BUMP_SPEED)?;
    let [(_, mut own_state, _), (_, mut other_state, _)] =
        walkers.get_many_mut([entity, other]).ok()?;
    let event = |state: &WalkerState, entity, other, normal: Vec3| {
        let side = match normal.dot(state.up()) {
            rise if rise > MIN_VERTICAL_NORMAL => BumpSide::Feet,
            rise if rise < -MIN_VERTICAL_NORMAL => BumpSide::Head,
            _ => BumpSide::Flank,
        };
        Bumped { entity, other, side, normal, speed }
    };
    let both =
        [event(&own_state, entity, other, normal), event(&other_state, other, entity, -normal)];
    if own_state.dynamics.bumps.contains(&Bump { other, side: both[0].side }) {
        return None;
    }
    for (state, Bumped { other, side, .. }) in
        [&mut own_state, &mut other_state].into_iter().zip(both)
    {
        if !state.dynamics.bumps.contains(&Bump { other, side }) {
            state.dynamics.bumps.push(Bump { other, side });
        }
    }
    Some(both)
}

/// Whether two walkers are still too close to count as separated. Their capsules are treated as parallel.
fn are_close(walkers: &Walkers, own: Entity, other: Entity) -> bool {
    walkers.get_many([own, other]).is_ok_and(|[(_, own, own_shape), (_, other, other_shape)]| {
        let (mine, theirs) = (own_shape.capsule(own.stance), other_shape.capsule(other.stance));
        let up = own.up();
        let offset =
            other.position + other.up() * theirs.middle() - own.position - up * mine.middle();
        let half_segments = 0.5 * (mine.height + theirs.height) - mine.radius - theirs.radius;
        let between_segments = offset - up * offset.dot(up).max(-half_segments).min(half_segments);
        between_segments.length() < (1.0 + SEPARATION_GAP) * (mine.radius + theirs.radius)
    })
}
