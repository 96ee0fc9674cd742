//! Puts a walker to rest after one whole tick that changed nothing.

use avian3d::prelude::*;
use bevy::{
    ecs::{archetype::Archetype, query::QueryData, system::SystemChangeTick},
    prelude::*,
};
use planetwalk_core::PhysicsStep;

use super::state::{Rest, RestInputs, TrialsEndedAt};
use crate::{
    LeanSettings, Look, WalkIntent, WalkPlan, Walker, WalkerState, stance::shape::BodyShape,
    walker::requests::Requests,
};

/// An idle walker's move looks for colliders within this many of its radii from its axis.
const REACH_RADII: f32 = 2.5;

/// The components of a walker that may begin a trial.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Candidate {
    rest: &'static mut Rest,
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
    mut walkers: Query<Candidate, Without<RigidBodyDisabled>>,
    step: Res<PhysicsStep>,
) {
    walkers.iter_mut().for_each(|mut item| {
        let CandidateItem { state, walker, .. } = item;
        if item.rest.is_resting() || !is_idle(item.plan, state) {
            return;
        }
        let (capsule, up) = (item.shape.standing, state.up());
        let half_height = 0.5 * capsule.height + walker.step_height.max(walker.snap_distance);
        let radius = (REACH_RADII * capsule.radius).max(item.lean.obstacle_reach);
        let inputs = RestInputs {
            intent: *item.intent,
            look: *item.look,
            archetype: item.archetype.id(),
            seconds: step.seconds,
            reach: ColliderAabb::new(
                state.position + up * capsule.middle(),
                up.abs() * half_height + radius,
            ),
            surroundings: None,
            is_pose_settled: false,
        };
        *item.rest = Rest::OnTrial(Box::new(inputs), Box::new(state.clone()));
    });
}

/// After the last write to the walkers' state: lets each walker rest whose trial has changed nothing.
pub(crate) fn end_trials(
    mut walkers: Query<(&mut Rest, &WalkerState, &WalkPlan)>,
    mut ended_at: ResMut<TrialsEndedAt>,
    ticks: SystemChangeTick,
) {
    ended_at.0 = ticks.this_run();
    walkers.iter_mut().for_each(|(mut rest, state, plan)| {
        if matches!(*rest, Rest::OnTrial(..))
            && let Rest::OnTrial(inputs, before) = std::mem::take(&mut *rest)
            && *before == *state
            && is_idle(plan, state)
        {
            *rest = Rest::Resting(inputs);
        }
    });
}
