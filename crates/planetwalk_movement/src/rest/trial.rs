//! Puts a walker to rest after one whole tick that changed nothing.

use avian3d::prelude::*;
use bevy::{
    ecs::{archetype::Archetype, query::QueryData, system::SystemChangeTick},
    prelude::*,
};
use planetwalk_core::PhysicsStep;

use super::state::{RestInputs, Resting, TrialsEndedAt, wake};
use crate::{
    LeanSettings, Look, WalkIntent, WalkPlan, Walker, WalkerState, limp::components::Fallen,
    stance::shape::BodyShape, tick::report::TickReport, walker::requests::Requests,
};

/// An idle walker's move looks for colliders within this many of its radii from its axis.
const REACH_RADII: f32 = 2.5;
/// A walker may begin a trial once in this many ticks. One that is woken again and again, as in a passing crowd, then
/// wastes little on them.
const TRIAL_INTERVAL: u32 = 8;

/// The components of a walker that may begin a trial.
#[derive(QueryData)]
pub(crate) struct Candidate {
    entity: Entity,
    state: &'static WalkerState,
    plan: &'static WalkPlan,
    intent: &'static WalkIntent,
    look: &'static Look,
    walker: &'static Walker,
    lean: &'static LeanSettings,
    shape: &'static BodyShape,
    archetype: &'static Archetype,
}

/// Whether the walker stands on motionless ground, and `plan` is to do nothing there.
#[inline]
fn is_idle(plan: &WalkPlan, state: &WalkerState) -> bool {
    state.velocity == Vec3::ZERO
        && plan.wanted_velocity == Vec3::ZERO
        && plan.base.body_yaw == state.orientation.body_yaw
        && state.contacts.ground.is_some()
        && state.carrier.as_ref().is_some_and(|carrier| carrier.is_at_rest())
        && state.requests == Requests::default()
        // A walker that presses on a dynamic body has work to do in every tick.
        && state.dynamics.load.is_none()
        && plan.is_unedited()
}

/// Before the plan is made: starts a trial for each walker that was idle in the previous tick.
pub(crate) fn begin_trials(
    awake: Query<
        Entity,
        (With<Walker>, Without<RestInputs>, Without<RigidBodyDisabled>, Without<Fallen>),
    >,
    candidates: Query<Candidate>,
    mut turn: Local<u32>,
    step: Res<PhysicsStep>,
    mut commands: Commands,
) {
    *turn = (*turn + 1) % TRIAL_INTERVAL;
    let due = awake.iter().filter(|walker| walker.index_u32() % TRIAL_INTERVAL == *turn);
    for item in candidates.iter_many(due).filter(|item| is_idle(item.plan, item.state)) {
        let CandidateItem { state, walker, .. } = item;
        let (capsule, up) = (item.shape.standing, state.up());
        let half_height = 0.5 * capsule.height + walker.step_height.max(walker.snap_distance);
        let of_head = item.lean.spine_share * capsule.height + capsule.radius;
        let radius = (REACH_RADII * capsule.radius).max(item.lean.obstacle_reach).max(of_head);
        let center = state.position + up * capsule.middle();
        commands.entity(item.entity).try_insert(RestInputs {
            trial_state: Some(Box::new(state.clone())),
            intent: *item.intent,
            look: *item.look,
            table: item.archetype.table_id(),
            seconds: step.seconds,
            reach: ColliderAabb::new(center, up.abs() * half_height + radius),
            surroundings: None,
            gravity_ahead: None,
        });
    }
}

/// After the walkers' poses have been written: lets each walker rest whose trial has changed nothing.
pub(crate) fn end_trials(
    mut walkers: Query<
        (Entity, &mut RestInputs, &WalkerState, &WalkPlan, &TickReport),
        Without<Resting>,
    >,
    mut ended_at: ResMut<TrialsEndedAt>,
    ticks: SystemChangeTick,
    mut commands: Commands,
) {
    ended_at.0 = ticks.this_run();
    for (entity, mut inputs, state, plan, report) in &mut walkers {
        let is_unchanged = inputs.trial_state.take().is_some_and(|before| *before == *state);
        if is_unchanged && !report.has_touched && is_idle(plan, state) {
            commands.entity(entity).try_insert(Resting);
        } else {
            wake(entity, &mut commands);
        }
    }
}
