//! Carries each walker with its platform, by what avian's step did to that body.

use bevy::prelude::*;
use planetwalk_collision::{BodyMotion, CollisionCache};
use planetwalk_core::{PhysicsStep, TickEvents, par_for_each_cheap};

use super::{attach::Attachment, choose_carrier::choose_carrier, coupling::Coupling};
use crate::{
    Landed, WalkSurfaces, WalkerState,
    jump::state::FlightPath,
    move_stage::{
        run_mover::MoverRunner,
        surroundings::{CollisionWorld, MoveKind},
        walker_data::{WalkerData, WalkerDataItem},
    },
    mover::SKIN,
    tick::{end::GroundEvents, report::TickReport},
    walker::settings::SimulatedWalker,
};

/// A walker that would rebound from bouncy ground more slowly than this, in m/s, stays on it.
const MIN_REBOUND_SPEED: f32 = 1.0;

/// After avian's step: moves each walker by what its carrier really did, chooses its next carrier, and reports a
/// landing.
pub(crate) fn carry_walkers(
    mut walkers: Query<
        (WalkerData, &mut WalkerState, &TickReport, &mut CollisionCache),
        SimulatedWalker,
    >,
    scene: CollisionWorld,
    step: Res<PhysicsStep>,
    surfaces: WalkSurfaces,
    events: Res<TickEvents>,
) {
    // Few walkers need a correction, so the moving colliders aren't worth summarising.
    let (occupied, seconds) = (scene.solids.occupied_layers(0), step.seconds);
    let runner = || MoverRunner::new(&scene, &occupied, seconds);
    par_for_each_cheap(
        &mut walkers,
        || (runner(), scene.platforms.cached_lookup()),
        |(runner, bodies), walker| {
            let (data, mut state, report, mut cache) = walker;
            let state = &mut *state;
            if let Some(body) = state.carrier_body(bodies) {
                follow_step(runner, &data, state, &mut cache, &body, report.predicted_carry);
            }
            let attachment = choose_carrier(state, &data, report.gravity_body, &scene, bodies);
            if attachment != state.carrier.as_ref().map(Attachment::from) {
                let before = state.frame_velocity();
                scene.platforms.switch_carrier(state, data.shape, attachment, seconds);
                // A walker that leaves a fast platform becomes ballistic, so that the speed it inherits doesn't bend
                // to follow the planet.
                if state.contacts.ground.is_none()
                    && before.distance(state.frame_velocity()) > data.walker.run_speed
                {
                    state.flight.path = FlightPath::Ballistic;
                }
            }
            let Some(ground) = state.contacts.ground else {
                return;
            };
            state.velocity = state.velocity.reject_from_normalized(state.up());
            if let Some(impact_speed) = report.landing_speed {
                state.achieved_velocity = state.velocity;
                let rebound =
                    surfaces.of(&ground).map_or(0.0, |it| it.bounce * report.touchdown_speed);
                if rebound > MIN_REBOUND_SPEED {
                    state.velocity += ground.normal * (rebound - state.velocity.dot(ground.normal));
                }
                let ground = state.in_world(ground);
                events.push(GroundEvents, Landed { entity: data.entity, impact_speed, ground });
            }
        },
    );
}

/// Moves the walker by what `body` did in avian's step. Where that differs from the `predicted` displacement, which the
/// mover has already checked, the difference is swept for collisions too.
fn follow_step(
    runner: &mut MoverRunner,
    data: &WalkerDataItem,
    state: &mut WalkerState,
    cache: &mut CollisionCache,
    body: &BodyMotion,
    predicted: Vec3,
) {
    let Some(&old) = state
        .carrier
        .as_ref()
        .filter(|it| !it.is_at_rest() || it.has_moved(body) || body.is_moving())
    else {
        return;
    };
    let mut rider = state.rider(old.coupling, data.shape);
    let is_by_friction = matches!(old.coupling, Coupling::Friction { .. });
    if is_by_friction && state.contacts.ground.is_none_or(|ground| ground.body != old.body) {
        // The walker has stepped off the light body, so that body's real motion doesn't affect it.
        state.displace(predicted);
        return;
    }
    let start = state.position;
    if let Some((carrier, rotation)) = state.follow_carrier(body, &rider) {
        state.apply_carry(carrier, rotation);
    }
    let mut error = state.position - start - predicted;
    // A dynamic body that was hit during the step slides away under a walker that isn't locked to it.
    if !old.is_locked && body.kind.is_dynamic() {
        let slide = if is_by_friction { error.reject_from_normalized(rider.up) } else { error };
        let slide = slide - slide.clamp_length_max(old.max_prediction_error(runner.seconds));
        state.displace(-slide);
        error -= slide;
    }
    rider.origin = state.position;
    if let Some(carrier) = &mut state.carrier {
        carrier.refresh_velocity(body, &rider);
    }
    if error.length() > 0.5 * SKIN || (is_by_friction && body.angular_velocity != Vec3::ZERO) {
        let (wall, ceiling) = (state.contacts.wall, state.contacts.ceiling);
        runner.run(data, state, cache, MoveKind::Correction(error), |mover, _| {
            mover.can_stand = mover.ground.is_some();
            (mover.wall, mover.ceiling, mover.can_escape) = (wall, ceiling, false);
            mover.move_and_slide(Vec3::ZERO);
        });
    }
}
