//! Moves each walker by its plan.
//!
//! 1. Apply the plan's mode, carrier and facing.
//! 2. Apply braking, the jump and gravity to the velocity.
//! 3. Move through the world and turn upright ([`collide`](super::collide)).
//! 4. Store the velocity for the next tick, and update air time and coyote time.

use std::borrow::Cow;

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_collision::{CollisionCache, FreeAxes};
use planetwalk_core::{PhysicsStep, TickEvents, math::rotated, max_item_count, par_for_each};
use planetwalk_gravity::{FreeFlight, GravitySampler, gravity_factor};

use super::{
    collide::{MoveRequest, MoveResult},
    forces::apply_forces,
    gravity::scaled_gravity,
    run_mover::MoverRunner,
    surroundings::{CollisionWorld, TickCarry},
    walker_data::{WalkerData, WalkerDataItem},
};
use crate::{
    Jumped, WalkIntent, WalkPlan, WalkTravel, WalkerState, WalkerSystems,
    dynamics::{pushing::PushImpulses, state::PendingContacts, weight::WeighingWalkers},
    jump::{
        ballistic_flight::detect_ballistic_flight, coyote_time::update_coyote_time,
        state::FlightPath,
    },
    platform::{attach::Platforms, coupling::Coupling},
    stance::shape::{BodyShape, Stance},
    tick::report::{Takeoff, TickReport},
    validity::if_finite,
    walker::settings::SimulatedWalker,
};

/// A walker is too tilted to stand if the dot product of its up vector and its target up vector is at most this (the
/// cosine of 46°).
const MIN_STANDING_COSINE: f32 = 0.6967;

/// The components that the move stage reads and writes.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct WalkerToMove {
    data: WalkerData,
    intent: &'static WalkIntent,
    position: &'static Position,
    state: &'static mut WalkerState,
    report: &'static mut TickReport,
    cache: &'static mut CollisionCache,
}

/// The resources that all walkers' moves share, on any thread.
struct SharedResources<'o, 'w> {
    sampler: &'o GravitySampler<'w>,
    impulses: &'o PushImpulses,
    contacts: &'o PendingContacts,
    events: &'o TickEvents,
}

/// Moves every walker. A large crowd is spread over threads.
pub(crate) fn move_walkers(
    mut walkers: Query<WalkerToMove, SimulatedWalker>,
    scene: CollisionWorld,
    sampler: GravitySampler,
    step: Res<PhysicsStep>,
    impulses: Res<PushImpulses>,
    contacts: Res<PendingContacts>,
    events: Res<TickEvents>,
    weighing: Res<WeighingWalkers>,
) {
    let (occupied, seconds) =
        (scene.solids.occupied_layers(max_item_count(&mut walkers)), step.seconds);
    let shared = SharedResources {
        sampler: &sampler,
        impulses: &impulses,
        contacts: &contacts,
        events: &events,
    };
    par_for_each(
        &mut walkers,
        || MoverRunner::new(&scene, &occupied, seconds),
        |runner, item| {
            let WalkerToMoveItem { data, intent, position, mut state, mut report, mut cache } =
                item;
            *report = TickReport {
                external_carry: report.external_carry,
                start: position.0,
                movement: data.plan.movement(),
                is_lean_disabled: !data.plan.leaning,
                is_gait_silent: !data.plan.stepping,
                ..default()
            };
            move_walker(runner, &shared, &data, intent, &mut state, &mut report, &mut cache);
            weighing.list_if_needed(&data, &state, &report, &sampler, |body| runner.body(body));
        },
    );
}

/// Moves one walker by its plan, by the steps in the module's overview.
fn move_walker(
    runner: &mut MoverRunner,
    shared: &SharedResources,
    data: &WalkerDataItem,
    intent: &WalkIntent,
    state: &mut WalkerState,
    report: &mut TickReport,
    cache: &mut CollisionCache,
) {
    cache.triangles.prefetch();
    let (scene, seconds, entity) = (runner.scene, runner.seconds, data.entity);
    let plan = &apply_mode(state, data, &scene.platforms, seconds);

    let start_ground = state.contacts.ground.map(|ground| state.in_world(ground));
    let scaled = scaled_gravity(data.gravity, data.gravity_scale);
    let wanted_up = plan.up.and_then(|up| up.try_normalize()).or(scaled.up);
    let gravity = plan.pull.and_then(if_finite).unwrap_or(scaled.acceleration);
    let is_toppled = wanted_up.is_some_and(|up| up.dot(state.up()) <= MIN_STANDING_COSINE);
    if is_toppled {
        state.leave_ground();
    }
    let mut forces = apply_forces(state, data.walker, intent, plan, gravity);
    // The fast path and long steps know no plane.
    if let Some(depth) = plan.depth_axis() {
        state.velocity = state.velocity.reject_from_normalized(*depth);
        forces.gravity = forces.gravity.reject_from_normalized(*depth);
    }
    state.velocity = data.limit_speed(state.velocity, state.frame_velocity());
    if let Some(speed) = forces.jump_speed {
        report.takeoff = start_ground.map(|ground| Takeoff { ground, speed });
        shared.events.push(WalkerSystems::Events, Jumped { entity, speed });
    }

    // The mover then only turns the walker, where its flight has ended.
    let flown = fly_long_step(state, data, plan, shared.sampler, runner);
    if let Some((offset, _)) = flown {
        state.displace(offset);
        (state.velocity, forces.gravity) = (Vec3::ZERO, Vec3::ZERO);
    }

    let carry = predict_carry(state, data.shape, runner, report.external_carry);
    let crouching = plan.crouch.unwrap_or(intent.crouch);
    let stance = Stance { crouching, curl: 0.0, capsule: data.planned_capsule() };
    let request = MoveRequest {
        data,
        plan,
        sampler: shared.sampler,
        carry,
        gravity: forces.gravity,
        stance,
        is_toppled,
    };
    let mut moved = match request.by_fast_path(runner, state, cache) {
        Some(moved) => {
            report.took_fast_path = true;
            moved
        }
        None => request.with_mover(runner, state, cache, shared.impulses, shared.contacts),
    };

    if request.carry.step.is_some() {
        state.turn_about_pivot(moved.up_rotation, data.shape);
    }

    let (is_grounded, up) = (state.contacts.ground.is_some(), state.up());
    let air_velocity = (!is_grounded).then_some(moved.velocity);
    detect_ballistic_flight(
        &mut state.flight,
        data.walker,
        plan,
        air_velocity,
        up,
        moved.up_rotation,
        forces.gravity,
    );
    // Velocity Verlet: the second half of the tick gets the gravity where the move ends. With the starting gravity for
    // the whole tick, an orbit would spiral outward.
    let is_same_field = moved.sample.field == data.gravity.field;
    if state.flight.path == FlightPath::Ballistic
        && !is_grounded
        && forces.gravity != Vec3::ZERO
        && is_same_field
    {
        let change =
            scaled_gravity(&moved.sample, data.gravity_scale).acceleration - plan.local_gravity();
        moved.velocity += data.freedom().project(change) * (0.5 * seconds);
    }
    if let Some((offset, velocity)) = flown {
        (moved.achieved, moved.velocity) = (offset / seconds, velocity);
    }
    store_velocity(state, &moved, plan.travel, plan.inertia || !is_same_field);
    report.predicted_carry =
        carry.step.map_or(Vec3::ZERO, |step| step * moved.offset - moved.offset);
    report.gravity_body = moved.sample.carrier;
    report.landing_speed =
        moved.landing_speed.filter(|_| start_ground.is_none() || report.takeoff.is_some());
    if let Some((speed, ground)) = report.landing_speed.zip(state.contacts.ground) {
        let (pull, drop) = (-forces.gravity.dot(ground.normal), -moved.offset.dot(ground.normal));
        report.touchdown_speed = touchdown_speed(speed, pull, drop, seconds);
        state.traction.land(state.contacts.air_time, speed, pull);
    }

    let (is_supported, was_grounded) = (is_grounded || moved.is_wedged, start_ground.is_some());
    update_coyote_time(
        &mut state.jump,
        data.walker.coyote_time,
        is_supported,
        was_grounded,
        seconds,
    );
    if is_grounded {
        state.contacts.air_time = 0.0;
        state.jump.rise_speed = 0.0;
    } else {
        state.contacts.air_time += seconds;
    }
    report.has_touched = moved.has_touched;
}

/// When physics runs so fast that a straight move would cut across an orbit, returns the displacement and the final
/// velocity of a ballistic walker whose path is clear.
#[inline]
fn fly_long_step(
    state: &WalkerState,
    data: &WalkerDataItem,
    plan: &WalkPlan,
    sampler: &GravitySampler,
    runner: &MoverRunner,
) -> Option<(Vec3, Vec3)> {
    let is_falling = FreeFlight::is_needed(runner.seconds)
        && state.flight.path == FlightPath::Ballistic
        && state.contacts.ground.is_none()
        && plan.gravity
        && plan.pull.is_none()
        && FreeAxes::of(data.locks).linear == Vec3::ONE;
    is_falling
        .then(|| FreeFlight {
            start: data.sample_point(state.position),
            velocity: state.velocity,
            carrier_velocity: state.frame_velocity(),
            gravity_scale: gravity_factor(data.gravity_scale),
            radius: 0.5 * data.walker.height,
            filter: data.filter(),
        })?
        .fly(runner.seconds, sampler, &runner.scene.solids, |_| true)
}

/// Applies the plan's mode, carrier and facing. Returns the plan, with its velocity relative to the carrier that the
/// walker then has.
fn apply_mode<'p>(
    state: &mut WalkerState,
    data: &WalkerDataItem<'p, '_>,
    platforms: &Platforms,
    seconds: f32,
) -> Cow<'p, WalkPlan> {
    let mut plan = Cow::Borrowed(data.plan);
    state.control.mode = plan.mode;
    state.orientation.turns_freely = plan.turn.is_some();
    if let Some(body) = plan.carrier.filter(|body| *body != data.entity) {
        let attachment = platforms.hold(body, data.mass(), data.gravity.carrier, plan.up.is_some());
        platforms.switch_carrier(state, data.shape, Some(attachment), seconds);
        state.flight.path = FlightPath::Curved;
        if plan.keeps_world_velocity {
            plan.to_mut().velocity += data.plan.frame_velocity() - state.frame_velocity();
        }
    }
    let orientation = &mut state.orientation;
    let facing = plan.facing.and_then(|facing| if_finite(orientation.frame.inverse() * *facing));
    if let Some(local) = facing.filter(|local| local.xz().length_squared() > 1e-8) {
        // The plan overrides the facing, so undo the plan stage's change to the body's yaw before turning.
        orientation.body_yaw = plan.base.body_yaw;
        let yaw = ops::atan2(-local.x, -local.z);
        orientation.turn_body_toward(yaw, data.walker.movement_turn_time, seconds);
    }
    plan
}

/// Predicts how the walker's carrier moves in this tick: first by `external`, the move that the game made by writing
/// its pose, and then by its velocity in avian's step.
fn predict_carry(
    state: &WalkerState,
    shape: &BodyShape,
    runner: &mut MoverRunner,
    external: Option<Isometry3d>,
) -> TickCarry {
    let seconds = runner.seconds;
    let step = state.carrier.as_ref().filter(|carrier| !carrier.is_at_rest()).and_then(|carrier| {
        let body = runner
            .body(carrier.body)
            .filter(|body| body.is_moving() || carrier.coupling == Coupling::Held)?;
        Some(carrier.predict_step(&body, &state.rider(carrier.coupling, shape), seconds))
    });
    let air_velocity = state.contacts.ground.is_none().then_some(state.velocity);
    let rigid_carrier =
        state.carrier.as_ref().filter(|it| it.coupling == Coupling::Full).map(|it| it.body);
    // Without a predicted step, the walker doesn't follow whatever velocity the carrier has.
    let rigid_carrier = rigid_carrier.filter(|_| step.is_some());
    TickCarry {
        external,
        step,
        velocity: state.frame_velocity(),
        air_velocity,
        rigid_carrier,
        seconds,
    }
}

/// Stores the velocities that the move ended with. Unless the flight is ballistic, they are rotated along with the
/// walker's up vector.
fn store_velocity(
    state: &mut WalkerState,
    moved: &MoveResult,
    travel: WalkTravel,
    is_ballistic: bool,
) {
    if state.contacts.ground.is_some() {
        state.flight.path = FlightPath::Curved;
    } else if state.orientation.is_aligning || is_ballistic {
        state.flight.path = FlightPath::Ballistic;
    }
    // Horizontal velocity stays horizontal, so a running jump is as high on a small planet as on flat land.
    let bend =
        if state.flight.path == FlightPath::Ballistic { Quat::IDENTITY } else { moved.up_rotation };
    state.velocity = if matches!(travel, WalkTravel::To(_)) {
        Vec3::ZERO
    } else {
        rotated(bend, moved.velocity)
    };
    state.achieved_velocity = rotated(bend, moved.achieved);
    state.contacts.step_lift = moved.step_lift;
}

/// The speed at which a walker touches down after it has fallen `drop` metres with the acceleration `pull`, in a tick of
/// `seconds` whose speed is `mean`. A bounce at the mean speed would gain height, by more at lower tick rates.
fn touchdown_speed(mean: f32, pull: f32, drop: f32, seconds: f32) -> f32 {
    let half_gain = 0.5 * pull.max(0.0) * seconds;
    let first = (mean - half_gain).max(0.0);
    (first * first + 2.0 * (pull * drop).max(0.0)).sqrt().min(mean + half_gain)
}
