//! Wakes a resting walker when one of its inputs has changed.
//!
//! A game may write to a walker between any two stages, so these systems run before each stage that skips it.

use avian3d::prelude::*;
use bevy::{
    ecs::{
        archetype::Archetype,
        query::QueryData,
        system::{SystemChangeTick, SystemParam},
    },
    prelude::*,
};
use planetwalk_collision::Bodies;
use planetwalk_core::PhysicsStep;
use planetwalk_gravity::{GravitySampler, LocalGravity};

use super::state::{PoseSettled, RestInputs, Resting, TrialsEndedAt, wake};
use crate::{
    Gait, GaitSettings, Gaze, GazeSettings, Lean, LeanSettings, Look, WalkIntent, WalkPlan, Walker,
    WalkerMotion, WalkerState, platform::attach::cached_lookup, pose::history::PoseHistory,
    stance::shape::BodyShape,
};

/// Tells what has been written since the walkers were last known to be unchanged.
#[derive(SystemParam)]
pub(crate) struct Writes<'w> {
    trials_ended_at: Res<'w, TrialsEndedAt>,
    ticks: SystemChangeTick,
}

impl Writes<'_> {
    #[inline]
    fn include(&self, component: &impl DetectChanges) -> bool {
        component.last_changed().is_newer_than(self.trials_ended_at.0, self.ticks.this_run())
    }
}

/// What the stages before and after avian's step read of a walker's body.
#[derive(QueryData)]
pub(crate) struct RestingBody {
    state: Ref<'static, WalkerState>,
    motion: Ref<'static, WalkerMotion>,
    position: Ref<'static, Position>,
    rotation: Ref<'static, Rotation>,
    velocity: Ref<'static, LinearVelocity>,
    archetype: &'static Archetype,
}

/// Wakes the walkers whose body, or whose ground, has been moved.
pub(crate) fn wake_moved_walkers(
    walkers: Query<(Entity, &RestInputs, RestingBody), With<Resting>>,
    bodies: Bodies,
    velocities: Query<(&LinearVelocity, &AngularVelocity)>,
    writes: Writes,
    mut commands: Commands,
) {
    let mut bodies = cached_lookup(&bodies);
    // The rider of a sleeping lift has to wake it, if the game has given it a velocity.
    let is_starting = |body| {
        velocities.get(body).is_ok_and(|(linear, angular)| (linear.0, angular.0) != default())
    };
    walkers.iter().for_each(|(entity, inputs, body)| {
        let RestingBodyItem { state, motion, position, rotation, velocity, archetype } = body;
        let is_ground_still = state.carrier.as_ref().is_some_and(|carrier| {
            bodies(carrier.body).is_some_and(|body| {
                !(body.is_moving()
                    || carrier.has_moved(&body)
                    || body.is_asleep && is_starting(carrier.body))
            })
        });
        // Avian's solver writes the same pose in every step, so a write alone is no reason to wake.
        let is_moved = writes.include(&position) && position.0 != state.position
            || writes.include(&rotation) && rotation.0 != state.body_rotation()
            || writes.include(&velocity) && velocity.0 != state.sync.written_velocity;
        if is_moved
            || !is_ground_still
            || writes.include(&state)
            || writes.include(&motion)
            || archetype.table_id() != inputs.table
        {
            wake(entity, &mut commands);
        }
    });
}

/// What planning and moving read, apart from the walker's body and its surroundings.
#[derive(QueryData)]
pub(crate) struct RestingControls {
    state: Ref<'static, WalkerState>,
    plan: Ref<'static, WalkPlan>,
    intent: Ref<'static, WalkIntent>,
    look: Ref<'static, Look>,
    walker: Ref<'static, Walker>,
    shape: Ref<'static, BodyShape>,
    lean: Ref<'static, LeanSettings>,
    gravity: Ref<'static, LocalGravity>,
    gravity_scale: Option<Ref<'static, GravityScale>>,
    mass: Option<Ref<'static, Mass>>,
    locks: Option<Ref<'static, LockedAxes>>,
    archetype: &'static Archetype,
}

/// Wakes the walkers whose intent, plan, settings or gravity have changed, and ends such walkers' trials.
pub(crate) fn wake_steered_walkers(
    walkers: Query<(Entity, &RestInputs, RestingControls)>,
    sampler: GravitySampler,
    step: Res<PhysicsStep>,
    writes: Writes,
    mut commands: Commands,
) {
    // A walker passes its weight on to any dynamic body whose gravity pulls it.
    let may_pull_back = sampler.has_dynamic_sources();
    walkers.iter().for_each(|(entity, inputs, own)| {
        let is_steered = own.intent.is_changed() && *own.intent != inputs.intent
            || own.look.is_changed() && *own.look != inputs.look
            || own.plan.is_changed() && !own.plan.is_unedited();
        let is_reconfigured = own.walker.is_changed()
            || own.shape.is_changed()
            || own.lean.is_changed()
            || own.gravity.is_changed()
            || own.gravity_scale.is_some_and(|it| it.is_changed())
            || own.mass.is_some_and(|it| it.is_changed())
            || own.locks.is_some_and(|it| it.is_changed())
            || (own.archetype.table_id(), step.seconds) != (inputs.table, inputs.seconds);
        if is_steered
            || is_reconfigured
            || may_pull_back
            || inputs.trial_state.is_none() && writes.include(&own.state)
        {
            wake(entity, &mut commands);
        }
    });
}

/// Has the pose of a resting walker updated again if that pose or its inputs have changed, as when an idle animation
/// drives the gait.
pub(crate) fn unsettle_poses(
    settled: Query<(Entity, &RestInputs, &WalkIntent, &Look), With<PoseSettled>>,
    edited: Query<Entity, (With<PoseSettled>, PoseEdited)>,
    step: Res<PhysicsStep>,
    mut commands: Commands,
) {
    let disturbed = settled
        .iter()
        .filter(|(_, rest, intent, look)| !rest.is_undisturbed(intent, look, step.seconds));
    for walker in disturbed.map(|(walker, ..)| walker).chain(&edited) {
        commands.entity(walker).try_remove::<PoseSettled>();
    }
}

/// A query filter for walkers whose pose, or a setting of it, has been written.
type PoseEdited = Or<(
    Changed<Walker>,
    Changed<LeanSettings>,
    Changed<GazeSettings>,
    Changed<GaitSettings>,
    Changed<Lean>,
    Changed<Gaze>,
    Changed<Gait>,
    Changed<PoseHistory>,
)>;
