//! Makes each walker's plan for the tick.
//!
//! 1. Finish a spawn or a teleport: stand upright, and attach to the planet or vehicle there.
//! 2. Read the carrier's velocity, and apply launches and knock-backs.
//! 3. Turn the intent into a world-space movement, and turn the body.
//! 4. Decide whether to jump.
//! 5. Accelerate toward the wanted velocity.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::{PhysicsStep, math::upright_rotation, par_for_each_cheap};
use planetwalk_gravity::LocalGravity;

use super::{
    auto_look::look_along_movement,
    steering::{steer, turn_body},
    walk_plan::BasePlan,
};
use crate::{
    Look, MovementFrame, WalkIntent, WalkPlan, WalkSurfaces, Walker, WalkerState,
    avian_sync::state::Placement,
    input::{gravity_flip_latch::InputLatch, look::DeviceDrivenLook},
    jump::{buffering::buffer_jump_press, coyote_time::can_jump, state::FlightPath},
    move_stage::gravity::scaled_gravity,
    platform::attach::Platforms,
    stance::{
        align_to_up::align_to_up,
        orientation::{LookOwner, Orientation},
        shape::BodyShape,
    },
    validity::if_finite,
    walker::{requests::MAX_SPEED, settings::SimulatedWalker},
};

/// The components that planning reads and writes.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct PlanningWalker {
    entity: Entity,
    walker: &'static Walker,
    shape: &'static BodyShape,
    gravity: &'static LocalGravity,
    gravity_scale: Option<&'static GravityScale>,
    intent: &'static mut WalkIntent,
    look: &'static Look,
    is_device_driven: Has<DeviceDrivenLook>,
    state: &'static mut WalkerState,
    plan: &'static mut WalkPlan,
}

/// Replaces each walker's [`WalkPlan`] with one for plain walking.
pub(crate) fn make_plans(
    mut walkers: Query<PlanningWalker, SimulatedWalker>,
    platforms: Platforms,
    surfaces: WalkSurfaces,
    step: Res<PhysicsStep>,
) {
    let (seconds, traction_of) = (step.seconds, surfaces.traction_lookup());
    par_for_each_cheap(
        &mut walkers,
        || platforms.cached_lookup(),
        |bodies, mut item| {
            let PlanningWalkerItem { entity, walker, shape, gravity, gravity_scale, look, .. } =
                item;
            let (state, intent) = (&mut *item.state, &mut item.intent);
            let scaled = scaled_gravity(gravity, gravity_scale);
            let was_teleported = state.sync.placement != Placement::Placed;
            if let Placement::Teleported { at_rest } = state.sync.placement {
                finish_teleport(state, look.normalized().yaw, scaled.up);
                platforms.attach_after_teleport(state, entity, shape, gravity, at_rest, seconds);
            }
            state.read_carrier_velocity(shape, bodies, seconds);
            let impulse = apply_requested_impulses(state);
            if item.is_device_driven || *look != Look::default() {
                state.orientation.look_owner = LookOwner::Game;
            }
            look_along_movement(&mut state.orientation, intent, walker, seconds);

            let (look_yaw, body_yaw) = (look.normalized().yaw, state.orientation.body_yaw);
            let movement = latched_movement(state, intent, look_yaw, scaled.up);
            let ahead = turn_body(&mut state.orientation, walker, movement, look_yaw, seconds);
            // Following the body as it turns round would lead the walker out of a side view's plane.
            let is_side_view = matches!(intent.frame, MovementFrame::SideView(_));
            let body_movement = if is_side_view { movement } else { ahead };
            let speed = match (state.stance.crouching, intent.run) {
                (true, _) => walker.crouch_speed,
                (false, true) => walker.run_speed,
                (false, false) => walker.walk_speed,
            };

            let jump_pressed =
                buffer_jump_press(&mut state.jump, intent, walker.jump_buffer, seconds);
            let jump = jump_pressed && can_jump(&state.jump, state.contacts.ground.is_some());

            let turn = if_finite(intent.turn)
                .filter(|_| state.orientation.turns_freely)
                .unwrap_or_default();
            if intent.turn != Vec3::ZERO {
                intent.turn = Vec3::ZERO;
            }

            let wanted_velocity = body_movement * speed;
            let traction =
                state.contacts.ground.as_ref().map_or(state.traction.in_air(), &traction_of);
            let steering =
                steer(state, walker, wanted_velocity, traction, scaled.acceleration, seconds);
            let base = BasePlan {
                velocity: state.velocity + steering,
                wanted_velocity,
                jump,
                jump_pressed,
                body_yaw,
                was_teleported,
                movement,
                traction,
                depth_axis: intent.frame.depth_axis(scaled.up.unwrap_or_default()),
                coasting: state.velocity,
                impulse,
                frame_velocity: state.frame_velocity(),
                gravity: scaled.acceleration,
                previous_mode: state.control.mode,
                turn,
            };
            *item.plan = WalkPlan::new(base, seconds);
        },
    );
}

/// Snaps a spawned or teleported walker upright, and turns it to the heading that was asked for.
fn finish_teleport(state: &mut WalkerState, look_yaw: f32, gravity_up: Option<Vec3>) {
    let orientation = &mut state.orientation;
    let up = gravity_up.unwrap_or(orientation.up());
    (orientation.frame, _) = align_to_up(orientation.frame, look_yaw, up, f32::INFINITY);
    if let Some(heading) =
        state.requests.face.take().and_then(|forward| upright_rotation(forward, up))
    {
        orientation.set_heading(heading, look_yaw);
    }
    state.sync.placement = Placement::Placed;
    state.control.input_latch = None;
}

/// Applies the launch and the knock-backs that the game has asked for. Returns the change of velocity.
fn apply_requested_impulses(state: &mut WalkerState) -> Vec3 {
    let before = state.velocity;
    if let Some(velocity) = state.requests.launch.take() {
        state.velocity = velocity;
        state.jump.rise_speed = 0.0;
        state.flight.path = FlightPath::Ballistic;
    }
    state.velocity += std::mem::take(&mut state.requests.knock_back);
    state.velocity = state.velocity.clamp_length_max(MAX_SPEED);
    state.velocity - before
}

/// The intent's movement in world space, with a held stick's direction kept through a flip of gravity.
#[inline]
fn latched_movement(
    state: &mut WalkerState,
    intent: &WalkIntent,
    look_yaw: f32,
    gravity_up: Option<Vec3>,
) -> Vec3 {
    let Orientation { frame, is_aligning, .. } = state.orientation;
    let movement = intent.world_movement(state.position, frame * Quat::from_rotation_y(look_yaw));
    // A mode chooses its up vector later in the tick, so while a mode is active the walker's current up vector counts
    // as the target.
    let target_up =
        gravity_up.filter(|_| is_aligning && state.control.mode.is_none()).unwrap_or(state.up());
    InputLatch::update(&mut state.control.input_latch, intent, movement, frame, look_yaw, target_up)
}
