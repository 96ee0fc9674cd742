//! Applies what the game has written to a walker's `Transform`, `Position`, `Rotation` or `LinearVelocity`, and to
//! the pose of its carrier.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    prelude::*,
};
use planetwalk_collision::{
    Bodies, ExternalMoves,
    avian_compat::{InterpolationReset, KeepAwake},
};
use planetwalk_core::{ParallelQueue, PhysicsStep, math::angle_of, par_for_each_cheap};

use super::state::{MAX_NUDGE, Placement};
use crate::{
    Look, Walker, WalkerState, jump::state::FlightPath, platform::attach::cached_lookup,
    pose::history::PoseHistory, stance::shape::BodyShape, tick::report::TickReport,
    validity::if_finite, walker::settings::SimulatedWalker,
};

/// A walker's rotation must change by more than this, in radians, to count as written by the game. Avian's round trip
/// through `Transform` can itself change a rotation by up to 0.1°.
const ROTATION_TOLERANCE: f32 = 0.003;

/// Records the rotation and the look that a walker is spawned with, for its first tick.
pub(crate) fn record_spawn_rotation(
    added: On<Add, Walker>,
    mut walkers: Query<(&mut WalkerState, &Transform, &Look), Allow<Disabled>>,
) {
    if let Ok((mut state, transform, look)) = walkers.get_mut(added.entity)
        && state.sync.placement == Placement::Spawned
        && transform.rotation.is_normalized()
    {
        let yaw = if transform.rotation == Quat::IDENTITY { 0.0 } else { look.normalized().yaw };
        state.orientation.set_heading(transform.rotation, yaw);
    }
}

/// The components in which the game's writes are looked for.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct EditedWalker {
    entity: Entity,
    state: &'static mut WalkerState,
    report: &'static mut TickReport,
    shape: &'static BodyShape,
    position: &'static Position,
    rotation: &'static Rotation,
    velocity: &'static LinearVelocity,
    look: &'static Look,
    local: &'static Transform,
    global: &'static GlobalTransform,
    has_parent: Has<ChildOf>,
}

/// What [`read_game_edits`] has left for [`place_walkers`] to write. Empty between ticks.
#[derive(Resource, Default)]
pub(crate) struct PendingPlacements {
    /// Each walker whose `Position` is out of date, and whether that is due to a teleport.
    walkers: ParallelQueue<(Entity, bool)>,
    /// The bodies that carry walkers, unless they are static.
    carriers: ParallelQueue<Entity>,
}

/// Applies what the game did to each walker, and to the pose of its carrier, since the last tick.
pub(crate) fn read_game_edits(
    mut walkers: Query<EditedWalker, SimulatedWalker>,
    bodies: Bodies,
    step: Res<PhysicsStep>,
    moves: ExternalMoves,
    pending: Res<PendingPlacements>,
) {
    par_for_each_cheap(
        &mut walkers,
        || (cached_lookup(&bodies), None),
        |(bodies, previous_carrier), mut item| {
            let carrier = item.state.carrier();
            if let Some(body) =
                carrier.filter(|body| previous_carrier.replace(*body) != Some(*body))
                && bodies(body).is_some_and(|body| !body.kind.is_static())
            {
                pending.carriers.push(item.entity, body);
            }
            let seconds = carrier.map_or(step.seconds, |body| moves.seconds(body, step.seconds));
            item.report.start = item.state.position;
            item.report.external_carry =
                item.state.follow_external_move(item.shape, bodies, seconds);

            let is_teleported = read_own_edits(&mut item);
            if is_teleported || item.report.external_carry.is_some() {
                pending.walkers.push(item.entity, (item.entity, is_teleported));
            }
        },
    );
}

/// Applies the game's writes to the walker itself. A short move is a nudge, a long one is a teleport, and a new velocity
/// is a launch. Returns whether the walker was teleported.
#[inline]
fn read_own_edits(item: &mut EditedWalkerItem) -> bool {
    let EditedWalkerItem { position, rotation, velocity, look, local, global, has_parent, .. } =
        *item;
    let (state, report) = (&mut *item.state, &mut *item.report);
    let is_spawned = state.sync.placement == Placement::Spawned;
    let rotation = without_mirror_turn(rotation.0, local.scale, global);
    read_rotation(state, rotation, local.rotation, report.external_carry, look);

    let written = if_finite(position.0).unwrap_or(report.start);
    let moved = moved_by_game(state, report, written, has_parent);
    let teleport = match state.requests.teleport.take() {
        Some(destination) => Some((destination, true)),
        None if is_spawned => Some((written, velocity.0 == Vec3::ZERO)),
        None if moved != Vec3::ZERO && moved.length() > MAX_NUDGE => {
            Some((written, state.velocity == Vec3::ZERO || velocity.0 == Vec3::ZERO))
        }
        None => None,
    };
    let Some((destination, at_rest)) = teleport else {
        state.displace(moved);
        if velocity.0 != state.sync.written_velocity && if_finite(velocity.0).is_some() {
            state.requests.launch = Some(velocity.0 - state.frame_velocity());
        }
        return false;
    };

    state.velocity = if_finite(velocity.0).filter(|_| !at_rest).unwrap_or_default();
    state.sync.written_velocity = velocity.0;
    state.flight.path = if at_rest { FlightPath::Curved } else { FlightPath::Ballistic };
    state.position = destination;
    state.clear_contacts();
    state.sync.placement = Placement::Teleported { at_rest };
    report.external_carry = None;
    true
}

/// Writes the `Position` of each walker that was teleported or carried along, and keeps slow lifts from falling asleep
/// under their riders.
pub(crate) fn place_walkers(
    mut pending: ResMut<PendingPlacements>,
    mut walkers: Query<(&WalkerState, &mut Position, &mut PoseHistory, InterpolationReset)>,
    mut keep_awake: KeepAwake,
) {
    pending.carriers.drain().for_each(|body| keep_awake.keep_moving(body));
    for (entity, is_teleported) in pending.walkers.drain() {
        if let Ok((state, mut position, mut history, mut interpolation)) = walkers.get_mut(entity) {
            position.set_if_neq(Position(state.position));
            if is_teleported {
                history.cut();
                interpolation.reset();
            }
        }
    }
}

/// Takes out of `rotation` the half turn that avian adds when it reads the rotation of a body with a negative Y or Z
/// `scale`. It reads that from `global`, and a matrix doesn't say which axis was mirrored, so avian assumes X.
#[inline]
fn without_mirror_turn(rotation: Quat, scale: Vec3, global: &GlobalTransform) -> Quat {
    let axis = match (scale.y < 0.0, scale.z < 0.0) {
        (false, false) => return rotation,
        (true, true) => Vec3::X,
        (false, true) => Vec3::Y,
        (true, false) => Vec3::Z,
    };
    let is_from_transform = angle_of(rotation * global.rotation().inverse()) <= ROTATION_TOLERANCE;
    if is_from_transform { rotation * Quat::from_vec4(axis.extend(0.0)) } else { rotation }
}

/// Turns the walker to `written`, its world-space rotation, if the game has changed that rotation.
///
/// `local` is the same rotation relative to the walker's parent. `carried` is how the game moved the walker's carrier
/// in this tick, and a change that is only due to that move is ignored.
#[inline]
fn read_rotation(
    state: &mut WalkerState,
    written: Quat,
    local: Quat,
    carried: Option<Isometry3d>,
    look: &Look,
) {
    if state.sync.placement != Placement::Spawned && written == state.body_rotation() {
        return;
    }
    let look_yaw = look.normalized().yaw;
    let written = Vec4::from(written).try_normalize().map(Quat::from_vec4);
    if state.sync.placement == Placement::Spawned {
        return state.orientation.apply_spawn_rotation(
            written.unwrap_or_default(),
            local,
            look_yaw,
        );
    }
    let Some(written) = written else {
        return;
    };
    let delta = written * state.body_rotation().inverse();
    let is_rotated =
        |delta: Quat| delta.xyz().length_squared() > 1e-8 && angle_of(delta) > ROTATION_TOLERANCE;
    if is_rotated(delta) && carried.is_none_or(|carried| is_rotated(delta * carried.rotation)) {
        state.orientation.set_heading(written, look_yaw);
    }
}

/// Returns the displacement that the game gave a walker by setting its position to `written`.
///
/// Moving a parent also moves its children. If that parent is the walker's carrier, the walker has followed it
/// already, so that move is not counted again. The same goes for a load that writes both poses.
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
    // The round trip through a parent's transform adds rounding errors to the position.
    let mut tolerance = 1e-5 + 4.0 * f32::EPSILON * written.length();
    if let Some(carrier) = state.carrier.as_ref().filter(|it| has_parent && !it.is_at_rest()) {
        tolerance += (ROTATION_TOLERANCE * carrier.anchor_distance()).min(0.2 * MAX_NUDGE);
    }
    match (from_start.length(), from_carried.length()) {
        (start, carried) if start.min(carried) <= tolerance => Vec3::ZERO,
        (start, carried) if has_parent && carried < start => from_carried,
        (start, carried) if start > MAX_NUDGE && carried <= MAX_NUDGE => from_carried,
        _ => from_start,
    }
}
