//! Reads and changes bodies in the middle of avian's step.
//!
//! **Works around:** during the step, velocities live in `SolverBody` and forces in `VelocityIntegrationData`, and
//! the public components are stale. Avian applies `LockedAxes` only to the velocity changes that it makes, so
//! whatever writes a `SolverBody` must apply the locks itself.
//!
//! **Can go when** avian has public hooks for per-body gravity and for impulses within a step.

use avian3d::{
    dynamics::{
        integrator::VelocityIntegrationData,
        rigid_body::forces::AccumulatedLocalAcceleration,
        solver::{schedule::SubstepSolverSystems, solver_body::SolverBody},
    },
    prelude::*,
};
use bevy::{ecs::query::QueryData, prelude::*};

use crate::FreeAxes;

/// Points inside avian's step at which systems can run, in its `PhysicsSchedule`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StepSystems {
    /// The solver has its bodies and contacts, and has applied no force yet.
    Begin,
    /// In the `SubstepSchedule`: the solver has solved the contacts of one substep.
    Solved,
    /// The solver has applied restitution, and is about to write the bodies back.
    End,
}

pub(super) fn install(app: &mut App) {
    let begin = StepSystems::Begin.in_set(SolverSystems::PreSubstep);
    app.configure_sets(
        PhysicsSchedule,
        (
            begin.before(ForceSystems::ApplyConstantForces),
            StepSystems::End.after(SolverSystems::Restitution).before(SolverSystems::Finalize),
        ),
    )
    .configure_sets(
        SubstepSchedule,
        StepSystems::Solved
            .after(SubstepSolverSystems::Relax)
            .before(SubstepSolverSystems::Damping),
    );
}

/// Query data for an awake body as the solver holds it, for systems in [`StepSystems`].
#[derive(QueryData)]
#[query_data(mutable)]
pub struct SteppedBody {
    body: &'static mut SolverBody,
    integration: &'static mut VelocityIntegrationData,
    locks: Option<&'static LockedAxes>,
    max_speed: Option<&'static MaxLinearSpeed>,
}

impl SteppedBodyItem<'_, '_> {
    /// Adds to the body's linear and angular velocity immediately, within its `LockedAxes` and `MaxLinearSpeed`.
    pub fn add_velocity(&mut self, linear: Vec3, angular: Vec3) {
        let free = FreeAxes::of(self.locks);
        let velocity = self.body.linear_velocity + linear * free.linear;
        let max_speed = self.max_speed.map(|it| it.0).filter(|speed| *speed >= 0.0);
        self.body.linear_velocity =
            max_speed.map_or(velocity, |top| velocity.clamp_length_max(top));
        self.body.angular_velocity += angular * free.angular;
    }

    /// Accelerates the body throughout the step, on top of avian's `Gravity`.
    pub fn accelerate(&mut self, acceleration: Vec3) {
        self.integration.apply_linear_acceleration(acceleration);
    }
}

/// The forces that a game has put on a body for the coming step.
#[derive(QueryData)]
pub struct AppliedForces {
    this_step:
        (Option<&'static VelocityIntegrationData>, Option<&'static AccumulatedLocalAcceleration>),
    constant: (Option<&'static ConstantForce>, Option<&'static ConstantLinearAcceleration>),
    constant_local: (Has<ConstantLocalForce>, Has<ConstantLocalLinearAcceleration>),
}

impl AppliedForcesItem<'_, '_> {
    /// The acceleration that the world-space forces give a body of this `mass`.
    pub fn acceleration(&self, mass: f32) -> Vec3 {
        self.this_step.0.map_or(Vec3::ZERO, |this_step| this_step.linear_increment)
            + self.constant.0.map_or(Vec3::ZERO, |force| force.0 / mass)
            + self.constant.1.map_or(Vec3::ZERO, |acceleration| acceleration.0)
    }

    /// Whether any force is in the body's local space, and so rotates with it.
    pub fn has_local(&self) -> bool {
        self.constant_local != (false, false)
            || self.this_step.1.is_some_and(|local| local.linear != Vec3::ZERO)
    }
}
