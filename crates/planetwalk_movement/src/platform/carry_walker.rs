//! After avian's step: moves each walker by what its carrier really did, and chooses its next carrier.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{BodyMotion, CollisionCache};
use planetwalk_core::{PhysicsStep, par_for_each_cheap};

use crate::{
    Landed, WalkerState,
    announce::{Announcement, Announcements},
    carrier::Grip,
    mover::SKIN,
    report::TickReport,
    riding::Seat,
    setup::{MoverKit, WalkerSetup, WalkerSetupItem},
    state::Flight,
    surroundings::{Level, Viewing},
};

/// How far below a walker in the air its last ground may be, for it to stay in that frame.
const FRAME_REACH: f32 = 100.0;

pub(crate) fn carry_walkers(
    mut walkers: Query<
        (WalkerSetup, &mut WalkerState, &TickReport, &mut CollisionCache),
        Without<RigidBodyDisabled>,
    >,
    level: Level,
    step: Res<PhysicsStep>,
    announcements: Res<Announcements>,
) {
    let (occupied, seconds) = (level.solids.occupied_layers(false), step.seconds);
    let kit = || MoverKit { level: &level, occupied, seconds, scratch: default() };
    par_for_each_cheap(
        &mut walkers,
        || (kit(), level.frames.remembering()),
        |(kit, bodies), walker| {
            let (setup, mut state, report, mut around) = walker;
            let state = &mut *state;
            if let Some(body) = state.carriers_body(bodies) {
                follow(kit, (&setup, state, &mut around), &body, report.foreseen_carry);
            }
            let seat = choose_seat(state, &setup, report.world, &level, bodies);
            let current = state.carrier.as_ref().map(|it| Seat {
                body: it.body,
                grip: it.grip,
                is_held: it.is_held,
            });
            if seat != current {
                let before = state.frame_velocity();
                level.frames.change_frame(state, &setup.shape, seat, seconds);
                // Speed that isn't its own must not bend with the ground.
                if state.ground.is_none()
                    && before.distance(state.frame_velocity()) > setup.walker.run_speed
                {
                    state.flight = Flight::Thrown;
                }
            }
            let Some(ground) = state.ground else {
                return;
            };
            state.velocity = state.velocity.reject_from_normalized(state.up());
            if let Some(impact_speed) = report.landing_speed {
                state.achieved_velocity = state.velocity;
                let landed =
                    Landed { entity: setup.entity, impact_speed, ground: state.in_world(ground) };
                announcements.0.push(setup.entity, Announcement::Landed(landed));
            }
        },
    );
}

/// Where that differs from what the mover foresaw, the difference is swept too.
fn follow(
    kit: &mut MoverKit,
    (setup, state, around): (&WalkerSetupItem, &mut WalkerState, &mut CollisionCache),
    body: &BodyMotion,
    foreseen: Vec3,
) {
    let Some(&old) = state
        .carrier
        .as_ref()
        .filter(|it| !it.is_at_rest() || it.has_moved(body) || body.is_moving())
    else {
        return;
    };
    let mut rider = state.rider(old.grip, &setup.shape);
    let is_loose = matches!(old.grip, Grip::Loose { .. });
    if is_loose && state.ground.is_none_or(|ground| ground.body != old.body) {
        // It has stepped off, so what that body does now is nothing to it.
        state.displace(foreseen);
        return;
    }
    let start = state.position;
    if let Some((carrier, turn)) = state.followed(body, &rider) {
        state.go_along(carrier, turn);
    }
    let mut error = state.position - start - foreseen;
    if !old.is_held && body.kind.is_dynamic() {
        let slip = if is_loose { error.reject_from_normalized(rider.up) } else { error };
        let slip = slip - slip.clamp_length_max(old.greatest_surprise(kit.seconds));
        state.displace(-slip);
        error -= slip;
    }
    rider.origin = state.position;
    if let Some(carrier) = &mut state.carrier {
        carrier.refresh_velocity(body, &rider);
    }
    if error.length() > 0.5 * SKIN || (is_loose && body.spin != Vec3::ZERO) {
        let (wall, ceiling) = (state.wall, state.ceiling);
        kit.run((setup, state, around), Viewing::Correction(error), |mover, _| {
            mover.can_stand = mover.ground.is_some();
            (mover.wall, mover.ceiling, mover.escapes) = (wall, ceiling, false);
            mover.travel(Vec3::ZERO);
        });
    }
}

/// What a mode holds on to, or the walker's ground, or the firm body that it left while that is still
/// below it, or else its `world`: the body of the field that rules it.
fn choose_seat(
    state: &WalkerState,
    setup: &WalkerSetupItem,
    world: Option<Entity>,
    level: &Level,
    bodies: &mut impl FnMut(Entity) -> Option<BodyMotion>,
) -> Option<Seat> {
    let (frames, current) = (&level.frames, state.carrier.as_ref());
    if let Some(held) = current.filter(|it| Some(it.body) == setup.plan.carrier) {
        return Some(Seat { body: held.body, grip: held.grip, is_held: true });
    }
    let mut grip_on = |body| Some(frames.grip_on(body, &bodies(body)?, setup.mass(), world));
    if let Some(ground) = state.ground {
        let grip = grip_on(ground.body)?;
        return Some(Seat {
            body: ground.body,
            grip,
            is_held: !matches!(grip, Grip::Loose { .. }),
        });
    }
    let parent = frames.parent_body(setup.entity);
    let is_below = |body: Entity| {
        let down = Ray3d::new(state.position, (state.frame * Dir3::NEG_Y).fast_renormalize());
        let below = level.solids.cast_ray(down, FRAME_REACH, &setup.filter());
        below.is_some_and(|below| below.body == body)
    };
    let mut candidates = current.map(|it| it.body).into_iter().chain(parent);
    let left = candidates.find(|&body| {
        let matters = state.frame_velocity() != Vec3::ZERO
            || frames.moves(body)
            || world.is_some_and(|world| frames.moves(world));
        matters && !setup.plan.inertia && grip_on(body) == Some(Grip::Upright) && is_below(body)
    });
    match left {
        Some(body) => Some(Seat {
            body,
            grip: state.grip_in_air(Grip::Upright),
            is_held: Some(body) == parent,
        }),
        None => {
            world.map(|body| Seat { body, grip: state.grip_in_air(Grip::Whole), is_held: true })
        }
    }
}
