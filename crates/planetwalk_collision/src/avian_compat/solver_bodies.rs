//! Bodies as avian's solver holds them during a step.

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

/// Places inside avian's step, in its `PhysicsSchedule`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StepSystems {
    /// The solver has its bodies and contacts, and has applied no force yet.
    Begin,
    /// In the `SubstepSchedule`: it has solved the contacts of one substep.
    Solved,
    /// It has applied restitution, and is about to write the bodies back.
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

/// An awake body, for systems in [`StepSystems`].
#[derive(QueryData)]
#[query_data(mutable)]
pub struct SteppedBody {
    body: &'static mut SolverBody,
    integration: &'static mut VelocityIntegrationData,
    locks: Option<&'static LockedAxes>,
    top_speed: Option<&'static MaxLinearSpeed>,
}

impl SteppedBodyItem<'_, '_> {
    /// Adds to its velocity and its spin at once, as far as its locks and its top speed allow.
    pub fn add_velocity(&mut self, linear: Vec3, angular: Vec3) {
        let free = FreeAxes::of(self.locks);
        let velocity = self.body.linear_velocity + linear * free.linear;
        let top_speed = self.top_speed.map(|it| it.0).filter(|speed| *speed >= 0.0);
        self.body.linear_velocity =
            top_speed.map_or(velocity, |top| velocity.clamp_length_max(top));
        self.body.angular_velocity += angular * free.angular;
    }

    /// Accelerates it throughout the step, on top of avian's `Gravity`.
    pub fn accelerate(&mut self, acceleration: Vec3) {
        self.integration.apply_linear_acceleration(acceleration);
    }
}

/// The forces that a game has put on a body for the coming step.
#[derive(QueryData)]
pub struct AppliedForces {
    once: (Option<&'static VelocityIntegrationData>, Option<&'static AccumulatedLocalAcceleration>),
    constant: (Option<&'static ConstantForce>, Option<&'static ConstantLinearAcceleration>),
    constant_local: (Has<ConstantLocalForce>, Has<ConstantLocalLinearAcceleration>),
}

impl AppliedForcesItem<'_, '_> {
    /// The acceleration of a body of `mass` from those that are given in the world's axes.
    pub fn acceleration(&self, mass: f32) -> Vec3 {
        self.once.0.map_or(Vec3::ZERO, |once| once.linear_increment)
            + self.constant.0.map_or(Vec3::ZERO, |force| force.0 / mass)
            + self.constant.1.map_or(Vec3::ZERO, |acceleration| acceleration.0)
    }

    /// Whether any turns with the body.
    pub fn has_local(&self) -> bool {
        self.constant_local != (false, false)
            || self.once.1.is_some_and(|local| local.linear != Vec3::ZERO)
    }
}
