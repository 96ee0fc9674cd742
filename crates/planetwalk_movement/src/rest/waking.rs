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
    Gait, GaitSettings, Gaze, GazeSettings, Lean, LeanSettings, Look, Suspended, WalkIntent,
    WalkPlan, WalkSurface, Walker, WalkerMotion, WalkerState,
    platform::{carrier::Carrier, coupling::CarrierPose},
    pose::history::PoseHistory,
    stance::shape::BodyShape,
};

/// Checks what every stage depends on: the walker's state, its velocity, its set of components, and its ground.
#[derive(SystemParam)]
pub(crate) struct CommonChecks<'w, 's> {
    bodies: Bodies<'w, 's>,
    velocities: Query<'w, 's, (&'static LinearVelocity, &'static AngularVelocity)>,
    trials_ended_at: Res<'w, TrialsEndedAt>,
    ticks: SystemChangeTick,
}

/// The components that [`CommonChecks`] reads.
#[derive(QueryData)]
pub(crate) struct WatchedWalker {
    entity: Entity,
    inputs: &'static RestInputs,
    state: Ref<'static, WalkerState>,
    velocity: Ref<'static, LinearVelocity>,
    archetype: &'static Archetype,
}

impl CommonChecks<'_, '_> {
    /// Whether `component` has been written since the resting walkers were last known to be unchanged.
    #[inline]
    fn is_written(&self, component: &impl DetectChanges) -> bool {
        component.last_changed().is_newer_than(self.trials_ended_at.0, self.ticks.this_run())
    }

    #[inline]
    fn is_changed(
        &self,
        walker: &WatchedWalkerItem,
        latest_ground: &mut Option<(CarrierPose, bool)>,
    ) -> bool {
        let WatchedWalkerItem { inputs, state, velocity, archetype, .. } = walker;
        let is_ground_still = state.carrier.as_ref().is_some_and(|carrier| {
            latest_ground.take_if(|(known, _)| *known != carrier.pose());
            latest_ground.get_or_insert_with(|| (carrier.pose(), self.is_still(carrier))).1
        });
        // The simulation itself writes the state of a walker on trial. And avian's solver writes the same velocity and
        // pose in every step, so for those a write alone is no reason to wake.
        !is_ground_still
            || inputs.trial_state.is_none() && self.is_written(state)
            || self.is_written(velocity) && velocity.0 != state.sync.written_velocity
            || archetype.table_id() != inputs.table
    }

    fn is_still(&self, carrier: &Carrier) -> bool {
        // The velocities are read directly, because the rider of a sleeping lift has to wake it when it is given one.
        let has_velocity = |(linear, angular): (&LinearVelocity, &AngularVelocity)| {
            (linear.0, angular.0) != default()
        };
        self.bodies.get(carrier.body).is_some_and(|body| {
            let may_move =
                !body.kind.is_static() && self.velocities.get(carrier.body).is_ok_and(has_velocity);
            !(may_move || body.kind.is_dynamic() || carrier.has_moved(&body))
        })
    }
}

/// What the stages before and after avian's step read of a walker's body.
#[derive(QueryData)]
pub(crate) struct WatchedBody {
    motion: Ref<'static, WalkerMotion>,
    position: Ref<'static, Position>,
    rotation: Ref<'static, Rotation>,
}

/// Wakes the walkers whose body, or whose ground, has been moved.
pub(crate) fn wake_moved_walkers(
    walkers: Query<(WatchedWalker, WatchedBody), With<Resting>>,
    checks: CommonChecks,
    mut commands: Commands,
) {
    let mut latest_ground = None;
    walkers.iter().for_each(|(walker, WatchedBodyItem { motion, position, rotation })| {
        if checks.is_changed(&walker, &mut latest_ground)
            || checks.is_written(&position) && position.0 != walker.state.position
            || checks.is_written(&rotation) && rotation.0 != walker.state.body_rotation()
            || checks.is_written(&motion)
        {
            wake(walker.entity, &mut commands);
        }
    });
}

/// What planning and moving read, apart from the walker's body and its surroundings.
#[derive(QueryData)]
pub(crate) struct WatchedControls {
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
}

/// Wakes the walkers whose intent, plan, settings or gravity have changed, and ends such walkers' trials.
pub(crate) fn wake_steered_walkers(
    walkers: Query<(WatchedWalker, WatchedControls)>,
    sampler: GravitySampler,
    step: Res<PhysicsStep>,
    checks: CommonChecks,
    mut commands: Commands,
) {
    // A walker passes its weight on to any dynamic body whose gravity pulls it.
    let may_pull_back = sampler.has_dynamic_sources();
    let mut latest_ground = None;
    walkers.iter().for_each(|(walker, own)| {
        let inputs = walker.inputs;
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
            || step.seconds != inputs.seconds;
        if is_steered
            || is_reconfigured
            || may_pull_back
            || checks.is_changed(&walker, &mut latest_ground)
        {
            wake(walker.entity, &mut commands);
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

/// A query filter for walkers whose pose, or something of their own that it depends on, has been written.
type PoseEdited = Or<(
    Changed<Walker>,
    Changed<BodyShape>,
    Changed<CollisionLayers>,
    Changed<Suspended>,
    Changed<LeanSettings>,
    Changed<GazeSettings>,
    Changed<GaitSettings>,
    Changed<Lean>,
    Changed<Gaze>,
    Changed<Gait>,
    Changed<PoseHistory>,
)>;

/// Wakes all resting walkers when a [`WalkSurface`] is added or edited. That is rare, and may make any of them slide.
pub(crate) fn wake_on_surface_change(
    changed: Query<(), Changed<WalkSurface>>,
    mut commands: Commands,
) {
    if !changed.is_empty() {
        commands.run_system_cached(wake_all);
    }
}

/// Does the same when one is removed, which may uncover that of its rigid body.
pub(crate) fn wake_on_surface_removal(_: On<Remove, WalkSurface>, mut commands: Commands) {
    commands.run_system_cached(wake_all);
}

fn wake_all(walkers: Query<Entity, With<RestInputs>>, mut commands: Commands) {
    walkers.iter().for_each(|walker| wake(walker, &mut commands));
}
