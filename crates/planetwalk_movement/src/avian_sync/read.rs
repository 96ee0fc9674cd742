//! Passes poses and velocities between a walker's state and avian's components. Those are copies of the
//! state, so any difference is the game's doing.

use avian3d::prelude::*;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_collision::{
    Bodies,
    avian_compat::{FrameMotion, InterpolationReset, KeepAwake},
};
use planetwalk_core::{ParallelQueue, PhysicsStep, math::angle_of, par_for_each_cheap};

use crate::{
    Look, Walker, WalkerMotion, WalkerState,
    hand_moves::HandMoves,
    pose::PoseHistory,
    report::TickReport,
    requests::usable,
    riding::remembering,
    shape::BodyShape,
    state::{Flight, Placement},
};

/// A change of position by hand that is shorter than this keeps the walker on its ground.
const NUDGE: f32 = 0.25;
/// Avian passes a rotation through `Transform` and back with up to 0.1° of slack.
const ROTATION_SLACK: f32 = 0.003;
/// Avian's trees still find a walker that is this far, in metres, from where its step took it.
const STRAY: f32 = 0.02;

type Active = (With<Walker>, Without<RigidBodyDisabled>);

/// Notes the rotation and the look that a walker is spawned with, for its first tick.
pub(crate) fn note_spawn_rotation(
    added: On<Add, Walker>,
    mut walkers: Query<(&mut WalkerState, &Transform, &Look), Allow<Disabled>>,
) {
    if let Ok((mut state, transform, look)) = walkers.get_mut(added.entity)
        && state.placement == Placement::Spawned
        && transform.rotation.is_normalized()
    {
        let yaw = if transform.rotation == Quat::IDENTITY { 0.0 } else { look.normalized().yaw };
        state.head_along(transform.rotation, yaw);
    }
}

/// Follows carriers that were moved by hand. Returns nothing to avian yet: [`take_in_changes`] must
/// first see what the game wrote.
pub(crate) fn follow_by_hand(
    mut walkers: Query<(&mut WalkerState, &BodyShape, &mut TickReport), Active>,
    bodies: Bodies,
    (step, frames): (Res<PhysicsStep>, Res<FrameMotion>),
    mut sleep: KeepAwake,
) {
    let (mut bodies, mut latest) = (remembering(&bodies), None);
    for (mut state, shape, mut report) in &mut walkers {
        report.start = state.position;
        let carrier = state.carrier.as_ref().map(|carrier| carrier.body);
        // A slow lift must not fall asleep under its rider.
        if let Some(body) = carrier.filter(|body| latest.replace(*body) != Some(*body)) {
            sleep.keep_moving(body);
        }
        let in_frames = carrier.and_then(|body| frames.seconds(body));
        let seconds = in_frames.unwrap_or(step.seconds);
        report.carried_by_hand = state.follow_by_hand(shape, &mut bodies, seconds);
    }
}

/// Takes in what the game did to a walker since the last tick.
pub(crate) fn take_in_changes(
    mut walkers: Query<
        (
            (&mut WalkerState, &mut TickReport, &mut PoseHistory),
            (&mut Position, &Rotation, &LinearVelocity),
            (&Look, &Transform, Has<ChildOf>),
            InterpolationReset,
        ),
        Active,
    >,
) {
    par_for_each_cheap(
        &mut walkers,
        || (),
        |(), (own, body, placing, mut easing)| {
            let (mut state, mut report, mut history) = own;
            let (look, local, has_parent) = placing;
            let ((mut position, rotation, velocity), state) = (body, &mut *state);
            let is_spawned = state.placement == Placement::Spawned;
            take_rotation(
                state,
                (rotation.0, local.rotation),
                report.carried_by_hand,
                look.normalized().yaw,
            );

            let written = usable(position.0).unwrap_or(report.start);
            let moved = moved_by_game(state, &report, written, has_parent);
            let arrival = match state.requests.teleport.take() {
                Some(destination) => Some((destination, true)),
                None if is_spawned => Some((written, velocity.0 == Vec3::ZERO)),
                None if moved != Vec3::ZERO && moved.length() > NUDGE => {
                    Some((written, state.velocity == Vec3::ZERO || velocity.0 == Vec3::ZERO))
                }
                None => None,
            };
            let Some((destination, at_rest)) = arrival else {
                state.displace(moved);
                if report.carried_by_hand.is_some() {
                    position.set_if_neq(Position(state.position));
                }
                if velocity.0 != state.written_velocity && usable(velocity.0).is_some() {
                    state.requests.launch = Some(velocity.0 - state.frame_velocity());
                }
                return;
            };

            state.velocity = usable(velocity.0).filter(|_| !at_rest).unwrap_or_default();
            state.written_velocity = velocity.0;
            state.flight = if at_rest { Flight::Own } else { Flight::Thrown };
            state.position = destination;
            state.lose_touch();
            state.placement = Placement::Arrived { at_rest };
            report.carried_by_hand = None;
            position.set_if_neq(Position(destination));
            history.cut();
            easing.reset();
        },
    );
}

fn take_rotation(
    state: &mut WalkerState,
    (written, local): (Quat, Quat),
    carried: Option<Isometry3d>,
    look_yaw: f32,
) {
    let written = Vec4::from(written).try_normalize().map(Quat::from_vec4);
    if state.placement == Placement::Spawned {
        return state.take_spawn_rotation(written.unwrap_or_default(), local, look_yaw);
    }
    let Some(written) = written else {
        return;
    };
    let turn = written * state.body_rotation().inverse();
    let is_turn =
        |turn: Quat| turn.xyz().length_squared() > 1e-8 && angle_of(turn) > ROTATION_SLACK;
    if is_turn(turn) && carried.is_none_or(|carried| is_turn(turn * carried.rotation)) {
        state.head_along(written, look_yaw);
    }
}

/// How far the game has moved a walker by writing `written`. A parent that is moved takes its children
/// along, which must not count again when that parent also carries the walker. Nor must a shift of the
/// world's origin.
fn moved_by_game(
    state: &WalkerState,
    report: &TickReport,
    written: Vec3,
    has_parent: bool,
) -> Vec3 {
    if written == report.start {
        return Vec3::ZERO;
    }
    let (from_start, from_carried) = (written - report.start, written - state.position);
    // A parent's transform rounds the position on its way back.
    let mut tolerance = 1e-5 + 4.0 * f32::EPSILON * written.length();
    if let Some(carrier) = state.carrier.as_ref().filter(|it| has_parent && !it.is_at_rest()) {
        tolerance += (ROTATION_SLACK * carrier.reach()).min(0.2 * NUDGE);
    }
    match (from_start.length(), from_carried.length()) {
        (start, carried) if start.min(carried) <= tolerance => Vec3::ZERO,
        (start, carried) if has_parent && carried < start => from_carried,
        (start, carried) if start > NUDGE && carried <= NUDGE => from_carried,
        _ => from_start,
    }
}

fn world_velocity(state: &WalkerState) -> Vec3 {
    state.achieved_velocity
        + state.carrier.as_ref().map_or(Vec3::ZERO, |carrier| carrier.velocity())
}

/// Lets avian's solver see walkers move as they really do, so that it neither crushes what blocks
/// them nor leaves them behind on moving ground.
pub(crate) fn write_velocities(
    mut walkers: Query<(&mut WalkerState, &mut LinearVelocity), Active>,
) {
    for (mut state, mut velocity) in &mut walkers {
        state.written_velocity = world_velocity(&state);
        velocity.set_if_neq(LinearVelocity(state.written_velocity));
    }
}

pub(crate) fn write_poses(
    mut walkers: Query<
        (Entity, &mut WalkerState, &TickReport, (&mut Position, &mut Rotation), &mut WalkerMotion),
        Active,
    >,
    step: Res<PhysicsStep>,
    mut moves: ResMut<HandMoves>,
    mut strayed_walkers: Local<ParallelQueue<Entity>>,
) {
    let strayed = &*strayed_walkers;
    par_for_each_cheap(
        &mut walkers,
        || (),
        |(), walker| {
            let (entity, mut state, report, (position, rotation), mut motion) = walker;
            // An observer of avian's collision events runs inside the step, and may be a portal.
            let stepped = Segment3d::new(Vec3::ZERO, state.written_velocity * step.seconds);
            let written = position.0 - report.start;
            if written.distance_squared(stepped.point2()) > NUDGE * NUDGE
                && written.distance(stepped.closest_point(written))
                    > NUDGE + 1e-6 * position.length()
            {
                state.teleport(position.0);
            }
            if position.distance_squared(state.position) > STRAY * STRAY {
                strayed.push(entity, entity);
            }
            overwrite(position, Position(state.position));
            overwrite(rotation, Rotation(state.body_rotation()));
            motion.set_if_neq(WalkerMotion::of(&state));
        },
    );
    moves.strayed_walkers.extend(strayed_walkers.drain());
}

/// Avian ignores a game's edit of `Transform` if the pose was marked as changed after its step.
/// The step has marked every awake body already, so only a sleeper needs marking.
fn overwrite<T: PartialEq>(mut component: Mut<T>, value: T) {
    if component.is_changed() {
        *component.bypass_change_detection() = value;
    } else {
        component.set_if_neq(value);
    }
}
