//! Crouching, standing upright, and curling up to turn over where there is no room.

use bevy::prelude::*;
use planetwalk_core::math::{angle_between, move_toward};
use planetwalk_gravity::GravitySample;

use crate::{
    WalkerState,
    capsule::Capsule,
    forces::scaled_gravity,
    mover::{Mover, SKIN},
    setup::WalkerSetupItem,
    shape::{BodyShape, Stance},
    upright::turn_upright,
};

/// Round an edge underfoot, the origin swings at half the body's height from it, and up turns by the
/// speed over that. This is a tenth more, so that up never falls behind.
const SWING: f32 = 2.2;
/// A walker that is placed by hand may be this share of its radius inside its floor.
const SUNK: f32 = 0.5;
/// It takes this many seconds to curl up, and as many to straighten.
const CURLING_TIME: f32 = 0.2;
/// For a turn of less than this, in radians, it isn't worth curling up.
const WORTH_CURLING: f32 = 0.1;

/// A walker that is put where only a crouch fits would otherwise be pushed out through the roof.
pub(crate) fn duck_if_need_be(state: &mut WalkerState, mover: &mut Mover, shape: &BodyShape) {
    let (own, stance) = (mover.body.capsule, Stance { crouching: true, ..state.stance });
    let ducked = shape.capsule(stance);
    let overlap = mover.overlap_of(ducked);
    // With no floor under it, that roof is the ground, and it is buried.
    let reaching_down = Capsule { feet: ducked.feet + ducked.height - own.height, ..own };
    if overlap < SUNK * own.radius
        && overlap + SKIN < mover.overlap_of(own)
        && mover.overlap_of(reaching_down) > 0.0
    {
        (state.stance, mover.body.capsule) = (stance, ducked);
    }
}

#[inline]
pub(crate) fn take_stance(
    state: &mut WalkerState,
    mover: &mut Mover,
    shape: &BodyShape,
    crouch: bool,
) {
    let wanted = Stance { crouching: crouch, ..state.stance };
    // A ball that is partly curled is not inside the standing one, but a crouch is.
    let is_smaller = crouch && wanted.curl == 0.0;
    if wanted != state.stance && (is_smaller || mover.has_room_for(shape.capsule(wanted))) {
        state.stance = wanted;
        mover.body.capsule = shape.capsule(wanted);
    }
}

/// Turns the walker toward its up if there is room, and returns the turn. `sample` is the gravity where
/// the tick ends, by when the walker's frame will have turned by `carried`.
pub(crate) fn stand_upright(
    state: &mut WalkerState,
    mover: &mut Mover,
    setup: &WalkerSetupItem,
    (sample, carried): (&GravitySample, Quat),
    velocity: Vec3,
    seconds: f32,
) -> Quat {
    if setup.plan.plain.turn != Vec3::ZERO {
        tumble(state, mover, state.frame * Quat::from_scaled_axis(setup.plan.plain.turn));
    }
    if let Some(turn) = setup.plan.turn {
        let before = state.frame;
        tumble(state, mover, turn * before);
        (state.turning_up, state.weightless_up) = (false, None);
        return (state.frame * before.inverse()).normalize();
    }
    let gravity_up = scaled_gravity(sample, setup.gravity_scale).1;
    state.weightless_up = state.weightless_up.filter(|_| gravity_up.is_none());
    let planned_up = setup.plan.up.and_then(|up| up.try_normalize());
    let wanted = planned_up.or(gravity_up.or(state.weightless_up).map(|up| carried.inverse() * up));
    let (up, mut limit) = (wanted.unwrap_or(state.up()), setup.walker.up_turn_rate * seconds);

    let swing = || SWING * velocity.length() / setup.shape.standing.height * seconds;
    let is_over_edge = || {
        let swing = swing();
        let started_up = scaled_gravity(setup.gravity, setup.gravity_scale).1;
        mover.ground.is_some()
            && planned_up.is_none()
            && sample.field == setup.gravity.field
            && started_up.is_some_and(|started| started.distance(up) <= swing)
            && started_up.is_some_and(|started| started.distance(state.up()) <= swing.min(limit))
    };
    if up.distance(state.up()) > 0.9 * limit && is_over_edge() {
        limit += swing();
    }

    let (frame, has_arrived) = turn_upright(state.frame, setup.look.normalized().yaw, up, limit);
    let is_blocked = frame != state.frame && !mover.turn_to((frame * Vec3::Y).normalize());
    state.turning_up = !has_arrived || is_blocked;
    if is_blocked && angle_between(state.up(), up) > WORTH_CURLING {
        curl_toward(1.0, state, mover, &setup.shape, seconds);
    } else if state.stance.curl > 0.0 && !state.turning_up {
        curl_toward(0.0, state, mover, &setup.shape, seconds);
    }
    if is_blocked || frame == state.frame {
        return Quat::IDENTITY;
    }
    let turn = (frame * state.frame.inverse()).normalize();
    state.frame = frame;
    turn
}

/// Takes on `frame` if there is room.
fn tumble(state: &mut WalkerState, mover: &mut Mover, frame: Quat) {
    let frame = Vec4::from(frame).try_normalize().map(Quat::from_vec4);
    if let Some(frame) = frame.filter(|frame| mover.turn_to((*frame * Vec3::Y).normalize())) {
        state.frame = frame;
    }
}

/// Where it can't straighten to its full height, it does so into a crouch.
fn curl_toward(
    goal: f32,
    state: &mut WalkerState,
    mover: &mut Mover,
    shape: &BodyShape,
    seconds: f32,
) {
    let curl = move_toward(state.stance.curl, goal, seconds / CURLING_TIME).clamp(0.0, 1.0);
    let stances = [state.stance.crouching, true].map(|crouching| Stance { crouching, curl });
    if let Some(stance) = stances.into_iter().find(|stance| mover.grow_to(shape.capsule(*stance))) {
        state.stance = stance;
    }
}
