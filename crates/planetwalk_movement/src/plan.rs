//! Turns intent into a planned velocity.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    Bodies, Step,
    math::{closed_share, upright, wrap_angle},
};
use planetwalk_gravity::{GravitySample, LocalGravity};

use crate::{
    Facing, Look, Suspended, WalkIntent, Walker, WalkerState,
    state::{MAX_SPEED, Placement},
    upright::turn_upright,
};

/// Input shorter than this neither turns nor moves a walker that faces its movement.
const TURNING_INPUT: f32 = 0.1;

/// What a walker is about to do in this tick. It is made afresh in
/// [`WalkerSystems::Plan`](crate::WalkerSystems::Plan); edit it in
/// [`WalkerSystems::CustomMoves`](crate::WalkerSystems::CustomMoves).
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn jump_in_mid_air(mut plans: Query<&mut WalkPlan>) {
///     for mut plan in &mut plans {
///         plan.jump |= plan.jump_pressed;
///     }
/// }
/// # let mut app = App::new();
/// app.add_systems(FixedPostUpdate, jump_in_mid_air.in_set(WalkerSystems::CustomMoves));
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct WalkPlan {
    /// The velocity in m/s relative to the ground, before gravity, braking and the jump. An upward
    /// part lifts the walker off the ground.
    pub velocity: Vec3,
    /// The velocity in m/s that the intent asks for, and that braking tends to.
    pub wanted_velocity: Vec3,
    /// Whether gravity pulls in this tick. It sets up in any case.
    pub gravity: bool,
    /// Whether the ground slows a walker that is faster than it wants to be.
    pub braking: bool,
    /// Whether the walker sticks to ground that falls away.
    pub snapping: bool,
    /// Whether it jumps. Set it to force a jump, also in the air.
    pub jump: bool,
    /// Whether a press of jump is waiting. A jump uses the press up.
    pub jump_pressed: bool,
    /// The length of this tick in seconds of physics time.
    pub seconds: f32,
}

impl WalkPlan {
    /// Uses up the press of jump without jumping.
    pub fn consume_jump(&mut self) {
        self.jump = false;
        self.jump_pressed = false;
    }

    /// Whether the walker has to slow down from `velocity`, rather than speed up or turn.
    pub(crate) fn needs_braking(&self, velocity: Vec3) -> bool {
        velocity.length() > self.wanted_velocity.length() * 1.001
    }
}

/// The pull on a walker, and the up that it gives.
pub(crate) fn scaled_gravity(
    sample: &GravitySample,
    scale: Option<&GravityScale>,
) -> (Vec3, Option<Vec3>) {
    let scale = scale.map(|scale| scale.0).filter(|scale| scale.is_finite()).unwrap_or(1.0);
    let up = sample.up().filter(|_| scale != 0.0).map(|up| up * scale.signum());
    (sample.gravity * scale, up)
}

pub(crate) fn plan(
    mut walkers: Query<
        (
            &Walker,
            &mut WalkIntent,
            &Look,
            &LocalGravity,
            Option<&GravityScale>,
            &mut WalkerState,
            &mut WalkPlan,
        ),
        Without<Suspended>,
    >,
    bodies: Bodies,
    step: Res<Step>,
) {
    let seconds = step.seconds;
    for (walker, mut intent, look, gravity, scale, mut state, mut plan) in &mut walkers {
        let state = &mut *state;
        let look_yaw = look.normalized().yaw;
        follow_ground_moved_by_hand(state, &bodies, seconds);
        if let Placement::Arrived { at_rest } = state.placement {
            arrive(state, look_yaw, scaled_gravity(gravity, scale).1);
            state.change_frame(gravity.carrier, &bodies);
            if at_rest {
                state.velocity = Vec3::ZERO;
            }
        }
        take_impulses(state);

        let movement = intent.world_movement(state.frame * Quat::from_rotation_y(look_yaw));
        let movement = turn_body(state, walker, movement, look_yaw, seconds);
        let speed = match (state.crouching, intent.run) {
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

        *plan = WalkPlan {
            velocity: state.velocity,
            wanted_velocity: movement * speed,
            gravity: true,
            braking: true,
            snapping: true,
            jump: jump_pressed && (state.ground.is_some() || state.coyote_left > 0.0),
            jump_pressed,
            seconds,
        };
        plan.velocity = state.velocity + steering(state, walker, &plan);
    }
}

fn follow_ground_moved_by_hand(state: &mut WalkerState, bodies: &Bodies, seconds: f32) {
    let before = state.position;
    state.follow_carrier(bodies);
    if let Some(carrier) = &mut state.carrier {
        carrier.shift_velocity = (state.position - before) / seconds;
    }
}

fn arrive(state: &mut WalkerState, look_yaw: f32, up: Option<Vec3>) {
    let up = up.unwrap_or(state.up());
    state.frame = turn_upright(state.frame, look_yaw, up, f32::INFINITY).0;
    if let Some(heading) = state.requests.face.take().and_then(|forward| upright(forward, up)) {
        state.head_along(heading, look_yaw);
    }
    state.placement = Placement::Settled;
}

fn take_impulses(state: &mut WalkerState) {
    if let Some(velocity) = state.requests.launch.take() {
        state.velocity = velocity;
        state.rising_from_jump = false;
        state.ballistic = true;
    }
    state.velocity += std::mem::take(&mut state.requests.knock_back);
    state.velocity = state.velocity.clamp_length_max(MAX_SPEED);
}

/// Turns the body, and returns the movement that is left to do.
fn turn_body(
    state: &mut WalkerState,
    walker: &Walker,
    movement: Vec3,
    look_yaw: f32,
    seconds: f32,
) -> Vec3 {
    let mut turn_toward = |yaw: f32, smoothing: f32| {
        let turn = wrap_angle(yaw - state.body_yaw) * closed_share(smoothing, seconds);
        state.body_yaw = wrap_angle(state.body_yaw + turn);
        turn
    };
    if walker.facing == Facing::View {
        turn_toward(look_yaw, walker.view_turn_time);
        return movement;
    }
    if movement.length() <= TURNING_INPUT {
        return Vec3::ZERO;
    }
    let local = state.frame.inverse() * movement;
    let turn = turn_toward(ops::atan2(-local.x, -local.z), walker.movement_turn_time);
    // Its own pace turns with it, but not the speed of a knock-back.
    if state.ground.is_some()
        && state.velocity.length() <= walker.run_speed.max(walker.walk_speed) * 1.001
    {
        state.velocity = Quat::from_axis_angle(state.up(), turn) * state.velocity;
    }
    state.body_rotation() * Vec3::NEG_Z * movement.length()
}

/// The change of velocity across up that the walker makes by its own effort.
fn steering(state: &WalkerState, walker: &Walker, plan: &WalkPlan) -> Vec3 {
    let up = state.up();
    let across = plan.velocity.reject_from_normalized(up);
    let wanted = plan.wanted_velocity;
    let effort = walker.acceleration * plan.seconds;
    if state.ground.is_some() {
        let steered =
            if plan.needs_braking(across) { across } else { across.move_towards(wanted, effort) };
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
