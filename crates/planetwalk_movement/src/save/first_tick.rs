//! Gives a restored walker its ground in its first tick. A level that was spawned with it has no
//! colliders to ask, no masses and no gravity before then.

use bevy::prelude::*;
use planetwalk_core::PhysicsStep;
use planetwalk_gravity::LocalGravity;

use super::format::{SavedFooting, SavedGrip, SavedRiding};
use crate::{
    WalkerQuery, WalkerState,
    carrier::Grip,
    riding::{Frames, Seat},
    shape::BodyShape,
    state::Placement,
};

/// How far below a walker that stood its ground is looked for, in metres.
const UNDERFOOT: f32 = 0.05;
/// The same for one that was in a jump from a vehicle or a platform.
const UNDER_JUMP: f32 = 10.0;

#[derive(Component)]
pub(crate) struct Restored {
    pub(super) riding: SavedRiding,
    pub(super) footing: SavedFooting,
}

pub(crate) fn settle_restored(
    mut walkers: Query<(Entity, &Restored, &mut WalkerState, &BodyShape, &LocalGravity)>,
    (query, frames, step): (WalkerQuery, Frames, Res<PhysicsStep>),
    mut commands: Commands,
) {
    for (walker, &Restored { riding, footing }, mut state, shape, gravity) in &mut walkers {
        commands.entity(walker).try_remove::<Restored>();
        // The game has put it somewhere else since.
        if state.placement != Placement::Settled || state.suspension.is_some() {
            continue;
        }
        let grip = match riding.grip {
            SavedGrip::Whole => Grip::Whole,
            SavedGrip::Upright => Grip::Upright,
            SavedGrip::Raft => Grip::Loose { turns: true },
            SavedGrip::Loose => Grip::Loose { turns: false },
            SavedGrip::Centre => Grip::Centre,
        };
        let below = |reach| query.footing(&query.body(walker)?, reach)?.ground;
        // A mode may have had it stand on steeper ground than it does by itself.
        let on_steep = || {
            let body = query.body(walker).filter(|_| state.mode.is_some())?;
            query.footing(&body.with_max_slope(f32::MAX), 2.0 * UNDERFOOT)?.ground
        };
        state.ground =
            below(UNDERFOOT).or_else(on_steep).filter(|_| footing.grounded).map(|mut ground| {
                ground.point -= state.position;
                ground
            });
        state.above_foothold = state.ground.map_or(0.0, |_| footing.above_foothold);

        // Where its own ground is unknown, its velocity is relative to whatever is there.
        let known = state.carrier.take().map(|carrier| carrier.body);
        let body = known.or(state.ground.map(|ground| ground.body)).or_else(|| {
            let deck = below(UNDER_JUMP).filter(|_| grip == Grip::Upright);
            deck.map(|deck| deck.body).or(gravity.carrier)
        });
        // Only a known ground has taken it along in this tick's move by hand.
        let missed = body.filter(|_| known.is_none()).and_then(|body| {
            let now = frames.bodies.get(body)?;
            frames.hand_moves.undoing(body, (now.position, now.rotation), state.position)
        });
        state.position -= missed.map_or(Vec3::ZERO, |back| back.translation.into());
        let seat = body.map(|body| Seat { body, grip, is_held: riding.held });
        frames.board(&mut state, shape, seat, step.seconds, |_| false);
        let rotation = state.body_rotation();
        if let Some(carrier) = &mut state.carrier {
            carrier.resume(rotation * riding.by_hand, rotation * riding.acceleration);
        }
    }
}
