//! Carries out each walker's plan: mode, forces, stance, travel, standing upright, then pushes.

use std::borrow::Cow;

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::CollisionCache;
use planetwalk_core::{PhysicsStep, is_large_query, par_for_each};
use planetwalk_gravity::GravitySampler;

use crate::{
    Crushed, Jumped, LeanSettings, WalkIntent, WalkPlan, WalkTravel, WalkerState,
    announce::{Announcement, Announcements},
    carrier::Grip,
    flight,
    forces::{self, scaled_gravity},
    mover::{Crush, Mover, Rank},
    posture,
    pushes::{self, Impulses},
    report::TickReport,
    requests::usable,
    rest::{Conditions, Fingerprint, Rest},
    riding::Seat,
    setup::{MoverKit, WalkerSetup, WalkerSetupItem},
    state::{Flight, Pin},
    surroundings::{FrameMotion, Level, Viewing},
};

/// While up is more than 46° from where it should be, the walker can't stand.
const TOPPLING_COSINE: f32 = 0.6967;
/// A body that is this share of the radius inside a walker crushes it.
const CRUSHING_DEPTH: f32 = 0.04;

pub(crate) fn move_walkers(
    mut walkers: Query<
        (
            (WalkerSetup, &WalkIntent, &LeanSettings, &Position),
            (&mut WalkerState, &mut TickReport, &mut Rest, &mut CollisionCache),
        ),
        Without<RigidBodyDisabled>,
    >,
    level: Level,
    sampler: GravitySampler,
    step: Res<PhysicsStep>,
    (impulses, announcements): (Res<Impulses>, Res<Announcements>),
) {
    let (occupied, seconds) =
        (level.solids.occupied_layers(is_large_query(&mut walkers)), step.seconds);
    let outlets = Outlets { sampler: &sampler, impulses: &impulses, announcements: &announcements };
    par_for_each(
        &mut walkers,
        || MoverKit { level: &level, occupied, seconds, scratch: default() },
        |kit, ((setup, intent, lean, position), (mut state, mut report, mut rest, mut around))| {
            let (carried_by_hand, world) = (report.carried_by_hand, setup.gravity.carrier);
            *report = TickReport { carried_by_hand, start: position.0, world, ..default() };
            report.holds_spine = !setup.plan.leaning;
            if setup.walker.is_changed() || setup.shape.is_changed() {
                rest.forget();
            }
            let conditions = (carried_by_hand.is_none() && means_to_stay(&setup, &state))
                .then(|| resting_conditions(kit, &setup, (intent, lean), &state, &mut around));
            let is_skipped = conditions.filter(|conditions| rest.holds(conditions, &state));
            rest.is_undisturbed = is_skipped.is_some_and(|it| !it.surroundings.has_movable);
            if is_skipped.is_none() {
                let before = conditions.map(|conditions| (conditions, state.clone()));
                let has_touched = move_walker(
                    kit,
                    &outlets,
                    (&setup, intent),
                    (&mut state, &mut report, &mut around),
                );
                if let Some((conditions, before)) = before.filter(|_| !has_touched) {
                    rest.remember(conditions, before, &state);
                }
            }
        },
    );
}

struct Outlets<'o, 'w> {
    sampler: &'o GravitySampler<'w>,
    impulses: &'o Impulses,
    announcements: &'o Announcements,
}

fn means_to_stay(setup: &WalkerSetupItem, state: &WalkerState) -> bool {
    let plan = setup.plan;
    plan.velocity == Vec3::ZERO
        && plan.wanted_velocity == Vec3::ZERO
        && !(plan.jump || plan.jump_pressed)
        && plan.travel == WalkTravel::OnGround
        && (plan.mode, plan.up, plan.facing, plan.carrier) == (None, None, None, None)
        && (plan.pull, plan.crouch, plan.max_slope, plan.turn) == (None, None, None, None)
        && !plan.inertia
        && state.ground.is_some()
        && state.carrier.as_ref().is_some_and(|carrier| carrier.is_at_rest())
}

fn resting_conditions(
    kit: &MoverKit,
    setup: &WalkerSetupItem,
    (intent, lean): (&WalkIntent, &LeanSettings),
    state: &WalkerState,
    around: &mut CollisionCache,
) -> Conditions {
    let (body, walker, up) = (setup.shape.standing, &setup.walker, state.up());
    let along = 0.5 * body.height + walker.step_height.max(walker.snap_distance);
    let half_size = up.abs() * along + (2.5 * body.radius).max(lean.obstacle_reach);
    let bounds = ColliderAabb::new(state.position + up * body.middle(), half_size);
    let (mut surroundings, filter) =
        (Fingerprint::default(), setup.filter().narrowed(&kit.occupied));
    kit.level.solids.for_each_solid(bounds, &filter, Some(&mut around.statics), |solid| {
        let body = (!solid.is_static).then(|| kit.level.frames.bodies.get(solid.body));
        surroundings.add(&solid, body.flatten());
    });
    let gravity = scaled_gravity(setup.gravity, setup.gravity_scale).0;
    Conditions {
        surroundings,
        gravity: (gravity, setup.gravity.field, setup.gravity.carrier),
        crouch: intent.crouch,
        is_ghost: setup.is_ghost(),
        snapping: setup.plan.snapping,
        mass: setup.mass(),
    }
}

/// Returns whether it touched anything but its ground.
fn move_walker(
    kit: &mut MoverKit,
    outlets: &Outlets,
    (setup, intent): (&WalkerSetupItem, &WalkIntent),
    (state, report, around): (&mut WalkerState, &mut TickReport, &mut CollisionCache),
) -> bool {
    around.prefetch();
    let (level, seconds, entity) = (kit.level, kit.seconds, setup.entity);
    let announce = |announcement| outlets.announcements.0.push(entity, announcement);
    let plan = &obey_mode(state, setup, level, seconds);

    let stood_on = state.ground.map(|ground| state.in_world(ground));
    let (gravity, gravity_up) = scaled_gravity(setup.gravity, setup.gravity_scale);
    let wanted_up = plan.up.and_then(|up| up.try_normalize()).or(gravity_up);
    let gravity = plan.pull.and_then(usable).unwrap_or(gravity);
    let is_toppled = wanted_up.is_some_and(|up| up.dot(state.up()) <= TOPPLING_COSINE);
    if is_toppled {
        state.leave_ground();
    }
    let drive = forces::apply(state, &setup.walker, intent, plan, gravity);
    state.velocity = setup.within_top_speed(state.velocity, state.frame_velocity());
    if let Some(speed) = drive.jump_speed {
        report.takeoff = stood_on.map(|ground| (ground, speed));
        announce(Announcement::Jumped(Jumped { entity, speed }));
    }

    let frame = frame_motion(state, setup, level, report.carried_by_hand, seconds);
    let (is_wedged, has_touched) =
        kit.run((setup, state, around), Viewing::Tick(frame), |mover, state| {
            mover.can_stand &= !is_toppled;
            (mover.snaps, mover.velocity) = (plan.snapping, state.velocity);
            if plan.plain.has_arrived {
                posture::duck_if_need_be(state, mover, &setup.shape);
            }
            posture::take_stance(state, mover, &setup.shape, plan.crouch.unwrap_or(intent.crouch));
            let achieved = setup.within_top_speed(mover.travel(drive.pull), frame.velocity);

            let step = frame.step.unwrap_or_default();
            let end = setup.sample_point(state.position + step * mover.offset).with_ahead(seconds);
            let sample = outlets.sampler.sample(end);
            let turn = posture::stand_upright(
                state,
                mover,
                setup,
                (&sample, step.rotation),
                achieved,
                seconds,
            );
            let has_kicked = !setup.is_ghost()
                && pushes::push(mover, setup, state, level, outlets.impulses, seconds);
            let bumps = mover.touches.iter().filter(|touch| touch.rank == Rank::Walker);
            bumps.for_each(|touch| announce(Announcement::Touched(entity, *touch)));
            if let Some(crushed) = feel_pin(state, mover, setup) {
                announce(Announcement::Crushed(crushed));
            }

            flight::notice_throw(state, &setup.walker, plan, (mover, turn), drive.pull);
            // With the pull where it began for the whole tick, an orbit would spiral out.
            if state.flight == Flight::Thrown
                && mover.ground.is_none()
                && drive.pull != Vec3::ZERO
                && sample.field == setup.gravity.field
            {
                let change = scaled_gravity(&sample, setup.gravity_scale).0 - plan.local_gravity();
                mover.velocity += change * mover.free_axes * (0.5 * seconds);
            }
            let is_thrown = plan.inertia || sample.field != setup.gravity.field;
            keep_speed(state, mover, plan.travel, (achieved, turn), is_thrown);
            report.foreseen_carry = step * mover.offset - mover.offset;
            report.world = sample.carrier;
            report.landing_speed =
                mover.landing_speed.filter(|_| stood_on.is_none() || report.takeoff.is_some());
            (mover.is_wedged, has_kicked || !mover.touches.is_empty())
        });
    count_air_time(state, setup.walker.coyote_time, (stood_on.is_some(), is_wedged), seconds);
    has_touched
}

/// Takes from the plan what a mode may set, apart from how it moves. Returns the plan in the frame that
/// the walker then has.
fn obey_mode<'p>(
    state: &mut WalkerState,
    setup: &WalkerSetupItem<'p, '_>,
    level: &Level,
    seconds: f32,
) -> Cow<'p, WalkPlan> {
    let mut plan = Cow::Borrowed(setup.plan);
    (state.mode, state.turns_freely) = (plan.mode, plan.turn.is_some());
    if let Some(body) = plan.carrier.filter(|body| *body != setup.entity) {
        let grip = if plan.up.is_some() || Some(body) == setup.gravity.carrier {
            Grip::Whole
        } else {
            Grip::Upright
        };
        let seat = Seat { body, grip, is_held: true };
        level.frames.change_frame(state, &setup.shape, Some(seat), seconds);
        state.flight = Flight::Own;
        if plan.keeps_speed {
            plan.to_mut().velocity += setup.plan.frame_velocity() - state.frame_velocity();
        }
    }
    let facing = plan.facing.and_then(|facing| usable(state.frame.inverse() * *facing));
    if let Some(local) = facing.filter(|local| local.xz().length_squared() > 1e-8) {
        state.body_yaw = plan.plain.body_yaw;
        let yaw = ops::atan2(-local.x, -local.z);
        state.turn_body_toward(yaw, setup.walker.movement_turn_time, seconds);
    }
    plan
}

fn frame_motion(
    state: &WalkerState,
    setup: &WalkerSetupItem,
    level: &Level,
    by_hand: Option<Isometry3d>,
    seconds: f32,
) -> FrameMotion {
    let step = state.carrier.as_ref().filter(|carrier| !carrier.is_at_rest()).and_then(|carrier| {
        let body = level.frames.bodies.get(carrier.body).filter(|body| body.is_moving())?;
        Some(carrier.step(&body, &state.rider(carrier.grip, &setup.shape), seconds))
    });
    let flying = state.ground.is_none().then_some(state.velocity);
    FrameMotion { by_hand, step, velocity: state.frame_velocity(), flying, seconds }
}

/// Returns the crush if it has just begun. Its points are relative to the walker's new origin.
fn feel_pin(state: &mut WalkerState, mover: &Mover, setup: &WalkerSetupItem) -> Option<Crushed> {
    let was_crush = state.pin.take().is_some_and(|pin| pin.is_crush);
    state.pin = mover.intruder.map(|by| Pin { by, is_crush: was_crush });
    let Crush { mut by, mut against, depth } = mover.crush?;
    let is_crush = was_crush || depth > CRUSHING_DEPTH * setup.shape.standing.radius;
    state.pin = Some(Pin { by: by.body, is_crush });
    by.point -= mover.offset;
    against.point -= mover.offset;
    (is_crush && !was_crush).then_some(Crushed { entity: setup.entity, by, against })
}

fn keep_speed(
    state: &mut WalkerState,
    mover: &Mover,
    travel: WalkTravel,
    (achieved, turn): (Vec3, Quat),
    is_thrown: bool,
) {
    if mover.ground.is_some() {
        state.flight = Flight::Own;
    } else if state.turning_up || is_thrown {
        state.flight = Flight::Thrown;
    }
    // Speed across up stays across up, so a running jump is as high on a small planet.
    let bend = if state.flight == Flight::Thrown { Quat::IDENTITY } else { turn };
    state.velocity =
        if matches!(travel, WalkTravel::To(_)) { Vec3::ZERO } else { bend * mover.velocity };
    state.achieved_velocity = bend * achieved;
    state.step_lift = mover.step_lift;
}

fn count_air_time(
    state: &mut WalkerState,
    coyote_time: f32,
    (was_grounded, is_wedged): (bool, bool),
    seconds: f32,
) {
    if state.ground.is_some() || is_wedged {
        state.coyote_left = coyote_time.max(f32::MIN_POSITIVE);
    } else if !was_grounded || coyote_time == 0.0 {
        state.coyote_left -= seconds;
    }
    if state.ground.is_some() {
        (state.air_time, state.jump_speed) = (0.0, 0.0);
    } else {
        state.air_time += seconds;
    }
}
