//! Turns intent into a planned velocity.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    PhysicsStep,
    math::{smoothing_factor, upright_rotation, wrap_angle},
    par_for_each_cheap,
};
use planetwalk_gravity::LocalGravity;

use crate::{
    Facing, Look, MovementFrame, WalkIntent, WalkPlan, Walker, WalkerState,
    events::TickEnd,
    forces::{needs_braking, scaled_gravity},
    held_way::{Bearing, HeldWay},
    look::PlayersLook,
    plan::PlainPlan,
    requests::{MAX_SPEED, usable},
    riding::Frames,
    shape::BodyShape,
    state::{Flight, LookOwner, Placement},
    upright::turn_upright,
};

/// Input shorter than this neither turns nor moves a walker that faces its movement.
const TURNING_INPUT: f32 = 0.1;
/// Bevy's longest frame, in seconds. After that long, the game has had its turn with a new walker.
const LONGEST_FRAME: f32 = 0.25;

pub(crate) fn plan(
    mut walkers: Query<
        (
            (Entity, &Walker, &BodyShape, &LocalGravity, Option<&GravityScale>),
            (&mut WalkIntent, &Look, Has<PlayersLook>),
            (&mut WalkerState, &mut WalkPlan),
        ),
        Without<RigidBodyDisabled>,
    >,
    frames: Frames,
    step: Res<PhysicsStep>,
) {
    let seconds = step.seconds;
    par_for_each_cheap(
        &mut walkers,
        || frames.remembering(),
        |bodies, walker| {
            let (body, (mut intent, look, is_players), (mut state, mut plan)) = walker;
            let ((entity, walker, shape, gravity, scale), state) = (body, &mut *state);
            let ((pull, gravity_up), has_arrived) =
                (scaled_gravity(gravity, scale), state.placement != Placement::Settled);
            if let Placement::Arrived { at_rest } = state.placement {
                arrive(state, look.normalized().yaw, gravity_up);
                frames.board_on_arrival(state, (entity, shape), gravity, at_rest, seconds);
            }
            state.take_carriers_velocity(shape, bodies, seconds);
            let impulse = take_impulses(state);
            if is_players || *look != Look::default() {
                state.look_owner = LookOwner::Game;
            }
            look_where_it_goes(state, &intent, walker, seconds);

            let (look_yaw, body_yaw) = (look.normalized().yaw, state.body_yaw);
            let movement = intent
                .world_movement(state.position, state.frame * Quat::from_rotation_y(look_yaw));
            // A mode sets up after this, so one that has turned the walker is taken at its word.
            let goal = gravity_up.filter(|_| state.turning_up && state.mode.is_none());
            let bearing =
                Bearing { frame: state.frame, look_yaw, goal: goal.unwrap_or(state.up()) };
            let movement = HeldWay::steer(&mut state.held_way, &intent, movement, bearing);
            let stride = turn_body(state, walker, movement, look_yaw, seconds);
            let speed = match (state.stance.crouching, intent.run) {
                (true, _) => walker.crouch_speed,
                (false, true) => walker.run_speed,
                (false, false) => walker.walk_speed,
            };

            let age = state.jump_waiting.map(|age| age + seconds);
            state.jump_waiting = age.filter(|&age| age <= walker.jump_buffer);
            if intent.jump {
                intent.jump = false;
                state.jump_waiting = Some(0.0);
            }
            let jump_pressed = state.jump_waiting.is_some();
            let jump = jump_pressed && (state.ground.is_some() || state.coyote_left > 0.0);

            let turn = usable(intent.turn).filter(|_| state.turns_freely).unwrap_or_default();
            if intent.turn != Vec3::ZERO {
                intent.turn = Vec3::ZERO;
            }

            let wanted_velocity = stride * speed;
            let velocity = state.velocity + steering(state, walker, wanted_velocity, seconds);
            let plain = PlainPlan {
                velocity,
                wanted_velocity,
                jump,
                jump_pressed,
                body_yaw,
                has_arrived,
                movement,
                coasting: state.velocity,
                impulse,
                frame_velocity: state.frame_velocity(),
                gravity: pull,
                previous_mode: state.mode,
                turn,
            };
            *plan = WalkPlan::new(plain, seconds);
        },
    );
}

/// A look that the game has written is the game's, even if it wrote the value that was there. A
/// rollback writes the state as well, and so is told apart.
pub(crate) fn notice_set_looks(
    mut walkers: Query<(Ref<Look>, &mut WalkerState), Changed<Look>>,
    end: TickEnd,
) {
    for (look, mut state) in &mut walkers {
        if state.look_owner != LookOwner::Game
            && end.precedes_edit(&look)
            && !end.precedes_edit(&state)
        {
            state.look_owner = LookOwner::Game;
        }
    }
}

/// A walker that is only told where to go has nobody else to turn its head. Its frame turns, since
/// `Look` is the game's to write.
fn look_where_it_goes(state: &mut WalkerState, intent: &WalkIntent, walker: &Walker, seconds: f32) {
    if let LookOwner::Undecided { age } = state.look_owner {
        state.look_owner = match age + seconds {
            age @ ..=LONGEST_FRAME => LookOwner::Undecided { age },
            _ => LookOwner::Walker { turned: 0.0 },
        };
    }
    let LookOwner::Walker { turned } = &mut state.look_owner else {
        return;
    };
    *turned = 0.0;
    let MovementFrame::Toward(direction) = intent.frame else {
        return;
    };
    let local = state.frame.inverse() * direction.normalize_or_zero();
    // Rounding would keep it turning for ever.
    let is_ahead = local.x.abs() <= -1e-4 * local.z;
    if intent.movement == Vec2::ZERO || is_ahead || local.xz().length_squared() < 1e-8 {
        return;
    }
    *turned = ops::atan2(-local.x, -local.z) * smoothing_factor(walker.movement_turn_time, seconds);
    state.frame = (state.frame * Quat::from_rotation_y(*turned)).normalize();
    state.body_yaw = wrap_angle(state.body_yaw - *turned);
}

fn arrive(state: &mut WalkerState, look_yaw: f32, up: Option<Vec3>) {
    let up = up.unwrap_or(state.up());
    state.frame = turn_upright(state.frame, look_yaw, up, f32::INFINITY).0;
    if let Some(heading) =
        state.requests.face.take().and_then(|forward| upright_rotation(forward, up))
    {
        state.head_along(heading, look_yaw);
    }
    (state.placement, state.held_way) = (Placement::Settled, None);
}

/// Returns the change of velocity.
fn take_impulses(state: &mut WalkerState) -> Vec3 {
    let before = state.velocity;
    if let Some(velocity) = state.requests.launch.take() {
        state.velocity = velocity;
        (state.jump_speed, state.flight) = (0.0, Flight::Thrown);
    }
    state.velocity += std::mem::take(&mut state.requests.knock_back);
    state.velocity = state.velocity.clamp_length_max(MAX_SPEED);
    state.velocity - before
}

/// Turns the body, and returns the movement that is left to do.
fn turn_body(
    state: &mut WalkerState,
    walker: &Walker,
    movement: Vec3,
    look_yaw: f32,
    seconds: f32,
) -> Vec3 {
    if walker.facing == Facing::View {
        state.turn_body_toward(look_yaw, walker.view_turn_time, seconds);
        return movement;
    }
    if movement.length() <= TURNING_INPUT {
        return Vec3::ZERO;
    }
    let local = state.frame.inverse() * movement;
    let turn =
        state.turn_body_toward(ops::atan2(-local.x, -local.z), walker.movement_turn_time, seconds);
    // Its own pace turns with it, but not the speed of a knock-back.
    if state.ground.is_some()
        && state.velocity.length() <= walker.run_speed.max(walker.walk_speed) * 1.001
    {
        state.velocity = Quat::from_axis_angle(state.up(), turn) * state.velocity;
    }
    state.body_rotation() * Vec3::NEG_Z * movement.length()
}

/// The change of velocity across up that the walker makes by its own effort.
fn steering(state: &WalkerState, walker: &Walker, wanted: Vec3, seconds: f32) -> Vec3 {
    let up = state.up();
    let across = state.velocity.reject_from_normalized(up);
    let effort = walker.acceleration * seconds;
    if state.ground.is_some() {
        let steered = if needs_braking(across, wanted) {
            across
        } else {
            across.move_towards(wanted, effort)
        };
        return steered - across;
    }
    // In the air nothing brakes: input can turn a flight or hold it back, but not add to it beyond
    // the walker's own speed.
    let mut push = wanted.normalize_or_zero() * (effort * walker.air_control);
    if let Some(away) = state.wall.filter(|wall| wall.normal.dot(up) > 0.05)
        && let Some(away) = away.normal.reject_from_normalized(up).try_normalize()
    {
        // Pushing into a steep slope would climb it.
        push -= away * push.dot(away).min(0.0);
    }
    (across + push).clamp_length_max(across.length().max(wanted.length())) - across
}
